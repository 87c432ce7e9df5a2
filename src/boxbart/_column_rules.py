"""What the estimators and the table reader agree on: limits, how times become numbers, and when labels are one."""

import unicodedata
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 100_000_000
MAX_COLUMNS = 100_000
MAX_CATEGORIES = 100_000
FEW_CATEGORIES = 254  # The trees tell this many apart, and so many are taken even if they do not repeat.
MAX_EXACT_INTEGER = 2**53

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def is_identifier(n_labels: int, n_rows: int) -> bool:
    """Labels that hardly repeat cannot be told from noise."""
    return n_labels > 0.9 * n_rows


def too_many_categories(n_labels: int, n_rows: int) -> str | None:
    """Why a column is refused, if it is. `n_rows` counts those that have a label."""
    if n_labels > FEW_CATEGORIES and is_identifier(n_labels, n_rows):
        return f"has {n_labels:,} categories in {n_rows:,} rows, so they hardly repeat"
    if n_labels > MAX_CATEGORIES:
        return f"has {n_labels:,} categories; the limit is {MAX_CATEGORIES:,}"
    return None


def clean_label(text: str) -> str:
    """Labels that look the same are one: padding, invisible marks and Unicode form do not count.

    Case does, since `AA`, `Aa` and `aa` are three genotypes.
    """
    return " ".join(unicodedata.normalize("NFC", text.translate(_INVISIBLE)).split())


def folded_label(text: str) -> str:
    """Without case or width too, to find the known label that an unknown one stands for."""
    return clean_label(unicodedata.normalize("NFKC", text).casefold())


def as_floats(values: "pd.Series", origin: int = 0) -> np.ndarray:
    """Numbers, durations in seconds, or dates in seconds since 1970 in UTC, less `origin`. NaN is missing.

    The origin is subtracted before any digit is rounded away.
    """
    import pandas as pd

    if values.dtype.kind == "M":
        values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    if values.dtype.kind == "m":
        return (
            values.to_numpy(na_value=np.timedelta64("NaT")) - np.timedelta64(origin, "s")
        ) / np.timedelta64(1, "s")
    if origin and values.dtype.kind != "f":
        # Python's integers cannot overflow.
        values = values.astype(object).map(lambda value: value - origin, na_action="ignore")
        origin = 0
    return values.to_numpy(np.float64, na_value=np.nan) - origin


def origin_of(values: "pd.Series") -> int:
    """0, or the median if floats would merge distinct values, as they do nanosecond times or integers near 1e18."""
    if values.dtype.kind in "bf":
        return 0
    floats = as_floats(values)
    floats = floats[~np.isnan(floats)]
    if values.dtype.kind not in "Mm" and not MAX_EXACT_INTEGER <= np.abs(floats).max(initial=0) < np.inf:
        return 0
    return int(np.median(floats)) if len(np.unique(floats)) < values.nunique() else 0
