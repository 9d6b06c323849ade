"""Tables that take a while to compute are kept in the user's cache folder."""

import contextlib
import os
import uuid
from collections.abc import Callable

import numpy as np

from counterplay.jit.cache import cache_folder


def kept(name: str, compute: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
    """`name` must change with the method. A damaged file fails its checksum, and is made anew."""
    path = cache_folder() / "buckets" / f"{name}.npz"
    with contextlib.suppress(Exception), np.load(path) as file:
        return [file[f"arr_{index}"] for index in range(len(file))]
    arrays = compute()
    partial = path.with_name(f"{uuid.uuid4().hex}.partial.npz")
    with contextlib.suppress(OSError):  # without a cache they are computed each time
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            np.savez(partial, *arrays)
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    return arrays
