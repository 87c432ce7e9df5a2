"""The vectors that BOA's kernels use, of 8 64-bit words or 64 32-bit counts, and what only they do with them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from boxbart._jit import kernel, subroutine
from boxbart._lanes import Lanes, emit_address, emit_lanes, emit_overloaded, emit_shuffle, intrinsic

# Python owns all memory, so kernels need no reference counts, which would cost more than a small leaf does.
entry = kernel(_nrt=False)
inline = subroutine(_nrt=False, forceinline=True, no_cpython_wrapper=True)

LANES, COUNT_LANES = 8, 64
_I1, _I32, _I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
WORDS, COUNTS = Lanes(types.uint64, LANES), Lanes(types.uint32, COUNT_LANES)
_WORDS, _COUNTS = ir.VectorType(_I64, LANES), ir.VectorType(_I32, COUNT_LANES)


@intrinsic
def gather(typing: Any, array: Any, indices: Any, start: Any, stride: Any) -> Any:
    """Lane k is `array[stride * indices[start + k]]`. Plain loads leave LLVM free to shun slow gathers."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words, places = (
            context.make_array(signature.args[k])(context, builder, args[k]).data for k in (0, 1)
        )
        vector = _WORDS(None)
        for lane in range(LANES):
            place = builder.zext(builder.load(builder.gep(places, [builder.add(args[2], _I64(lane))])), _I64)
            word = builder.load(builder.gep(words, [builder.mul(place, args[3])]))
            vector = builder.insert_element(vector, word, _I32(lane))
        return vector

    return WORDS(array, indices, types.intp, types.intp), lower


@intrinsic
def spread(typing: Any, word: Any) -> Any:
    """The word in every lane."""
    return WORDS(word), lambda context, builder, _, args: emit_lanes(context, builder, args[0], word, WORDS)


@intrinsic
def lane_numbers(typing: Any) -> Any:
    return WORDS(), lambda *_: _WORDS(list(range(LANES)))


@intrinsic
def no_counts(typing: Any) -> Any:
    return COUNTS(), lambda *_: _COUNTS(None)


@intrinsic
def add_where(typing: Any, counts: Any, word: Any, amount: Any) -> Any:
    """Add `amount` to count k wherever bit k of the word is set."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        raised = builder.add(args[0], emit_lanes(context, builder, args[2], amount, COUNTS))
        return builder.select(builder.bitcast(args[1], ir.VectorType(_I1, 64)), raised, args[0])

    return COUNTS(counts, types.uint64, amount), lower


@intrinsic
def to_floats(typing: Any, counts: Any) -> Any:
    """Counts below 2³¹ in single precision."""
    kind = ir.VectorType(ir.FloatType(), COUNT_LANES)
    return Lanes(types.float32, COUNT_LANES)(COUNTS), lambda _, builder, __, args: builder.sitofp(
        args[0], kind
    )


@intrinsic
def lane_sum(typing: Any, words: Any) -> Any:
    return types.uint64(words), lambda _, builder, __, args: emit_overloaded(
        builder, "vector.reduce.add", _I64, *args
    )


@intrinsic
def lane_sums(typing: Any, vectors: Any) -> Any:
    """Lane k is the sum of vector k of eight. Sharing the steps makes it far cheaper than eight sums."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, args[0])
        even, odd = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
        while len(parts) > 1:
            pairs = zip(parts[0::2], parts[1::2], strict=True)
            parts = [
                builder.add(*(emit_shuffle(builder, a, b, half) for half in (even, odd))) for a, b in pairs
            ]
        return parts[0]

    return WORDS(vectors), lower


@intrinsic
def halves(typing: Any, words: Any) -> Any:
    """The same bytes as twice as many 32-bit lanes."""
    kind = ir.VectorType(_I32, 2 * LANES)
    return Lanes(types.uint32, 2 * LANES)(WORDS), lambda _, builder, __, args: builder.bitcast(args[0], kind)


@intrinsic
def low_halves(typing: Any, words: Any) -> Any:
    """Each lane's low 32 bits."""
    kind = ir.VectorType(_I32, LANES)
    return Lanes(types.uint32, LANES)(WORDS), lambda _, builder, __, args: builder.trunc(args[0], kind)


@intrinsic
def lane_min(typing: Any, words: Any) -> Any:
    return types.uint64(words), lambda _, builder, __, args: emit_overloaded(
        builder, "vector.reduce.umin", _I64, *args
    )


@intrinsic
def minimum(typing: Any, left: Any, right: Any) -> Any:
    return left(left, left), lambda _, builder, __, args: emit_overloaded(
        builder, "umin", args[0].type, *args
    )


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
        address = emit_address(context, builder, signature, args, tile_type)
        tile = builder.load(address, align=8, typ=tile_type)
        for width in (32, 16, 8, 4, 2, 1):
            low = sum(1 << bit for bit in range(64) if not bit & width)
            kept = tile_type([~low if row & width else low for row in range(64)])
            turn = tile_type([64 - width if row & width else width for row in range(64)])
            partner = emit_shuffle(builder, tile, tile, [row ^ width for row in range(64)])
            turned = emit_overloaded(builder, "fshl", tile_type, partner, partner, turn)
            tile = builder.or_(builder.and_(tile, kept), builder.and_(turned, builder.not_(kept)))
        builder.store(tile, address, align=8)

    return types.void(words, index), lower
