"""What an estimator hands to its samplers."""

from typing import NamedTuple

import numpy as np


class Factor(NamedTuple):
    """A variable whose labels each get an effect."""

    variable: int
    codes: np.ndarray  # int32 per row. A missing label has the last.
    traits: np.ndarray  # (labels + 1, traits): the other variables that hardly vary within a label.
    trait_categories: np.ndarray  # Their `n_categories`.

    @property
    def n_levels(self) -> int:
        return len(self.traits)


class TrainingSet(NamedTuple):
    """Validated data. `X` may be the caller's own array, so it is never written to."""

    X: np.ndarray  # (rows, variables), float32 or float64, any layout; NaN is missing; no infinities.
    n_categories: np.ndarray  # Per variable; 0 for a number. Categories are coded 0, 1, ...
    y: np.ndarray  # In a regression, float64 with (weighted) mean 0 and variance 1, or all zeros.
    weights: np.ndarray | None  # float64, positive, with mean 1. A row's noise variance is σ² / weight.
    factors: tuple[Factor, ...] = ()

    def unpooled(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Rows of X to predict at. X itself pools the rarer of many labels, whose effects differ."""
        X = self.X[rows].copy() if self.factors else self.X[rows]
        for factor in self.factors:
            X[:, factor.variable] = np.where(np.isnan(X[:, factor.variable]), np.nan, factor.codes[rows])
        return X
