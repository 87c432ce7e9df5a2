"""Sixteen numbers as one value in kernels, with the usual operators; LLVM fits them to the processor.

Nothing here checks bounds: indices count elements from the start of a contiguous array.
"""

import operator
import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_CACHE_LINE = 64
_I32 = ir.IntType(32)
_INTEGERS = ir.VectorType(_I32, LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: types.Number) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def repeat(builder: Any, scalar: Any, count: int = LANES) -> Any:
    """Emit a vector with the scalar in every lane."""
    first = builder.insert_element(ir.VectorType(scalar.type, count)(None), scalar, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, count)(None))


def address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit the address of an element, for an intrinsic whose arguments begin (array, index)."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of an LLVM intrinsic or a C function."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    dtype = signature.return_type.dtype
    return [
        value if isinstance(kind, Lanes) else repeat(builder, context.cast(builder, value, kind, dtype))
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _define(operations: list[Any], on_integers: str | None, on_floats: str | None) -> None:
    """Give Lanes an operator. A scalar on either side is cast to the lanes' type and repeated."""

    def result_type(a: Any, b: Any) -> Lanes | None:
        return next((kind for kind in (a, b) if isinstance(kind, Lanes)), None)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = _operands(context, builder, signature, arguments)
        if isinstance(signature.return_type.dtype, types.Float):
            return getattr(builder, str(on_floats))(*operands, flags=["contract"])
        return getattr(builder, str(on_integers))(*operands)

    for operation in operations:
        type_callable(operation)(lambda context: result_type)
        for kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(operation, *kinds)(emit)


_define([operator.add, operator.iadd], "add", "fadd")
_define([operator.sub], "sub", "fsub")
_define([operator.mul], "mul", "fmul")
_define([operator.truediv], None, "fdiv")
_define([operator.and_], "and_", None)


@intrinsic
def spread(typing: Any, scalar: Any) -> Any:
    return Lanes(scalar)(scalar), lambda context, builder, signature, arguments: repeat(builder, *arguments)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        pointer = builder.bitcast(address(context, builder, signature, arguments), vector.as_pointer())
        return builder.load(pointer, align=1)

    return Lanes(array.dtype)(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(pointer, arguments[2].type.as_pointer()), align=1)

    return types.none(array, index, Lanes(array.dtype)), emit


@intrinsic
def bit_field(typing: Any, words: Any, lowest: Any) -> Any:
    """The 32 bits of each word from `lowest` (at most 32) up, as a signed integer."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Shifted to the high halves, the fields are collected by one shuffle; truncating takes three.
        shifted = builder.shl(arguments[0], repeat(builder, builder.sub(arguments[1].type(32), arguments[1])))
        halves = builder.bitcast(shifted, ir.VectorType(_I32, 2 * LANES))
        high = range(int(sys.byteorder == "little"), 2 * LANES, 2)
        return builder.shuffle_vector(halves, halves, _INTEGERS(list(high)))

    return Lanes(types.int32)(words, types.int64), emit


@intrinsic
def as_float(typing: Any, integers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], _FLOATS)

    return Lanes(types.float32)(integers), emit


def _keep(comparison: str) -> Any:
    def choose(typing: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first, second = _operands(context, builder, signature, arguments)
            return builder.select(builder.fcmp_ordered(comparison, first, second), first, second)

        return a(a, b), emit

    return intrinsic(choose)


maximum, minimum = _keep(">"), _keep("<")


@intrinsic
def where_positive(typing: Any, condition: Any, values: Any) -> Any:
    """The values, with zero wherever the condition is not positive."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = _FLOATS(None)
        return builder.select(builder.fcmp_ordered(">", arguments[0], zeros), arguments[1], zeros)

    return values(condition, values), emit


@intrinsic
def largest(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call(builder, f"llvm.vector.reduce.fmax.v{LANES}f32", ir.FloatType(), *arguments)

    return types.float32(values), emit


@intrinsic
def sqrt(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, *arguments)

    return values(values), emit


@intrinsic
def exp2(typing: Any, exponents: Any) -> Any:
    """2^x for |x| < 126, within one part in 10,000."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rounder = _FLOATS(1.5 * 2**23)  # Adding this leaves the nearest integer in the lowest bits.
        rounded = builder.fadd(arguments[0], rounder)
        fraction = builder.fsub(arguments[0], builder.fsub(rounded, rounder))
        power = _FLOATS(0.05517167)
        for coefficient in 0.24261113, 0.69326097, 0.99992806:
            power = call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, power, fraction, _FLOATS(coefficient))
        exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS(23))
        return builder.bitcast(builder.add(builder.bitcast(power, _INTEGERS), exponent), _FLOATS)

    return exponents(exponents), emit
