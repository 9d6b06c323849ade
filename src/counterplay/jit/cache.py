"""A disk cache for kernels that notices an edit to any source file that they depend on.

Numba's own cache watches only the file that a kernel stands in, so it serves stale code after a
change to something that the kernel calls. It also keeps an index of numbered slots, which a failed
write or a second process can leave pointing at other code. Here each entry is one file, named by
all that it depends on, which appears whole or not at all.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, config, serialize, types
from numba.core.registry import cpu_target

from counterplay.jit.emitting import Context, Signature
from counterplay.jit.sources import digest_of, digest_of_package
from counterplay.writing import replacing


def cache_folder() -> Path:
    """Give the folder for all that is kept from one process to the next."""
    return Path(os.environ.get("COUNTERPLAY_CACHE") or platformdirs.user_cache_dir("counterplay"))


def kernel_folder() -> Path:
    """Give the folder for the kernels of these versions of Python and Numba."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    digest = hashlib.sha256(repr((config.BOUNDSCHECK, versions)).encode())
    return cache_folder() / "kernels" / digest.hexdigest()[:16]


def _modules_in(kind: Any) -> Iterator[str]:
    """Give the modules of the NamedTuples in a type. They say what `specialise` compiles in."""
    if isinstance(kind, types.BaseNamedTuple):
        yield kind.instance_class.__module__
    if isinstance(kind, tuple | types.BaseTuple):
        for part in kind:
            yield from _modules_in(part)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Keeps one function's machine code. Without a usable entry, it is simply compiled."""

    def __init__(self, function: Any, key: str = "") -> None:
        """`key` stands for what `function` takes from its enclosing scope, in any module."""
        sources = digest_of_package() if key else digest_of(function.__module__)
        self._name = function.__module__, function.__qualname__, key, sources
        self._folder = kernel_folder()

    def _entry(self, signature: Signature, codegen: Any) -> tuple[Any, Path]:
        of_types = sorted(set(map(digest_of, _modules_in(signature))))
        key = self._name, signature, of_types, codegen.magic_tuple()
        return key, self._folder / hashlib.sha256(repr(key).encode()).hexdigest()[:32]

    def load_overload(self, signature: Signature, context: Context) -> Any:
        """Load the code for a signature, if a whole entry is there."""
        # Numba would first load its whole compiler, which takes longer than solving Leduc.
        # Kernels use none of its runtime, so their machine code runs without it.
        with contextlib.suppress(Exception):
            key, path = self._entry(signature, context.codegen())
            content = path.read_bytes()
            if hashlib.sha256(content[32:]).digest() == content[:32]:
                stored_key, code = pickle.loads(content[32:])
                if stored_key == key:
                    return compiler.CompileResult._rebuild(context, *code)
        return None

    def save_overload(self, signature: Signature, compiled: Any) -> None:
        """Store the code for a signature, if that is possible."""
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        with contextlib.suppress(Exception):
            key, path = self._entry(signature, compiled.codegen)
            content = serialize.dumps((key, compiled._reduce()))
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(path, expendable=True) as file:
                file.write(hashlib.sha256(content).digest() + content)


def keep_on_disk(compiled: Any, function: Callable[..., Any], key: str = "") -> None:
    """Give a compiled function our cache in place of Numba's."""
    compiled._cache = KernelCache(function, key)


def forget_overloads(function: Callable[..., Any]) -> None:
    """Make Numba compile a helper anew into its next caller."""
    cpu_target.typing_context.refresh()
    for template in cpu_target.typing_context.resolve_value_type(function).templates:
        template._impl_cache.clear()
