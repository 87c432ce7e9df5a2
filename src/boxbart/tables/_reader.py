"""From a file to a frame: its cells, then the rows that are data, then what each column holds."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from boxbart.tables._amounts import with_amounts
from boxbart.tables._cells import Cells, Column, TextColumn, take_rows
from boxbart.tables._columns import Read, Role, by_row, read_column
from boxbart.tables._dates import ORDERS, Dates
from boxbart.tables._files import read_cells
from boxbart.tables._header import distinct_names, place_of, require_names
from boxbart.tables._labels import with_words_as_labels
from boxbart.tables._notes import LISTED_IN_DROP, Note, TableError
from boxbart.tables._rows import Rows

_log = logging.getLogger("boxbart.tables")


def read_table(path: str | PathLike[str], target: str | None = None, **keys: Any) -> pd.DataFrame:
    """The target and the predictors under their names, ready for the estimators.

    Takes the keys of `read_table_and_notes`. What was left out is logged as a warning, and the rest as information.
    """
    table, notes = read_table_and_notes(path, target, **keys)
    for note in notes:
        _log.log(logging.WARNING if note.is_unasked_loss else logging.INFO, "%s: %s", path, note)
    return table


def read_table_and_notes(
    path: str | PathLike[str],
    target: str | None = None,
    *,
    drop: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    categorical: str | Iterable[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    footer: int | None = None,
) -> tuple[pd.DataFrame, list[Note]]:
    """The table, and a note on the file, on each column and on the rows that were left out.

    Args:
        path: Delimited text, a workbook or Parquet, perhaps compressed.
        target: The column to predict. Rows without it are left out. None reads new rows to predict for.
        drop: Columns to leave out.
        keep: Columns to keep even if they look like an index or an identifier, with labels in their own case.
        categorical: Columns to read as labels, whatever they look like.
        sheet: The workbook's sheet, if several could be the table.
        encoding: Needed for text that is not UTF-8, UTF-16 or Windows-1252.
        delimiter: Needed if it is not a comma, semicolon, tab, bar or space.
        decimal: The decimal mark, where no number shows it.
        date_order: The order of day, month and year, where no date shows it.
        footer: How many filled rows at the end are not data. By default the reader works it out.

    Raises:
        TableError: The file cannot be read, or could be read in two ways.
    """
    target = None if target is None else str(target)
    delimiter = "\t" if delimiter == r"\t" else delimiter
    try:
        _check_keys(delimiter, decimal, date_order, footer)
        cells = read_cells(Path(path).expanduser(), target, sheet, encoding, delimiter)
        header = [column.name for column in cells.columns]
        if target is None:
            require_names(header)
        at_target = None if target is None else place_of(target, header)
        dropped, kept, labelled = (_places(names, header) for names in (drop, keep, categorical))
        dropped -= {at_target}
        columns = _named(cells, target, at_target)
        columns = with_amounts(columns, dropped | labelled, decimal, cells.usual_mark)
        columns = [
            with_words_as_labels(column, at == at_target) if isinstance(column, TextColumn) else column
            for at, column in enumerate(columns)
        ]
        rows = Rows(columns, at_target, cells.ragged)
        if not rows.choose(header, footer).any():
            raise TableError(
                "no row below the header has " + (f"a value of {target!r}" if target else "data")
            )
        roles = {
            at: Role(name, at == 0, at == at_target, at in labelled, at in kept)
            for at, name in enumerate(header)
            if at not in dropped
        }
        reads = _read_columns(take_rows(columns, rows.kept), roles, date_order)
        notes = [
            read.note(column.name, at == at_target)
            for at, (column, read) in enumerate(zip(columns, reads, strict=True))
            if header[at] or read.detail != "empty"
        ]
        table = {
            c.name: read.values for c, read in zip(columns, reads, strict=True) if read.values is not None
        }
        if len(table) <= (target is not None):
            reasons = "".join(f"; {note}" for note in notes[:5] if note.read_as == "left out")
            raise TableError(f"no predictor is left{reasons}")
    except TableError as error:
        raise TableError(f"{path}: {error}.") from error.__cause__
    return pd.DataFrame(table), [*cells.notes, *rows.notes, *notes]


def _check_keys(delimiter: object, decimal: object, date_order: object, footer: object) -> None:
    if delimiter is not None and (
        not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n'
    ):
        raise TableError(f"`delimiter` must be one character, and no quote or line break, not {delimiter!r}")
    if decimal not in (None, ".", ","):
        raise TableError(f'`decimal` must be "." or ",", not {decimal!r}')
    if date_order not in (None, *ORDERS):
        raise TableError(f"`date_order` must be one of {', '.join(ORDERS)}, not {date_order!r}")
    if footer is not None and (not isinstance(footer, int) or footer < 0):
        raise TableError(f"`footer` must be a number of rows, not {footer!r}")


def _places(names: str | Iterable[str], header: Sequence[str]) -> set[int]:
    return {place_of(str(name), header) for name in ([names] if isinstance(names, str) else names)}


def _named(cells: Cells, target: str | None, at_target: int | None) -> list[Column]:
    """The target takes the caller's spelling, so that `table[target]` works."""
    names = [target or "" if at == at_target else column.name for at, column in enumerate(cells.columns)]
    return [replace(c, name=name) for c, name in zip(cells.columns, distinct_names(names), strict=True)]


def _read_columns(columns: Sequence[Column], roles: dict[int, Role], date_order: str | None) -> list[Read]:
    reads = [
        read_column(column, roles[at], date_order) if at in roles else Read(None, LISTED_IN_DROP)
        for at, column in enumerate(columns)
    ]
    shown = {read.shown_order for read in reads if isinstance(read, Dates)} - {None}
    order = date_order or (shown.pop() if len(shown) == 1 else None)
    return [by_row(read.column, *read.chosen(order)) if isinstance(read, Dates) else read for read in reads]
