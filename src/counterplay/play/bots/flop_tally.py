"""The sums over the flops done so far, kept on disk so that the work goes on after a kill."""

import contextlib
import time

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.cache import cache_folder
from counterplay.jit.kernels import Floats
from counterplay.writing import replacing

_SECONDS_BETWEEN_SAVES = 2.0


class FlopTally:
    """Adds flops in their order, however they arrive, so that threads change no bit.

    Flop n goes to group n modulo the number of groups. The spread of the groups gives the margins.
    """

    def __init__(self, name: str, groups: int) -> None:
        self._path = cache_folder() / "responses" / f"{name}.npz"
        self._groups = groups
        self._early: dict[int, Floats] = {}  # that wait for a flop before them
        self._saved_at = -np.inf
        self.start_afresh()
        with contextlib.suppress(Exception), np.load(self._path) as file:  # damaged is as absent
            self.first, self.sums, done = (file[key] for key in ("first", "sums", "done"))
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
        with contextlib.suppress(OSError, CounterplayError):
            if self.done:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self._path, expendable=True) as file:
                    np.savez(file, first=self.first, sums=self.sums, done=self.done)
                self._saved_at = time.monotonic()

    def discard(self) -> None:
        """Remove the file, once the work is finished."""
        with contextlib.suppress(OSError):
            self._path.unlink()
