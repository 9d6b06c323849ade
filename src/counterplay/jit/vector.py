"""One cache line of floats as one value in a kernel: 8 lanes of float64, or 16 of float32.

LLVM lowers the type to whatever vectors the CPU has. The arithmetic is plain IEEE, lane by lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from counterplay.jit.emitting import Builder, Context, NumbaType, Signature, Values
from counterplay.jit.pointers import element

LANES = 8  # of float64
Vector = Any  # what the functions below return; it exists only in compiled code


class VectorType(types.Type):  # type: ignore[misc]
    """Numba's type for one vector of floats."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.lanes = 512 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")

    @property
    def llvm(self) -> Any:
        """The same type as LLVM has it."""
        return ir.VectorType(ir.DoubleType() if self.lanes == LANES else ir.FloatType(), self.lanes)


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.llvm)


def _lanes(numbers: Any) -> Any:
    return ir.VectorType(ir.IntType(32), len(numbers))(list(numbers))


def _vector_at(context: Context, builder: Builder, kinds: Any, values: Values) -> Any:
    vector = VectorType(kinds[0].dtype)
    start = element(context, builder, kinds, values, vector.lanes)
    return builder.bitcast(start, vector.llvm.as_pointer())


def _indexed(context: Context, builder: Builder, signature: Signature, values: Values) -> list[Any]:
    """The addresses of array[indices[start + lane]] for the arguments (array, indices, start)."""
    array, indices, _ = signature.args[:3]
    lanes = VectorType(array.dtype).lanes
    start = element(context, builder, signature.args[1:], values[1:], lanes)
    positions = [builder.load(builder.gep(start, [ir.IntType(32)(n)])) for n in range(lanes)]
    return [element(context, builder, (array, indices.dtype), (values[0], p)) for p in positions]


def _broadcast(_context: Context, builder: Builder, signature: Signature, values: Values) -> Any:
    vector = signature.return_type
    one = builder.insert_element(vector.llvm(ir.Undefined), values[0], ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, _lanes([0] * vector.lanes))


@intrinsic
def _lanes_of(_typing: Context, array: NumbaType) -> Any:
    lanes = VectorType(array.dtype).lanes
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, lanes)


@intrinsic
def _load(_typing: Context, array: NumbaType, start: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, signature: Signature, values: Values) -> Any:
        return builder.load(_vector_at(context, builder, signature.args, values), align=4)

    return VectorType(array.dtype)(array, start), emit


@intrinsic
def _load_wide(_typing: Context, array: NumbaType, start: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, signature: Signature, values: Values) -> Any:
        first = element(context, builder, signature.args, values, LANES)
        narrow = builder.bitcast(first, ir.VectorType(ir.FloatType(), LANES).as_pointer())
        return builder.fpext(builder.load(narrow, align=4), signature.return_type.llvm)

    return VectorType(types.float64)(array, start), emit


@intrinsic
def _store(_typing: Context, array: NumbaType, start: NumbaType, _vector: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, signature: Signature, values: Values) -> None:
        builder.store(values[2], _vector_at(context, builder, signature.args, values), align=4)

    return types.void(array, start, VectorType(array.dtype)), emit


@intrinsic
def _splat(_typing: Context, _number: NumbaType) -> Any:
    return VectorType(types.float64)(types.float64), _broadcast


@intrinsic
def _splat_like(_typing: Context, _number: NumbaType, array: NumbaType) -> Any:
    return VectorType(array.dtype)(array.dtype, array), _broadcast


@intrinsic
def _gather(_typing: Context, array: NumbaType, indices: NumbaType, start: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, signature: Signature, values: Values) -> Any:
        vector = signature.return_type.llvm(ir.Undefined)
        for lane, address in enumerate(_indexed(context, builder, signature, values)):
            vector = builder.insert_element(vector, builder.load(address), ir.IntType(32)(lane))
        return vector

    return VectorType(array.dtype)(array, indices, start), emit


@intrinsic
def _scatter_add(
    _typing: Context, array: NumbaType, indices: NumbaType, start: NumbaType, vector: NumbaType
) -> Any:
    def emit(context: Context, builder: Builder, signature: Signature, values: Values) -> None:
        for lane, address in enumerate(_indexed(context, builder, signature, values)):
            term = builder.extract_element(values[3], ir.IntType(32)(lane))
            builder.store(builder.fadd(builder.load(address), term), address)

    return types.void(array, indices, start, vector), emit


@intrinsic
def _transpose(
    _typing: Context,
    source: NumbaType,
    _a: NumbaType,
    _b: NumbaType,
    target: NumbaType,
    _c: NumbaType,
    _d: NumbaType,
) -> Any:
    """Loads move pieces of 128 bits, so shuffles stay within those, which suits every CPU."""
    vector = VectorType(source.dtype)
    lanes = vector.lanes
    side = vector.lanes // 4
    zips = [
        _lanes([n - n % side + at + n % side // 2 + lanes * (n % 2) for n in range(lanes)])
        for at in (0, side // 2)
    ]

    def emit(context: Context, builder: Builder, _signature: Signature, values: Values) -> None:
        def address(
            row: int, column: int, width: int, array: NumbaType, start: NumbaType, stride: Any
        ) -> Any:
            index = builder.add(builder.mul(stride, stride.type(row)), stride.type(column))
            place = (array, builder.add(start, index))
            kind = ir.VectorType(vector.llvm.element, width).as_pointer()
            return builder.bitcast(
                element(context, builder, (source, types.intp), place, width), kind
            )

        def joined(pieces: list[Any]) -> Any:
            if len(pieces) == 1:
                return pieces[0]
            half = len(pieces) // 2
            both = _lanes(range(len(pieces) * side))
            return builder.shuffle_vector(joined(pieces[:half]), joined(pieces[half:]), both)

        for column in range(0, lanes, side):
            pieces = [
                builder.load(address(n, column, side, *values[:3]), align=4) for n in range(lanes)
            ]
            rows = [joined(pieces[n::side]) for n in range(side)]
            for _ in range(side // 2):  # each perfect shuffle rotates an element's index by a bit
                pairs = zip(rows[: side // 2], rows[side // 2 :], strict=True)
                rows = [builder.shuffle_vector(*pair, z) for pair in pairs for z in zips]
            for number, row in enumerate(rows):
                builder.store(row, address(column + number, 0, lanes, *values[3:]), align=4)

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), emit


@intrinsic
def _maximum(_typing: Context, left: NumbaType, right: NumbaType) -> Any:
    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return left(left, right), emit


def _define(instruction: str, *operators: Any) -> None:
    def typer(left: NumbaType, right: NumbaType) -> Any:
        return left if isinstance(left, VectorType) and left == right else None

    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
        return getattr(builder, instruction)(*values)

    for symbol in operators:
        type_callable(symbol)(lambda _context: typer)
        lower_builtin(symbol, VectorType, VectorType)(emit)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)

lanes_of: Callable[[Any], int] = _lanes_of  # a constant, from the array's type
load: Callable[[Any, Any], Vector] = _load  # array[start : start + lanes]
load_wide: Callable[[Any, Any], Vector] = _load_wide  # LANES of float32, as float64
store: Callable[[Any, Any, Vector], None] = _store
splat: Callable[[Any], Vector] = _splat  # one float64 in every lane
splat_like: Callable[[Any, Any], Vector] = _splat_like  # one number, in the type of an array
gather: Callable[[Any, Any, Any], Vector] = _gather  # array[indices[start : start + lanes]]
scatter_add: Callable[[Any, Any, Any, Vector], None] = _scatter_add  # repeated indices add up
# A square of lanes × lanes, from (array, start, stride) to (array, start, stride), in registers.
transpose: Callable[[Any, Any, Any, Any, Any, Any], None] = _transpose
maximum: Callable[[Vector, Vector], Vector] = _maximum


def if_positive(test: Any, then: Any, otherwise: Any) -> Any:
    """Choose by a sign: for vectors and numbers in a kernel, and for arrays in Python."""
    return np.where(test > 0, then, otherwise)


@type_callable(if_positive)
def _type_of_choice(_typing: Context) -> Any:
    return lambda test, then, otherwise: test(test, then, otherwise)


@lower_builtin(if_positive, types.Any, types.Any, types.Any)
def _choose(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
    return builder.select(builder.fcmp_ordered(">", values[0], values[0].type(None)), *values[1:])
