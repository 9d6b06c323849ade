"""`counterplay explain`."""

from typing import Annotated

import typer

from counterplay.cli import options as o
from counterplay.cli.display import print_json
from counterplay.cli.driving import LIMITS, drive, exit_if_interrupted, new_solver
from counterplay.cli.live_progress import showing_progress
from counterplay.cli.summaries import print_explanation, print_result


def explain(
    game: o.GameName,
    algorithm: o.Algorithm = "cfr",
    confidence: Annotated[float, typer.Option(help="How sure a sampler's bound must be.")] = 0.95,
    top: Annotated[int, typer.Option(min=0, help="Information sets to list for each player.")] = 5,
    plot: o.Plot = None,
    updates: o.Updates = "alternating",
    seed: o.Seed = 0,
    lock: o.Lock = None,
    lock_player: o.LockPlayer = None,
    max_histories: o.MaxHistories = None,
    iterations: o.Iterations = None,
    target: o.Target = None,
    nodes: o.Nodes = None,
    seconds: o.Seconds = None,
    measure_every: o.MeasureEvery = None,
    threads: o.Threads = None,
    save: o.Save = None,
    checkpoint_seconds: o.CheckpointSeconds = None,
    as_json: o.Json = False,
) -> None:
    """Solve a game, take its regret apart, and set it beside the theorems' bounds.

    GAME may also be a run that was saved with tracked regret, which is explained as it stands.
    """
    arguments = dict(locals(), track_regret=True)
    from counterplay.formats.archive import names_archive
    from counterplay.formats.figures import check_figure_path
    from counterplay.research import explanation as explaining
    from counterplay.research.bounds import check_confidence
    from counterplay.runs.solver import run_of

    check_confidence(confidence)
    if plot is not None:
        check_figure_path(plot)
    with showing_progress() as progress:
        if names_archive(game):
            defaults = {"updates": "alternating", "seed": 0}
            changed = [name for name, default in defaults.items() if arguments[name] != default]
            given = o.given(arguments, *LIMITS, "lock", "lock_player", "measure_every", *changed)
            explanation = explaining.explain(game, algorithm, confidence=confidence, **given)
        else:
            solver = new_solver(arguments)
            result = drive(solver, arguments, progress)
            explanation = explaining.Explanation(run_of(solver), result, confidence)
    if as_json:
        print_json(explanation.to_dict(top))
    else:
        print_result(explanation.result)
        print_explanation(explanation, top)
    if plot is not None:
        explanation.plot(plot)
    if not names_archive(game):
        exit_if_interrupted(explanation.result)
