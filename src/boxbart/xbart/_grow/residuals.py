"""The residuals, as integers, so that sums of them can be added and subtracted for ever without drift.

A *tally* of some rows holds their weight and their weighted sum of residuals. With equal weights it is one
word, the count in the low bits and the sum above, so one addition tallies a row. Otherwise it is two words,
in two planes of an array. Either way the sum is read from the first plane and the weight from the last.
"""

import math
from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart.xbart._grow.lanes import aligned_zeros
from boxbart.xbart._grow.machine import at, put
from boxbart.xbart._grow.team import STRETCH, Member, meet, turn

MAX_LEAVES = 1 << 16
_MAX_COUNT_BITS = 21  # A longer count would leave the sum too coarse.
_RESIDUAL_HEADROOM_BITS = 6  # A residual may reach 64 times the largest |y|,
_SUM_BITS = 59  # and the residuals' root mean square 16 times that of y.


class Residuals(NamedTuple):
    values: np.ndarray  # int32 per row: y minus every tree but the one being grown.
    weights: np.ndarray  # int64 per row; empty if there is one plane.
    leaf_of_row: np.ndarray  # uint16 (trees, rows)
    squares: np.ndarray  # (2, stretches): the weighted sum of squares of each stretch of rows.
    unit: float  # What a residual of 1 stands for.
    weight_unit: float
    total_weight: int
    planes: int
    count_bits: int
    weight_mask: int


def new_residuals(y: np.ndarray, weights: np.ndarray | None, n_trees: int) -> Residuals:
    """Start from trees that are all zero. y has variance 1 or 0, and the weights have mean 1."""
    n_rows = len(y)
    row_bits = n_rows.bit_length()
    packed = weights is None and row_bits <= _MAX_COUNT_BITS
    spare_bits = _SUM_BITS - row_bits
    weight_bits = 0 if weights is None else spare_bits // 2
    count_bits = row_bits if packed else 0
    integer_bits = math.ceil(math.log2(max(np.abs(y).max(), 1))) + _RESIDUAL_HEADROOM_BITS
    fraction_bits = min(spare_bits - weight_bits - count_bits, 31 - integer_bits)
    if weights is None:
        weights = np.ones(0 if packed else n_rows)
    whole_weights = np.maximum(np.rint(weights * 2.0**weight_bits), 1).astype(np.int64)
    values = aligned_zeros((n_rows,), np.int32)
    values[:] = np.rint(y * 2.0**fraction_bits)
    return Residuals(
        values=values,
        weights=whole_weights,
        leaf_of_row=np.zeros((n_trees, n_rows), np.uint16),
        squares=np.zeros((2, -(-n_rows // STRETCH))),
        unit=2.0**-fraction_bits,
        weight_unit=2.0**-weight_bits,
        total_weight=n_rows if packed else int(whole_weights.sum()),
        planes=1 if packed else 2,
        count_bits=count_bits,
        weight_mask=(1 << count_bits) - 1 if packed else -1,
    )


@subroutine(forceinline=True)
def row_tally(residuals: Residuals, row: int, plane: int) -> int:
    if residuals.planes == 1:
        return (np.int64(at(residuals.values, row)) << residuals.count_bits) + 1
    return at(residuals.weights, row) * (at(residuals.values, row) if plane == 0 else 1)


@subroutine
def exchange_trees(
    residuals: Residuals, leaf_values: np.ndarray, grown: int, following: int, member: Member
) -> float:
    """Take the tree just grown out of the residuals, and put back and fell the one to be grown next.

    Returns the weighted sum of squares, in the residuals' own units.
    """
    values, weights = residuals.values, residuals.weights
    grown_leaves, grown_values = residuals.leaf_of_row[grown], leaf_values[grown]
    felled_leaves, felled_values = residuals.leaf_of_row[following], leaf_values[following]
    squares = residuals.squares[turn(member)]
    for first in range(member.first_row, member.stop_row, STRETCH):
        stop = min(first + STRETCH, member.stop_row)
        for row in range(first, stop):
            change = at(felled_values, at(felled_leaves, row)) - at(grown_values, at(grown_leaves, row))
            put(values, row, at(values, row) + change)
        for row in range(first, stop):
            put(felled_leaves, row, 0)
        squares[first // STRETCH] = _sum_of_squares(values, weights, first, stop)
    meet(member)
    total = 0.0
    for stretch in range(len(squares)):
        total += squares[stretch]
    return total


@subroutine(fastmath=True)
def _sum_of_squares(values: np.ndarray, weights: np.ndarray, first: int, stop: int) -> float:
    total = 0.0
    for row in range(first, stop):
        value = float(at(values, row))
        total += value * value * at(weights, row) if len(weights) else value * value
    return total
