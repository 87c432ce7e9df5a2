"""The papers' cutpoints: evenly spaced ranks of each node's own rows, found in pre-sorted lists.

Every lane has the rows in order of its variable. A node is the same span of all these lists, and a cut
parts each span in two without changing the order within either part.
"""

import math
from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart._lanes import has_bit
from boxbart._memory import aligned_zeros
from boxbart.xbart._grow.draw import Cut
from boxbart.xbart._grow.layout import Layout
from boxbart.xbart._grow.machine import at, put
from boxbart.xbart._grow.residuals import Residuals, row_tally
from boxbart.xbart._grow.step import Shared, count_slots
from boxbart.xbart._grow.vectors import LANES


class SortedLists(NamedTuple):
    values: np.ndarray  # (lanes, rows), with missing values placed as the lane has them.
    tied: np.ndarray  # Per lane: whether any two values are equal.
    # (3, lanes, rows). The first copy is the root's. Below it, nodes take the copy that their parent did not.
    lists: np.ndarray
    spans: np.ndarray  # (slots, 3): the node's copy, first place and stop.
    slots: np.ndarray  # (slots, planes, entries): histograms.
    bin_stops: np.ndarray  # Per entry: where in its list the bin stops, for the node in hand.
    running: np.ndarray  # Tallies cumulated along one list.


def new_sorted_lists(
    X: np.ndarray, n_categories: np.ndarray, layout: Layout, residuals: Residuals
) -> SortedLists:
    shape = len(layout.variable), len(X)
    values, lists = np.zeros(shape), np.zeros((3, *shape), np.uint32)
    tied = np.zeros(len(values), bool)
    for lane in np.flatnonzero(layout.share):
        variable, column = layout.variable[lane], values[lane]
        column[:] = X[:, variable]
        missing = np.isnan(column)
        if layout.missing_last[lane]:
            column[missing] = n_categories[variable] or np.inf
        elif not missing.all():
            column[missing] = np.nanmin(column)
        else:
            column[:] = 0
        lists[0, lane] = np.argsort(column)
        ordered = column[lists[0, lane]]
        tied[lane] = (ordered[1:] == ordered[:-1]).any()
    return SortedLists(
        values,
        tied,
        lists,
        spans=np.zeros((count_slots(residuals), 3), np.int64),
        slots=aligned_zeros((count_slots(residuals), residuals.planes, layout.start[-1]), np.int64),
        bin_stops=np.zeros(layout.start[-1], np.int32),
        running=np.zeros(len(X) + 1, np.int64),
    )


@subroutine
def begin_tree(scheme: SortedLists, shared: Shared, previous: int, tree: int) -> None:
    _set_span(scheme, np.int64(0), np.int64(0), np.int64(0), scheme.values.shape[1])


@subroutine
def tally_node(scheme: SortedLists, shared: Shared, slot: int, prior_caps: np.ndarray) -> None:
    """Bin and tally the lanes that the node looks at, and the first, from which its totals are read."""
    layout, running = shared.layout, scheme.running
    copy, first, stop = scheme.spans[slot, 0], scheme.spans[slot, 1], scheme.spans[slot, 2]
    for lane in range(len(prior_caps)):
        if lane > 0 and prior_caps[lane] == 0:
            continue
        block, rows = lane // LANES, scheme.lists[copy, lane][first:stop]
        first_entry = layout.start[block] + lane % LANES
        stops = scheme.bin_stops[first_entry:]
        n_bins = (layout.start[block + 1] - layout.start[block]) // LANES
        if block < layout.numeric_blocks:
            _place_cutpoints(rows, scheme.values[lane], scheme.tied[lane], n_bins, stops)
        else:
            for code in range(n_bins):
                stops[code * LANES] = _count_below(rows, scheme.values[lane], code + 0.5, False)
        for plane in range(shared.residuals.planes):
            total = 0
            for place in range(len(rows)):
                total += row_tally(shared.residuals, at(rows, place), plane)
                put(running, place + 1, total)
            tallies = scheme.slots[slot, plane][first_entry:]
            for entry in range(0, n_bins * LANES, LANES):
                put(tallies, entry, at(running, at(stops, entry)))


@subroutine
def divide(
    scheme: SortedLists,
    shared: Shared,
    slot: int,
    cut: Cut,
    subset: np.ndarray,
    leaves: np.ndarray,
    leaf: int,
) -> float:
    """Move the lighter side's rows to the next slot and to a new leaf, and return the cut's threshold."""
    layout = shared.layout
    copy, first, stop = scheme.spans[slot, 0], scheme.spans[slot, 1], scheme.spans[slot, 2]
    rows, values = scheme.lists[copy, cut.lane][first:stop], scheme.values[cut.lane]
    categorical = cut.lane >= layout.numeric_blocks * LANES
    n_left = scheme.bin_stops[layout.start[cut.lane // LANES] + cut.last_bin * LANES + cut.lane % LANES]
    n_light = 0
    for place in range(len(rows)):
        row = at(rows, place)
        left = bool(has_bit(subset, int(values[row]))) if categorical else place < n_left
        if left == cut.left_is_lighter:
            put(leaves, row, leaf)
            n_light += 1
    next_copy = 1 + copy % 2
    for lane in range(len(layout.share)):
        if layout.share[lane] > 0:
            _part(
                scheme.lists[copy, lane][first:stop],
                leaves,
                leaf,
                n_light,
                scheme.lists[next_copy, lane][first:],
            )
    _set_span(scheme, slot + 1, next_copy, first, first + n_light)
    _set_span(scheme, slot, next_copy, first + n_light, stop)
    if categorical:
        return math.nan
    low, high = values[rows[n_left - 1]], values[rows[n_left]]
    middle = low / 2 + high / 2
    return middle if middle < high or high == math.inf else low


@subroutine
def settle_leaf(scheme: SortedLists, shared: Shared, slot: int, tree: int, value: int) -> None:
    pass


@subroutine(forceinline=True)
def _set_span(scheme: SortedLists, slot: int, copy: int, first: int, stop: int) -> None:
    scheme.spans[slot, 0], scheme.spans[slot, 1], scheme.spans[slot, 2] = copy, first, stop


@subroutine
def _place_cutpoints(
    rows: np.ndarray, values: np.ndarray, tied: bool, n_bins: int, stops: np.ndarray
) -> None:
    """Stop the bins at evenly spaced ranks; a rank among equal values moves to their nearer end."""
    stride = len(rows) / n_bins
    run_first = run_stop = 0
    for i in range(n_bins):
        rank = int((i + 1) * stride + 0.5)
        if tied and 0 < rank < len(rows):
            value = at(values, at(rows, rank))
            if value == at(values, at(rows, rank - 1)):
                if rank >= run_stop:
                    run_first = _count_below(rows, values, value, False)
                    run_stop = _count_below(rows, values, value, True)
                rank = run_first if rank - run_first < run_stop - rank else run_stop
        put(stops, i * LANES, rank)


@subroutine
def _count_below(rows: np.ndarray, values: np.ndarray, limit: float, or_equal: bool) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) >> 1
        value = at(values, at(rows, middle))
        if value < limit or (or_equal and value == limit):
            low = middle + 1
        else:
            high = middle
    return low


@subroutine
def _part(rows: np.ndarray, leaves: np.ndarray, leaf: int, n_light: int, parted: np.ndarray) -> None:
    """Copy the leaf's rows, then the others, each in their order."""
    light, heavy = 0, n_light
    for place in range(len(rows)):
        row = at(rows, place)
        is_light = int(at(leaves, row) == leaf)
        put(parted, heavy + ((light - heavy) & -is_light), row)
        light += is_light
        heavy += 1 - is_light
