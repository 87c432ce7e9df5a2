"""Check and standardise y and the weights."""

from typing import Any

import numpy as np
from sklearn.utils import check_array, column_or_1d


def as_numbers(values: Any, name: str, n_rows: int) -> np.ndarray:
    """One finite float per row."""
    if hasattr(values, "iloc") and values.isna().to_numpy().any():
        values = values.astype(object).where(values.notna(), np.nan)  # NumPy cannot convert pandas.NA.
    elif np.ma.is_masked(values):
        values = values.astype(np.float64).filled(np.nan)
    try:
        numbers = check_array(
            values, dtype=np.float64, ensure_2d=False, ensure_all_finite=False, input_name=name
        )
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold one real number per row: {error}") from None
    if name == "y":
        numbers = column_or_1d(numbers, warn=True)
    if numbers.shape != (n_rows,):
        raise ValueError(f"X has {n_rows:,} rows, but {name} has the shape {numbers.shape}.")
    refuse_rows(~np.isfinite(numbers), values, f"{name} is missing (NaN) or infinite")
    return numbers


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    weights = as_numbers(sample_weight, "sample_weight", n_rows)
    refuse_rows(weights < 0, sample_weight, "sample_weight is negative")
    if not weights.any():
        raise ValueError("Every sample_weight is zero.")
    return weights


def as_positive_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Those of new rows. One number serves for all."""
    sample_weight = np.full(n_rows, sample_weight) if np.ndim(sample_weight) == 0 else sample_weight
    weights = as_numbers(sample_weight, "sample_weight", n_rows)
    refuse_rows(weights <= 0, sample_weight, "sample_weight is not positive")
    return weights


def relative_weights(weights: np.ndarray) -> tuple[np.ndarray | None, float]:
    """The weights over their mean, or None if they are equal; and that mean."""
    scaled = weights / weights.max()
    return None if scaled.min() == 1 else scaled / scaled.mean(), float(scaled.mean() * weights.max())


def standardise(y: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, float, float]:
    """y with mean 0 and variance 1, and the offset and scale that restore it. A constant's scale is 0."""
    if y.min() == y.max():
        return np.zeros(len(y)), float(y[0]), 0.0
    unit = 2.0 ** (np.frexp(np.abs(y).max())[1] - 1)  # Dividing by it is exact, and keeps squares in range.
    offset = np.average(y / unit, weights=weights)
    centred = y / unit - offset
    scale = np.sqrt(np.average(centred**2, weights=weights))
    return centred / scale, float(offset * unit), float(scale * unit)


def refuse_rows(bad: np.ndarray, values: Any, fault: str) -> None:
    if bad.any():
        first = int(bad.argmax())
        label = f" (index {values.index[first]})" if hasattr(values, "iloc") else ""
        raise ValueError(f"{fault} in {bad.sum():,} of {len(bad):,} rows; the first is row {first}{label}.")
