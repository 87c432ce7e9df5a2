"""What the estimators' base class hands to a sampler, and what it gets back."""

from typing import NamedTuple

import numpy as np

from boxbart.xbart._forest import Forest

MAX_CATEGORIES = 254


class TrainingSet(NamedTuple):
    """Validated data. `X` may be the caller's own array, so it is never written to."""

    X: np.ndarray  # (rows, variables), float32 or float64, any layout; NaN is missing; no infinities.
    n_categories: np.ndarray  # Per variable; 0 for a number. Categories are coded 0, 1, ...
    y: np.ndarray  # float64 with (weighted) mean 0 and variance 1, or all zeros.
    weights: np.ndarray | None  # float64, positive, with mean 1. A row's noise variance is σ² / weight.


class Posterior(NamedTuple):
    """A sampler's draws, in the units of the standardised y."""

    forest: Forest
    sigma: np.ndarray  # (chains, draws per chain)
