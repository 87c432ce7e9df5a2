"""The greedy search for a network of decision trees.

The paper always takes the legal split with the largest gain. Order matters only to splits that could close
a cycle, so only those queue. A split on a variable that is already an ancestor stays legal whatever happens,
and is made at once, while its rows are in cache. A queued leaf's priority is the smallest gain on its path,
which is the level at which the paper's search would reach it. The network is the same.

A leaf's counts take 8 bytes for each variable. A leaf that queues behind `Task.kept` others gives its counts
up, and is counted again when its turn comes.
"""

from typing import Any, NamedTuple

import numpy as np

from boxbart._lanes import has_bit, lowest_bit
from boxbart.boa._bits import ONE, set_bit
from boxbart.boa._counting import (
    MAX_LISTED,
    count_column,
    count_listed,
    count_masked,
    list_masked,
    mask_leaf,
    partition_listed,
    subtract_counts,
)
from boxbart.boa._heap import pop, push
from boxbart.boa._pool import Pool
from boxbart.boa._random import deal, start_stream
from boxbart.boa._scores import Scores, leaf_score, split_score
from boxbart.boa._simd import choose, entry, inline

# A bid is a gain with its variable's tie rank in the low bits, so that one comparison orders both.
RANK_BITS = 14
_RANK_MASK = 2**RANK_BITS - 1
_HIGHEST = 2**63 - 1
# A leaf with less than this share of the pool is cheaper as a list than as a mask.
_SPARSE = 16
_UNCOUNTED = 2**32 - 1  # in place of a slot

# Node i < length is the root of variable i's tree.
NODE = np.dtype(
    [
        ("bid", "i8"),  # of the best split
        ("ceiling", "i8"),  # the lowest bid among the ancestors
        ("tree", "u4"),
        ("parent", "u4"),
        ("variable", "u4"),  # of the best split
        ("children", "u4"),  # the child for a zero, with the child for a one after it; 0 in a leaf
        ("zeros", "u4"),
        ("ones", "u4"),
        ("slot", "u4"),  # in `Search.counts`, while the leaf may yet split
        ("start", "u4"),  # in `Search.listed`; `stop` is 0 if the leaf is not listed
        ("stop", "u4"),
    ],
    align=True,
)
TALLY = np.dtype([(name, "u8") for name in ("planted", "nodes", "slots", "freed", "stacked", "queued")])


class Search(NamedTuple):
    tally: np.ndarray  # one record: how much of the arrays below is in use
    nodes: np.ndarray
    counts: np.ndarray
    freed: np.ndarray  # slots to use again
    stack: np.ndarray  # leaves whose best split is safe
    queue: np.ndarray  # leaves whose best split might close a cycle
    descendants: np.ndarray  # a bit set for each variable, itself included
    ranks: np.ndarray  # a random order of the variables, which breaks ties
    ranked: np.ndarray  # its inverse
    mask: np.ndarray
    listed: np.ndarray


class Task(NamedTuple):
    words: int  # of the pool that are in use
    size: int  # of the pool
    penalty: int
    key: int
    kept: int  # how many queued leaves may keep their counts


@entry
def advance(search: Search, pool: Pool, scores: Scores, task: Task, steps: int) -> bool:
    """Search until done (True), or until the steps or the arrays run out (False). A zero tally starts anew."""
    tally, length = search.tally[0], len(search.ranks)
    if tally.nodes == 0:
        _start(search, task.key)
    for _ in range(steps):
        if tally.nodes + 2 > len(search.nodes) or tally.slots + 2 > len(search.counts):
            return False
        planting = tally.planted < length
        if planting:
            first, count = tally.planted, 1
            _plant(search, pool, task, first)
            tally.planted += 1
        elif tally.stacked or tally.queued:
            first, count = _take_leaf(search), 1
        else:
            return True
        if search.nodes[first].slot == _UNCOUNTED:
            _count_leaf(search, pool, task, first)
        if not planting and _claim_edge(search.descendants, search.nodes[first]):
            first, count = _split(search, pool, scores, task, first)
        for offset in range(count):
            _schedule(search, pool, scores, task, first + np.uint64(offset))
    return False


@inline
def _start(search: Search, key: int) -> None:
    length = len(search.ranks)
    search.tally[0].nodes = length
    for variable in range(length):
        search.ranked[variable] = variable
        for group in range(search.descendants.shape[1]):
            search.descendants[variable, group] = 0
        set_bit(search.descendants[variable], variable)
    deal(start_stream(key), search.ranked, search.stack, length)
    for rank in range(length):
        search.ranks[search.ranked[rank]] = rank


@inline
def _plant(search: Search, pool: Pool, task: Task, tree: Any) -> None:
    """Make the single leaf of an empty tree."""
    root, everyone, own = search.nodes[tree], pool.occupied[: task.words], pool.columns[tree]
    root.tree, root.children, root.stop, root.ceiling = tree, 0, 0, _HIGHEST
    root.ones = count_column(pool, everyone, own, own)[1]
    root.zeros = task.size - root.ones
    root.slot = _UNCOUNTED


@inline
def _count_leaf(search: Search, pool: Pool, task: Task, index: Any) -> None:
    leaf, mask = search.nodes[index], search.mask[: task.words]
    leaf.slot = _take_slot(search.tally[0], search.freed)
    if leaf.zeros and leaf.ones:
        mask_leaf(pool, search.nodes, index, mask)
        count_masked(pool, mask, leaf.tree, search.descendants[leaf.tree], search.counts[leaf.slot])


@inline
def _take_leaf(search: Search) -> Any:
    tally = search.tally[0]
    if tally.stacked:
        tally.stacked -= ONE
        return np.uint64(search.stack[tally.stacked])
    tally.queued -= ONE
    return pop(search.queue, tally.queued + ONE)


@inline
def _claim_edge(descendants: np.ndarray, leaf: Any) -> bool:
    """Add the edge that the leaf's best split needs, unless it would now close a cycle."""
    if has_bit(descendants[leaf.variable], leaf.tree):
        return True
    if has_bit(descendants[leaf.tree], leaf.variable):
        return False
    for ancestor in range(len(descendants)):
        if has_bit(descendants[ancestor], leaf.variable):
            for group in range(descendants.shape[1]):
                descendants[ancestor, group] |= descendants[leaf.tree, group]
    return True


@inline
def _split(search: Search, pool: Pool, scores: Scores, task: Task, index: Any) -> tuple[int, int]:
    """Give a leaf its children. Returns the first, and how many of them need scheduling."""
    tally, nodes, leaf = search.tally[0], search.nodes, search.nodes[index]
    first, counts = tally.nodes, search.counts[leaf.slot]
    tally.nodes += 2
    leaf.children = first
    low, high = nodes[first], nodes[first + ONE]
    high.zeros, high.ones = counts[0, leaf.variable], counts[1, leaf.variable]
    low.zeros, low.ones = leaf.zeros - high.zeros, leaf.ones - high.ones
    for child in (low, high):
        child.tree, child.parent, child.children, child.stop = leaf.tree, index, 0, 0
        child.slot, child.ceiling = leaf.slot, min(leaf.ceiling, leaf.bid)
    if not (_could_gain(scores, low, task.penalty) | _could_gain(scores, high, task.penalty)):
        _free_slot(tally, search.freed, leaf.slot)
        return first, 0

    # Count the smaller child. What is left of the parent's counts is the larger's.
    smaller = first + np.uint64(high.zeros + high.ones < low.zeros + low.ones)
    nodes[smaller].slot = _take_slot(tally, search.freed)
    part, mask = search.counts[nodes[smaller].slot], search.mask[: task.words]
    sparse = leaf.zeros + leaf.ones <= min(task.size // _SPARSE, MAX_LISTED)
    if not leaf.stop:
        mask_leaf(pool, nodes, index if sparse else smaller, mask)
    if sparse:
        if not leaf.stop:
            # The stack is last in, first out, so no other listed leaf is waiting.
            leaf.start, leaf.stop = 0, list_masked(pool, mask, leaf.tree, search.listed)
        boundary = partition_listed(pool, search.listed, leaf.start, leaf.stop, leaf.variable)
        high.start, high.stop, low.start, low.stop = leaf.start, boundary, boundary, leaf.stop
        count_listed(pool, search.listed, nodes[smaller].start, nodes[smaller].stop, part)
    else:
        count_masked(pool, mask, leaf.tree, search.descendants[leaf.tree], part)
    subtract_counts(counts, part)
    return first, 2


@inline
def _schedule(search: Search, pool: Pool, scores: Scores, task: Task, index: Any) -> None:
    """Find a leaf's best legal split, and stack, queue or retire the leaf."""
    tally, leaf = search.tally[0], search.nodes[index]
    leaf.bid = _best_bid(search, pool, scores, task, leaf) if _could_gain(scores, leaf, task.penalty) else 0
    if leaf.bid >> RANK_BITS <= 0:
        _free_slot(tally, search.freed, leaf.slot)
        return
    leaf.variable = search.ranked[leaf.bid & _RANK_MASK]
    if has_bit(search.descendants[leaf.variable], leaf.tree):
        search.stack[tally.stacked] = index
        tally.stacked += ONE
    else:
        leaf.stop = 0
        push(search.queue, tally.queued, min(leaf.bid, leaf.ceiling), index)
        tally.queued += ONE
        if tally.queued > task.kept:
            _free_slot(tally, search.freed, leaf.slot)
            leaf.slot = _UNCOUNTED


@inline
def _could_gain(scores: Scores, leaf: Any, penalty: int) -> bool:
    """No score is above zero, and splitting a pure leaf never helps."""
    return (leaf.zeros > 0) & (leaf.ones > 0) & (-leaf_score(scores, leaf.zeros, leaf.ones) > penalty)


@inline
def _best_bid(search: Search, pool: Pool, scores: Scores, task: Task, leaf: Any) -> int:
    counts, barred = search.counts[leaf.slot], search.descendants[leaf.tree]
    best = to_beat = (leaf_score(scores, leaf.zeros, leaf.ones) + task.penalty) << RANK_BITS
    for group in range(np.uint64(len(barred))):
        candidates = pool.varying[group] & ~barred[group]
        while candidates:
            variable = (group << 6) + lowest_bit(candidates)
            candidates &= candidates - ONE
            score = split_score(scores, leaf.zeros, leaf.ones, counts[0, variable], counts[1, variable])
            bid = (score << RANK_BITS) + search.ranks[variable]
            best = choose(bid > best, bid, best)
    return best - to_beat


@inline
def _take_slot(tally: Any, freed: np.ndarray) -> np.uint64:
    if tally.freed:
        tally.freed -= ONE
        return np.uint64(freed[tally.freed])
    tally.slots += ONE
    return tally.slots - ONE


@inline
def _free_slot(tally: Any, freed: np.ndarray, slot: Any) -> None:
    freed[tally.freed] = slot
    tally.freed += ONE
