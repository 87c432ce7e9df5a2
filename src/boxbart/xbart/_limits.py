"""Sizes and weights past which the estimators refuse at once."""

import numpy as np

from boxbart._column_rules import MAX_COLUMNS, MAX_ROWS

MAX_WEIGHT_RATIO = 10_000_000
MIN_HEAVY_ROWS = 100


def require_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"X has {n_rows:,} rows; the limit for a fit is {MAX_ROWS:,}.")
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"X has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def require_comparable_weights(weights: np.ndarray) -> None:
    """XBART scores cuts in single precision, where a few huge weights would hide all the other rows."""
    heavy = np.count_nonzero(weights * MAX_WEIGHT_RATIO >= weights.max())
    if heavy < min(MIN_HEAVY_ROWS, len(weights) / 2):
        raise ValueError(
            f"The largest sample_weight is over {MAX_WEIGHT_RATIO:,} times that of all but {heavy} of "
            f"{len(weights):,} rows, so XBART would not see the rest. Cap the weights, set the small ones to "
            "zero, or use BARTRegressor."
        )
