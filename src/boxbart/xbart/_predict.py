"""Evaluate a stored forest, in batches of rows whose memory is bounded."""

from collections.abc import Callable

import numpy as np

from boxbart.xbart._evaluate import BLOCK, add_leaves, fold_to_left, sum_regions
from boxbart.xbart._forest import EVERYWHERE, Forest, durations
from boxbart.xbart._threads import map_in_threads

_VALUES_PER_BATCH = 1 << 17


def mean_of_draws(forest: Forest, X: np.ndarray, n_threads: int) -> np.ndarray:
    """The mean over draws for each row. A region is visited once, however many draws it lasts."""
    forest = _for_kernels(forest)
    lengths = durations(forest.leaves)
    leaf_means = np.add.reduceat(forest.values, np.cumsum(lengths) - lengths) / forest.n_draws
    n_regions = 2 * len(forest.splits) + 1
    region_values = np.bincount(forest.leaves["region"] % n_regions, leaf_means, n_regions)
    fold_to_left(forest.splits, region_values)

    def evaluate(rows: np.ndarray) -> np.ndarray:
        blocks = _as_blocks(rows)
        sums = np.empty(len(blocks) * BLOCK)
        sum_regions(forest.rules, forest.splits, region_values, blocks, *_scratch(forest), sums)
        return sums[: len(rows)]

    cost = max(X.shape[1], len(forest.splits) // 1024)
    return _in_batches(evaluate, X, np.empty(len(X)), cost, n_threads)


def reduce_draws(
    forest: Forest, X: np.ndarray, reduce: Callable[[np.ndarray], np.ndarray], width: int, n_threads: int
) -> np.ndarray:
    """`reduce` turns a batch's draws, (rows, draws), into (rows, width). It may overwrite them."""
    forest = _for_kernels(forest)

    def evaluate(rows: np.ndarray) -> np.ndarray:
        blocks = _as_blocks(rows)
        draws = np.zeros((len(blocks) * BLOCK, forest.n_draws))
        add_leaves(
            forest.rules, forest.splits, forest.leaves, forest.values, blocks, *_scratch(forest), draws
        )
        return reduce(draws[: len(rows)])

    return _in_batches(evaluate, X, np.empty((len(X), width)), X.shape[1] + forest.n_draws, n_threads)


def _in_batches(
    evaluate: Callable[[np.ndarray], np.ndarray], X: np.ndarray, out: np.ndarray, cost: int, n_threads: int
) -> np.ndarray:
    size = BLOCK * max(_VALUES_PER_BATCH // (BLOCK * cost), 1)

    def fill(start: int) -> None:
        out[start : start + size] = evaluate(X[start : start + size])

    map_in_threads(fill, range(0, len(X), size), n_threads)
    return out


def _as_blocks(rows: np.ndarray) -> np.ndarray:
    """The shape (blocks, variables, BLOCK), padded with zeros."""
    padded = np.zeros((len(rows) + -len(rows) % BLOCK, rows.shape[1]))
    padded[: len(rows)] = rows
    return padded.reshape(-1, BLOCK, rows.shape[1]).transpose(0, 2, 1).copy()


def _scratch(forest: Forest) -> tuple[np.ndarray, np.ndarray]:
    """Room for a set of rows per rule and per region."""
    inside = np.empty(2 * len(forest.splits) + 1, np.uint64)
    inside[EVERYWHERE] = ~np.uint64(0)
    return np.empty(len(forest.rules), np.uint64), inside


def _for_kernels(forest: Forest) -> Forest:
    """A memory-mapped model is read-only, which would be a second signature."""
    rules, splits, leaves, values = (np.require(array, requirements="CAWE") for array in forest[:4])
    return Forest(rules, splits, leaves, values, forest.n_draws, forest.n_trees)
