"""What each column holds: numbers, dates, durations or categories, or nothing to predict from."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from boxbart._column_rules import MAX_EXACT_INTEGER
from boxbart.tables import _labels
from boxbart.tables._amounts import as_numbers
from boxbart.tables._cells import Column, TextColumn, TypedColumn
from boxbart.tables._dates import Dates, as_dates, as_durations
from boxbart.tables._notes import Note, TableError

_KINDS: dict[str, Literal["numbers", "dates", "durations", "categories"]] = {
    "M": "dates",
    "m": "durations",
    "O": "categories",
}


class Role(NamedTuple):
    """What the header and the user say of a column."""

    header: str
    is_first: bool
    is_target: bool
    is_categorical: bool
    is_kept: bool

    @property
    def may_be_left_out(self) -> bool:
        return not (self.is_target or self.is_categorical or self.is_kept)


class Read(NamedTuple):
    values: pd.Series | None
    """None if the column is left out."""
    detail: str = ""

    def note(self, name: str, is_target: bool) -> Note:
        if self.values is None:
            return Note("column", name, "left out", self.detail)
        missing = int(self.values.isna().sum())
        details = ["the target" * is_target, self.detail, f"{missing:,} missing" * bool(missing)]
        kind = _KINDS.get(self.values.dtype.kind, "numbers")
        return Note("column", name, kind, "; ".join(filter(None, details)))


def read_column(column: Column, role: Role, date_order: str | None) -> Read | Dates:
    """Dates wait for the other columns, which may show the order of day and month."""
    if not column.filled.any():
        return Read(None, "empty")
    if isinstance(column, TypedColumn) and role.is_categorical and column.values.dtype != "category":
        column = column.as_text()
    may_number_rows = role.may_be_left_out and column.is_numeric
    if may_number_rows and (reason := _labels.numbers_the_rows(role.header, role.is_first, column.floats)):
        return Read(None, reason)
    if isinstance(column, TypedColumn):
        return _typed(column, role)
    if role.is_categorical or (not role.is_target and _labels.are_padded_codes(column)):
        return by_row(column, *_labels.as_categories(column, role.is_kept))
    is_unique = role.may_be_left_out and _labels.never_recur(column)
    has_text = np.isnan(column.numbers).any(where=~column.missing)
    if is_unique and has_text and _labels.is_named_as_identifier(role.header):
        return Read(None, "an identifier")
    if has_text or column.units is not None:  # `5 May` and `2pm` look like amounts.
        if (durations := as_durations(column)) is not None:
            return by_row(column, durations)
        if dates := as_dates(column, date_order):
            return dates
    if numbers := as_numbers(column):
        return by_row(column, *numbers)
    _labels.refuse_unread_quantities(column)
    if not is_unique:
        return by_row(column, *_labels.as_categories(column, role.is_kept))
    if (steps := _labels.as_steps(column)) is not None:
        return by_row(column, steps, f"the number in {column.cell(int(column.filled.argmax()))!r}")
    return Read(None, "an identifier: its labels do not recur")


def by_row(column: TextColumn, distinct: Any, detail: str = "") -> Read:
    return Read(pd.Series(pd.Series(distinct).array.take(column.codes)), detail)


def _typed(column: TypedColumn, role: Role) -> Read:
    values = column.values
    if isinstance(values.dtype, pd.CategoricalDtype):
        if values.cat.ordered:
            return Read(values, f"{len(values.cat.categories):,} ordered labels")
        text = replace(column, values=values.astype(object).astype("string[pyarrow]")).as_text()
        # Whoever stored the categories has said what is missing.
        text = replace(text, missing=np.array([not label for label in text.text.to_pylist()]))
        if role.may_be_left_out and _labels.never_recur(text):
            return Read(None, "an identifier: its labels do not recur")
        return by_row(text, *_labels.as_categories(text, role.is_kept))
    if not column.is_numeric:
        return Read(values)
    floats = column.floats
    if (infinite := np.isinf(floats)).any():
        row = column.rows[infinite.argmax()]
        raise TableError(f"column {column.name!r} is infinite in row {row}. Clip it, or leave it empty")
    is_exact = values.dtype.kind == "f" or np.nanmax(np.abs(floats)) < MAX_EXACT_INTEGER
    return Read(pd.Series(floats) if is_exact else values)
