"""The stored forest: every draw of a sum of trees, with what successive draws share kept once.

A split or a leaf lasts for a run of draws, `first <= draw < stop`. Split `s` cuts a region of the predictor
space into the regions `2s` (left) and `2s + 1` (right). A leaf adds a value per draw to one region.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

EVERYWHERE = -1  # The region of a tree's root.

# A number goes left if it is at most `threshold`. Where `threshold` is NaN the variable is categorical,
# and code c goes left if bit c % 64 of `categories[c // 64]` is set.
RULE = np.dtype(
    [("threshold", "f8"), ("categories", "u8", (4,)), ("variable", "i4"), ("missing_left", "?")], align=True
)
_PLACE = [("tree", "i4"), ("region", "i4"), ("first", "i4"), ("stop", "i4")]
SPLIT = np.dtype([*_PLACE, ("rule", "i4")])
LEAF = np.dtype(_PLACE)


class Forest(NamedTuple):
    """Draws of a sum of trees. Rules are in the predictors' own units, values in standardised ones."""

    rules: np.ndarray  # RULE
    splits: np.ndarray  # SPLIT, each after the split that made its region
    leaves: np.ndarray  # LEAF
    values: np.ndarray  # Leaf after leaf, one value for each of its draws.
    n_draws: int
    n_trees: int

    @classmethod
    def from_nodes(
        cls, rules: np.ndarray, left: np.ndarray, right: np.ndarray, values: np.ndarray, roots: np.ndarray
    ) -> "Forest":
        """Store ordinary trees, given as arrays with one entry per node.

        `left` and `right` index a node's children and are -1 at a leaf. `roots[draw, tree]` is a tree's
        first node; trees follow each other in that order, and a parent precedes its children.
        """
        n_draws, n_trees = roots.shape
        inner = left >= 0
        places = np.empty(len(left), LEAF)
        owner = np.searchsorted(roots.ravel(), np.arange(len(left)), side="right") - 1
        places["first"], places["tree"] = np.divmod(owner, n_trees)
        places["stop"] = places["first"] + 1
        places["region"] = EVERYWHERE
        numbers = np.arange(np.count_nonzero(inner))
        places["region"][left[inner]] = 2 * numbers
        places["region"][right[inner]] = 2 * numbers + 1
        splits = np.empty(len(numbers), SPLIT)
        splits[[name for name, _ in _PLACE]] = places[inner]
        splits["rule"] = numbers
        return cls(rules[inner], splits, places[~inner], values[~inner].astype(np.float64), n_draws, n_trees)

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        """One forest's draws after another's."""
        rules, splits, leaves, values = (
            np.concatenate([forest[i] for forest in forests], dtype=forests[0][i].dtype) for i in range(4)
        )
        n_rules = n_splits = n_leaves = n_draws = 0
        for forest in forests:
            own_splits = splits[n_splits : n_splits + len(forest.splits)]
            own_splits["rule"] += n_rules
            for records in own_splits, leaves[n_leaves : n_leaves + len(forest.leaves)]:
                records["region"] += 2 * n_splits * (records["region"] != EVERYWHERE)
                records["first"] += n_draws
                records["stop"] += n_draws
            n_rules, n_splits = n_rules + len(forest.rules), n_splits + len(forest.splits)
            n_leaves, n_draws = n_leaves + len(forest.leaves), n_draws + forest.n_draws
        return cls(rules, splits, leaves, values, n_draws, forests[0].n_trees)

    def with_distinct_rules(self) -> "Forest":
        """Splits share equal numeric rules, which prediction then applies once."""
        keys = [self.rules[name] for name in ("threshold", "missing_left", "variable")]
        order = np.lexsort(keys)
        is_new = np.ones(len(order), bool)
        is_new[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.cumsum(is_new) - 1
        splits = self.splits.copy()
        splits["rule"] = numbers[splits["rule"]]
        return self._replace(rules=self.rules[order[is_new]], splits=splits)

    def split_counts(self, n_variables: int) -> np.ndarray:
        """The mean number of splits per draw on each variable."""
        variables = self.rules["variable"][self.splits["rule"]]
        return np.bincount(variables, durations(self.splits), n_variables) / self.n_draws


def durations(records: np.ndarray) -> np.ndarray:
    """The number of draws that each split or leaf lasts."""
    return (records["stop"] - records["first"]).astype(np.int64)
