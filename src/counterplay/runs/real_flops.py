"""The run loop of a table before the flop, which stops now and then to price flops with real cards.

    sample ... | round 1 | sample ..... | round 2 | sample ........ | round 3 | ... | sample on

Rounds are due at fixed iterations, so a short run has none, and a run repeats however it is cut
up. They end once the prices have settled. A run with a time limit goes on pricing for most of it.
"""

import math
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from counterplay.cluster.pool import Host, Pool
from counterplay.engines.algorithms import resolve
from counterplay.engines.task import Task
from counterplay.errors import ClusterError, CounterplayError, CounterplayWarning
from counterplay.jit.kernels import Floats
from counterplay.runs.kept_flops import KeptFlops
from counterplay.runs.limits import NEVER, Limits
from counterplay.runs.loop import Callback, Run
from counterplay.runs.registry import memory_needed
from counterplay.runs.run_file import save_run
from counterplay.writing import PathLike

_FIRST_ROUND = 300_000  # iterations for each seat, by which the ranges have taken shape
_GROWTH = 1.6  # of the iterations, from one round to the next
_FOR_PRICING = 0.7  # of a time limit. The rest lets the charts follow the last prices.
_WORTH_BEGINNING = 25  # seconds of one thread: about ten flops


def prices_flops(run: Run) -> bool:
    """Tell whether a run prices its flops. Locks on later streets hold only for buckets."""
    if run.game.form.kind != "seated" or not run.settings.real_flops:
        return False
    form = run.task.form
    rows = run.engine.locks.shorthand if run.engine.locks else ()
    return form.can_price_flops and not any("flop" in row.name.split() for row in rows)


def has_settled(run: Run) -> bool:
    """Tell whether a run has all the prices that it wants, and has had time to follow them."""
    if not prices_flops(run):
        return True
    return run.task.form.real_flops.is_settled and run.engine.iterations >= _next_round(run)


def _next_round(run: Run) -> int:
    return int(_GROWTH * run.task.form.real_flops.since) or _FIRST_ROUND * run.game.players


def loop_with_prices(
    run: Run,
    limits: Limits,
    callback: Callback | None,
    interrupted: Callable[[], object],
    save: PathLike | None = None,
) -> str:
    """Do what `Run.loop` does, with the rounds that are due. Their flops are kept beside `save`."""
    if not prices_flops(run):
        return run.loop(limits, callback, interrupted)
    start = time.perf_counter()
    final = NEVER if limits.iterations is None else limits.iterations
    deadline = math.inf if limits.seconds is None else start + _FOR_PRICING * limits.seconds
    threads = run.flop_threads or run.settings.threads
    if run.task.scheduler is not None:
        Pool(None, run.task.scheduler)  # an address that is wrong shows before the work

    def wants_a_round() -> bool:
        has_time = time.perf_counter() + _WORTH_BEGINNING / threads < deadline
        return has_time and (limits.seconds is not None or not run.task.form.real_flops.is_settled)

    while True:
        left = limits.seconds and max(start + limits.seconds - time.perf_counter(), 0)
        part = replace(limits, seconds=left)
        waits = limits.until_priced and not has_settled(run)
        if not (waits or wants_a_round()):
            return run.loop(part, callback, interrupted)
        due = max(_next_round(run), run.engine.iterations)
        part = replace(part, iterations=min(due, final), target=None if waits else limits.target)
        cause = run.loop(part, callback, interrupted)
        if cause != "iterations" or run.engine.iterations >= final:
            return cause
        if wants_a_round() and not _price_a_round(run, threads, deadline, interrupted, save):
            return "interrupt"


def _price_a_round(
    run: Run,
    threads: int,
    deadline: float,
    interrupted: Callable[[], object],
    save: PathLike | None,
) -> bool:
    """Solve a round's flops, or those that there is time for. False if it is interrupted."""
    # Imported here, since the tables of cards take a moment to build.
    from counterplay.engines.lanes.lane_sampler import LaneSampler
    from counterplay.poker.flop_rounds import FlopRound
    from counterplay.poker.spot import Spot

    def note(solved: Any) -> None:
        run.go_on_in(Spot(run.task.form.with_real_flops(solved)))

    began = time.perf_counter()
    form = run.task.form
    flop_round = FlopRound(form, form.reader(form.infosets, run.engine.lend("average")))
    flops = flop_round.flops()
    kept = None if save is None else KeptFlops(save, is_new=not len(form.real_flops.lines))
    calls = ((flop_round.spot_of(flop), kept is not None) for flop in flops)
    scheduler = run.task.scheduler

    def look_up() -> None:
        if interrupted():
            raise InterruptedError
        if time.perf_counter() > deadline:
            raise TimeoutError

    try:
        with Pool(threads if scheduler is None else None, scheduler) as pool:
            run.activity = f"round {form.real_flops.rounds + 1} of real flops: 0 of {len(flops)}"
            for done, (number, job) in enumerate(pool.finished(_solve, calls, look_up), 1):
                flop = flops[number]
                values, content = _outcome(job.result, flop_round.line_of(flop))
                if kept and content:
                    kept.add(flop_round.line_of(flop), content)
                note(run.task.form.real_flops.plus(*flop[:2], *flop_round.gaps(flop, values)))
                run.activity = f"{run.activity.partition(':')[0]}: {done} of {len(flops)}"
    except InterruptedError:
        return False
    except TimeoutError:
        pass
    finally:
        run.activity = ""
        run.seconds["solve"] += time.perf_counter() - began

    note(flop_round.finished(run.task.form.real_flops, run.engine.iterations))
    if run.task.form.real_flops.in_force > form.real_flops.in_force:
        assert isinstance(run.engine, LaneSampler)
        run.engine.go_on_with(run.task.form)
        run.monitor.begin_again()
    return True


def _outcome(result: Callable[[], tuple[Floats, bytes]], line: str) -> tuple[Floats, bytes]:
    """A flop that cannot be solved has no values, and the buckets' own stay."""
    try:
        return result()
    except ClusterError:
        raise
    except CounterplayError as error:
        warnings.warn(
            f"A flop after {line} is not priced: {error}", CounterplayWarning, stacklevel=2
        )
        return np.array(np.nan), b""


def _solve(host: Host, spec: dict[str, Any], keeps: bool) -> tuple[Floats, bytes]:
    """Solve one flop, wherever the pool runs it. Give its [2, 1326] values, and its run file."""
    from counterplay.poker.spot import as_quick, spot_again

    game = as_quick(spot_again(spec, spec["board"]))
    task: Task[Any] = Task(game, resolve("auto", game))
    with host.gate.taking(sum(memory_needed(task) or ())), TemporaryDirectory() as scratch:
        run = Run(task)
        run.limits = run.choose_limits(Limits())
        run.stopped_by = run.loop(run.limits, None, host.cancelled)
        if run.stopped_by == "interrupt":
            raise CounterplayError("It was cancelled.")
        values = task.form.reader(run.engine.infosets(), run.engine.lend("average")).first_values()
        if keeps:
            save_run(run, path := Path(scratch, "run"))
        return values, path.read_bytes() if keeps else b""
