"""`counterplay review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import print_json, print_line, print_skipped, print_table
from counterplay.cli.live_progress import showing_progress
from counterplay.errors import CounterplayError
from counterplay.text import counted
from counterplay.writing import check_writable, make_folder

if TYPE_CHECKING:
    from counterplay.play.review.reviewing import Review

_WORTH_A_LOOK = 0.5  # big blinds


def review(
    hands: o.Histories,
    preflop: Annotated[
        list[Path] | None,
        Option(
            metavar="RUN",
            help="A run before the flop, for ranges, rake, prizes and menus. Give several, and "
            "each hand takes the nearest.  [default: usual tables, solved once]",
        ),
    ] = None,
    hero: Annotated[
        str | None, Option(help="The player to review.  [default: whose cards were dealt face up]")
    ] = None,
    to: Annotated[Path | None, Option(help="Write every decision to a .csv or .json file.")] = None,
    spots: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Write each decision's spot there, for show and play."),
    ] = None,
    limp_range: Annotated[
        str | None, Option(help="The hands with which opponents limp.  [default: a loose range]")
    ] = None,
    top: Annotated[int, Option(min=0, help="How many mistakes and skipped hands to list.")] = 10,
    threads: Annotated[int | None, Option(help="Hands at once.  [default: the cores]")] = None,
    quick: Annotated[bool, Option(help="Solve flops on a few run-outs.")] = True,
    menus: o.Menus = None,
    as_json: o.Json = False,
) -> None:
    """Grade each decision in your hand histories, and rank the costliest."""
    from counterplay.formats.table_writing import TABLES
    from counterplay.play.review import reviewing

    if to is not None:
        check_writable(to, TABLES)
        if to.exists() and any(
            path.exists() and to.samefile(path) for path in [*hands, *(preflop or ())]
        ):
            raise CounterplayError(f"Cannot write {to}: the review reads it.")
    if spots is not None:
        make_folder(spots)
    with showing_progress():
        found = reviewing.review(
            hands,
            preflop,
            hero=hero,
            threads=threads,
            quick=quick,
            menus=menus,
            limp_range=limp_range,
        )
        if spots is not None:
            for row, path in zip(found.decisions, found.write_spots(spots), strict=True):
                row["spot"] = str(path)
    if as_json:
        print_json(found.to_dict())
    else:
        _print_summary(found, top)
    if to is not None:
        found.write(to)
    if not found.decisions:
        raise typer.Exit(1)


def _print_decision(row: dict[str, Any]) -> None:
    from counterplay.poker.table.line_in_words import move_in_words, with_suits

    played = ", ".join(f"{move_in_words(a)}: {share:.0%}" for a, share in row["strategy"].items())
    story = row["story"] or "First to act."
    print_line()
    print_line(
        f"{row['loss']:.2f} bb (± {row['error']:.2f})  hand {row['hand']}, "
        f"{with_suits(row['cards'])} as {row['position'].upper()}. {story} "
        f"The pot is {row['pot']:.3g} bb."
    )
    taken, best = (move_in_words(row[key]) for key in ("action", "best"))
    print_line(f"  You: {taken}. Best: {best}. The solution plays {played}.")
    print_line(f"  {row['why']}")
    print_line(f"  {row['note']}")
    if "spot" in row:
        print_line(f"  To show or play: {row['spot']}")


def _may_be_a_mistake(row: dict[str, Any]) -> bool:
    return bool(row["loss"] - row["losses"][row["best"]] >= _WORTH_A_LOOK)


def _print_summary(found: "Review", top: int) -> None:
    mistakes = [row for row in found.decisions if row["mistake"]]
    print_line(
        f"{found.coverage}. Lost in those, over {counted(found.hands, 'hand')}: "
        f"{found.loss:.2f} bb. Beyond the margin of error: {counted(len(mistakes), 'mistake')}, "
        f"with {sum(row['loss'] for row in mistakes):.2f} bb."
    )
    for row in mistakes[:top]:
        _print_decision(row)
    doubtful = [row for row in found.decisions[len(mistakes) :] if _may_be_a_mistake(row)]
    if doubtful[:top]:
        print_line()
        print_line("These may be mistakes too, but their error is too wide to say:")
    for row in doubtful[:top]:
        _print_decision(row)
    if found.decisions:
        for by in ("street", "position"):
            print_line()
            rows = (
                (
                    r[by],
                    r["decisions"],
                    f"{r['loss']:.2f}",
                    r["mistakes"],
                    f"{r['loss_in_mistakes']:.2f}",
                )
                for r in found.totals(by)
            )
            print_table(
                rows, (by.capitalize(), "Decisions", "Loss (bb)", "Mistakes", "Their loss (bb)")
            )
    print_skipped("Left out, in whole or in part", found.skipped, top)
