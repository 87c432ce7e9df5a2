"""Portable vectors and bit instructions for the kernels. LLVM maps them to whatever the processor has.

A vector holds 8 64-bit words or 64 32-bit counts. Operators work lane by lane, and spread a scalar right
operand over the lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from boxbart._jit import kernel, subroutine

# Python owns all memory, so kernels need no reference counts, which would cost more than a small leaf does.
entry = kernel(_nrt=False)
inline = subroutine(_nrt=False, forceinline=True, no_cpython_wrapper=True)

LANES = 8
_I1, _I32, _I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, dtype: types.Integer, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype} x {lanes})")

    @property
    def llvm(self) -> ir.VectorType:
        return ir.VectorType(ir.IntType(self.dtype.bitwidth), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


WORDS, COUNTS = Vector(types.uint64, LANES), Vector(types.uint32, 64)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    scalar = context.cast(builder, value, given, wanted.dtype)
    return _shuffle(builder, builder.insert_element(wanted.llvm(None), scalar, _I32(0)), [0] * wanted.lanes)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call the LLVM intrinsic `name`, overloaded on its first argument."""
    kind = args[0].type
    suffix = f"v{kind.count}{kind.element}" if isinstance(kind, ir.VectorType) else str(kind)
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), args
    )


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """Where `array[index]` is, for the first two arguments of an intrinsic."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [index]), pointee.as_pointer())


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            return args[0](*args) if isinstance(args[0], Vector) else None

    @lower_builtin(function, Vector, Vector)
    @lower_builtin(function, Vector, types.Integer)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        right = _as_vector(context, builder, args[1], signature.args[1], signature.args[0])
        return getattr(builder, instruction)(args[0], right)


for _name, _instruction in {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "mod": "urem",
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "lshr",
}.items():
    _define_operator(getattr(operator, f"__{_name}__"), _instruction)
    _define_operator(getattr(operator, f"__i{_name}__"), _instruction)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The vector that starts at `array[index]`. The array is contiguous and long enough."""
    vector = WORDS if array.dtype.bitwidth == 64 else COUNTS

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(
            _address(context, builder, signature, args, vector.llvm), align=4, typ=vector.llvm
        )

    return vector(array, index), lower


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the vector's bytes from `array[index]` on."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector.llvm), align=4)

    return types.void(array, index, vector), lower


@intrinsic
def gather(typing: Any, array: Any, indices: Any, start: Any, stride: Any) -> Any:
    """Lane k is `array[stride * indices[start + k]]`. Plain loads leave LLVM free to shun slow gathers."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words, places = (
            context.make_array(signature.args[k])(context, builder, args[k]).data for k in (0, 1)
        )
        vector = WORDS.llvm(None)
        for lane in range(LANES):
            place = builder.zext(builder.load(builder.gep(places, [builder.add(args[2], _I64(lane))])), _I64)
            word = builder.load(builder.gep(words, [builder.mul(place, args[3])]))
            vector = builder.insert_element(vector, word, _I32(lane))
        return vector

    return WORDS(array, indices, types.intp, types.intp), lower


@intrinsic
def spread(typing: Any, word: Any) -> Any:
    """The word in every lane."""
    return WORDS(word), lambda context, builder, _, args: _as_vector(context, builder, args[0], word, WORDS)


@intrinsic
def lane_numbers(typing: Any) -> Any:
    return WORDS(), lambda *_: WORDS.llvm(list(range(LANES)))


@intrinsic
def no_counts(typing: Any) -> Any:
    return COUNTS(), lambda *_: COUNTS.llvm(None)


@intrinsic
def add_where(typing: Any, counts: Any, word: Any, amount: Any) -> Any:
    """Add `amount` to count k wherever bit k of the word is set."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        raised = builder.add(args[0], _as_vector(context, builder, args[2], amount, COUNTS))
        return builder.select(builder.bitcast(args[1], ir.VectorType(_I1, 64)), raised, args[0])

    return COUNTS(counts, types.uint64, amount), lower


@intrinsic
def lane_sum(typing: Any, words: Any) -> Any:
    return types.uint64(words), lambda _, builder, __, args: _call(builder, "vector.reduce.add", _I64, *args)


@intrinsic
def lane_sums(typing: Any, vectors: Any) -> Any:
    """Lane k is the sum of vector k of eight. Sharing the steps makes it far cheaper than eight sums."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, args[0])
        even, odd = (ir.Constant(ir.VectorType(_I32, LANES), list(range(k, 2 * LANES, 2))) for k in (0, 1))
        while len(parts) > 1:
            pairs = zip(parts[0::2], parts[1::2], strict=True)
            parts = [
                builder.add(*(builder.shuffle_vector(*pair, half) for half in (even, odd))) for pair in pairs
            ]
        return parts[0]

    return WORDS(vectors), lower


@intrinsic
def store_low_halves(typing: Any, array: Any, index: Any, words: Any) -> Any:
    """Write each lane's low 32 bits from `array[index]` on."""
    halves = ir.VectorType(_I32, LANES)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(
            builder.trunc(args[2], halves), _address(context, builder, signature, args, halves), align=4
        )

    return types.void(array, index, WORDS), lower


@intrinsic
def lane_min(typing: Any, words: Any) -> Any:
    return types.uint64(words), lambda _, builder, __, args: _call(builder, "vector.reduce.umin", _I64, *args)


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda _, builder, __, args: _call(builder, "umin", left.llvm, *args)


@intrinsic
def lanes_below(typing: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left < right`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.icmp_unsigned("<", *args), ir.IntType(left.lanes)), _I64)

    return types.uint64(left, left), lower


@intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    """The number of ones in a word, or in each lane."""
    return bits(bits), lambda _, builder, __, args: _call(builder, "ctpop", args[0].type, *args)


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest one in a word that is not zero."""
    return types.uint64(types.uint64), lambda _, builder, __, args: builder.cttz(args[0], _I1(1))


@intrinsic
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression that stays free of branches, for conditions that are coin tosses."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(if_true)
    return kind(types.boolean, kind, kind), lower


@intrinsic
def transpose_tile(typing: Any, words: Any, index: Any) -> Any:
    """Transpose the 64 × 64 bits from `words[index]` on, by swapping ever smaller off-diagonal blocks."""
    tile_type = ir.VectorType(_I64, 64)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, tile_type)
        tile = builder.load(address, align=8, typ=tile_type)
        for width in (32, 16, 8, 4, 2, 1):
            low = sum(1 << bit for bit in range(64) if not bit & width)
            kept = tile_type([~low if row & width else low for row in range(64)])
            turn = tile_type([64 - width if row & width else width for row in range(64)])
            partner = _shuffle(builder, tile, [row ^ width for row in range(64)])
            turned = _call(builder, "fshl", tile_type, partner, partner, turn)
            tile = builder.or_(builder.and_(tile, kept), builder.and_(turned, builder.not_(kept)))
        builder.store(tile, address, align=8)

    return types.void(words, index), lower
