"""The sums over the flops done so far, kept on disk so that the work goes on after a kill."""

import time

import numpy as np

from counterplay.jit.kernels import Floats
from counterplay.poker.cards.table_cache import CacheEntry

_SECONDS_BETWEEN_SAVES = 2.0


class FlopTally:
    """Adds flops in their order, however they arrive, so that threads change no bit.

    Flop n goes to group n modulo the number of groups. The spread of the groups gives the margins.
    """

    def __init__(self, name: str, groups: int) -> None:
        self.file = CacheEntry("responses", name)
        self._groups = groups
        self._early: dict[int, Floats] = {}  # that wait for a flop before them
        self._saved_at = -np.inf
        self.start_afresh()
        if saved := self.file.load():
            self.first, self.sums, done = saved
            self.done = int(done)

    def start_afresh(self) -> None:
        """Forget all flops."""
        self.done = 0
        self.first = np.zeros(0)  # the values of the first flop alone
        self.sums = np.zeros(0)  # [groups, ...]

    def add(self, number: int, values: Floats) -> None:
        """Take in one flop's values."""
        self._early[number] = values
        while self.done in self._early:
            values = self._early.pop(self.done)
            if not self.done:
                self.first = values
                self.sums = np.zeros((self._groups, *values.shape))
            self.sums[self.done % self._groups] += values
            self.done += 1
        if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()

    @property
    def counts(self) -> np.ndarray:
        """[groups] the flops in each."""
        return np.bincount(np.arange(self.done) % self._groups)

    def save(self) -> None:
        """Write the sums. Without a cache folder the work still goes on."""
        if self.done:
            self.file.save([self.first, self.sums, np.array(self.done)])
            self._saved_at = time.monotonic()
