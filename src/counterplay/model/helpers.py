"""Mark the functions that native rules call."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from numba.extending import overload, register_jitable

from counterplay.jit.kernels import Function


def helper(function: Function) -> Function:
    """Let native rules call `function`. It must keep to Numba's subset too."""
    return cast(Function, register_jitable(boundscheck=True, forceinline=True)(function))


def labeller(function: Function) -> Function:
    """Let native rules call `function` for their `labels=`. It may use all of Python.

    Compiled rules need no names and skip the call; in Python its results are remembered.
    """
    remembered = cache(function)

    def labels(*arguments: Any) -> Any:
        return remembered(*arguments)

    def skipped(*arguments: Any) -> Callable[..., None]:
        return lambda *arguments: None

    overload(labels, strict=False)(skipped)
    return cast(Function, labels)
