"""How much each variable matters to a fit."""

from collections.abc import Sequence

import numpy as np

from boxbart._jit import kernel
from boxbart.xbart._evaluate import BLOCK
from boxbart.xbart._forest import Forest
from boxbart.xbart._predict import (
    effects_at,
    in_blocks,
    mean_of_draws,
    predict_draws,
    region_values,
    trees_for_kernels,
)
from boxbart.xbart._soft_evaluate import Plan, sum_over_rows

_MOST_BLOCKS = 16
_MOST_VALUES = 1 << 24


def split_shares(forests: Sequence[Forest], n_variables: int) -> np.ndarray:
    """Each variable's share of the splits, over all draws."""
    return _shares(np.sum([forest.split_counts(n_variables) for forest in forests], axis=0))


def variance_shares(forests: Sequence[Forest], samples: np.ndarray) -> np.ndarray:
    """Each variable's share of the variance of the posterior mean f, over rows made of shuffled samples.

    On a row's way down a tree, each split changes the tree's mean over the rows that are left. A variable's part
    of f is the sum of its splits' changes (Saabas 2014), and the parts' covariances with f add up to Var f.
    """
    n_rows = BLOCK * int(np.clip(_MOST_VALUES // (BLOCK * len(samples)), 1, _MOST_BLOCKS))
    evenly = samples[:, (2 * np.arange(n_rows) + 1) * samples.shape[1] // (2 * n_rows)]
    X = np.random.default_rng(0).permuted(evenly, axis=1, out=evenly).T
    return _shares(np.sum([_covariances(mean_of_draws(forest), X) for forest in forests], axis=0).clip(0))


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / (amounts.sum() or 1)


def _covariances(mean: Forest, X: np.ndarray) -> np.ndarray:
    f = predict_draws(mean, X).ravel()
    f -= f.mean()
    trees, values, covariances = trees_for_kernels(mean), region_values(mean), np.zeros(X.shape[1])
    plan, by_region = Plan.of(trees), np.zeros((len(values), 2))
    sum_over_rows(plan, in_blocks(X), f, plan.new_shares(), by_region)
    _credit_splits(trees, values, *by_region.T.copy(), covariances)
    for effects in mean.effects:
        covariances[effects.variable] += effects_at(effects, X[:, effects.variable]).ravel() @ f
    return covariances


@kernel
def _credit_splits(
    forest: Forest, values: np.ndarray, counts: np.ndarray, f_sums: np.ndarray, covariances: np.ndarray
) -> None:
    """For each region: what it adds to f, its rows, and their sum of f, which is centred."""
    # Over a region's rows, the sum of its value and of those of all regions within it.
    sums = values * counts
    for number in range(len(forest.splits) - 1, -1, -1):
        split, left, right = forest.splits[number], 2 * number, 2 * number + 1
        sums[split.region] += sums[left] + sums[right]
        if min(counts[left], counts[right]) > 1e-9:
            step = sums[left] / counts[left] - sums[right] / counts[right]
            contrast = f_sums[left] * counts[right] - f_sums[right] * counts[left]
            covariances[forest.rules[split.rule].variable] += step * contrast / (counts[left] + counts[right])
