"""Single machine instructions that Numba has no name for."""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from counterplay.jit.emitting import Builder, Context, NumbaType, Signature, Values

FLUSH_TO_ZERO = 0x9FC0  # x86: denormal numbers count as 0, and exceptions stay masked


@intrinsic
def _swap_float_mode(_typing: Context, _mode: NumbaType) -> Any:
    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return values[0]
        old, new = (cgutils.alloca_once_value(builder, values[0]) for _ in range(2))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        for name, word in (("stmxcsr", old), ("ldmxcsr", new)):
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.sse.{name}")
            builder.call(function, [builder.bitcast(word, cgutils.voidptr_t)])
        return builder.load(old)

    return types.int32(types.int32), emit


@intrinsic
def _count_bits(_typing: Context, _word: NumbaType) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, values: builder.ctpop(values[0])


@intrinsic
def _bit_length(_typing: Context, _word: NumbaType) -> Any:
    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
        return builder.sub(values[0].type(64), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


@intrinsic
def _lowest_bit(_typing: Context, _word: NumbaType) -> Any:
    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit


def _emit_prefetch(builder: Builder, address: NumbaType, level: int) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, *map(cgutils.int32_t, (0, 4 - level, 1))])  # to read data


@intrinsic
def _prefetch(_typing: Context, array: NumbaType, _index: NumbaType) -> Any:
    def emit(context: Context, builder: Builder, _signature: Signature, values: Values) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        _emit_prefetch(builder, address, level=1)

    return types.void(array, types.intp), emit


@intrinsic
def _prefetch_far(_typing: Context, _address: NumbaType) -> Any:
    def emit(_context: Context, builder: Builder, _signature: Signature, values: Values) -> None:
        _emit_prefetch(builder, builder.inttoptr(values[0], cgutils.voidptr_t), level=2)

    return types.void(types.intp), emit


prefetch_far: Callable[[int], None] = _prefetch_far  # an address that is needed, but not soon
prefetch: Callable[[Any, Any], None] = _prefetch  # array[index], harmlessly even past the end
# Discounted float32 regrets soon become denormal, and on x86 those are a hundred times slower.
swap_float_mode: Callable[[int], int] = _swap_float_mode  # returns this thread's mode before
count_bits: Callable[[Any], int] = _count_bits
bit_length: Callable[[Any], int] = _bit_length
lowest_bit: Callable[[Any], int] = _lowest_bit  # its place
