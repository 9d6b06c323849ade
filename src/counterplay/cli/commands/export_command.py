"""`counterplay export`."""

from pathlib import Path
from typing import Annotated

import typer

from counterplay.cli import options as o
from counterplay.cli.display import say
from counterplay.cli.live_progress import showing_progress


def export(
    source: Annotated[str, typer.Argument(metavar="RUN_OR_GAME", help="A run file, or a game.")],
    to: Annotated[
        Path,
        typer.Option(
            help="A strategy as .csv or .json, a range as .txt, a pack of charts as .zip, "
            "the spot at --line as .toml, a tree as .efg, .svg or .dot."
        ),
    ],
    line: o.Line = None,
    by: o.By = None,
    seat: o.Seat = None,
    tree: Annotated[
        bool, typer.Option("--tree", help="Nest a spot's .json as TexasSolver's dump_result does.")
    ] = False,
    streets: Annotated[
        int | None, typer.Option(help="With --tree: how many streets.  [default: 1]")
    ] = None,
    game: o.OwnGame = None,
    scheduler: o.Scheduler = None,
    max_histories: o.MaxHistories = None,
) -> None:
    """Write a run's strategy as a table, a game as a Gambit file, or a drawing."""
    from counterplay.formats.archive import names_archive
    from counterplay.formats.loading import load
    from counterplay.research import strategy_table as exporting
    from counterplay.runs.run_file import open_result
    from counterplay.writing import check_writable

    check_writable(to, (*exporting.TABLES, *exporting.TREES, *exporting.RANGES, *exporting.SPOTS))
    with showing_progress():
        is_run = to.suffix.lower() not in exporting.TREES or names_archive(source)
        found = (
            open_result(source, game, scheduler)
            if is_run
            else load(source, max_histories=max_histories)
        )
        exporting.export(found, to, line=line or "", by=by, seat=seat, tree=tree, streets=streets)
    say(f"Wrote {to}.")
