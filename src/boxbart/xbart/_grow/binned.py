"""Fixed cutpoints: histograms over bytes that are binned once.

Only a cut's lighter child is tallied from its rows; the heavier is the parent minus that. The root is not
tallied either: a tree is constant on its leaves, so its share of the root's histogram is the sum of each
leaf's value times the leaf's histogram of weights, and the root changes by those shares alone.
"""

import math
from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart._lanes import full, has_bit, load, lowest_bit, popcount, store, to_bits
from boxbart._memory import aligned_zeros
from boxbart.xbart._binning import MISSING, Binned
from boxbart.xbart._grow.draw import Cut
from boxbart.xbart._grow.layout import Layout, longest_block
from boxbart.xbart._grow.machine import WORD, at, prefetch, put
from boxbart.xbart._grow.residuals import Residuals, row_tally
from boxbart.xbart._grow.step import Shared, count_slots
from boxbart.xbart._grow.team import Member, meet, turn
from boxbart.xbart._grow.vectors import LANES
from boxbart.xbart._random import below

_MAX_BYTES_OF_SHARES = 1 << 28
_PREFETCH_ROWS = 16


class Histograms(NamedTuple):
    # Common to all threads.
    columns: np.ndarray  # uint8 (lanes, rows): for cutting.
    lines: np.ndarray  # uint8 (blocks, rows, LANES): the same codes, for tallying.
    edges: np.ndarray  # (variables, bins)
    partial: np.ndarray  # (threads, 2, entries of a block): each thread's rows, tallied but not cumulated.
    # A thread's own.
    slots: np.ndarray  # (slots, planes, entries)
    root: np.ndarray  # (planes, entries): the last root.
    stale: np.ndarray  # One number: how many more roots must be tallied afresh, since the rows changed.
    shares: np.ndarray  # (trees, entries); empty if too large, and then every root is tallied.
    # The rows of the node in each slot, as the words of a bit set that are not zero.
    words: np.ndarray  # (slots, words)
    word_starts: np.ndarray  # (slots, words): the row that each word's lowest bit stands for.
    n_words: np.ndarray
    rows: np.ndarray  # The rows to be tallied,
    tallies: np.ndarray  # and theirs in one plane.


def new_histograms(
    binned: Binned, layout: Layout, residuals: Residuals, team: list[Member]
) -> list[Histograms]:
    """The scheme's state for each thread."""
    n_trees, n_rows = residuals.leaf_of_row.shape
    columns = aligned_zeros((len(layout.variable), -(-n_rows // WORD) * WORD), np.uint8)
    used = np.flatnonzero(layout.share)
    columns[used, :n_rows] = binned.codes[layout.variable[used]]
    for lane in used[binned.has_missing[layout.variable[used]]]:
        columns[lane, columns[lane] == MISSING] = layout.missing_code[lane] * layout.missing_last[lane]
    lines = aligned_zeros((len(layout.width), columns.shape[1], LANES), np.uint8)
    lines[:] = columns.reshape(len(lines), LANES, -1).transpose(0, 2, 1)
    partial = aligned_zeros((len(team), 2, longest_block(layout)), np.int64)
    n_slots, n_entries = count_slots(residuals), int(layout.start[-1])
    keeps_shares = 8 * n_trees * n_entries * len(team) <= _MAX_BYTES_OF_SHARES

    def own(n_rows: int) -> Histograms:
        return Histograms(
            columns,
            lines,
            binned.edges,
            partial,
            slots=aligned_zeros((n_slots, residuals.planes, n_entries), np.int64),
            root=aligned_zeros((residuals.planes, n_entries), np.int64),
            stale=np.ones(1, np.int64),
            shares=aligned_zeros((n_trees * keeps_shares, n_entries), np.int64),
            words=np.zeros((n_slots, n_rows // WORD + 2), np.int64),
            word_starts=np.zeros((n_slots, n_rows // WORD + 2), np.int32),
            n_words=np.zeros(n_slots, np.int64),
            rows=np.zeros(n_rows + WORD, np.uint32),
            tallies=np.zeros(n_rows + WORD, np.int64),
        )

    return [own(member.stop_row - member.first_row) for member in team]


@subroutine
def begin_tree(scheme: Histograms, shared: Shared, previous: int, tree: int) -> None:
    """Put the root in slot 0."""
    member, root = shared.member, scheme.root
    n_words = 0
    for first in range(member.first_row, member.stop_row, WORD):
        remaining = member.stop_row - first
        scheme.words[0, n_words] = -1 if remaining >= WORD else (1 << remaining) - 1
        scheme.word_starts[0, n_words] = first
        n_words += 1
    scheme.n_words[0] = n_words
    if len(scheme.shares) == 0 or scheme.stale[0] > 0:
        scheme.stale[0] -= 1
        n_rows = _list_rows(scheme, np.int64(0), shared.residuals.leaf_of_row[tree], np.int64(0))
        _tally(scheme, shared, n_rows, root, root[:0])
    else:
        sums, grown, felled = root[0], scheme.shares[previous], scheme.shares[tree]
        for entry in range(0, len(sums), LANES):
            store(
                sums, entry, load(sums, entry, LANES) + load(felled, entry, LANES) - load(grown, entry, LANES)
            )
    if len(scheme.shares) > 0:
        for entry in range(0, root.shape[1], LANES):
            store(scheme.shares[tree], entry, full(np.int64(0), LANES))
    for entry in range(0, root.size, LANES):
        store(scheme.slots, entry, load(root, entry, LANES))


@subroutine
def tally_node(scheme: Histograms, shared: Shared, slot: int, prior_caps: np.ndarray) -> None:
    """Nothing is left to do: a node gets its histogram when its parent is divided."""


@subroutine
def divide(
    scheme: Histograms, shared: Shared, slot: int, cut: Cut, subset: np.ndarray, leaves: np.ndarray, leaf: int
) -> float:
    """Move the lighter side's rows to the next slot and to a new leaf, and return the cut's threshold."""
    categorical = cut.lane >= shared.layout.numeric_blocks * LANES
    threshold = math.nan if categorical else _draw_threshold(scheme, shared, slot, cut)
    _divide_words(scheme, slot, cut, categorical, subset)
    n_rows = _list_rows(scheme, slot + 1, leaves, leaf)
    _tally(scheme, shared, n_rows, scheme.slots[slot + 1], scheme.slots[slot])
    return threshold


@subroutine
def settle_leaf(scheme: Histograms, shared: Shared, slot: int, tree: int, value: int) -> None:
    """Add the leaf to its tree's share of the root."""
    if len(scheme.shares) > 0:
        share, weights = scheme.shares[tree], scheme.slots[slot, -1]
        mask, per_weight = shared.residuals.weight_mask, value << shared.residuals.count_bits
        for entry in range(0, len(share), LANES):
            store(share, entry, load(share, entry, LANES) + (load(weights, entry, LANES) & mask) * per_weight)


@subroutine
def _draw_threshold(scheme: Histograms, shared: Shared, slot: int, cut: Cut) -> float:
    """Any of the edges that part the node's rows as the cut does."""
    weights, edges = scheme.slots[slot, -1], scheme.edges[shared.layout.variable[cut.lane]]
    entry = shared.layout.start[cut.lane // LANES] + cut.last_bin * LANES + cut.lane % LANES
    empty = 0
    while weights[entry + (empty + 1) * LANES] == weights[entry]:
        empty += 1
    if edges[cut.last_bin + empty] == math.inf:  # Only missing values go right.
        return math.inf
    return edges[cut.last_bin + below(shared.stream, empty + 1)]


@subroutine
def _divide_words(scheme: Histograms, slot: int, cut: Cut, categorical: bool, subset: np.ndarray) -> None:
    column = scheme.columns[cut.lane]
    words, starts = scheme.words[slot], scheme.word_starts[slot]
    light_words, light_starts = scheme.words[slot + 1], scheme.word_starts[slot + 1]
    flip = 0 if cut.left_is_lighter else -1
    n_heavy = n_light = 0
    for i in range(scheme.n_words[slot]):
        word, first = at(words, i), at(starts, i)
        if categorical:
            light = _rows_in_subset(word, column[first:], subset)
        else:
            light = word & (np.int64(to_bits(load(column, first, WORD) <= cut.last_bin)) ^ flip)
        put(light_words, n_light, light)
        put(light_starts, n_light, first)
        n_light += light != 0
        put(words, n_heavy, word ^ light)
        put(starts, n_heavy, first)
        n_heavy += word != light
    scheme.n_words[slot], scheme.n_words[slot + 1] = n_heavy, n_light


@subroutine(forceinline=True)
def _rows_in_subset(word: int, codes: np.ndarray, subset: np.ndarray) -> np.int64:
    inside = np.int64(0)
    while word:
        bit = np.int64(lowest_bit(word))
        inside |= np.int64(has_bit(subset, at(codes, bit))) << bit
        word &= word - 1
    return inside


@subroutine
def _list_rows(scheme: Histograms, slot: int, leaves: np.ndarray, leaf: int) -> int:
    """Spell out the rows of a slot, and mark them as the leaf's."""
    words, starts, rows = scheme.words[slot], scheme.word_starts[slot], scheme.rows
    n_rows = 0
    for i in range(scheme.n_words[slot]):
        word, first = at(words, i), at(starts, i)
        place = n_rows
        n_rows += popcount(word)
        while word:
            for _ in range(8):  # Writing too many, to be overwritten, costs less than a branch for each.
                put(rows, place, first + lowest_bit(word))
                word &= word - 1
                place += 1
    for i in range(n_rows):
        put(leaves, at(rows, i), leaf)
    return n_rows


@subroutine
def _tally(
    scheme: Histograms, shared: Shared, n_rows: int, histogram: np.ndarray, parent: np.ndarray
) -> None:
    """Make the histogram of the listed rows, and subtract it from the parent's, if that is not empty."""
    layout, member = shared.layout, shared.member
    for plane in range(len(histogram)):
        for i in range(n_rows):
            put(scheme.tallies, i, row_tally(shared.residuals, at(scheme.rows, i), plane))
        for block in range(len(layout.width)):
            start, size = layout.start[block], layout.start[block + 1] - layout.start[block]
            buffer = turn(member)
            own = scheme.partial[member.rank, buffer]
            for entry in range(0, size, LANES):
                store(own, entry, full(np.int64(0), LANES))
            _add_rows(scheme.lines[block], layout.width[block], scheme.rows, scheme.tallies, n_rows, own)
            meet(member)
            running = full(np.int64(0), LANES)
            for entry in range(0, size, LANES):
                for rank in range(member.size):
                    running = running + load(scheme.partial, (2 * rank + buffer) * len(own) + entry, LANES)
                place = plane * histogram.shape[1] + start + entry
                store(histogram, place, running)
                if len(parent):
                    store(parent, place, load(parent, place, LANES) - running)


@subroutine
def _add_rows(
    lines: np.ndarray, width: int, rows: np.ndarray, tallies: np.ndarray, n_rows: int, block: np.ndarray
) -> None:
    for i in range(n_rows):
        prefetch(lines, np.int64(at(rows, i + _PREFETCH_ROWS)) * LANES)
        line, tally = np.int64(at(rows, i)) * LANES, at(tallies, i)
        for lane in range(LANES):
            if lane % 2 == 0 and lane >= width:
                break
            entry = np.int64(at(lines, line + lane)) * LANES + lane
            put(block, entry, at(block, entry) + tally)
