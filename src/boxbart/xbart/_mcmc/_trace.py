"""Record a chain's draws as a stored forest: a split or leaf that survives only has its run extended."""

from typing import NamedTuple

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart.xbart._binning import MISSING
from boxbart.xbart._forest import EVERYWHERE, LEAF, RULE, SPLIT, Forest, durations
from boxbart.xbart._mcmc._rules import has_code
from boxbart.xbart._mcmc._state import CODE_WORDS, MAX_LEAVES, Predictors, Tree

_VALUE = np.dtype([("value", "f8"), ("leaf", "i8")])
_USED = np.dtype([("splits", "i8"), ("leaves", "i8"), ("values", "i8")])


class Trace(NamedTuple):
    rules: np.ndarray  # One per split.
    splits: np.ndarray
    leaves: np.ndarray
    values: np.ndarray  # In the order drawn.
    used: np.ndarray
    sigma: np.ndarray

    @classmethod
    def empty(cls, n_draws: int) -> "Trace":
        tables = (np.empty(0, dtype) for dtype in (RULE, SPLIT, LEAF, _VALUE))
        return cls(*tables, np.zeros(1, _USED), np.empty(n_draws))  # type: ignore[call-arg]

    def with_room(self) -> "Trace":
        """Double the tables that another tree might overflow."""
        n_splits, n_leaves, n_values = self.used[0].tolist()
        return self._replace(
            rules=_with_room(self.rules, n_splits),
            splits=_with_room(self.splits, n_splits),
            leaves=_with_room(self.leaves, n_leaves),
            values=_with_room(self.values, n_values),
        )

    def to_forest(self, n_trees: int) -> Forest:
        n_splits, n_leaves, n_values = self.used[0].tolist()
        leaves, values = self.leaves[:n_leaves].copy(), np.empty(n_values)
        lengths = durations(leaves)
        _group_by_leaf(self.values, np.cumsum(lengths) - lengths, values)
        return Forest(
            self.rules[:n_splits].copy(),
            self.splits[:n_splits].copy(),
            leaves,
            values,
            len(self.sigma),
            n_trees,
        )


def _with_room(table: np.ndarray, used: int) -> np.ndarray:
    if used + MAX_LEAVES <= len(table):
        return table
    larger = np.empty(max(2 * len(table), 1 << 16), table.dtype)
    larger[:used] = table[:used]
    return larger


@kernel(_nrt=False)
def _group_by_leaf(drawn: np.ndarray, positions: np.ndarray, values: np.ndarray) -> None:
    for index in range(len(values)):
        values[positions[drawn[index].leaf]] = drawn[index].value
        positions[drawn[index].leaf] += 1


@subroutine
def has_room(trace: Trace) -> bool:
    used = trace.used[0]
    free = min(
        len(trace.splits) - used.splits, len(trace.leaves) - used.leaves, len(trace.values) - used.values
    )
    return free >= MAX_LEAVES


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
            if node.leaf_record < 0 or trace.leaves[node.leaf_record].stop < draw:
                node.leaf_record, used.leaves = used.leaves, used.leaves + 1
                leaf = trace.leaves[node.leaf_record]
                leaf.tree, leaf.region, leaf.first = number, region, draw
            trace.leaves[node.leaf_record].stop = draw + 1
            trace.values[used.values].leaf, trace.values[used.values].value = node.leaf_record, node.value
            used.values += 1


@subroutine
def _write_rule(rule: np.record, nodes: np.ndarray, index: int, predictors: Predictors) -> None:
    node = nodes[index]
    categorical, known = predictors.categorical[node.variable], predictors.known_codes[node.variable]
    rule.variable, rule.missing_left = node.variable, node.missing_left
    rule.threshold = np.nan if categorical else predictors.edges[node.variable, node.cut]
    for word in range(CODE_WORDS):
        rule.categories[word] = node.left_codes[word] & known[word] if categorical else np.uint64(0)
    if not has_code(known, np.int64(MISSING)):  # With nothing to learn from, they follow the majority.
        rule.missing_left = nodes[node.left].weight >= nodes[node.left + 1].weight
