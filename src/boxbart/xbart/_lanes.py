"""Short vectors for kernels, as LLVM's portable vector types: each processor gets its own instructions.

Lanes support `+ - * / & | == < <= >`, with each other or with a scalar on the right. A comparison gives a
mask, which is lanes of booleans. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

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


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: Lanes) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(lanes).as_pointer())


def _as_lanes(context: Any, builder: Any, value: Any, given: types.Type, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    empty = context.get_value_type(lanes)(None)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, lanes.width)(None))


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    """`array.flat[start : start + width]` of a contiguous array, for a constant width."""
    lanes = Lanes(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, lanes), align=1)

    return lanes(array, types.intp, width), generate


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, lanes), align=1)

    return (types.void(array, types.intp, lanes), generate) if array.dtype == lanes.dtype else None


@intrinsic(prefer_literal=True)
def full(_: Any, value: Any, width: Any) -> Any:
    """The value in every lane."""
    lanes = Lanes(types.unliteral(value), width.literal_value)
    return lanes(value, width), lambda context, builder, _, args: _as_lanes(
        context, builder, args[0], value, lanes
    )


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Like `numpy.where`. `chosen` may be a scalar."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.select(args[0], _as_lanes(context, builder, args[1], chosen, otherwise), args[2])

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
            halves = (ir.VectorType(_INDEX, width)(list(range(at, at + width))) for at in (0, width))
            sums = builder.fadd(*[builder.shuffle_vector(sums, sums, half) for half in halves])
        return builder.extract_element(sums, _INDEX(0))

    return lanes.dtype(lanes), generate


@intrinsic
def to_bits(_: Any, mask: Any) -> Any:
    """A mask of 64 lanes as a word, the first lane in the lowest bit."""
    return types.uint64(mask), lambda _, builder, __, args: builder.bitcast(args[0], ir.IntType(64))


@intrinsic
def to_mask(_: Any, word: Any) -> Any:
    """The reverse of `to_bits`."""
    mask = Lanes(types.boolean, 64)
    return mask(types.uint64), lambda context, builder, _, args: builder.bitcast(
        args[0], context.get_value_type(mask)
    )


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_one(_: Any, word: Any) -> Any:
    """The position of a word's lowest set bit."""
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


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
        operands = args[0], _as_lanes(context, builder, args[1], other, lanes)
        is_float = isinstance(lanes.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if is_float else builder.icmp_unsigned)(instruction, *operands)
        return getattr(builder, "f" + instruction if is_float else instruction)(*operands)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.eq, "==")
_define(operator.lt, "<")
_define(operator.le, "<=")
_define(operator.gt, ">")
