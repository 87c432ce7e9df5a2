"""What the two estimators' parameters have in common."""

import math
from numbers import Integral, Real

from sklearn.utils import check_scalar

MAX_TREES = 10_000
_MIN_TREES = 30  # The papers' rule was made for 10,000 rows or more, and gives 5 trees at 300.


def default_n_trees(n_rows: int) -> int:
    """The papers' ⌊¼ (ln n)^(ln ln n)⌋, and at least 30."""
    log_rows = math.log(max(n_rows, 3))
    return max(int(log_rows ** math.log(log_rows) / 4), _MIN_TREES)


def check_n_trees(n_trees: object) -> None:
    if n_trees is not None:
        check_scalar(n_trees, "n_trees", Integral, min_val=1, max_val=MAX_TREES)


def check_between(
    value: float, name: str, low: float, high: float = math.inf, *, or_low: bool = False
) -> None:
    """Unlike the bounds of `check_scalar`, these refuse NaN."""
    check_scalar(value, name, Real)
    if not (low < value < high or (or_low and value == low)):
        floor, ceiling = "at least" if or_low else "above", "finite" if high == math.inf else f"below {high}"
        raise ValueError(f"{name} must be {floor} {low} and {ceiling}, not {value}.")
