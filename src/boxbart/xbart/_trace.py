"""Record a sampler's trees as a stored forest: a split that survives only has its run extended."""

from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart._memory import doubled
from boxbart.xbart._forest import EVERYWHERE, LEAF, RULE, SPLIT, Forest
from boxbart.xbart._node import CODE_WORDS

_USED = np.dtype([("splits", "i8"), ("leaves", "i8"), ("draws", "i8")])
_FIRST_SIZE = 1 << 14
_FIRST_DRAWS = 1 << 7


class Trace(NamedTuple):
    """The arrays of a `Forest`, with room to grow."""

    rules: np.ndarray  # One per split.
    splits: np.ndarray
    leaves: np.ndarray
    bounds: np.ndarray
    sigma: np.ndarray  # Per draw, and as long as `bounds`.
    used: np.ndarray
    n_trees: int
    max_leaves: int  # Of one tree.

    @classmethod
    def empty(cls, n_trees: int, max_leaves: int) -> "Trace":
        tables = (np.zeros(_FIRST_SIZE + max_leaves, dtype) for dtype in (RULE, SPLIT, LEAF))
        rules, splits, leaves = tables
        bounds, sigma = np.zeros(_FIRST_DRAWS, np.int64), np.zeros(_FIRST_DRAWS)
        return cls(rules, splits, leaves, bounds, sigma, np.zeros(1, _USED), n_trees, max_leaves)

    def with_room(self) -> "Trace":
        """Double the tables that another tree might overflow."""
        n_splits, n_leaves, n_draws = self.used[0].tolist()
        return self._replace(
            rules=_at_least(self.rules, n_splits + self.max_leaves),
            splits=_at_least(self.splits, n_splits + self.max_leaves),
            leaves=_at_least(self.leaves, n_leaves + self.max_leaves),
            bounds=_at_least(self.bounds, n_draws + 2),
            sigma=_at_least(self.sigma, n_draws + 2),
        )

    def to_forest(self) -> Forest:
        n_splits, n_leaves, n_draws = self.used[0].tolist()
        return Forest(
            self.rules[:n_splits],
            self.splits[:n_splits],
            self.leaves[:n_leaves],
            self.bounds[: n_draws + 1],
            self.n_trees,
        )

    def sigma_draws(self) -> np.ndarray:
        return self.sigma[: self.used["draws"][0]]


def _at_least(table: np.ndarray, needed: int) -> np.ndarray:
    return table if needed <= len(table) else doubled(table, "Storing a chain's draws")


@subroutine
def has_room(trace: Trace) -> bool:
    used = trace.used[0]
    spare = min(len(trace.splits) - used.splits, len(trace.leaves) - used.leaves)
    return spare >= trace.max_leaves and used.draws + 2 <= len(trace.bounds)


@subroutine
def record_tree(trace: Trace, nodes: np.ndarray, n_nodes: int, number: int) -> None:
    """Add a tree to the draw in hand."""
    used = trace.used[0]
    for index in range(n_nodes):
        node, region = nodes[index], EVERYWHERE
        if index > 0:
            parent = nodes[node.parent]
            region = 2 * parent.split_record + index - parent.left
        if node.left > 0:
            if node.split_record < 0:
                node.split_record, used.splits = used.splits, used.splits + 1
                entry = trace.splits[node.split_record]
                entry.tree, entry.region, entry.first, entry.rule = (
                    number,
                    region,
                    used.draws,
                    node.split_record,
                )
                _write_rule(trace.rules[node.split_record], node)
            trace.splits[node.split_record].stop = used.draws + 1
        else:
            leaf = trace.leaves[used.leaves]
            leaf.value, leaf.tree, leaf.region = node.value, number, region
            used.leaves += 1


@subroutine
def end_draw(trace: Trace, sigma2: float) -> None:
    used = trace.used[0]
    trace.sigma[used.draws] = np.sqrt(sigma2)
    used.draws += 1
    trace.bounds[used.draws] = used.leaves


@subroutine
def _write_rule(rule: np.record, node: np.record) -> None:
    rule.variable, rule.threshold, rule.missing_left = node.variable, node.threshold, node.missing_left
    rule.width = node.width
    for word in range(CODE_WORDS):
        rule.categories[word] = node.left_codes[word] if np.isnan(node.threshold) else np.uint64(0)
