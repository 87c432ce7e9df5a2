"""Evaluate a stored forest, in batches of rows whose memory is bounded."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from boxbart.xbart._evaluate import BLOCK, sum_leaves, sum_leaves_with_stand_ins
from boxbart.xbart._forest import EVERYWHERE, LEAF, Effects, Forest, table_of
from boxbart.xbart._stand_ins import NEW_GAP, NEW_LABEL, StandIns
from boxbart.xbart._threads import map_in_threads

_VALUES_PER_BATCH = 1 << 16
_LEAVES_PER_VALUE = 1024  # Counting the work too keeps a batch short enough for Ctrl-C.
_MARKS = np.array([NEW_LABEL, NEW_GAP])


class _MeanOfDraws(Forest):
    whole: Forest  # Rows with stand-ins need it, since these differ from draw to draw.


def predict_mean(forest: Forest, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    return predict_draws(mean_of_draws(forest), X, n_threads).ravel()


def mean_of_draws(forest: Forest) -> Forest:
    """As one draw with a leaf per region: so each is visited once, however long it lasts."""
    totals = np.bincount(forest.leaves["region"] - EVERYWHERE, forest.leaves["value"])
    used = np.flatnonzero(totals)
    leaves = table_of(LEAF, totals[used] / forest.n_draws, np.zeros(len(used), int), used + EVERYWHERE)
    effects = tuple(
        Effects(variable, values.mean(axis=1, dtype=np.float64, keepdims=True))
        for variable, values in forest.effects
    )
    mean = _MeanOfDraws(*forest._replace(leaves=leaves, bounds=np.array([0, len(used)]), effects=effects))
    mean.whole = forest
    return mean


def predict_draws(forest: Forest, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """The shape is (rows, draws)."""
    return reduce_draws([forest], X, lambda _, draws: draws, forest.n_draws, n_threads)


def reduce_draws(
    forests: Sequence[Forest],
    X: np.ndarray,
    reduce: Callable[..., np.ndarray],
    width: int,
    n_threads: int,
    stand_ins: StandIns | None = None,
) -> np.ndarray:
    """`reduce(rows, *draws)` gets a slice of X's rows and each forest's draws for them, of shape (rows, draws).

    It returns the shape (rows, width), and may overwrite the draws. With `stand_ins`, X may have their marks.
    """
    evaluators = [_evaluator(forest, stand_ins) for forest in forests]
    size = _batch_size(forests, X.shape[1])
    reduced = np.empty((len(X), width))

    def fill(start: int) -> None:
        rows = slice(start, start + size)
        reduced[rows] = reduce(rows, *(evaluate(X[rows]) for evaluate in evaluators))

    map_in_threads(fill, range(0, len(X), size), n_threads)
    return reduced


def trees_for_kernels(forest: Forest) -> Forest:
    """Effects would be a second signature, and so would a memory-mapped model, which is read-only."""
    rules, splits, leaves, bounds = (
        np.require(array, requirements=["C", "A", "W"]).view(np.ndarray) for array in forest[:4]
    )
    return Forest(rules, splits, leaves, bounds, forest.n_trees)


def in_blocks(X: np.ndarray) -> np.ndarray:
    """The shape is (blocks, variables, BLOCK)."""
    padded = np.zeros((len(X) + -len(X) % BLOCK, X.shape[1]))
    padded[: len(X)] = X
    return padded.reshape(-1, BLOCK, X.shape[1]).transpose(0, 2, 1).copy()


def effects_at(effects: Effects, codes: np.ndarray) -> np.ndarray:
    """The shape is (rows, draws)."""
    return effects.values[_levels(codes)]


def _levels(codes: np.ndarray) -> np.ndarray:
    """A gap has the last level."""
    return np.nan_to_num(codes, nan=-1).astype(np.int64)


def _batch_size(forests: Sequence[Forest], n_variables: int) -> int:
    cost = n_variables + sum(forest.n_draws + len(forest.leaves) // _LEAVES_PER_VALUE for forest in forests)
    return BLOCK * max(_VALUES_PER_BATCH // (BLOCK * cost), 1)


def _evaluator(forest: Forest, stand_ins: StandIns | None) -> Callable[[np.ndarray], np.ndarray]:
    """A function from a batch of rows to their draws."""
    whole = forest.whole if isinstance(forest, _MeanOfDraws) else forest
    trees, whole_trees = trees_for_kernels(forest), cache(lambda: trees_for_kernels(whole))

    @cache
    def by_draw(variable: int, kind: int) -> np.ndarray:
        assert stand_ins is not None
        return stand_ins.by_draw(variable, _MARKS[kind], whole.n_draws)

    def evaluate(X: np.ndarray) -> np.ndarray:
        if stand_ins is None or not (marked := np.isinf(X)).any():
            return _draws(trees, forest.effects, X)
        is_marked, draws = marked.any(axis=1), np.empty((len(X), forest.n_draws))
        draws[~is_marked] = _draws(trees, forest.effects, X[~is_marked])
        others, size = np.flatnonzero(is_marked), _batch_size([whole], X.shape[1])
        for rows in np.split(others, range(size, len(others), size)):
            own = _draws_with_stand_ins(whole_trees(), whole.effects, X[rows], by_draw)
            if whole is forest:
                stand_ins.widen(own, X[rows])
            draws[rows] = own if whole is forest else own.mean(axis=1, keepdims=True)
        return draws

    return evaluate


def _draws(trees: Forest, all_effects: Sequence[Effects], X: np.ndarray) -> np.ndarray:
    blocks = in_blocks(X)
    sums = np.empty((len(blocks), trees.n_draws, BLOCK))
    going_left, inside = np.empty(len(trees.rules), np.uint64), np.empty(2 * len(trees.splits) + 1, np.uint64)
    sum_leaves(trees, blocks, going_left, inside, sums)
    draws = _by_row(sums, len(X))
    for effects in all_effects:
        draws += effects_at(effects, X[:, effects.variable])
    return draws


def _draws_with_stand_ins(
    trees: Forest, all_effects: Sequence[Effects], X: np.ndarray, by_draw: Callable[[int, int], np.ndarray]
) -> np.ndarray:
    """A case is a variable with one of the two marks."""
    blocks = in_blocks(X)
    has_mark = blocks[:, :, None] == _MARKS[:, None]
    variables, kinds = np.nonzero(has_mark.any(axis=(0, 3)))
    bits = np.packbits(has_mark[:, variables, kinds], axis=2, bitorder="little")
    case_rows = np.ascontiguousarray(bits).view(np.uint64)[:, :, 0].copy()
    first_case = np.searchsorted(variables, np.arange(X.shape[1] + 1))
    values = np.stack(list(map(by_draw, variables.tolist(), kinds.tolist())), axis=1)
    blocks[np.isinf(blocks)] = 0
    sums, going_left = np.empty((len(blocks), trees.n_draws, BLOCK)), np.empty(len(trees.rules), np.uint64)
    sum_leaves_with_stand_ins(trees, blocks, first_case, case_rows, values, going_left, sums)
    draws = _by_row(sums, len(X))
    for effects in all_effects:
        codes = X[:, effects.variable]
        draws[~np.isinf(codes)] += effects_at(effects, codes[~np.isinf(codes)])
        for case in np.flatnonzero(variables == effects.variable):
            own = effects.values[_levels(values[:, case]), np.arange(trees.n_draws)]
            draws[codes == _MARKS[kinds[case]]] += own
    return draws


def _by_row(sums: np.ndarray, n_rows: int) -> np.ndarray:
    return np.ascontiguousarray(sums.transpose(0, 2, 1)).reshape(-1, sums.shape[1])[:n_rows]
