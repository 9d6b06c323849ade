"""Mark the functions that native rules call."""

from collections.abc import Callable
from typing import Any, cast

from numba.extending import overload, register_jitable

from counterplay.jit.kernels import Function

Mark = Callable[[Any], None]
MARKED: dict[Callable[..., Any], tuple[Mark, str]] = {}  # how each was marked, and in which module


def helper(function: Function) -> Function:
    """Let native rules call `function`. It must keep to Numba's subset too."""
    _compile_along(function)
    MARKED[function] = _compile_along, function.__module__
    return function


def labeller(function: Function) -> Function:
    """Let native rules call `function` for their `labels=`. It may use all of Python.

    Compiled rules need no names and skip the call; in Python its results are remembered.
    """
    remembered: dict[Any, Any] = {}

    def labels(*arguments: Any) -> Any:
        if arguments not in remembered:
            remembered[arguments] = function(*arguments)
        return remembered[arguments]

    _skip_when_compiled(labels)
    MARKED[labels] = _skip_when_compiled, function.__module__
    return cast(Function, labels)


def _compile_along(function: Any) -> None:
    register_jitable(boundscheck=True, forceinline=True)(function)


def _skip_when_compiled(function: Any) -> None:
    overload(function, strict=False)(lambda *arguments: lambda *arguments: None)
