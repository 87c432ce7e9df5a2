"""The vector arithmetic that scoring needs beyond `_lanes`, for a histogram's line of sixteen variables."""

import sys
from typing import Any

from llvmlite import ir
from numba import types

from boxbart._jit import subroutine
from boxbart._lanes import Lanes, emit_address, emit_call, emit_shuffle, intrinsic, where

LANES = 16
GROUP = 8  # Rows are moved this many at a time: a table can list all the ways to part so few.
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


@subroutine(forceinline=True)
def maximum(a: Any, b: Any) -> Any:
    return where(a > b, a, b)


@intrinsic
def gather(typing: Any, table: Any, indices: Any, first: Any) -> Any:
    """`table[indices[first : first + GROUP]]`, by single loads: many processors' own gathers are slower."""
    lanes = Lanes(table.dtype, GROUP)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def element(array: Any, value: Any, kind: Any, index: Any) -> Any:
            return builder.load(emit_address(context, builder, array.dtype(array, kind), (value, index)))

        found = context.get_value_type(lanes)(None)
        for lane in range(GROUP):
            place = builder.add(arguments[2], arguments[2].type(lane))
            index = element(indices, arguments[1], types.intp, place)
            entry = element(table, arguments[0], indices.dtype, index)
            found = builder.insert_element(found, entry, _INTEGERS.element(lane))
        return found

    return lanes(table, indices, types.intp), emit


@intrinsic
def high_half(typing: Any, words: Any, shifts: Any) -> Any:
    """The top 32 bits of each `word << shift`, signed: one shuffle, where truncating takes three."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = builder.bitcast(builder.shl(*arguments), ir.VectorType(_INTEGERS.element, 2 * LANES))
        high = range(int(sys.byteorder == "little"), 2 * LANES, 2)
        return emit_shuffle(builder, halves, halves, high)

    return Lanes(types.int32, LANES)(words, shifts), emit


@intrinsic
def to_float(typing: Any, integers: Any, kind: Any) -> Any:
    """`kind` is np.float32 or np.float64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(signature.return_type))

    return Lanes(kind.instance_type, LANES)(integers, kind), emit


@intrinsic
def largest(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_call(builder, f"llvm.vector.reduce.fmax.v{LANES}f32", ir.FloatType(), *arguments)

    return types.float32(values), emit


@intrinsic
def sqrt(typing: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit_call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, *arguments)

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
            power = emit_call(
                builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, power, fraction, _FLOATS(coefficient)
            )
        exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS(23))
        return builder.bitcast(builder.add(builder.bitcast(power, _INTEGERS), exponent), _FLOATS)

    return exponents(exponents), emit
