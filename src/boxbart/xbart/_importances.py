"""How much each column matters to a fit, from its part of f over made-up rows.

A column's part is the sum of what its splits do, its effects and its terms in the directions.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from boxbart._jit import kernel
from boxbart.xbart._directions import Directions
from boxbart.xbart._evaluate import BLOCK
from boxbart.xbart._forest import Forest
from boxbart.xbart._predict import effects_at, in_blocks, mean_of_draws, region_values, trees_for_kernels
from boxbart.xbart._soft_evaluate import Plan, count_rows, sum_dependence, sum_regions

_MOST_BLOCKS = 16
_MOST_VALUES = 1 << 22
_DRAWS_FOR_INCLUSION = 100
_FREEDOM_PER_VARIANCE = 0.5  # Under 1, since the prior shrinks what stray splits fit.
_MARGIN = 4  # A χ² with one degree of freedom exceeds its mean by this in 1 case of 40.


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
    """Each column's share of the variance of the posterior mean f: the parts' covariances with f add up to it.

    On a row's way down a tree, each split changes the tree's mean over the rows that are left (Saabas 2014).
    """
    parts_of = _Parts(X, directions)
    all_parts = (parts_of(mean_of_draws(forest), _changes_of_the_mean) for forest in forests)
    return _shares(np.sum([parts @ parts.sum(axis=0) for parts in all_parts], axis=0).clip(0))


def inclusion_probabilities(
    forests: Sequence[Forest], X: np.ndarray, directions: Directions | None, information: np.ndarray
) -> np.ndarray:
    """The share of draws in which a column's part is larger than chance makes that of any useless column.

    Here a part is all that f would lose without the column's splits, so both columns of an interaction have it.
    Its size is its product with the mean part, summed over the rows with the weights `information[forest, row]`,
    which add up to the precision of all fitted rows. For a useless column that is like a χ² statistic, whose
    degrees of freedom follow the part's posterior variance. The largest of p of those is about 2 ln p above them.
    """
    n_draws, parts_of = forests[0].n_draws, _Parts(X, directions)
    draws = np.unique(np.linspace(0, n_draws - 1, _DRAWS_FOR_INCLUSION).astype(int))
    stretches = directions.stretches(n_draws)[draws] if directions else [None] * len(draws)
    sizes, squares = np.zeros((2, len(draws), X.shape[1]))
    for forest, roots in zip(forests, np.sqrt(information), strict=True):
        few = forest.thinned(draws)
        singles = [(few.thinned(np.array([place])), _dependence, own) for place, own in enumerate(stretches)]
        mean = sum(parts_of(*single) for single in singles) * roots / len(draws)
        for place, single in enumerate(singles):  # Again, since all draws' parts would fill the memory.
            parts = parts_of(*single) * roots
            sizes[place] += np.vecdot(parts, mean)
            squares[place] += np.vecdot(parts, parts)
    freedom = _FREEDOM_PER_VARIANCE * np.mean(squares - sizes, axis=0)
    return np.mean(sizes > freedom + 2 * math.log(X.shape[1]) + _MARGIN, axis=0)


def _shares(amounts: np.ndarray) -> np.ndarray:
    return amounts / (amounts.sum() or 1)


class _Parts:
    """A function from one draw, or a mean of draws, to the centred parts of f, of shape (columns, rows)."""

    def __init__(self, X: np.ndarray, directions: Directions | None) -> None:
        self.X, self.directions = X, directions
        self.blocks = in_blocks(directions.appended_to(X) if directions else X)
        self.term_values = directions.term_values(X).T if directions else None

    def __call__(self, forest: Forest, credit: Callable[..., None], stretch: int | None = None) -> np.ndarray:
        """`credit` adds the splits' parts to its last argument."""
        trees, values = trees_for_kernels(forest), region_values(forest)
        plan, counts, by_block = Plan.of(trees), np.zeros(len(values)), np.zeros(self.blocks.shape)
        count_rows(plan, self.blocks, plan.new_shares(), counts)
        credit(trees, plan, values, counts, self.blocks, by_block)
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


def _changes_of_the_mean(
    trees: Forest, plan: Plan, values: np.ndarray, counts: np.ndarray, blocks: np.ndarray, sums: np.ndarray
) -> None:
    sum_regions(plan, _changes(trees.splits, values, counts)[plan.regions], blocks, plan.new_shares(), sums)


def _dependence(
    trees: Forest, plan: Plan, values: np.ndarray, counts: np.ndarray, blocks: np.ndarray, sums: np.ndarray
) -> None:
    mean_gates = counts[plan.regions[:, 0]] / counts[plan.regions].sum(axis=1).clip(1e-9)
    sum_dependence(plan, values[plan.regions], mean_gates, blocks, plan.new_shares(), plan.new_shares(), sums)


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
