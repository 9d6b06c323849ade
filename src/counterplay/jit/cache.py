"""A disk cache for kernels that notices an edit to any source file of the package.

Numba's own cache watches only the file that a kernel stands in, so it serves stale code after a
change to something that the kernel calls.
"""

import contextlib
import functools
import hashlib
import os
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, config

_PACKAGE = Path(__file__).parent.parent
_LAYERS_WITH_KERNELS = ("jit", "model", "poker", "games", "bots", "solvers", "analysis")


def cache_folder() -> Path:
    return Path(os.environ.get("COUNTERPLAY_CACHE") or platformdirs.user_cache_dir("counterplay"))


@functools.cache
def _source_digest() -> str:
    digest = hashlib.sha256(repr(config.BOUNDSCHECK).encode())
    for layer in _LAYERS_WITH_KERNELS:
        for source in sorted((_PACKAGE / layer).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        self._py_file = function.__code__.co_filename
        self._module: str = function.__module__

    @classmethod
    def from_function(cls, function: Any, _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / _source_digest())

    def get_source_stamp(self) -> str:
        return _source_digest()

    def get_disambiguator(self) -> str:
        return self._module


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Never fails: without a usable folder or entry, the kernel is simply compiled."""

    _impl_class = _Storage

    def __init__(self, function: Any, key: str = "") -> None:
        """`key` stands for whatever `function` takes from its enclosing scope."""
        super().__init__(function)
        self._key = key

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return signature, codegen.magic_tuple(), self._key

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which takes longer than solving Leduc.
        # Kernels use none of its runtime, so their machine code runs without it.
        with contextlib.suppress(Exception):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            self._save_overload(signature, compiled)
