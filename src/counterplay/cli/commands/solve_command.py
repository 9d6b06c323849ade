"""`counterplay solve`."""

from typing import Annotated

import typer

from counterplay.cli import options as o
from counterplay.cli.driving import new_solver, solve_and_tell


def solve(
    game: o.GameName,
    algorithm: o.Algorithm = "auto",
    updates: o.Updates = "alternating",
    target: o.Target = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    nodes: o.Nodes = None,
    seed: o.Seed = 0,
    threads: o.Threads = None,
    lock: o.Lock = None,
    lock_player: o.LockPlayer = None,
    initial: o.Initial = None,
    save: o.Save = None,
    checkpoint_seconds: o.CheckpointSeconds = None,
    measure_every: o.MeasureEvery = None,
    memory_gb: o.MemoryGb = None,
    precision: o.Precision = None,
    device: o.Device = None,
    scheduler: o.Scheduler = None,
    max_histories: o.MaxHistories = None,
    track_regret: Annotated[
        bool, typer.Option("--track-regret", help="Keep true regret too.")
    ] = False,
    lock_probability: o.LockProbability = None,
    tremble: Annotated[
        float | None,
        typer.Option(help="Learn against moves this often at random, for sense off the path."),
    ] = None,
    report: o.Report = None,
    serve: o.Serve = False,
    port: o.Port = 8765,
    no_browser: o.NoBrowser = False,
    quick: o.Quick = False,
    keep: o.Keep = None,
    real_flops: o.RealFlops = None,
    as_json: o.Json = False,
) -> None:
    """Solve a game, to the first limit reached; to a sensible target if none is given."""
    arguments = dict(locals())
    solve_and_tell(lambda: new_solver(arguments), arguments)
