"""Evaluate a stored forest, in batches of rows whose memory is bounded."""

from collections.abc import Callable, Sequence

import numpy as np

from boxbart.xbart._evaluate import BLOCK, sum_leaves
from boxbart.xbart._forest import EVERYWHERE, LEAF, Forest, table_of
from boxbart.xbart._threads import map_in_threads

_VALUES_PER_BATCH = 1 << 16
_LEAVES_PER_VALUE = 1024  # Counting the work too keeps a batch short enough for Ctrl-C.


def predict_mean(forest: Forest, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    return predict_draws(mean_of_draws(forest), X, n_threads).ravel()


def mean_of_draws(forest: Forest) -> Forest:
    """As one draw with a leaf per region: so each is visited once, however long it lasts."""
    totals = np.bincount(forest.leaves["region"] - EVERYWHERE, forest.leaves["value"])
    used = np.flatnonzero(totals)
    leaves = table_of(LEAF, totals[used] / forest.n_draws, np.zeros(len(used), int), used + EVERYWHERE)
    return forest._replace(leaves=leaves, bounds=np.array([0, len(used)]))


def predict_draws(forest: Forest, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """The shape is (rows, draws)."""
    return reduce_draws([forest], X, lambda _, draws: draws, forest.n_draws, n_threads)


def reduce_draws(
    forests: Sequence[Forest], X: np.ndarray, reduce: Callable[..., np.ndarray], width: int, n_threads: int
) -> np.ndarray:
    """`reduce(rows, *draws)` gets a slice of X's rows and each forest's draws for them, of shape (rows, draws).

    It returns the shape (rows, width), and may overwrite the draws.
    """
    forests = [_writable(forest) for forest in forests]
    cost = X.shape[1] + sum(forest.n_draws + len(forest.leaves) // _LEAVES_PER_VALUE for forest in forests)
    size = BLOCK * max(_VALUES_PER_BATCH // (BLOCK * cost), 1)
    reduced = np.empty((len(X), width))

    def fill(start: int) -> None:
        rows = slice(start, start + size)
        reduced[rows] = reduce(rows, *(_evaluate(forest, X[rows]) for forest in forests))

    map_in_threads(fill, range(0, len(X), size), n_threads)
    return reduced


def _writable(forest: Forest) -> Forest:
    """A memory-mapped model is read-only, which would be a second signature."""
    rules, splits, leaves, bounds = (
        np.require(array, requirements=["C", "A", "W"]).view(np.ndarray) for array in forest[:4]
    )
    return Forest(rules, splits, leaves, bounds, forest.n_trees)


def _evaluate(forest: Forest, X: np.ndarray) -> np.ndarray:
    n_rows, n_variables = X.shape
    padded = np.zeros((n_rows + -n_rows % BLOCK, n_variables))
    padded[:n_rows] = X
    blocks = padded.reshape(-1, BLOCK, n_variables).transpose(0, 2, 1).copy()
    sums = np.empty((len(blocks), forest.n_draws, BLOCK))
    going_left, inside = (
        np.empty(len(forest.rules), np.uint64),
        np.empty(2 * len(forest.splits) + 1, np.uint64),
    )
    sum_leaves(forest, blocks, going_left, inside, sums)
    return np.ascontiguousarray(sums.transpose(0, 2, 1)).reshape(-1, forest.n_draws)[:n_rows]
