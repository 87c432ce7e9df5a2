"""Directions: weighted sums of the columns, on which trees may split as on any other variable.

A direction is learned before sampling, and the trees take it as given. Its own uncertainty enters afterwards:
each stretch of the draws gets another version of it, drawn from the posterior of its weights.
"""

from typing import NamedTuple

import numpy as np

from boxbart.xbart._forest import Forest
from boxbart.xbart._posterior import Posterior

# A term rises in a line from 0 at `low` to 1 at `high`, and is flat outside. Where `high` is NaN, it is 1 for the
# label whose code is `low`. Its `mean` is subtracted, and stands in for a missing value.
TERM = np.dtype([("low", "f8"), ("high", "f8"), ("mean", "f8"), ("variable", "i8")])


def term_values(terms: np.ndarray, x: np.ndarray) -> np.ndarray:
    """`x` has the value of each term's variable in its last axis."""
    low, high, is_label = terms["low"], terms["high"], np.isnan(terms["high"])
    values = np.minimum(np.maximum(x, low, order="C"), high)
    values -= low
    values /= high - low
    values[..., is_label] = x[..., is_label] == low[is_label]
    values -= terms["mean"]
    values[~np.isfinite(x)] = 0
    return values


class Directions(NamedTuple):
    """After p columns, the variable p + s · directions + k is direction k in stretch s."""

    terms: np.ndarray  # TERM
    weights: np.ndarray  # (terms, stretches, directions)

    @property
    def n_variables(self) -> int:
        return self.weights[0].size

    def stretches(self, n_draws: int) -> np.ndarray:
        """That of each draw."""
        return np.arange(n_draws) * self.weights.shape[1] // n_draws

    def term_values(self, X: np.ndarray) -> np.ndarray:
        return term_values(self.terms, X[:, self.terms["variable"]])

    def appended_to(self, X: np.ndarray) -> np.ndarray:
        """A product for each row on its own gives it the same bits in any batch."""
        products = self.term_values(X)[:, None] @ self.weights.reshape(len(self.terms), -1)
        return np.hstack([X, products[:, 0]])

    def shifts(self, variable: int, x: np.ndarray) -> np.ndarray:
        """What a column adds to each direction, given its value in each draw. The shape is (draws, directions)."""
        own = self.terms["variable"] == variable
        values = term_values(self.terms[own], np.repeat(x[:, None], own.sum(), axis=1))
        return np.einsum("dt,tdk->dk", values, self.weights[own][:, self.stretches(len(x))])

    def spread_over(self, posterior: Posterior, n_columns: int) -> tuple["Directions", Posterior]:
        """Turn each of a sampler's splits on a direction to the version of its stretch. Few draws use fewer."""
        used = self._replace(weights=self.weights[:, : max(posterior.n_draws // 2 * 2, 1)].copy())
        forests = {name: used._varied(forest, n_columns) for name, forest in posterior.forests.items()}
        return used, posterior._replace(forests=forests).with_distinct_rules()

    def _varied(self, forest: Forest, n_columns: int) -> Forest:
        stretches = self.stretches(forest.n_draws)
        forest = forest.in_stretches(np.flatnonzero(np.diff(stretches, prepend=-1)))
        rules = forest.rules.take(forest.splits["rule"])
        steps = stretches[forest.splits["first"]] * self.weights.shape[2]
        rules["variable"] += steps * (rules["variable"] >= n_columns)
        forest.splits["rule"] = np.arange(len(rules))
        return forest._replace(rules=rules)

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], n_labels: np.ndarray) -> "Directions":
        terms, weights = arrays["terms"], arrays["weights"].astype(np.float64)
        if not (
            terms.dtype == TERM
            and weights.ndim == 3
            and weights.size
            and terms.shape == weights.shape[:1]
            and np.isin(terms["variable"], np.arange(len(n_labels))).all()
            and all(np.isfinite(array).all() for array in (weights, terms["low"], terms["mean"]))
            and np.where(
                n_labels[terms["variable"]] > 0,
                np.isin(terms["low"], np.arange(n_labels.max()))
                & (terms["low"] < n_labels[terms["variable"]])
                & np.isnan(terms["high"]),
                np.isfinite(terms["high"]) & (terms["low"] < terms["high"]),
            ).all()
        ):
            raise ValueError("its directions are not those of its columns")
        return cls(terms, weights)
