"""Single machine operations that numba has no word for. All are portable, and none checks bounds."""

import sys
from typing import Any

from llvmlite import ir
from numba import types

from boxbart._lanes import emit_address, emit_call, intrinsic

WORD = 64
_BYTE, _I32 = ir.IntType(8), ir.IntType(32)


@intrinsic
def at(typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]`, without the test for a negative index that hot loops cannot afford."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(emit_address(context, builder, signature, arguments))

    return array.dtype(array, index), emit


@intrinsic
def put(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.flat[index] = value`, likewise."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cast = context.cast(builder, arguments[2], value, array.dtype)
        builder.store(cast, emit_address(context, builder, signature, arguments))

    return types.none(array, index, value), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = emit_address(context, builder, signature, arguments, _BYTE)
        for_reading, into_nearest_cache, as_data = _I32(0), _I32(3), _I32(1)
        emit_call(
            builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, into_nearest_cache, as_data
        )

    return types.none(array, index), emit


@intrinsic
def publish(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Store a word. A thread that `observe`s it also sees all that this thread wrote before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store_atomic(arguments[2], emit_address(context, builder, signature, arguments), "release", 8)

    return types.none(array, index, types.int64), emit


@intrinsic
def observe(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(emit_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, index), emit


@intrinsic
def yield_processor(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit_call(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _I32)

    return types.none(), emit
