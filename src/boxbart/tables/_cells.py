"""A file's cells, column by column. Text is held once for each distinct value, and is read once for each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from boxbart._column_rules import MAX_COLUMNS, MAX_ROWS, as_floats
from boxbart.tables._notes import Note, TableError, quoted

MAX_CELLS = 10**8
_MISSING = pa.array(
    [
        *(
            "",
            "na",
            "n/a",
            "n.a.",
            "<na>",
            "nan",
            "nat",
            "null",
            "none",
            "\\n",
            "?",
            ".",
            "-",
            "--",
            "–",
            "—",
        ),
        *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"),
    ]
)
_PADDING = " \t\r\n\v\f\0\x1a\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TableError(
            f"the table has at least {rows:,} rows of {columns:,} columns; "
            f"the limits are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Which values match as a whole, in any case."""
    return pc.match_substring_regex(text, f"(?i)^(?:{pattern})$").to_numpy(zero_copy_only=False)


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Apart from `codes` and `rows`, each array has an entry for each distinct value."""

    name: str
    rows: np.ndarray
    """Each row's number in the file, from 1."""
    codes: np.ndarray
    text: pa.Array
    missing: np.ndarray
    stored: np.ndarray
    """The file holds the value as a number, so its decimal mark is a point whatever the text around it has."""
    numbers: np.ndarray
    """NaN for all that is not an amount. `_amounts.with_amounts` fills this and `units`."""
    units: pa.Array | None = None
    mark: str | None = None
    """The decimal mark, unless nothing shows it."""

    @classmethod
    def of(cls, name: str, rows: np.ndarray, cells: pa.Array | pa.ChunkedArray) -> Self:
        encoded = pc.utf8_trim(cells.fill_null(""), _PADDING).dictionary_encode()
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        text = encoded.dictionary
        missing = pc.is_in(pc.ascii_lower(text), _MISSING).to_numpy(zero_copy_only=False)
        unread = np.broadcast_to(np.nan, len(text))
        return cls(name, rows, encoded.indices.to_numpy(), text, missing, np.zeros(len(text), bool), unread)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each value. What is missing counts for nothing."""
        return np.where(self.missing, 0, np.bincount(self.codes, minlength=len(self.text)))

    @property
    def filled(self) -> np.ndarray:
        return ~self.missing[self.codes]

    @property
    def floats(self) -> np.ndarray:
        return self.numbers[self.codes]

    @cached_property
    def is_numeric(self) -> bool:
        return self.share(~np.isnan(self.numbers)) > 0.5

    def share(self, values: np.ndarray) -> float:
        """The share of the filled rows that hold one of these values."""
        return self.counts[values].sum() / max(self.counts.sum(), 1)

    def cell(self, at: int) -> str:
        return "" if self.missing[self.codes[at]] else self.text[self.codes[at]].as_py()

    def number(self, at: int) -> float:
        return self.numbers[self.codes[at]]

    def take(self, kept: np.ndarray, rows: np.ndarray) -> Self:
        codes, used = pd.factorize(self.codes[kept])
        return replace(
            self,
            rows=rows,
            codes=codes.astype(np.int32),
            text=self.text.take(used),
            missing=self.missing[used],
            stored=self.stored[used],
            numbers=self.numbers[used],
            units=None if self.units is None else self.units.take(used),
        )

    def fault(self, values: np.ndarray, reason: str) -> TableError:
        """An error that shows the first row with one of these values."""
        at = int((values & ~self.missing)[self.codes].argmax())
        return TableError(
            f"column {self.name!r} has {quoted(self.cell(at))} in row {self.rows[at]}, {reason}"
        )


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """A column that Parquet holds as numbers, dates, durations or categories."""

    name: str
    rows: np.ndarray
    values: pd.Series

    @property
    def filled(self) -> np.ndarray:
        return self.values.notna().to_numpy()

    @property
    def floats(self) -> np.ndarray:
        return as_floats(self.values) if self.is_numeric else np.full(len(self.values), np.nan)

    @property
    def is_numeric(self) -> bool:
        return self.values.dtype.kind in "iuf"

    def cell(self, at: int) -> str:
        return "" if pd.isna(value := self.values.iloc[at]) else str(value)

    def number(self, at: int) -> float:
        return float(self.values.iloc[at]) if self.is_numeric and self.cell(at) else np.nan

    def take(self, kept: np.ndarray, rows: np.ndarray) -> Self:
        return replace(self, rows=rows, values=self.values[kept].reset_index(drop=True))

    def as_text(self) -> TextColumn:
        return TextColumn.of(self.name, self.rows, pa.array(self.values).cast(pa.large_string()))


Column = TextColumn | TypedColumn


@dataclass(frozen=True)
class Cells:
    """All that stands below the header."""

    columns: Sequence[Column]
    notes: list[Note]
    ragged: dict[int, str] = field(default_factory=dict)
    """The lines with too few or too many fields, by their number."""
    usual_mark: str | None = None
    """The decimal mark that the delimiter implies."""


def take_rows(columns: Sequence[Column], kept: np.ndarray) -> Sequence[Column]:
    if kept.all():
        return columns
    rows = columns[0].rows[kept]
    return [column.take(kept, rows) for column in columns]
