"""Tables that take a while to compute are kept in the user's cache folder."""

import contextlib
import hashlib
import json
from collections.abc import Callable

import numpy as np

from counterplay.errors import CounterplayError
from counterplay.jit.cache import cache_folder
from counterplay.jit.sources import digest_of_package
from counterplay.writing import replacing


class CacheEntry:
    """Some arrays in the cache. A damaged file fails its checksum, and counts as absent."""

    def __init__(self, kind: str, name: str) -> None:
        self._path = cache_folder() / kind / f"{name}.npz"

    def load(self) -> list[np.ndarray] | None:
        """Give the arrays, if they are there."""
        with contextlib.suppress(Exception), np.load(self._path) as file:
            return [file[f"arr_{index}"] for index in range(len(file))]
        return None

    def save(self, arrays: list[np.ndarray]) -> None:
        """Write the arrays. Without a cache, work is only done again."""
        with contextlib.suppress(OSError, CounterplayError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path, expendable=True) as file:
                np.savez(file, *arrays)

    def discard(self) -> None:
        """Remove the file."""
        with contextlib.suppress(OSError):
            self._path.unlink()


def kept(
    name: str, compute: Callable[[], list[np.ndarray]], kind: str = "buckets"
) -> list[np.ndarray]:
    """Fetch arrays from the cache, or compute and keep them. `name` changes with the method."""
    entry = CacheEntry(kind, name)
    if (arrays := entry.load()) is None:
        entry.save(arrays := compute())
    return arrays


def kept_answer(
    kind: str, question: object, compute: Callable[[], list[np.ndarray]]
) -> list[np.ndarray]:
    """Do the same for any question that JSON can hold, and for this version of the code alone."""
    asked = json.dumps([digest_of_package(), question])
    return kept(hashlib.sha256(asked.encode()).hexdigest()[:32], compute, kind)
