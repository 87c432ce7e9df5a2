"""The stored forest: every draw of a sum of trees, with the splits that successive draws share kept once.

Split `s` cuts a region of the predictor space into the regions `2s` (left) and `2s + 1` (right), and lasts
for the draws `first <= draw < stop`. A draw of f(x) is the sum of its leaves whose regions hold x.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

EVERYWHERE = -1  # The region of a tree's root.
LAST_CODE = 253  # Rules take all later categories, which are the rarer ones, for this one.

# A number goes left if it is at most `threshold`. Where `threshold` is NaN the variable is categorical,
# and code c goes left if bit c % 64 of `categories[c // 64]` is set.
RULE = np.dtype(
    [("threshold", "f8"), ("categories", "u8", (4,)), ("variable", "i4"), ("missing_left", "?")], align=True
)
SPLIT = np.dtype([("tree", "i4"), ("region", "i4"), ("rule", "i4"), ("first", "i4"), ("stop", "i4")])
LEAF = np.dtype([("value", "f8"), ("tree", "i4"), ("region", "i4")])


class Effects(NamedTuple):
    """Draws of what each label of a variable adds to the trees' sum."""

    variable: int
    values: np.ndarray  # float32 (labels + 1, draws). The last row is for a missing label.


class Forest(NamedTuple):
    """Draws of a sum of trees. Rules are in the predictors' own units, values in standardised ones."""

    rules: np.ndarray  # RULE
    splits: np.ndarray  # SPLIT, each after the split that made its region
    leaves: np.ndarray  # LEAF, draw after draw
    bounds: np.ndarray  # Draw d has `leaves[bounds[d] : bounds[d + 1]]`.
    n_trees: int
    effects: tuple[Effects, ...] = ()

    @property
    def n_draws(self) -> int:
        return len(self.bounds) - 1

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        """One forest's draws after another's."""
        rules = _concatenated([forest.rules for forest in forests])
        splits = _concatenated([forest.splits for forest in forests])
        leaves = _concatenated([forest.leaves for forest in forests])
        bounds = np.cumsum(np.concatenate([[0], *(np.diff(forest.bounds) for forest in forests)]))
        n_rules = n_splits = n_draws = 0
        for forest in forests:
            own_splits = splits[n_splits : n_splits + len(forest.splits)]
            own_splits["rule"] += n_rules
            own_splits["first"] += n_draws
            own_splits["stop"] += n_draws
            for records in own_splits, leaves[bounds[n_draws] : bounds[n_draws + forest.n_draws]]:
                records["region"] += 2 * n_splits * (records["region"] != EVERYWHERE)
            n_rules += len(forest.rules)
            n_splits += len(forest.splits)
            n_draws += forest.n_draws
        effects = tuple(
            Effects(parts[0].variable, np.hstack([part.values for part in parts]))
            for parts in zip(*(forest.effects for forest in forests), strict=True)
        )
        return cls(rules, splits, leaves, bounds, forests[0].n_trees, effects)

    def thinned(self, draws: np.ndarray) -> "Forest":
        """Those draws alone, for prediction only: the splits keep their runs."""
        leaves = [self.leaves[self.bounds[draw] : self.bounds[draw + 1]] for draw in draws]
        effects = tuple(Effects(variable, values[:, draws]) for variable, values in self.effects)
        bounds = np.cumsum([0, *map(len, leaves)])
        return self._replace(leaves=_concatenated(leaves), bounds=bounds, effects=effects)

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
        return np.bincount(variables, self.splits["stop"] - self.splits["first"], n_variables) / self.n_draws


def table_of(dtype: np.dtype, *fields: np.ndarray) -> np.ndarray:
    return np.rec.fromarrays(fields, dtype).view(dtype, np.ndarray)


def _concatenated(tables: list[np.ndarray]) -> np.ndarray:
    """As bytes, because NumPy copies records field by field."""
    return np.concatenate([table.view(np.uint8) for table in tables]).view(tables[0].dtype)
