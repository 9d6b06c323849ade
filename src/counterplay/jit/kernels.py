"""The decorators that compile, and the array types that kernels take."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event, types
from numba.core.registry import CPUDispatcher
from numba.extending import overload
from numpy.typing import NDArray

from counterplay.jit.cache import keep_on_disk
from counterplay.jit.pipeline import PlainLoops, UnrolledLoops

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Records = NDArray[np.void]  # of a type that `record` makes
Record = Any  # one element of those. Aliases of this say which type, and so which fields it has.
Indices = NDArray[np.uint32]  # unsigned, so that indexing pays for no wrap-around check
Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and so it counts no references either.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": PlainLoops,
}


def record(**fields: Any) -> np.dtype[np.void]:
    """The type of an array of structs. In a kernel, an element is a bare pointer."""
    return np.dtype(list(fields.items()), align=True)


def kernel(function: Function, pipeline: type = PlainLoops) -> Function:
    """Compile a function that Python calls. It works in place, without the GIL."""
    compiled = numba.njit(nogil=True, **OPTIONS | {"pipeline_class": pipeline})(function)
    keep_on_disk(compiled, function)
    return cast(Function, compiled)


def unrolling_kernel(function: Function) -> Function:
    """Compile a kernel whose loops of constant length are worth unrolling."""
    return kernel(function, UnrolledLoops)


class _Helper(CPUDispatcher):  # type: ignore[misc]
    """Is compiled once for all constants, where Numba would for each. LLVM folds them in later."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


def inline(function: Function) -> Function:
    """Compile a function into the kernels that call it. Python cannot call it."""
    options = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True, **OPTIONS}
    pipeline = options.pop("pipeline_class")
    return cast(Function, _Helper(function, targetoptions=options, pipeline_class=pipeline))


def slicing(function: Function) -> Function:
    """Compile a function that returns part of an array into the kernels that call it.

    Without its runtime Numba refuses that, unless the function is pasted in before it is typed.
    """
    return cast(Function, numba.njit(inline="always", **OPTIONS)(function))


def specialise(generic: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Make a function the body of `generic` wherever the first argument is the NamedTuple `kind`.

    Unlike a function passed as an argument, this leaves the calling kernel fit for the cache.
    """

    def register(function: Function) -> Function:
        assert function.__module__ == kind.__module__, "the cache finds its source by `kind`"

        def select(first: Any, *_rest: Any) -> Any:
            return function if getattr(first, "instance_class", None) is kind else None

        overload(generic, jit_options={"forceinline": True, **OPTIONS}, strict=False)(select)
        return function

    return register


@contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever Numba starts to compile instead of loading from the cache."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _event: object) -> None:
            announce()

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
