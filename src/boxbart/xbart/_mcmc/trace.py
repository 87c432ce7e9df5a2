"""Record a chain's draws as a stored forest: a split that survives only has its run extended."""

from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart._lanes import has_bit
from boxbart._memory import doubled
from boxbart.xbart._binning import MISSING
from boxbart.xbart._forest import EVERYWHERE, LEAF, RULE, SPLIT, Forest
from boxbart.xbart._mcmc.state import CODE_WORDS, MAX_LEAVES, Predictors, Tree

_USED = np.dtype([("splits", "i8"), ("leaves", "i8")])
_FIRST_SIZE = 1 << 14


class Trace(NamedTuple):
    """The arrays of a `Forest`, with room to grow."""

    rules: np.ndarray  # One per split.
    splits: np.ndarray
    leaves: np.ndarray
    bounds: np.ndarray
    used: np.ndarray
    sigma: np.ndarray

    @classmethod
    def empty(cls, n_draws: int) -> "Trace":
        rules, splits, leaves = (np.zeros(_FIRST_SIZE, dtype) for dtype in (RULE, SPLIT, LEAF))
        return cls(
            rules, splits, leaves, np.zeros(n_draws + 1, np.int64), np.zeros(1, _USED), np.empty(n_draws)
        )

    def with_room(self) -> "Trace":
        """Double the tables that another tree might overflow."""
        n_splits, n_leaves = self.used[0].tolist()
        return self._replace(
            rules=_with_room(self.rules, n_splits),
            splits=_with_room(self.splits, n_splits),
            leaves=_with_room(self.leaves, n_leaves),
        )

    def to_forest(self, n_trees: int) -> Forest:
        n_splits, n_leaves = self.used[0].tolist()
        return Forest(
            self.rules[:n_splits], self.splits[:n_splits], self.leaves[:n_leaves], self.bounds, n_trees
        )


def _with_room(table: np.ndarray, used: int) -> np.ndarray:
    return table if used + MAX_LEAVES <= len(table) else doubled(table, "Storing a chain's draws")


@subroutine
def has_room(trace: Trace) -> bool:
    return (
        min(len(trace.splits) - trace.used[0].splits, len(trace.leaves) - trace.used[0].leaves) >= MAX_LEAVES
    )


@subroutine
def record_tree(trace: Trace, tree: Tree, number: int, draw: int, predictors: Predictors) -> None:
    used = trace.used[0]
    for index in range(tree.size[0]):
        node, region = tree.nodes[index], EVERYWHERE
        if index > 0:
            parent = tree.nodes[node.parent]
            region = 2 * parent.split_record + index - parent.left
        if node.left > 0:
            if node.split_record < 0:
                node.split_record, used.splits = used.splits, used.splits + 1
                entry = trace.splits[node.split_record]
                entry.tree, entry.region, entry.first, entry.rule = number, region, draw, node.split_record
                _write_rule(trace.rules[node.split_record], tree.nodes, index, predictors)
            trace.splits[node.split_record].stop = draw + 1
        else:
            leaf = trace.leaves[used.leaves]
            leaf.value, leaf.tree, leaf.region = node.value, number, region
            used.leaves += 1
    trace.bounds[draw + 1] = used.leaves


@subroutine
def _write_rule(rule: np.record, nodes: np.ndarray, index: int, predictors: Predictors) -> None:
    node = nodes[index]
    categorical, known = predictors.categorical[node.variable], predictors.known_codes[node.variable]
    rule.variable, rule.missing_left = node.variable, node.missing_left
    rule.threshold = np.nan if categorical else predictors.edges[node.variable, node.cut]
    for word in range(CODE_WORDS):
        rule.categories[word] = node.left_codes[word] & known[word] if categorical else np.uint64(0)
    if not has_bit(known, np.int64(MISSING)):  # With nothing to learn from, they follow the majority.
        rule.missing_left = nodes[node.left].weight >= nodes[node.left + 1].weight
