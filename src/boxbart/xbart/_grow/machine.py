"""Single machine operations that numba has no word for. All are portable, and none checks bounds."""

import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WORD = 64
_BYTE, _I32 = ir.IntType(8), ir.IntType(32)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of an LLVM intrinsic or a C function."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the address of an element, for an intrinsic whose arguments begin (contiguous array, index)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


@intrinsic
def at(typing: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]`, without the test for a negative index that hot loops cannot afford."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments))

    return array.dtype(array, index), emit


@intrinsic
def put(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.flat[index] = value`, likewise."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cast = context.cast(builder, arguments[2], value, array.dtype)
        builder.store(cast, _address(context, builder, signature, arguments))

    return types.none(array, index, value), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, signature, arguments), _BYTE.as_pointer())
        for_reading, into_nearest_cache, as_data = _I32(0), _I32(3), _I32(1)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, into_nearest_cache, as_data)

    return types.none(array, index), emit


@intrinsic
def publish(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Store a word. A thread that `observe`s it also sees all that this thread wrote before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store_atomic(arguments[2], _address(context, builder, signature, arguments), "release", 8)

    return types.none(array, index, types.int64), emit


@intrinsic
def observe(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.int64(array, index), emit


@intrinsic
def yield_processor(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        call(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _I32)

    return types.none(), emit
