"""Independent jobs: on this machine's threads, on any executor, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from counterplay.cluster.connection import Cluster, SchedulerLike, check_version, memory_budget
from counterplay.errors import ClusterError, TooLargeError
from counterplay.jit.resources import cores, free_memory
from counterplay.specs import whole_number
from counterplay.text import format_bytes
from counterplay.version import VERSION


class Gate:
    """Lets jobs start only while their memory fits."""

    def __init__(self, budget: Callable[[], int]) -> None:
        self._budget = budget
        self._taken = 0
        self._whole = 0
        self._changed = threading.Condition()

    @contextmanager
    def taking(self, size: int) -> Iterator[None]:
        """Wait until `size` bytes are free, and hold them for the length of the context."""
        with self._changed:
            self._changed.wait_for(lambda: not self._taken or self._taken + size <= self._whole)
            if not self._taken:  # only now does free memory tell what there is
                self._whole = self._budget()
            if size > self._whole:
                raise TooLargeError(
                    f"It needs {format_bytes(size)}, and {format_bytes(max(self._whole, 0))} is "
                    "free where it was to run. Cut its sizes, or solve it alone on a cluster."
                )
            self._taken += size
        try:
            yield
        finally:
            with self._changed:
                self._taken -= size
                self._changed.notify_all()


class Host(NamedTuple):
    """What a job gets as its first argument."""

    gate: Gate
    cancelled: Callable[[], bool]


_gates: dict[str, Gate] = {}  # this process's own, and that of each Dask worker in it


def local_host(stop: threading.Event | None = None) -> Host:
    """Give the host of a job in this process."""
    return Host(_gates.setdefault("", Gate(free_memory)), stop.is_set if stop else bool)


def _in_process(
    job: Callable[..., object], stop: threading.Event | None, *arguments: object
) -> object:
    return job(local_host(stop), *arguments)


def _on_worker(job: Callable[..., object], version: str, *arguments: object) -> object:
    from distributed import get_worker

    worker = get_worker()
    check_version(VERSION, version, worker.address)  # it may have joined later
    task = worker.state.tasks[worker.get_current_task()]
    gate = _gates.setdefault(worker.address, Gate(lambda: memory_budget(worker)))
    return job(Host(gate, lambda: task.state == "cancelled"), *arguments)


class Pool:
    """Leaving it as a context cancels what is unfinished."""

    def __init__(
        self, workers: int | None, scheduler: SchedulerLike, executor: Executor | None = None
    ) -> None:
        if sum(choice is not None for choice in (workers, scheduler, executor)) > 1:
            raise ClusterError("Give only one of workers, a scheduler and an executor.")
        self._cluster = None if scheduler is None else Cluster(scheduler)
        self._stop = None if executor or self._cluster else threading.Event()
        self._width = (
            10**6
            if executor
            else whole_number("workers", cores() if workers is None else workers, 1, 1024)
        )
        if self._cluster:
            executor = self._cluster.client.get_executor(pure=False)
            self._width = sum(self._cluster.threads().values())
        self._executor = executor or ThreadPoolExecutor(self._width)
        self._running: dict[Future[Any], int] = {}

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        for job in self._running:
            job.cancel()
        if self._stop:
            self._stop.set()
            self._executor.shutdown()

    def shared(self, argument: object) -> object:
        """Give a stand-in for a large argument of many calls, which then travels only once."""
        if not self._cluster:
            return argument
        return self._cluster.client.scatter([argument], broadcast=True, hash=False)[0]

    def finished(
        self,
        job: Callable[..., object],
        calls: Iterable[tuple[object, ...]],
        meanwhile: Callable[[], object] = bool,
    ) -> Iterator[tuple[int, Future[Any]]]:
        """Run the calls, and give each one's number and outcome as it ends. Few wait at once.

        While it waits, it calls `meanwhile` every second or so.
        """
        start = (_on_worker, job, VERSION) if self._cluster else (_in_process, job, self._stop)
        waiting = enumerate(calls)
        while True:
            for number, arguments in islice(waiting, max(2 * self._width - len(self._running), 0)):
                self._running[self._executor.submit(*start, *arguments)] = number
            if not self._running:
                return
            meanwhile()
            done, _ = wait(self._running, 1.0, FIRST_COMPLETED)
            for future in done:
                if future.cancelled():
                    raise ClusterError("The scheduler has gone, or has cancelled the work.")
                yield self._running.pop(future), future
            if self._cluster and not done:
                self._cluster.wait_for_a_worker()
                self._width = sum(self._cluster.threads().values()) or self._width
