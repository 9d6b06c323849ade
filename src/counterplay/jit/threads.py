"""Threads for kernels, which release the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait


class ThreadPool:
    """The calling thread and some helpers. A fork inherits no threads, so it gets new ones."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process

    def run(self, jobs: Sequence[Callable[[], object]]) -> None:
        """Run at most `size` jobs side by side."""
        if len(jobs) == 1:
            jobs[0]()
            return
        if os.getpid() not in self._pools:
            self._pools = {os.getpid(): ThreadPoolExecutor(self.size - 1)}
        others = [self._pools[os.getpid()].submit(job) for job in jobs[1:]]
        try:
            jobs[0]()
        finally:
            wait(others)
        for other in others:
            other.result()
