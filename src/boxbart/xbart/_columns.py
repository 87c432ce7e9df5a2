"""Turn the user's table into floats: NaN for missing, seconds for times and codes for categories."""

import warnings
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_array

from boxbart._column_rules import FEW_CATEGORIES, MAX_EXACT_INTEGER, as_floats, origin_of, too_many_categories
from boxbart._memory import require_memory
from boxbart.xbart._labels import KnownLabels, as_date, as_number, as_truth, distinct_labels, label_text

UNSEEN = -1  # The code of a label that was not seen at fit.
_KINDS = {  # By what pandas infers.
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"], "number"),
    **dict.fromkeys(["datetime64", "datetime", "date", "period"], "date"),
    **dict.fromkeys(["timedelta64", "timedelta", "time"], "duration"),
    **dict.fromkeys(["string", "bytes", "categorical", "interval"], "category"),
}


class Column(NamedTuple):
    name: str
    kind: str = "number"  # Or "date", "duration", "category", "ordered".
    labels: tuple[str, ...] = ()  # A category's code is its place here.
    origin: int = 0  # Subtracted from numbers or seconds that floats could not tell apart otherwise.
    boolean: bool = False

    @property
    def n_categories(self) -> int:
        """An ordered category is split like a number."""
        return len(self.labels) if self.kind == "category" else 0

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Column":
        """Files of version 1 have only the name, the kind and the labels."""
        name, kind, labels = entry["name"], entry["kind"], entry["labels"]
        column = cls(name, kind, tuple(labels), entry.get("origin", 0), entry.get("boolean", False))
        if not (
            kind in (*_KINDS.values(), "ordered")
            and isinstance(labels, list)
            and all(isinstance(text, str) for text in (name, *labels))
            and isinstance(column.origin, int)
        ):
            raise ValueError(f"its entry for the column {name!r} is damaged")
        return column


def as_table(X: Any, estimator: Any) -> Any:
    """A pandas frame if X is any frame or holds anything that floats would lose, and otherwise a float array."""
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns") and not is_frame(X):
        X = _from_arrow(X)
    if is_frame(X):
        if 0 in X.shape:
            raise ValueError(f"X needs at least one row and one column; its shape is {X.shape}.")
        return X
    array = np.asarray(X) if isinstance(X, list | tuple) else X
    needs_frame = isinstance(array, np.ndarray) and (
        array.dtype.kind in "OMmU" or np.ma.is_masked(array) or _has_huge_integers(array, X)
    )
    dtype = None if needs_frame else [np.float64, np.float32]
    checked = check_array(array, dtype=dtype, ensure_all_finite=False, estimator=estimator, input_name="X")
    if not needs_frame:
        return checked
    frame = _as_frame(X if array is X else np.array(X, object))
    # NumPy turns numbers into text if they share an array with text.
    return frame.apply(_numerals_as_numbers) if array.dtype.kind == "U" else frame


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and X.ndim == 2


def column_names(table: Any) -> list[str]:
    return (
        [str(name) for name in table.columns] if is_frame(table) else [f"x{j}" for j in range(table.shape[1])]
    )


def learn_columns(table: Any, names: list[str]) -> list[Column]:
    if not is_frame(table):
        return [Column(name) for name in names]
    _refuse_repeats(names)
    return [_learn_column(name, values) for name, (_, values) in zip(names, table.items(), strict=True)]


def select_by_name(frame: Any, columns: list[Column]) -> Any:
    """The fitted columns in their fitted order. Others are ignored."""
    names, wanted = column_names(frame), {column.name for column in columns}
    _refuse_repeats([name for name in names if name in wanted])
    places = {name: place for place, name in enumerate(names)}
    if absent := [column.name for column in columns if column.name not in places]:
        raise ValueError(f"X lacks columns that were seen at fit: {listed(absent)}.")
    return frame.iloc[:, [places[column.name] for column in columns]]


def encode(table: Any, columns: list[Column]) -> np.ndarray:
    """Float arrays pass through without a copy."""
    all_numbers = all(column.kind == "number" and not column.origin for column in columns)
    if not is_frame(table):
        X = table if all_numbers else _encode_frame(_as_frame(table), columns)
    elif all_numbers and set(table.dtypes) in ({np.dtype(np.float64)}, {np.dtype(np.float32)}):
        X = table.to_numpy()
    else:
        X = _encode_frame(table, columns)
    if np.isinf([np.fmin.reduce(X, axis=None), np.fmax.reduce(X, axis=None)]).any():
        names = [columns[j].name for j in np.flatnonzero(np.isinf(X).any(axis=0))]
        raise ValueError(
            f"X has infinite values in {listed(names)}. Clip them, or mark them missing with NaN."
        )
    return X


def _encode_frame(frame: Any, columns: list[Column]) -> np.ndarray:
    require_memory(8 * frame.size, f"Encoding {len(frame):,} rows of {len(columns):,} columns")
    X = np.empty(frame.shape, order="F")
    for j, (_, values) in enumerate(frame.items()):
        X[:, j] = _encode_column(values, columns[j])
    return X


def _learn_column(name: str, values: Any) -> Column:
    if values.isna().all():
        return Column(name, "category")  # Whatever it holds at predict is unseen.
    values = _without_arrow_dictionary(values)
    kind = _kind(name, values)
    if kind != "category":
        boolean = _inferred(values) == "boolean"
        return Column(name, kind, origin=origin_of(_typed(values, kind)), boolean=boolean)
    if getattr(values.dtype, "ordered", False):
        return Column(name, "ordered", distinct_labels(map(label_text, values.cat.categories)))
    places, distinct = values.factorize()
    counts = np.bincount(places[places >= 0])
    if reason := too_many_categories(len(counts), int(counts.sum())):
        raise ValueError(
            f"Column {name!r} {reason}. Drop it if it is an identifier, convert it if it holds numbers or dates, "
            "or else pool its rare categories."
        )
    # Of many labels, the trees tell only the first apart, so those are the commonest.
    order = -counts if len(counts) > FEW_CATEGORIES else np.zeros_like(counts)
    texts = sorted(zip(order.tolist(), map(label_text, _with_precision(distinct)), strict=True))
    return Column(name, kind, distinct_labels(text for _, text in texts))


def _encode_column(values: Any, column: Column) -> np.ndarray:
    values = _without_arrow_dictionary(values)
    if column.kind in ("category", "ordered"):
        return _codes(values, column) if column.labels else np.full(len(values), np.nan)
    if values.dtype == "category":
        values = values.astype(object)
    if (kind := _kind(column.name, values)) != column.kind:
        if values.isna().all():
            return np.full(len(values), np.nan)
        if _inferred(values) != "string" or column.kind == "duration":
            raise TypeError(f"Column {column.name!r} held a {column.kind} at fit, but now holds a {kind}.")
        values = _parsed(values, column)
    return as_floats(_typed(values, column.kind), column.origin)


def _codes(values: Any, column: Column) -> np.ndarray:
    places, distinct = values.factorize()  # A missing value's place is -1.
    distinct = _with_precision(distinct)
    codes = np.array([*map(KnownLabels(column.name, column.labels).code, distinct), np.nan])
    if (new := np.flatnonzero(np.isnan(codes[:-1]))).size:
        warnings.warn(
            f"Column {column.name!r} has labels that were not seen at fit in {np.isin(places, new).sum():,} of "
            f"{len(places):,} rows: {listed([label_text(distinct[place]) for place in new])}.",
            stacklevel=2,
        )
    codes[new] = UNSEEN
    return codes[places]


def _with_precision(distinct: Any) -> Any:
    """An array's floats keep theirs."""
    return array if (array := np.asarray(distinct)).dtype.kind == "f" else distinct


def _parsed(texts: Any, column: Column) -> Any:
    """Text, in a column that held numbers or dates at fit."""
    read = as_date if column.kind == "date" else as_truth if column.boolean else as_number
    meanings = {text: read(text) for text in texts.dropna().unique()}
    if unread := [text for text, meaning in meanings.items() if meaning is None]:
        raise TypeError(
            f"Column {column.name!r} held a {column.kind} at fit, but now holds {listed(unread)}."
        )
    return texts.astype(object).map(meanings)


def _typed(values: Any, kind: str) -> Any:
    """Dates and durations in pandas' own types."""
    import pandas as pd

    if kind == "date":
        values = values.dt.to_timestamp() if isinstance(values.dtype, pd.PeriodDtype) else values
        return pd.to_datetime(values, utc=True)
    if kind == "duration":
        is_time_of_day = _inferred(values) == "time"
        return pd.to_timedelta(
            values.astype(object).map(str, na_action="ignore") if is_time_of_day else values
        )
    return values


def _inferred(values: Any) -> str:
    from pandas.api.types import infer_dtype

    return infer_dtype(values.dropna() if values.dtype == object else values)


def _kind(name: str, values: Any) -> str:
    inferred = _inferred(values)
    if inferred not in _KINDS:
        held = listed(sorted({type(value).__name__ for value in values.dropna()}))
        raise TypeError(
            f"Column {name!r} holds {held}. Each column of the argument must be all strings, all real numbers, "
            "all dates or all durations, apart from missing values."
        )
    return _KINDS[inferred]


def _from_arrow(X: Any) -> Any:
    """Integers with gaps would become floats, and lose their last digits."""
    import pandas as pd
    import pyarrow

    nullable = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}
    return pyarrow.table(X).to_pandas(types_mapper=nullable.get)


def _without_arrow_dictionary(values: Any) -> Any:
    if not hasattr(getattr(values.dtype, "pyarrow_dtype", None), "index_type"):
        return values
    import pyarrow

    return pyarrow.array(values).to_pandas()


def _has_huge_integers(array: np.ndarray, given: Any) -> bool:
    """A list's integers are floats in its array if it has one float too."""
    may_be_integers = array.dtype.kind in ("iu" if array is given else "iuf")
    return (
        may_be_integers
        and array.size > 0
        and (
            np.fmax.reduce(array, axis=None) > MAX_EXACT_INTEGER
            or np.fmin.reduce(array, axis=None) < -MAX_EXACT_INTEGER
        )
    )


def _numerals_as_numbers(values: Any) -> Any:
    try:
        return values.astype(float)
    except (TypeError, ValueError):
        return values


def _as_frame(X: np.ndarray) -> Any:
    import pandas as pd

    return pd.DataFrame(X, columns=column_names(X))


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has several columns named {listed(repeated)}.")


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:10])) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
