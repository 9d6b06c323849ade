"""`counterplay compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from counterplay.cli import options as o
from counterplay.cli.display import number, print_json, print_line, print_table, say
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.summaries import print_notes

if TYPE_CHECKING:
    from counterplay.research.comparison import Comparison


def compare(
    game: Annotated[list[str], typer.Argument(metavar="GAME...", help="One game, or several.")],
    algorithm: Annotated[list[str], Option(help="An algorithm to compare; give it several times.")],
    seeds: Annotated[int, Option(help="Runs of each algorithm.")] = 4,
    nodes: o.Nodes = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    csv: Annotated[Path | None, Option(help="Write every measurement of every run.")] = None,
    plot: o.Plot = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    updates: o.Updates = "alternating",
    memory_gb: o.MemoryGb = None,
    max_histories: o.MaxHistories = None,
    current: Annotated[
        bool, Option("--current", help="Judge the last iterate, and not the average.")
    ] = False,
    initial: o.Initial = None,
    as_json: o.Json = False,
) -> None:
    """Compare algorithms over seeds, on one budget of nodes, iterations or seconds."""
    arguments = o.given(
        locals(),
        "seeds",
        "nodes",
        "iterations",
        "seconds",
        "workers",
        "scheduler",
        "updates",
        "memory_gb",
        "current",
        "initial",
    )
    from counterplay.formats.figures import check_figure_path
    from counterplay.formats.loading import load
    from counterplay.research import comparison
    from counterplay.writing import check_writable

    if csv is not None:
        check_writable(csv, (".csv",))
    if plot is not None:
        check_figure_path(plot)
    with showing_progress():
        games = [load(name, max_histories=max_histories) for name in game]
        found = comparison.compare(games, algorithm, **arguments)
    if as_json:
        documents = list(map(_document, found))
        print_json(documents[0] if len(found) == 1 else {"games": documents})
    if not as_json:
        for each in found:
            _print_summary(each)
    written = found[0] if len(found) == 1 else found
    if csv is not None:
        written.to_csv(csv)
    if plot is not None:
        written.plot(plot)
    if not found[0].complete:
        say("Interrupted: only the finished runs count.")
        raise typer.Exit(130)


def _document(compared: "Comparison") -> dict[str, object]:
    head = {"game": compared.game.name, "budget": compared.budget, "measure": compared.measure}
    summary = [row._asdict() for row in compared.summary()]
    return {**head, "current": compared.current, "summary": summary}


def _print_summary(compared: "Comparison") -> None:
    if not (summary := compared.summary()):
        return
    first = summary[0].mean
    print_line(f"{compared.game.name}: {compared.title} at {summary[0].budget:g} {compared.budget}")
    rows = [
        (
            s.algorithm,
            s.seeds,
            number(s.mean),
            number(s.ci95, 2),
            f"{s.mean / first - 1:+.0%}" if first else "n/a",
        )
        for s in summary
    ]
    print_table(rows, ("Algorithm", "Seeds", "Mean", "± (95%)", "Against the first"))
    if compared.measure != "exploitability":
        print_notes(["Exploitability is out of reach here, and this proxy proves nothing."])
