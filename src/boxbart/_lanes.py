"""Short vectors for kernels, as LLVM's portable vector types: each processor gets its own instructions.

Lanes support the operators listed at the end, with each other or with a scalar on the right. Integers divide,
shift right and compare as unsigned. A comparison gives a mask, which is lanes of booleans. Nothing here checks
bounds.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from boxbart._jit import subroutine

intrinsic: Any = extending.intrinsic  # Its own annotations count the typing context as an argument.
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def emit_call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """A call of an LLVM intrinsic or a C function."""
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def emit_overloaded(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """A call of `llvm.<name>` for the type of its first argument, an integer or a vector of them."""
    kind = args[0].type
    suffix = f"v{kind.count}{kind.element}" if isinstance(kind, ir.VectorType) else str(kind)
    return emit_call(builder, f"llvm.{name}.{suffix}", result, *args)


def emit_address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any = None) -> Any:
    """Where an element is, for an intrinsic whose arguments begin (contiguous array, index)."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.gep(data, [context.cast(builder, args[1], signature.args[1], types.intp)])
    return address if pointee is None else builder.bitcast(address, pointee.as_pointer())


def emit_shuffle(builder: Any, first: Any, second: Any, picks: Iterable[int]) -> Any:
    """The picked lanes of two vectors laid end to end."""
    indices = list(picks)
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(indices))(indices))


def emit_lanes(context: Any, builder: Any, value: Any, given: types.Type, lanes: Lanes) -> Any:
    """Lanes as they are, or a scalar in every lane."""
    if isinstance(given, Lanes):
        return value
    empty = context.get_value_type(lanes)(None)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), _INDEX(0))
    return emit_shuffle(builder, first, empty, [0] * lanes.width)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    """`array.flat[start : start + width]` of a contiguous array, for a constant width."""
    lanes = Lanes(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(lanes)
        return builder.load(emit_address(context, builder, signature, args, vector), align=1, typ=vector)

    return lanes(array, types.intp, width), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`. Integer lanes may differ from the array in sign."""
    integers = isinstance(array.dtype, types.Integer) and isinstance(lanes.dtype, types.Integer)
    fits = array.dtype.bitwidth == lanes.dtype.bitwidth if integers else array.dtype == lanes.dtype

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], emit_address(context, builder, signature, args, args[2].type), align=1)

    return (types.void(array, types.intp, lanes), generate) if fits else None


@intrinsic(prefer_literal=True)
def full(_: Any, value: Any, width: Any) -> Any:
    """The value in every lane."""
    lanes = Lanes(types.unliteral(value), width.literal_value)
    return lanes(value, width), lambda context, builder, _, args: emit_lanes(
        context, builder, args[0], value, lanes
    )


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Like `numpy.where`. `chosen` may be a scalar."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(args[0], emit_lanes(context, builder, args[1], chosen, otherwise), args[2])

    return otherwise(mask, chosen, otherwise), generate


@intrinsic
def look_up(_: Any, table: Any, indices: Any) -> Any:
    """`table[indices % width]` for a width that is a power of two: a permute, where the processor has one."""
    lanes = Lanes(table.dtype, indices.width)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        wide = ir.VectorType(_INDEX, lanes.width)
        wrapped = builder.and_(builder.zext(args[1], wide), wide([table.width - 1] * lanes.width))
        found = context.get_value_type(lanes)(None)
        for lane in map(_INDEX, range(lanes.width)):
            entry = builder.extract_element(args[0], builder.extract_element(wrapped, lane))
            found = builder.insert_element(found, entry, lane)
        return found

    return lanes(table, indices), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of floating-point lanes, in the same order on every processor."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums, width = args[0], lanes.width
        while width := width // 2:
            halves = (emit_shuffle(builder, sums, sums, range(at, at + width)) for at in (0, width))
            sums = builder.fadd(*halves)
        return builder.extract_element(sums, _INDEX(0))

    return lanes.dtype(lanes), generate


@intrinsic
def to_bits(_: Any, mask: Any) -> Any:
    """A mask of up to 64 lanes as a word, the first lane in the lowest bit."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.uint64(mask), generate


@intrinsic
def to_mask(_: Any, word: Any) -> Any:
    """The reverse of `to_bits`."""
    mask = Lanes(types.boolean, 64)
    return mask(types.uint64), lambda context, builder, _, args: builder.bitcast(
        args[0], context.get_value_type(mask)
    )


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """The number of ones in a word, or in each lane."""
    return bits(bits), lambda _, builder, __, args: emit_overloaded(builder, "ctpop", args[0].type, *args)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of a word's lowest one, or 64 if it has none."""
    return types.uint64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@subroutine(_nrt=False, forceinline=True)
def has_bit(words: np.ndarray, position: Any) -> np.uint64:
    """One bit of a set that is held in an array of words: 0 or 1."""
    return np.uint64(words[np.uint64(position) >> 6]) >> (position & 63) & np.uint64(1)


def _define(function: Callable[..., Any], instruction: str) -> None:
    compares = not instruction[0].isalpha()

    @type_callable(function)
    def infer(_: Any) -> Any:
        def result(left: Any, right: Any) -> Lanes | None:
            if isinstance(left, Lanes) and (right == left or isinstance(right, types.Number | types.Boolean)):
                return Lanes(types.boolean, left.width) if compares else left
            return None

        return result

    @lower_builtin(function, Lanes, types.Any)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes, other = signature.args
        operands = args[0], emit_lanes(context, builder, args[1], other, lanes)
        is_float = isinstance(lanes.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if is_float else builder.icmp_unsigned)(instruction, *operands)
        return getattr(builder, "f" + instruction if is_float else instruction)(*operands)


_ARITHMETIC = {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "truediv": "div",
    "mod": "urem",
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "lshr",
}
for _name, _instruction in _ARITHMETIC.items():
    _define(getattr(operator, f"__{_name}__"), _instruction)
    _define(getattr(operator, f"__i{_name}__"), _instruction)
_define(operator.eq, "==")
_define(operator.lt, "<")
_define(operator.le, "<=")
_define(operator.gt, ">")
