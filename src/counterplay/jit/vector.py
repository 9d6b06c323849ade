"""Eight float64 lanes as one value in a kernel.

LLVM lowers the type to whatever vectors the CPU has. The arithmetic is plain IEEE, lane by lane,
so results are the same on every CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from counterplay.jit.kernels import Floats
from counterplay.jit.pointers import element

LANES = 8
Vector = Any  # what the functions below return; it exists only in compiled code

_LLVM_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


_VECTOR = _VectorType()


def aligned_zeros(size: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    block = np.zeros(size + LANES)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + size]


def _lane(number: int) -> Any:
    return ir.IntType(32)(number)


def _vector_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start = element(context, builder, signature.args, values, LANES)
    return builder.bitcast(start, _LLVM_VECTOR.as_pointer())


def _indexed(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The addresses of array[indices[start + lane]] for the arguments (array, indices, start)."""
    array, indices, _ = signature.args[:3]
    start = element(context, builder, signature.args[1:], values[1:], LANES)
    positions = [builder.load(builder.gep(start, [_lane(lane)])) for lane in range(LANES)]
    return [element(context, builder, (array, indices.dtype), (values[0], p)) for p in positions]


@intrinsic
def _load(_typing: Any, array: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_vector_at(context, builder, signature, values), align=8)

    return _VECTOR(array, start), emit


@intrinsic
def _store(_typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _vector_at(context, builder, signature, values), align=8)

    return types.void(array, start, vector), emit


@intrinsic
def _splat(_typing: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        one = builder.insert_element(_LLVM_VECTOR(ir.Undefined), values[0], _lane(0))
        return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))

    return _VECTOR(types.float64), emit


@intrinsic
def _gather(_typing: Any, array: Any, indices: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _LLVM_VECTOR(ir.Undefined)
        for lane, address in enumerate(_indexed(context, builder, signature, values)):
            vector = builder.insert_element(vector, builder.load(address), _lane(lane))
        return vector

    return _VECTOR(array, indices, start), emit


@intrinsic
def _scatter_add(_typing: Any, array: Any, indices: Any, start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for lane, address in enumerate(_indexed(context, builder, signature, values)):
            term = builder.extract_element(values[3], _lane(lane))
            builder.store(builder.fadd(builder.load(address), term), address)

    return types.void(array, indices, start, vector), emit


@intrinsic
def _if_positive(_typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", values[0], _LLVM_VECTOR(None)), *values[1:])

    return _VECTOR(test, then, otherwise), emit


@intrinsic
def _maximum(_typing: Any, left: Any, right: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _VECTOR(left, right), emit


def _define(instruction: str, *operators: Any) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _VECTOR if left == right == _VECTOR else None

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    for symbol in operators:
        type_callable(symbol)(lambda _context: typer)
        lower_builtin(symbol, _VectorType, _VectorType)(emit)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)

load: Callable[[Any, Any], Vector] = _load  # array[start : start + LANES]
store: Callable[[Any, Any, Vector], None] = _store
splat: Callable[[Any], Vector] = _splat  # one number in every lane
gather: Callable[[Any, Any, Any], Vector] = _gather  # array[indices[start : start + LANES]]
scatter_add: Callable[[Any, Any, Any, Vector], None] = _scatter_add  # repeated indices add up
if_positive: Callable[[Vector, Vector, Vector], Vector] = _if_positive
maximum: Callable[[Vector, Vector], Vector] = _maximum
