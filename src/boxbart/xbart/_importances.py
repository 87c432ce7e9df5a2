"""How much each variable matters to a fit."""

from collections.abc import Sequence

import numpy as np

from boxbart._jit import kernel
from boxbart._lanes import full, load, popcount, to_mask, total, where
from boxbart.xbart._evaluate import BLOCK, apply_rules, find_regions
from boxbart.xbart._forest import Forest
from boxbart.xbart._predict import effects_at, in_blocks, mean_of_draws, predict_draws, trees_for_kernels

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
    values = np.zeros(2 * len(mean.splits) + 1)
    values[mean.leaves["region"]] = mean.leaves["value"]
    covariances = np.zeros(X.shape[1])
    _credit_splits(trees_for_kernels(mean), values, in_blocks(X), f, covariances)
    for effects in mean.effects:
        covariances[effects.variable] += effects_at(effects, X[:, effects.variable]).ravel() @ f
    return covariances


@kernel
def _credit_splits(
    forest: Forest, values: np.ndarray, blocks: np.ndarray, f: np.ndarray, covariances: np.ndarray
) -> None:
    """`values` has what each region adds to f, which is centred."""
    going_left, inside = np.empty(len(forest.rules), np.uint64), np.empty(len(values), np.uint64)
    counts, f_sums = np.zeros(len(values)), np.zeros(len(values))
    for block in range(len(blocks)):
        apply_rules(forest.rules, blocks[block], going_left)
        find_regions(forest.splits, going_left, inside)
        own = load(f, block * BLOCK, BLOCK)
        for region in range(len(values)):
            counts[region] += popcount(inside[region])
            f_sums[region] += total(where(to_mask(inside[region]), own, full(0.0, BLOCK)))
    # Over a region's rows, the sum of its value and of those of all regions within it.
    sums = values * counts
    for number in range(len(forest.splits) - 1, -1, -1):
        split, left, right = forest.splits[number], 2 * number, 2 * number + 1
        sums[split.region] += sums[left] + sums[right]
        if counts[left] > 0 and counts[right] > 0:
            step = sums[left] / counts[left] - sums[right] / counts[right]
            contrast = f_sums[left] * counts[right] - f_sums[right] * counts[left]
            covariances[forest.rules[split.rule].variable] += step * contrast / (counts[left] + counts[right])
