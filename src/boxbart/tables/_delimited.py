"""Delimited text: its encoding, its delimiter and its fields."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import median_low
from typing import Any, NamedTuple

import ftfy
import numpy as np
import pyarrow as pa

from boxbart.tables import _header
from boxbart.tables._cells import Cells, TextColumn, require_size
from boxbart.tables._notes import Note, TableError

# The comma loses a tie, since it is also a decimal mark and a part of names.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_CHUNK_CELLS = 50_000
_CHUNK_ROWS = 20


class _Layout(NamedTuple):
    delimiter: str
    top: list[list[str]]
    header: int

    @property
    def body(self) -> list[list[str]]:
        return [row for row in self.top[self.header + 1 :] if _header.span(row)]

    @property
    def fit(self) -> float:
        """The share of the first rows that have the header's fields."""
        width = len(self.top[self.header]) + self.has_row_names
        filled = sum(_header.span(row) > 0 for row in self.top)
        return (1 + sum(len(row) == width for row in self.body)) / filled

    @property
    def has_row_names(self) -> bool:
        """R's `write.table` starts each row with its name, for which the header has no field."""
        width, body = len(self.top[self.header]) + 1, self.body
        firsts = [row[0] for row in body]
        return (
            all(len(row) == width for row in body)
            and any(row[-1] for row in body)
            and len(set(firsts)) == len(firsts)
            and (self.delimiter in "\t " or firsts == [str(n + 1) for n in range(len(body))])
        )


def read_delimited(
    name: str, content: bytes, target: str | None, encoding: str | None, delimiter: str | None
) -> Cells:
    content, encoding = _as_utf8(content, encoding)
    layout = _layout(content, target, delimiter)
    reader = _records(content, layout.delimiter)
    above = [reader.line_num for _ in islice(reader, layout.header + 1)]
    names = [""] * layout.has_row_names + _header.header_names(layout.top, layout.header)
    require_size(1, len(names))
    rows, fields, ragged = _body(reader, names, layout.delimiter)
    if len(rows) + above[-1] < reader.line_num:
        _require_closed_quotes(content, layout.delimiter)
    parted = _DELIMITERS.get(layout.delimiter, repr(layout.delimiter))
    notes = [
        Note("file", name, "text", f"{encoding}, parted by {parted}"),
        *_header.title_notes(layout.top[: layout.header], above),
    ]
    columns = [TextColumn.of(name, rows, pa.chunked_array(fields.pop(0), pa.string())) for name in names]
    return Cells(columns, notes, ragged, "." if layout.delimiter in ", " else None)


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    try:
        text, encoding = (content.decode(encoding), encoding) if encoding else ftfy.guess_bytes(content)
    except LookupError:
        raise TableError(f"there is no encoding {encoding!r}") from None
    except UnicodeError as error:
        raise TableError(f"the file does not have that `encoding`: {error}") from None
    return text.encode(errors="replace"), encoding.removeprefix("sloppy-").removesuffix("-variants")


def _records(content: bytes, delimiter: str, strict: bool = False) -> Any:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _layout(content: bytes, target: str | None, delimiter: str | None) -> _Layout:
    tops = {each: list(_top(content, each)) for each in ([delimiter] if delimiter else _DELIMITERS)}
    parting = {
        each: top for each, top in tops.items() if median_low([len(row) for row in top if row] or [0]) > 1
    }
    if len(parting) > 1:
        parting.pop(" ", None)
    layouts = [
        _Layout(each, top, header)
        for each, top in (parting or {each: top for each, top in tops.items() if each != " "} or tops).items()
        if (header := _header.find_header(top, target)) is not None
    ]
    if not layouts:
        hint = ". Set `delimiter` or `encoding` if the file has an unusual one"
        raise _header.no_header(chain.from_iterable((parting or tops).values()), target, hint)
    return max(layouts, key=lambda layout: layout.fit)


def _top(content: bytes, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from islice(_records(content, delimiter), _header.SEARCHED_ROWS)
    except csv.Error:  # With the wrong delimiter, a whole line is one field and may be too long.
        return


def _body(
    reader: Any, names: Sequence[str], delimiter: str
) -> tuple[np.ndarray, list[list[pa.Array]], dict[int, str]]:
    """The rows' numbers, each column's cells in chunks, and the lines that do not fit the header."""
    width, named = len(names), _header.span(names)
    ragged: dict[int, str] = {}
    numbers, fields, count = [np.empty(0, int)], [list[pa.Array]() for _ in names], 0
    while True:
        lines, cells = [], []
        try:
            for row in islice(reader, max(_CHUNK_CELLS // width, _CHUNK_ROWS)):
                lines.append(reader.line_num)
                if len(row) != width:
                    if (filled := _header.span(row)) and (len(row) < named or filled > width):
                        ragged[reader.line_num] = delimiter.join(row)
                    row = row[:width] + [""] * (width - len(row))
                cells += row
        except csv.Error as error:
            raise _open_quote(lines[-1] + 1 if lines else reader.line_num, error) from None
        if not lines:
            return np.concatenate(numbers), fields, ragged
        require_size(count := count + len(lines), width)
        numbers.append(np.array(lines))
        by_column = pa.array(cells, pa.string()).take(np.arange(len(cells)).reshape(-1, width).T.ravel())
        for at, chunks in enumerate(fields):
            chunks.append(by_column.slice(at * len(lines), len(lines)))


def _require_closed_quotes(content: bytes, delimiter: str) -> None:
    """A field may hold line breaks, but a stray quote must not swallow the rows after it."""
    reader, line = _records(content, delimiter, strict=True), 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error as error:
        raise _open_quote(line + 1, error) from None


def _open_quote(line: int, error: csv.Error) -> TableError:
    return TableError(f"row {line} opens a quote that does not close at the end of its field ({error})")
