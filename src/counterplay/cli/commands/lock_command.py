"""`counterplay lock`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from counterplay.cli import options as o
from counterplay.cli.display import print_json, print_line
from counterplay.cli.driving import drive, exit_if_interrupted
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.summaries import print_lock_cost
from counterplay.writing import check_writable


def lock(
    run: o.RunFile,
    phrases: Annotated[
        list[str],
        Argument(
            metavar="PLAY...",
            help='A line and the play there: "x b50: folds 70%, weakest first", '
            '"x: bets 10 points more", "x: never b125".',
        ),
    ],
    to: Annotated[Path | None, Option(help="Write the lock as a .csv table for --lock.")] = None,
    lock_probability: o.LockProbability = None,
    target: Annotated[str | None, Option(help="[default: that of RUN]")] = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    threads: o.Threads = None,
    save: o.Save = None,
    as_json: o.Json = False,
) -> None:
    """Solve a saved spot again with a player's habits locked, and say what they cost."""
    arguments = dict(locals(), nodes=None)
    from counterplay.formats.table_writing import write_rows
    from counterplay.play.habit_locks import lock_as, shares_said, solver_with
    from counterplay.play.spot_at import check_kept_apart
    from counterplay.research.cost_of_locks import cost_between
    from counterplay.runs.run_file import open_result

    check_kept_apart(run, save)
    if to is not None:
        check_writable(to, (".csv",))
    with showing_progress() as progress:
        free = open_result(run)
        rows = lock_as(free, *phrases)
        if to is not None:
            cells = (
                {"player": seat, "information_set": name, "action": action, "probability": share}
                for seat, table in rows.items()
                for name, row in table.items()
                for action, share in row.items()
            )
            write_rows(to, list(cells), None)
        if target is None and iterations is None and seconds is None:
            arguments["target"] = free.target
        locked = drive(
            solver_with(free, rows, threads, **o.given(arguments, "lock_probability")),
            arguments,
            progress,
        )
        exit_if_interrupted(locked)
        shares = [shares_said(result.strategy, phrases) for result in (free, locked)]
    cost = cost_between(locked, free, set(map(free.game.traits.player_names.index, rows)))
    plays = [
        {"play": phrase, "before": before, "after": after}
        for phrase, before, after in zip(phrases, *shares, strict=True)
    ]
    if as_json:
        return print_json(asdict(cost) | {"plays": plays})
    for play in plays:
        print_line("{play}: from {before:.1%} to {after:.1%}".format(**play))
    print_lock_cost(cost, free.game.traits)
