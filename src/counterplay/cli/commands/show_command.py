"""`counterplay show`."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from counterplay.cli import options as o
from counterplay.cli.display import (
    exploitability,
    number,
    numbers,
    print_json,
    print_line,
    print_table,
    say,
)
from counterplay.cli.grid import print_position
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.study_tables import print_charts, print_facts, print_study
from counterplay.cli.summaries import print_lock_cost, print_result
from counterplay.errors import CounterplayError
from counterplay.text import shorten

if TYPE_CHECKING:
    from counterplay.runs.result import Result


def show(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="A run file, or a spot file to solve.")
    ],
    player: Annotated[int | None, typer.Option(help="Only this player.")] = None,
    match: Annotated[str, typer.Option(help="Only information sets whose name holds this.")] = "",
    limit: Annotated[int, typer.Option(min=0, help="The most information sets; 0 for all.")] = 50,
    line: o.Line = None,
    hand: Annotated[
        str | None, typer.Option(help="With a line: one hand, or a range like AKs.")
    ] = None,
    by: o.By = None,
    seat: o.Seat = None,
    lock_cost: Annotated[
        bool,
        typer.Option("--lock-cost", help="Solve again without the locks, and give their cost."),
    ] = False,
    flop_gap: Annotated[
        bool,
        typer.Option("--flop-gap", help="Judge a quick run exactly, by two solves with all cards."),
    ] = False,
    game: o.OwnGame = None,
    scheduler: o.Scheduler = None,
    as_json: o.Json = False,
) -> None:
    """Show a saved run and its strategy; hold'em as a grid of hands."""
    from counterplay.model.rows import check_player
    from counterplay.play.spot_at import result_to_study
    from counterplay.poker.poker_form import poker_form
    from counterplay.research.strategy_table import StrategyTable
    from counterplay.runs.browse import browse
    from counterplay.runs.result import regrets_of

    if (line is not None or hand or by or seat) and (player is not None or match):
        raise CounterplayError("Choose by --line and --hand, or by --player and --match.")
    with showing_progress():
        result = result_to_study(run, game, scheduler)
    if lock_cost and flop_gap:
        raise CounterplayError("Ask for --lock-cost or for --flop-gap.")
    if lock_cost or flop_gap:
        if line is not None or hand or by or seat or player is not None or match:
            flag = "--lock-cost" if lock_cost else "--flop-gap"
            raise CounterplayError(f"{flag} is of the whole run, so it takes no place in it.")
        (_show_lock_cost if lock_cost else _show_flop_gap)(result, as_json)
        return
    if result.quick:
        say(f"Note: {result.game.form.notes[0]}")
    if by or seat or "*" in (line or "").split():
        _show_study(
            result,
            line or "",
            by or ("card" if "*" in (line or "") else "hand"),
            seat,
            hand,
            as_json,
        )
        return
    chosen = line is not None or hand or player is not None or match
    if poker_form(result.game) and not chosen and not as_json:
        _show_first_in(result)
        return
    of_cards = result.game.form.hand_names.has_classes
    if line is not None or hand or (of_cards and player is None and not match):
        with showing_progress():
            position = browse(result, line or "")
        if as_json:
            shown = (
                {name: position[name]._asdict() for name in position.select(hand)} if hand else {}
            )
            print_json(position.to_dict() | ({"hands": shown} if hand else {}))
        else:
            print_position(position, hand)
        return
    table = StrategyTable(result.strategy, regrets_of(result))
    named = table.named(None if player is None else check_player(player, result.game.players))
    matching = (entry for entry in named if match in entry[1])
    groups = [table.rows_of(*entry) for entry in islice(matching, limit or None)]
    if as_json:
        print_json(result.to_dict() | {"rows": [row for rows in groups for row in rows]})
        return
    print_result(result)
    print_line()
    header = ("Player", "Information set", "Reach", "Action", "Probability", "Value", "Regret")
    print_table(
        [_shown(row, first=not later) for rows in groups for later, row in enumerate(rows)], header
    )
    if next(matching, None):
        say("There are more. Narrow them with --player and --match, or raise --limit.")


def _show_first_in(result: "Result") -> None:
    """Draw each seat's grid for when all before it have folded."""
    from counterplay.play.charts import first_in
    from counterplay.runs.browse import browse

    for line in [line for _, line, _ in first_in(result.strategy)] or [""]:
        with showing_progress():
            position = browse(result, line)
        print_position(position, None)
        print_line()


def _show_lock_cost(result: "Result", as_json: bool) -> None:
    from counterplay.research.cost_of_locks import lock_cost

    with showing_progress() as progress:
        cost = lock_cost(
            result,
            callback=lambda now: progress.status(
                f"Without the locks: iteration {now.iterations:,}"
            ),
        )
    if as_json:
        print_json(asdict(cost))
        return
    print_lock_cost(cost, result.game.traits)


def _show_flop_gap(result: "Result", as_json: bool) -> None:
    from counterplay.jit.resources import cores
    from counterplay.play.flop_gaps import flop_gap

    with showing_progress() as progress:
        found = flop_gap(
            result,
            threads=cores(),
            callback=lambda now: progress.status(f"With all cards: iteration {now.iterations:,}"),
        )
    if as_json:
        print_json(asdict(found))
        return
    print_table(
        [
            ("Flop gap", exploitability(found.gap, result.game.traits)),
            ("Off by at most", number(found.error)),
            ("Values when held to it", numbers(found.held_values)),
            ("Values when the other is", numbers(found.free_values)),
        ]
    )


def _show_study(
    result: "Result", line: str, by: str, seat: str | None, hand: str | None, as_json: bool
) -> None:
    from counterplay.play.study_tables import position_in, study
    from counterplay.poker.cards.hand_names import CardNames

    if hand and by != "hand":
        raise CounterplayError("--hand picks rows of the table by hand.")
    with showing_progress():
        rows = study(result, line, by=by, seat=seat)
    position = None if by in ("card", "chart") else position_in(result, line)
    if hand and position:
        meant = CardNames(position.range().board).meant_by(hand, [row["hand"] for row in rows])
        rows = [row for row in rows if row["hand"] in meant]
    if as_json:
        print_json((position.facts() if position else {}) | {"rows": rows})
        return
    (print_charts if by == "chart" else print_study)(rows)
    if position:
        print_facts(position)


def _shown(row: dict[str, Any], first: bool) -> list[object]:
    head = (
        [row["player"], shorten(row["information_set"]), number(row["reach"], 3)]
        if first
        else [""] * 3
    )
    return [
        *head,
        row["action"],
        f"{row['probability']:.4f}",
        number(row["value"]),
        number(row["regret"]),
    ]
