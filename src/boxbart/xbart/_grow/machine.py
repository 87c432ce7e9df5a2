"""Single machine operations that numba has no word for. All are portable, and none checks bounds."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from boxbart.xbart._grow.lanes import address, call, repeat

WORD = 64
_BYTE, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(WORD)


@intrinsic
def at(typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]`, without the test for a negative index that hot loops cannot afford."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(address(context, builder, signature, arguments))

    return array.dtype(array, index), emit


@intrinsic
def put(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.flat[index] = value`, likewise."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cast = context.cast(builder, arguments[2], value, array.dtype)
        builder.store(cast, address(context, builder, signature, arguments))

    return types.none(array, index, value), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(address(context, builder, signature, arguments), _BYTE.as_pointer())
        for_reading, into_nearest_cache, as_data = _I32(0), _I32(3), _I32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, into_nearest_cache, as_data)

    return types.none(array, index), emit


@intrinsic
def bytes_at_most(typing: Any, array: Any, index: Any, limit: Any) -> Any:
    """A word whose bit i says whether `array.flat[index + i] <= limit`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = address(context, builder, signature, arguments)
        codes = builder.load(builder.bitcast(pointer, ir.VectorType(_BYTE, WORD).as_pointer()), align=1)
        limits = repeat(builder, builder.trunc(arguments[2], _BYTE), WORD)
        return builder.bitcast(builder.icmp_unsigned("<=", codes, limits), _I64)

    return types.int64(array, index, types.int64), emit


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest bit that is set; 64 if none is."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


@intrinsic
def publish(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Store a word. A thread that `observe`s it also sees all that this thread wrote before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store_atomic(arguments[2], address(context, builder, signature, arguments), "release", 8)

    return types.none(array, index, types.int64), emit


@intrinsic
def observe(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, index), emit


@intrinsic
def yield_processor(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        call(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _I32)

    return types.none(), emit
