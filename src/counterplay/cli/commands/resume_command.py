"""`counterplay resume`."""

from counterplay.cli import options as o
from counterplay.cli.driving import CHANGEABLE, solve_and_tell


def resume(
    run: o.RunFile,
    game: o.OwnGame = None,
    target: o.Target = None,
    iterations: o.Iterations = None,
    seconds: o.Seconds = None,
    nodes: o.Nodes = None,
    threads: o.Threads = None,
    save: o.Save = None,
    checkpoint_seconds: o.CheckpointSeconds = None,
    measure_every: o.MeasureEvery = None,
    memory_gb: o.MemoryGb = None,
    scheduler: o.Scheduler = None,
    precision: o.Precision = None,
    device: o.Device = None,
    keep: o.Keep = None,
    real_flops: o.RealFlops = None,
    report: o.Report = None,
    serve: o.Serve = False,
    port: o.Port = 8765,
    no_browser: o.NoBrowser = False,
    as_json: o.Json = False,
) -> None:
    """Go on with a saved run, and save it in place unless --save names another file."""
    arguments = dict(locals(), save=save or run)
    from counterplay.runs.solver import Solver

    solve_and_tell(lambda: Solver.open(run, game, **o.given(arguments, *CHANGEABLE)), arguments)
