"""A workbook: the sheet that holds the table, and its cells."""

import io
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from boxbart.tables import _header
from boxbart.tables._cells import Cells, TextColumn, require_size
from boxbart.tables._notes import Note, TableError


def read_workbook(name: str, content: bytes, target: str | None, sheet: str | None) -> Cells:
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise TableError(f"there is no sheet {sheet!r}; the sheets are {book.sheet_names}")
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=not name.lower().endswith(".ods"))
            for title in ([sheet] if sheet else book.sheet_names)
        }
    tops = {
        title: [list(map(_as_text, row)) for row in cells.to_python(nrows=_header.SEARCHED_ROWS)]
        for title, cells in sheets.items()
    }
    sheet, header = _sheet_and_header(tops, target)
    cells, top = sheets[sheet], tops[sheet]
    require_size(cells.height, cells.width)
    numbers = np.arange(cells.height) + (cells.start or (0, 0))[0] + 1
    rows, body = numbers[header + 1 :], _unmerged(cells)[header + 1 :]
    columns = [
        _column(name, rows, [row[at] for row in body])
        for at, name in enumerate(_header.header_names(top, header))
    ]
    title = _header.title_notes(top[:header], numbers[:header].tolist())
    return Cells(columns, [Note("file", name, "workbook", f"sheet {sheet!r}"), *title])


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A cell that is merged down a column holds for each of its rows."""
    rows, (top, left) = sheet.to_python(), sheet.start
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width and 0 <= first - top < sheet.height:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _sheet_and_header(tops: dict[str, list[list[str]]], target: str | None) -> tuple[str, int]:
    headers = {
        title: at for title, top in tops.items() if (at := _header.find_header(top, target)) is not None
    }
    if not headers:
        raise _header.no_header((row for top in tops.values() for row in top), target)
    tables = {
        title: at for title, at in headers.items() if not _describes(tops[title], at, target)
    } or headers
    if len(tables) > 1:
        raise TableError(f"the sheets {list(tables)} could each be the table. Choose one with `sheet`")
    return next(iter(tables.items()))


def _describes(top: list[list[str]], header: int, target: str | None) -> bool:
    """A sheet that explains the columns has the target's name in a list of other names."""
    at = 0 if target is None else _header.place_of(target, _header.header_names(top, header))
    below = [row[at] for row in top[header + 1 :] if row[at]]
    is_list = len(set(below)) > 0.8 * len(below) and all(cell[0].isalpha() for cell in below)
    return not below or (is_list and (target is not None or len(top[header]) == 1))


def _column(name: str, rows: np.ndarray, cells: list[Any]) -> TextColumn:
    column = TextColumn.of(name, rows, pa.array(list(map(_as_text, cells)), pa.large_string()))
    stored = np.zeros(len(column.text), bool)
    stored[column.codes[[type(cell) is float for cell in cells]]] = True
    return replace(column, stored=stored)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(cell)
