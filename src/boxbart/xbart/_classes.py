"""Check a classifier's y, and keep its classes in a form that JSON holds."""

import datetime
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from boxbart.xbart._screening import copies
from boxbart.xbart._target import refuse_rows

MAX_CLASSES = 100
_ROWS_TO_JUDGE_BY = 20  # With more, numbers that hardly repeat are no classes.
_NUMBERS = ("boolean", "integer", "floating", "mixed-integer-float")
_SURPRISING_AGREEMENTS = 5
_ROWS_PER_VALUE_OF_A_FINE_COLUMN = 4


def as_labels(y: Any, n_rows: int) -> np.ndarray:
    """One label per row, none of them missing."""
    if np.ma.is_masked(y):
        y = y.astype(object).filled(np.nan)
    # As objects, or NumPy would turn the NaN and numbers in a list of words into words.
    labels = np.asarray(y, object if isinstance(y, list | tuple) else None)
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold labels.")
    labels = column_or_1d(labels, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"X has {n_rows:,} rows, but y has the shape {labels.shape}.")
    refuse_rows(pd.isna(labels), y, "y is missing (NaN)")
    if labels.dtype == object and pd.api.types.infer_dtype(labels) in _NUMBERS:
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f":
        refuse_rows(np.isinf(labels), y, "y is infinite")
    return labels


def refuse_quantity(labels: np.ndarray, y: Any, regressor: str) -> None:
    """Numbers are classes if they are categories, or if they are whole and repeat."""
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    if labels.dtype.kind not in "iuf" or any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes):
        return
    values = np.unique(labels)
    hardly_repeat = len(labels) > _ROWS_TO_JUDGE_BY and len(values) > len(labels) / 2
    if hardly_repeat or len(values) > MAX_CLASSES or (values != np.round(values)).any():
        raise ValueError(
            f"Unknown label type: y looks continuous, with {len(values):,} different numbers in {len(labels):,} "
            f"rows. Use {regressor} to predict a number. If these are classes, pass them as text or as categories."
        )


def find_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes, sorted as scikit-learn's metrics expect, and each row's position among them."""
    try:
        codes, first_seen = pd.factorize(labels)
        classes, positions = np.unique(np.asarray(first_seen, labels.dtype), return_inverse=True)
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"Unknown label type: y's labels, of type {kinds}, cannot be sorted.") from None
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes[0]}, in the rows that are fitted; it needs two.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"y has {len(classes):,} classes; the limit is {MAX_CLASSES}.")
    return classes, positions[codes].astype(np.int64)


def without_copies(X: np.ndarray, codes: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Which rows to fit. `positions` are their places in the user's table, for the warning.

    Labels agree by chance far more often than numbers do. So the rows must also be unlikely to meet by
    chance, and there must be enough copies that some would have had another label.
    """
    copied = copies(X, codes)
    disagreement = 1 - np.square(np.bincount(codes) / len(codes)).sum()
    if copied.sum() * disagreement < _SURPRISING_AGREEMENTS or not _is_fine(X[~copied]):
        return np.ones(len(codes), bool)
    warnings.warn(
        f"{copied.sum():,} of {len(codes):,} rows are exact copies of earlier ones, the first being row "
        f"{positions[copied][0]}. They are left out, since they would make the probabilities too sure. To give "
        "some rows more say, use sample_weight; to fit every row, drop_copies=False.",
        stacklevel=4,
    )
    return ~copied


def _is_fine(X: np.ndarray) -> bool:
    """Whether a column has many fractions, or two have many values. One of whole numbers may be a mere key."""
    many = [x for x in X.T if len(np.unique(x)) * _ROWS_PER_VALUE_OF_A_FINE_COLUMN >= len(X)]
    return len(many) > 1 or any((x % 1 > 0).any() for x in many)


def positions_among(classes: np.ndarray, y: Any, n_rows: int) -> np.ndarray:
    positions = pd.Index(classes, object).get_indexer(pd.Index(as_labels(y, n_rows), object))
    refuse_rows(positions < 0, y, "y is none of the classes that were fitted")
    return positions


def classes_to_json(classes: np.ndarray) -> dict[str, Any]:
    labels = classes.astype({"S": str, "M": str, "m": np.int64}.get(classes.dtype.kind, classes.dtype))
    return {"classes": [_label_to_json(label) for label in labels], "dtype": classes.dtype.str}


def classes_from_json(target: dict[str, Any]) -> np.ndarray:
    return np.fromiter(map(_label_from_json, target["classes"]), object).astype(target["dtype"])


def _label_to_json(label: Any) -> Any:
    """Other objects stay as they are: they serve as classes, but cannot be saved."""
    if isinstance(label, pd.Interval):
        return {"ends": [_label_to_json(label.left), _label_to_json(label.right)], "closed": label.closed}
    if isinstance(label, datetime.date):
        return {"time" if isinstance(label, datetime.datetime) else "date": label.isoformat()}
    return label.item() if isinstance(label, np.generic) else label


def _label_from_json(entry: Any) -> Any:
    match entry:
        case {"ends": [left, right], "closed": closed}:
            return pd.Interval(_label_from_json(left), _label_from_json(right), closed)
        case {"time": text}:
            return pd.Timestamp(text)
        case {"date": text}:
            return datetime.date.fromisoformat(text)
    return entry
