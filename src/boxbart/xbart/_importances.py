"""How much each column matters to a fit, from its part of f over made-up rows.

On a row's way down a tree, each split changes the tree's mean over the rows that are left. A column's part of f
is the sum of its splits' changes (Saabas 2014), its effects and its terms in the directions.
"""

import math
from collections.abc import Sequence

import numpy as np

from boxbart._jit import kernel
from boxbart.xbart._directions import Directions
from boxbart.xbart._evaluate import BLOCK
from boxbart.xbart._forest import Forest
from boxbart.xbart._predict import effects_at, in_blocks, mean_of_draws, region_values, trees_for_kernels
from boxbart.xbart._soft_evaluate import Plan, count_rows, sum_regions

_MOST_BLOCKS = 16
_MOST_VALUES = 1 << 22
_DRAWS_FOR_INCLUSION = 200


def made_up_rows(samples: np.ndarray) -> np.ndarray:
    """Each column's values, shuffled on their own."""
    n_rows = BLOCK * int(np.clip(_MOST_VALUES // (BLOCK * len(samples)), 1, _MOST_BLOCKS))
    evenly = samples[:, (2 * np.arange(n_rows) + 1) * samples.shape[1] // (2 * n_rows)]
    return np.random.default_rng(0).permuted(evenly, axis=1, out=evenly).T


def split_shares(forests: Sequence[Forest], n_columns: int, directions: Directions | None) -> np.ndarray:
    """Each column's share of the splits, over all draws. A split on a direction is shared out by weight."""
    n_variables = n_columns + (directions.n_variables if directions else 0)
    counts, others = np.split(
        np.sum([forest.split_counts(n_variables) for forest in forests], axis=0), [n_columns]
    )
    if directions:
        sizes = np.abs(directions.weights.mean(axis=1))
        by_term = (
            sizes / sizes.sum(axis=0).clip(1e-300) @ others.reshape(directions.weights.shape[1:]).sum(axis=0)
        )
        counts += np.bincount(directions.terms["variable"], by_term, n_columns)
    return _shares(counts)


def variance_shares(
    forests: Sequence[Forest], X: np.ndarray, directions: Directions | None = None
) -> np.ndarray:
    """Each column's share of the variance of the posterior mean f: the parts' covariances with f add up to it."""
    parts_of = _Parts(X, directions)
    all_parts = (parts_of(mean_of_draws(forest)) for forest in forests)
    return _shares(np.sum([parts @ parts.sum(axis=0) for parts in all_parts], axis=0).clip(0))


def inclusion_probabilities(
    forests: Sequence[Forest], X: np.ndarray, directions: Directions | None, information: np.ndarray
) -> np.ndarray:
    """The share of draws in which a column's part is larger than chance makes that of any useless column.

    A part's size is its product with the posterior mean part, in which stray splits cancel, summed over the rows
    with the weights `information[forest, row]`. These add up to the precision of all fitted rows, so the size is
    like a χ² statistic. The largest of p of those is near 2 ln p.
    """
    n_draws, parts_of = forests[0].n_draws, _Parts(X, directions)
    draws = np.unique(np.linspace(0, n_draws - 1, _DRAWS_FOR_INCLUSION).astype(int))
    sizes = np.zeros((len(draws), X.shape[1]))
    for forest, weights in zip(forests, information, strict=True):
        mean, few = parts_of(mean_of_draws(forest)) * weights, forest.thinned(draws)
        for place, draw in enumerate(draws):
            stretch = directions.stretches(n_draws)[draw] if directions else None
            sizes[place] += np.einsum("ij,ij->i", mean, parts_of(few.thinned(np.array([place])), stretch))
    return np.mean(sizes > 2 * math.log(X.shape[1]) + 4 + 2 * len(forests), axis=0)


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / (amounts.sum() or 1)


class _Parts:
    """A function from one draw, or a mean of draws, to the centred parts of f, of shape (columns, rows)."""

    def __init__(self, X: np.ndarray, directions: Directions | None) -> None:
        self.X, self.directions = X, directions
        self.blocks = in_blocks(directions.appended_to(X) if directions else X)
        self.term_values = directions.term_values(X).T if directions else None

    def __call__(self, forest: Forest, stretch: int | None = None) -> np.ndarray:
        trees, values = trees_for_kernels(forest), region_values(forest)
        plan, counts = Plan.of(trees), np.zeros(len(values))
        count_rows(plan, self.blocks, plan.new_shares(), counts)
        by_block = np.zeros(self.blocks.shape)
        changes = _changes(trees.splits, values, counts)[plan.regions]
        sum_regions(plan, changes, self.blocks, plan.new_shares(), by_block)
        parts, others = np.split(np.hstack(list(by_block)), [self.X.shape[1]])
        for effects in forest.effects:
            parts[effects.variable] += effects_at(effects, self.X[:, effects.variable]).ravel()
        if self.directions:
            # A direction's part is shared out as if f were a line in it.
            weights = self.directions.weights
            own = others.reshape(*weights.shape[1:], -1).sum(axis=0)
            weights = weights.mean(axis=1) if stretch is None else weights[:, stretch]
            z = weights.T @ self.term_values
            slopes = np.sign((own * z).sum(axis=1)) * own.std(axis=1) / z.std(axis=1).clip(1e-12)
            by_term = (weights @ slopes)[:, None] * self.term_values
            for variable, amounts in zip(self.directions.terms["variable"], by_term, strict=True):
                parts[variable] += amounts
        return parts - parts.mean(axis=1, keepdims=True)


@kernel
def _changes(splits: np.ndarray, values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How much entering each region changes the mean of f, given what each adds to f and its number of rows."""
    # Over a region's rows, the sum of its value and of those of all regions within it.
    sums, changes = values * counts, np.zeros(len(values))
    for number in range(len(splits) - 1, -1, -1):
        left, right = 2 * number, 2 * number + 1
        sums[splits[number].region] += sums[left] + sums[right]
        if min(counts[left], counts[right]) > 1e-9:
            mean = (sums[left] + sums[right]) / (counts[left] + counts[right])
            changes[left], changes[right] = (
                sums[left] / counts[left] - mean,
                sums[right] / counts[right] - mean,
            )
    return changes
