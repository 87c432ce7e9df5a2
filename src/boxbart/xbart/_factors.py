"""Which columns get an effect for each label, and what the other columns say about those labels."""

import numpy as np

from boxbart._column_rules import is_identifier
from boxbart.xbart._forest import LAST_CODE
from boxbart.xbart._pilot import pilot_predictions
from boxbart.xbart._training import Factor, TrainingSet

_AGREEMENT = 0.9  # The share of a label's further rows that repeat its first's value, in a trait.


def find_factors(X: np.ndarray, n_labels: np.ndarray, min_labels: int) -> tuple[Factor, ...]:
    """The coarsest come first, so that a town's effect is not left to its postcodes."""
    codes = {
        j: np.nan_to_num(X[:, j], nan=n_labels[j]).astype(np.int32)
        for j in np.argsort(n_labels, kind="stable").tolist()
        if n_labels[j] >= min_labels and not is_identifier(n_labels[j], int(np.sum(~np.isnan(X[:, j]))))
    }
    others = (
        [j for j in range(X.shape[1]) if j not in codes and n_labels[j] <= LAST_CODE + 1] if codes else []
    )
    factors = []
    for variable, own in codes.items():
        first_rows = np.zeros(n_labels[variable] + 1, np.int64)
        first_rows[own[::-1]] = np.arange(len(X))[::-1]
        most_changes = (1 - _AGREEMENT) * (len(X) - n_labels[variable])
        traits = [j for j in others if _count_changes(X[:, j], X[first_rows[own], j]) <= most_changes]
        factors.append(Factor(variable, own, X[:, traits][first_rows], n_labels[traits]))
    return tuple(factors)


def explained_by_traits(factor: Factor, response: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """For each row, the part of its label's mean that a small forest on the labels' traits predicts.

    Trees and effects trade such a part only slowly, so it must start out with the trees: otherwise a new
    lecturer would gain nothing from the department.
    """
    totals = np.bincount(factor.codes, weights, factor.n_levels)
    means = np.bincount(factor.codes, weights * response, factor.n_levels)[totals > 0] / totals[totals > 0]
    centre, scale = means.mean(), means.std()
    if not (factor.traits.size and scale > 0):
        return np.full(len(response), centre)
    training = TrainingSet(factor.traits[totals > 0], factor.trait_categories, (means - centre) / scale, None)
    return centre + scale * pilot_predictions(training, factor.traits, seed)[factor.codes]


def _count_changes(values: np.ndarray, firsts: np.ndarray) -> int:
    return int(np.sum((values != firsts) & ~(np.isnan(values) & np.isnan(firsts))))
