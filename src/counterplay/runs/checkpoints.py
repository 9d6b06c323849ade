"""Run to the limits without losing work: signals, checkpoints, and going back to one."""

import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from counterplay.errors import ClusterError, CounterplayError, CounterplayWarning, LostWorkerError
from counterplay.runs.loop import Callback, Run
from counterplay.runs.real_flops import loop_with_prices
from counterplay.runs.result import Result, result_of
from counterplay.runs.run_file import finish_iteration, go_back_to, save_run
from counterplay.runs.signals import StopRequests, stop_requests
from counterplay.writing import PathLike

_MOST_LOSSES = 3  # from one checkpoint


def run_safely(run: Run, callback: Callback | None, save: PathLike | None, every: float) -> Result:
    """Run to the limits, and save every so many seconds and however the run ends."""
    if save is not None:
        run.files.note(save)
    with ExitStack() as cleanup:
        requests = cleanup.enter_context(stop_requests(unsaved=save is not None))
        attempt = partial(_attempt, run, callback, requests, save, every)
        if not run.engine.on_cluster:
            return attempt(save)
        checkpoint = save or Path(cleanup.enter_context(TemporaryDirectory()), "checkpoint")
        save_run(run, checkpoint, finished=False)
        losses: Counter[int] = Counter()
        while True:
            try:
                return attempt(checkpoint)
            except LostWorkerError as loss:
                go_back_to(run, checkpoint)
                losses[done := run.engine.iterations] += 1
                if losses[done] > _MOST_LOSSES:
                    raise
                message = f"{loss} It goes on from iteration {done:,}."
                warnings.warn(message, CounterplayWarning, stacklevel=3)


def _attempt(
    run: Run,
    callback: Callback | None,
    requests: StopRequests,
    save: PathLike | None,
    every: float,
    checkpoint: PathLike | None,
) -> Result:
    saved_at = time.monotonic()
    failures: list[Exception] = []

    def guarded(call: Callable[..., object] | None, *arguments: object) -> object:
        """The tables are whole when an onlooker fails, so the run is saved before it raises."""
        try:
            return call and call(*arguments)
        except Exception as error:
            failures.append(error)
            return None

    def between_slices() -> object:
        nonlocal saved_at
        if checkpoint is not None and time.monotonic() - saved_at >= every:
            if error := _failure_to_save(run, checkpoint, requests):  # room may come by the next
                warnings.warn(f"{error} The run goes on.", CounterplayWarning, stacklevel=2)
            saved_at = time.monotonic()
        return requests or guarded(run.after_slice) or failures

    run.stopped_by = None
    onlooker = None if callback is None else partial(guarded, callback)
    try:
        run.stopped_by = loop_with_prices(run, run.limits, onlooker, between_slices, save)
    except ClusterError as lost:
        if run.engine.on_cluster:
            raise
        failures.append(lost)  # only its real flops were there, so the tables can be saved
        run.stopped_by = "interrupt"
    run.monitor.keep("end")
    error = None if save is None else _failure_to_save(run, save, requests)
    if error is None:
        requests.all_saved()
        if requests.insistent:
            message = f"The run is saved as {save}, and was not measured."
            warnings.warn(message, CounterplayWarning, stacklevel=2)
            raise KeyboardInterrupt
    if run.game.form.estimator is not None and not failures:
        run.measure()  # it takes long, so the run is saved before it, and the file keeps it
        error = None if save is None else _failure_to_save(run, save, requests)
    if error is not None:
        error.result = result_of(run)
        raise error
    if failures:
        raise failures[0]
    return result_of(run)


def _failure_to_save(run: Run, path: PathLike, requests: StopRequests) -> CounterplayError | None:
    try:
        finish_iteration(run)
        with requests.saving():
            save_run(run, path, finished=run.stopped_by not in (None, "interrupt"))
    except ClusterError:
        raise
    except CounterplayError as error:
        return error
    return None
