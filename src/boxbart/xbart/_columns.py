"""Turn the user's table into floats: NaN for missing, seconds for times and codes for categories."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_array

from boxbart._column_rules import MAX_CATEGORIES
from boxbart._memory import require_memory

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

    @property
    def n_categories(self) -> int:
        """An ordered category is split like a number."""
        return len(self.labels) if self.kind == "category" else 0

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "Column":
        return cls(entry["name"], entry["kind"], tuple(entry["labels"]))


def as_table(X: Any, estimator: Any) -> Any:
    """A pandas frame if X is any frame or holds objects, dates or a mask, and otherwise a float array."""
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns") and not is_frame(X):
        import pyarrow

        X = pyarrow.table(X).to_pandas()
    if is_frame(X):
        if 0 in X.shape:
            raise ValueError(f"X needs at least one row and one column; its shape is {X.shape}.")
        return X
    needs_frame = isinstance(X, np.ndarray) and (X.dtype.kind in "OMm" or np.ma.is_masked(X))
    dtype = None if needs_frame else [np.float64, np.float32]
    checked = check_array(X, dtype=dtype, ensure_all_finite=False, estimator=estimator, input_name="X")
    return _as_frame(X) if needs_frame else checked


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
        raise ValueError(f"X lacks columns that were seen at fit: {_listed(absent)}.")
    return frame.iloc[:, [places[column.name] for column in columns]]


def encode(table: Any, columns: list[Column]) -> np.ndarray:
    """Float arrays pass through without a copy."""
    all_numbers = all(column.kind == "number" for column in columns)
    if not is_frame(table):
        X = table if all_numbers else _encode_frame(_as_frame(table), columns)
    elif all_numbers and set(table.dtypes) in ({np.dtype(np.float64)}, {np.dtype(np.float32)}):
        X = table.to_numpy()
    else:
        X = _encode_frame(table, columns)
    if np.isinf([np.fmin.reduce(X, axis=None), np.fmax.reduce(X, axis=None)]).any():
        names = [columns[j].name for j in np.flatnonzero(np.isinf(X).any(axis=0))]
        raise ValueError(
            f"X has infinite values in {_listed(names)}. Clip them, or mark them missing with NaN."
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
    kind = _kind(name, values)
    if kind != "category":
        return Column(name, kind)
    if getattr(values.dtype, "ordered", False):
        return Column(name, "ordered", tuple(map(_label, values.cat.categories)))
    distinct = values.dropna().unique()
    if len(distinct) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {name!r} has {len(distinct):,} categories; the limit is {MAX_CATEGORIES}. Drop it if it is an "
            "identifier, convert it if it holds numbers or dates, or else pool its rare categories."
        )
    return Column(name, kind, tuple(sorted(set(map(_label, distinct)))))


def _encode_column(values: Any, column: Column) -> np.ndarray:
    import pandas as pd

    if column.kind in ("category", "ordered"):
        codes = {label: code for code, label in enumerate(column.labels)}
        places, distinct = values.factorize()  # A missing value's place is -1.
        return np.array([*(codes.get(_label(value), np.nan) for value in distinct), np.nan])[places]
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    if (kind := _kind(column.name, values)) != column.kind:
        if values.isna().all():
            return np.full(len(values), np.nan)
        raise TypeError(f"Column {column.name!r} held a {column.kind} at fit, but now holds a {kind}.")
    if kind == "date":
        values = values.dt.to_timestamp() if isinstance(values.dtype, pd.PeriodDtype) else values
        values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    elif kind == "duration":
        is_time_of_day = pd.api.types.infer_dtype(values) == "time"
        values = pd.to_timedelta(
            values.astype(object).map(str, na_action="ignore") if is_time_of_day else values
        )
    return (values if kind == "number" else values.dt.total_seconds()).to_numpy(np.float64, na_value=np.nan)


def _kind(name: str, values: Any) -> str:
    from pandas.api.types import infer_dtype

    inferred = infer_dtype(values.dropna() if values.dtype == object else values)
    if inferred not in _KINDS:
        held = _listed(sorted({type(value).__name__ for value in values.dropna()}))
        raise TypeError(
            f"Column {name!r} holds {held}. Each column of the argument must be all strings, all real numbers, "
            "all dates or all durations, apart from missing values."
        )
    return _KINDS[inferred]


def _label(value: Any) -> str:
    """Text, so that a category is the same whether it arrives as 1, 1.0 or "1"."""
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def _as_frame(X: np.ndarray) -> Any:
    import pandas as pd

    return pd.DataFrame(X, columns=column_names(X))


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has several columns named {_listed(repeated)}.")


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:10])) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
