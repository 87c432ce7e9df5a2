"""The proposals for a tree. Each edits a copy, and marks the nodes whose rows it has changed."""

import numpy as np

from boxbart._jit import subroutine
from boxbart.xbart._prior import Prior, split_probability
from boxbart.xbart._random import below, uniform
from boxbart.xbart._soft.rules import (
    count_rule,
    draw_rule,
    place_gate,
    prior_over_proposal,
    shift_rule,
    softness_weight,
)
from boxbart.xbart._soft.state import MAX_NODES, WIDTHS, Chain, Rules
from boxbart.xbart._soft.table import Table

_LEAF, _TWIG, _SPLIT = 0, 1, 2  # A twig is a split with two leaves.


@subroutine
def propose(chain: Chain, table: Table, rules: Rules, prior: Prior, number: int) -> tuple[int, float]:
    """Put a changed copy of a tree in the last place.

    Returns the node at which they differ, and the Metropolis-Hastings ratio without the likelihood, which is 0 if
    the move is impossible. That node's rule, if it has one, is no longer counted.
    """
    nodes, size, stream = chain.nodes[-1], chain.sizes[number], chain.stream
    for index in range(size):
        nodes[index] = chain.nodes[number, index]
    chain.sizes[-1] = size
    choice = uniform(stream) if size > 1 else 0.0
    kind = _LEAF if choice < rules.moves[0] else _TWIG if choice < rules.moves[2] else _SPLIT
    index = _pick(nodes, size, kind, stream)
    node = nodes[index]
    if kind == _LEAF:
        if size == MAX_NODES or len(table.varying) == 0:
            return index, 0.0
        draw_rule(chain, table, rules, node)
        _add_children(nodes, size, index)
        chain.sizes[-1] += 2
        return index, _birth_ratio(chain, table, rules, prior, node)
    count_rule(chain, node, np.int64(-1))
    if choice < rules.moves[1]:
        ratio = 1 / _birth_ratio(chain, table, rules, prior, node)
        _remove_children(nodes, size, index)
        chain.sizes[-1] -= 2
        return index, ratio
    if kind == _TWIG:
        before = prior_over_proposal(chain, table, rules, node.variable)
        draw_rule(chain, table, rules, node)
        return index, prior_over_proposal(chain, table, rules, node.variable) / before
    if choice < rules.moves[3]:
        return index, 1.0 if shift_rule(node, table, stream) else 0.0
    before = softness_weight(chain, rules, node)
    node.softness += (1 + (uniform(stream) < 0.3)) * (1 if uniform(stream) < 0.5 else -1)
    if not 0 <= node.softness < len(WIDTHS) or table.n_categories[node.variable]:
        return index, 0.0
    place_gate(node, table)
    return index, softness_weight(chain, rules, node) / before


@subroutine(forceinline=True)
def _is(nodes: np.ndarray, index: int, kind: int) -> bool:
    left = nodes[index].left
    if kind == _TWIG:
        return left > 0 and nodes[left].left == 0 and nodes[left + 1].left == 0
    return (left == 0) == (kind == _LEAF)


@subroutine
def _count(nodes: np.ndarray, size: int, kind: int) -> int:
    count = 0
    for index in range(size):
        count += _is(nodes, index, kind)
    return count


@subroutine
def _pick(nodes: np.ndarray, size: int, kind: int, stream: np.ndarray) -> int:
    rank, index = below(stream, _count(nodes, size, kind)), -1
    while rank >= 0:
        index += 1
        rank -= _is(nodes, index, kind)
    return index


@subroutine
def _birth_ratio(chain: Chain, table: Table, rules: Rules, prior: Prior, node: np.record) -> float:
    """Of reaching the tree in the last place by splitting this node. A death's is the inverse."""
    size, splits = chain.sizes[-1], split_probability(prior, node.depth)
    shape = splits / (1 - splits) * (1 - split_probability(prior, node.depth + 1)) ** 2
    death = (rules.moves[1] - rules.moves[0]) / _count(chain.nodes[-1], size, np.int64(_TWIG))
    birth = (rules.moves[0] if size > 3 else 1.0) / (size // 2)
    return shape * death / birth * prior_over_proposal(chain, table, rules, node.variable)


@subroutine
def _add_children(nodes: np.ndarray, size: int, index: int) -> None:
    nodes[index].left = size
    for child in nodes[size : size + 2]:
        child.parent, child.left, child.depth, child.value = (
            index,
            0,
            nodes[index].depth + 1,
            nodes[index].value,
        )


@subroutine
def _remove_children(nodes: np.ndarray, size: int, index: int) -> None:
    left = nodes[index].left
    nodes[index].left, nodes[index].value = 0, (nodes[left].value + nodes[left + 1].value) / 2
    for later in range(left, size - 2):
        nodes[later] = nodes[later + 2]
    for node in nodes[: size - 2]:
        node.left -= 2 * (node.left > left)
        node.parent -= 2 * (node.parent > left)
