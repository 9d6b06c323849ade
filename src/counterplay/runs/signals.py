"""Turn Ctrl-C, SIGTERM and SIGHUP into a request that the run loop answers between two slices."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from counterplay import progress

_PATIENCE = 10.0  # seconds that an unsaved run gets to stop; rules that never end need a way out


class StopRequests:
    """The signals received. It is true once there is one.

    A second Ctrl-C interrupts at once, unless that would lose work that is meant to be saved.
    """

    def __init__(self, unsaved: bool) -> None:
        self.numbers: list[int] = []
        self.times: list[float] = []
        self._patience = _PATIENCE if unsaved else 0.0

    def __bool__(self) -> bool:
        return bool(self.numbers)

    def note(self, number: int, _frame: object) -> None:
        """Handle a signal."""
        is_second = number == signal.SIGINT and number in self.numbers
        if is_second and time.monotonic() - self.times[0] >= self._patience:
            raise KeyboardInterrupt
        self.numbers.append(number)
        self.times.append(time.monotonic())

    @property
    def insistent(self) -> bool:
        """Whether a second Ctrl-C has been held back."""
        return self.numbers.count(signal.SIGINT) > 1

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Let nothing interrupt the writing of a run."""
        before = self._patience
        self._patience = math.inf
        try:
            yield
        finally:
            self._patience = before

    def all_saved(self) -> None:
        """Nothing can be lost from here on."""
        self._patience = 0.0


@contextmanager
def stop_requests(unsaved: bool) -> Iterator[StopRequests]:
    """Listen for Ctrl-C. With `unsaved` work, SIGTERM and SIGHUP wait for the end too."""
    requests = StopRequests(unsaved)
    if threading.current_thread() is not threading.main_thread():
        yield requests
        return

    numbers = [signal.SIGINT, *([signal.SIGTERM] if unsaved else [])]
    if unsaved and hasattr(signal, "SIGHUP"):  # Windows has none
        numbers.append(signal.SIGHUP)
    heard = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, requests.note) for number in heard}
    try:
        with progress.stopping_at(requests.times):
            yield requests
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler if handler is not None else signal.SIG_DFL)
    for ending in set(requests.numbers) - {signal.SIGINT}:
        signal.raise_signal(ending)
