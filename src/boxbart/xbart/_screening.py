"""Rows that would wreck a fit: exact copies of other rows, and a few values of y that dwarf all the rest."""

import warnings

import numpy as np

_LEAST_ROWS = 20  # Fewer show no pattern.
_MOST_GRID_COPIES = 4
_OUTLIER_RATIO = 20
_ROWS_PER_OUTLIER = 100
_VALUES_PER_BATCH = 1 << 16


def screened(X: np.ndarray, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Which rows to fit. `positions` are their places in the user's table, for the warnings."""
    kept = ~copies(X, y)
    if not kept.all():
        _warn(
            f"{np.count_nonzero(~kept):,} of {len(y):,} rows are exact copies of earlier ones, the first being row "
            f"{positions[~kept][0]}. They are left out, since they would pass for data without noise."
        )
    if (far := outliers(X, y, kept)).any():
        first = far.argmax()
        _warn(
            f"y is over {_OUTLIER_RATIO} times as far from its median in {far.sum():,} of {len(y):,} rows as in any "
            f"other; the first is row {positions[first]}, with {y[first]:g}. Such rows are left out as errors."
        )
    return kept & ~far


def copies(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rows that repeat an earlier one, if chance does not explain them.

    It does not where rows that share X nearly always share y too, or the reverse. In a table of counts or
    categories, equal rows arise by chance and are all evidence.
    """
    nothing, y_groups = np.zeros(len(y), bool), _groups(y)
    if len(y) - (y_groups.max() + 1) < _LEAST_ROWS:
        return nothing
    x_groups = _groups(_row_hashes(X))
    distinct = np.unique(x_groups * len(y) + y_groups, return_index=True)[1]
    if 2 * (x_groups.max() + 1) < len(distinct) or _is_grid(X, distinct):
        return nothing
    repeats = _always_together(x_groups, y_groups, distinct) | _always_together(y_groups, x_groups, distinct)
    repeats[distinct] = False
    return repeats


def outliers(X: np.ndarray, y: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The few rows whose y lies beyond a wide gap, unless a column sets them apart and so explains them."""
    nothing, distance = np.zeros(len(y), bool), np.abs(y - np.median(y[among]))
    ordered = np.sort(distance[among])
    if len(ordered) < _LEAST_ROWS or ordered[len(ordered) * 9 // 10] == 0:
        return nothing
    top = ordered[-max(len(ordered) // _ROWS_PER_OUTLIER, 1) - 1 :]
    gaps = np.flatnonzero(top[1:] / _OUTLIER_RATIO > top[:-1])
    if not len(gaps):
        return nothing
    far = among & (distance > top[gaps[0]])
    return nothing if any(_sets_apart(column[among], far[among]) for column in X.T) else far


def _sets_apart(column: np.ndarray, far: np.ndarray) -> bool:
    """Whether the far rows are most of those in their range. A few may be neighbours by chance, but not equal."""
    column = np.nan_to_num(column, nan=np.inf)
    low, high, count = column[far].min(), column[far].max(), far.sum()
    within = np.count_nonzero((low <= column) & (column <= high))
    return bool(count >= (2 if low == high else 5) and within < 2 * count)


def _always_together(groups: np.ndarray, others: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """The rows of the groups in which `others` is constant, if it varies within hardly any group."""
    sizes, varies = np.bincount(groups), np.bincount(groups[distinct]) > 1
    by_chance = 1 - np.square(np.bincount(others) / len(others)).sum()
    repeated = np.count_nonzero(sizes > 1)
    is_pattern = repeated >= _LEAST_ROWS and varies.sum() < 0.1 * by_chance * repeated
    return ~varies[groups] & is_pattern


def _is_grid(X: np.ndarray, distinct: np.ndarray) -> bool:
    """Many rows in each combination of levels: there, one y each means that there is no noise."""

    def has_levels(column: np.ndarray) -> bool:
        values = np.unique(column[~np.isnan(column)])
        return 2 * len(values) < len(distinct) or np.array_equal(
            values, np.arange(len(values))
        )  # Labels' codes.

    return len(X) > _MOST_GRID_COPIES * len(distinct) and all(map(has_levels, X[distinct].T))


def _groups(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _row_hashes(X: np.ndarray) -> np.ndarray:
    """64 bits for each row, without a copy of the whole table."""
    odd = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * np.uint64(
        2
    ) + np.uint64(1)
    hashes, step = np.empty(len(X), np.uint64), max(_VALUES_PER_BATCH // X.shape[1], 1)
    for start in range(0, len(X), step):
        bits = np.array(X[start : start + step], np.float64).view(np.uint64)
        for _ in range(2):
            bits = (bits ^ bits >> np.uint64(32)) * odd
        hashes[start : start + step] = bits.sum(axis=1)
    return hashes


def _warn(message: str) -> None:
    advice = "To fit every row, use XBARTRegressor(robust=False) or BARTRegressor(noise='gaussian')."
    warnings.warn(f"{message} {advice}", stacklevel=5)
