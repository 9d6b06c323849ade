"""Turn Ctrl-C and SIGTERM into a request that the run loop answers between two slices."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_requests(also_on_terminate: bool) -> Iterator[list[int]]:
    """The signals received. A second Ctrl-C interrupts at once; SIGTERM is passed on afterwards."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return

    def note(number: int, _frame: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = [signal.SIGINT, *([signal.SIGTERM] if also_on_terminate else [])]
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler if handler is not None else signal.SIG_DFL)
    if signal.SIGTERM in received:
        signal.raise_signal(signal.SIGTERM)
