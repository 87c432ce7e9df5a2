"""How much each variable matters to a fit."""

from collections.abc import Sequence

import numpy as np

from boxbart.xbart._forest import Forest


def importances(forests: Sequence[Forest], n_variables: int) -> np.ndarray:
    """Each variable's share of the splits, over all draws."""
    counts = np.sum([forest.split_counts(n_variables) for forest in forests], axis=0)
    return counts / (counts.sum() or 1)
