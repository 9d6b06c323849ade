"""A Dask client that is known to work, and whose calls never hang."""

import contextlib
import importlib.util
import threading
import time
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from counterplay.errors import ClusterError, CounterplayWarning, import_extra
from counterplay.jit.resources import free_memory
from counterplay.version import VERSION

if TYPE_CHECKING:
    import distributed

Answer = TypeVar("Answer")
SchedulerLike = object  # an address such as "tcp://10.0.0.1:8786", or a dask.distributed.Client
PATIENCE = 5  # seconds, for a scheduler to answer
STARTING = 1800  # seconds, for a first worker to leave its queue
_BUSY_PATIENCE = 60  # seconds, for a scheduler that did answer before


class Worker(NamedTuple):
    """One process of a cluster."""

    address: str
    threads: int
    free_bytes: int


class Cluster:
    """A connection to a scheduler that has at least one worker, all of our version."""

    def __init__(self, scheduler: SchedulerLike) -> None:
        distributed = import_extra("distributed", "cluster")
        if isinstance(scheduler, distributed.Client):
            self.client = scheduler
            self.name = getattr(scheduler.scheduler, "address", "(closed)")
        elif isinstance(scheduler, str) and scheduler.strip():
            self.name = scheduler
            self.client = self._within(
                PATIENCE + 2,
                lambda: distributed.Client(
                    scheduler, timeout=PATIENCE, set_as_default=False, direct_to_workers=True
                ),
            )
            weakref.finalize(self, _close, self.client)
        else:
            raise ClusterError(f"A scheduler is an address or a Dask client, not {scheduler!r}.")
        self._nudge: Any = None
        self._nudged_at = 0.0
        self._within(PATIENCE + 2, self.client.nthreads)
        self.wait_for_a_worker()

        def installed() -> object:  # it travels as code, so it runs without counterplay too
            if not importlib.util.find_spec("counterplay"):
                return None
            from counterplay.version import VERSION as on_the_worker

            return on_the_worker

        for address, found in self._within(
            _BUSY_PATIENCE, lambda: self.client.run(installed)
        ).items():
            check_version(found, VERSION, address)

    def keep_awake(self) -> None:
        """Submit a tiny task now and then, or an idle timeout would close the cluster."""
        if time.monotonic() - self._nudged_at > 0.5:
            self._nudge = self.client.submit(int, pure=False)
            self._nudged_at = time.monotonic()

    def wait_for_a_worker(self) -> None:
        """Wait until some worker is there, as in a cluster that is starting."""
        start = time.monotonic()
        said = False
        while not self.threads():
            if (waited := time.monotonic() - start) > STARTING:
                raise ClusterError(f"The scheduler at {self.name} has no workers.")
            if waited > 1 and not said:
                said = True
                message = f"Waiting for the first worker of {self.name}; Ctrl-C stops."
                warnings.warn(message, CounterplayWarning, stacklevel=2)
            if self._nudge is None or self._nudge.done():
                self.keep_awake()
            time.sleep(0.1)

    def _within(self, seconds: float, call: Callable[[], Answer]) -> Answer:
        """Dask can wait for ever on a scheduler that has gone, so the call gets its own thread."""
        answer: Future[Answer] = Future()

        def attempt() -> None:
            try:
                answer.set_result(call())
            except Exception as error:
                answer.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        try:
            return answer.result(seconds)
        except ClusterError:
            raise
        except Exception as error:
            cause = str(error).rstrip(".") or "it does not answer"
            raise ClusterError(f"Cannot reach a Dask scheduler at {self.name}: {cause}.") from None

    def threads(self) -> dict[str, int]:
        """Count the threads of each worker that is there now."""
        return self._within(_BUSY_PATIENCE, self.client.nthreads)

    def workers(self) -> list[Worker]:
        """List the workers, with the memory that each has free for tables."""
        free = self._within(_BUSY_PATIENCE, lambda: self.client.run(_free_on))
        return [
            Worker(address, count, free[address])
            for address, count in sorted(self.threads().items())
            if address in free
        ]


def check_version(found: str | None, wanted: str, address: str) -> None:
    """Refuse a worker that has another version of counterplay, or none."""
    if found != wanted:
        has = f"counterplay {found}" if found else "no counterplay"
        raise ClusterError(
            f"The worker {address} has {has}, and this is {wanted}. Install the same version "
            "everywhere."
        )


def memory_budget(worker: "distributed.Worker") -> int:
    """What tables may take of a worker's memory. Dask pauses a worker at 80% of its limit."""
    import psutil

    free = free_memory()
    limit = worker.memory_manager.memory_limit
    return int(min(free, 0.75 * limit - psutil.Process().memory_info().rss) if limit else free)


def _free_on(dask_worker: "distributed.Worker") -> int:
    return memory_budget(dask_worker)


def _close(client: "distributed.Client") -> None:
    with contextlib.suppress(Exception):
        client.close(timeout=2)
