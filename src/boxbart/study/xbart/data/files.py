"""A file's cells under its header, whatever program saved it."""

import re
import tempfile
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import charset_normalizer
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from boxbart.study.errors import StudyError, suggest

MAX_BYTES = 10**9
MAX_CELLS = 10**8
MAX_COLUMNS = 5_000
HEADER_SEARCH_ROWS = 100
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT = "string[pyarrow]"


def read_cells(path: Path, known_name: str | None, sheet: str | None = None) -> pd.DataFrame:
    """The rows below the first that holds `known_name`, or below the very first.

    Cells are text, apart from Parquet's typed columns. `attrs["decimal"]` is "." if commas part the fields.
    """
    if not path.is_file():
        raise StudyError("there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise StudyError(f"the file has {path.stat().st_size:,} bytes; the limit is {MAX_BYTES:,}")
    try:
        if path.suffix.lower() in (".parquet", ".pq"):
            return _parquet(path)
        if path.suffix.lower() in WORKBOOKS:
            return _workbook(path, known_name, sheet)
        return _delimited(path, known_name)
    except (OSError, CalamineError, duckdb.Error, pa.ArrowException) as error:
        raise StudyError(f"the file cannot be read: {str(error).splitlines()[0]}") from error


def plain(name: object) -> str:
    """A column's name without its padding and case."""
    return " ".join(str(name).split()).casefold()


def _parquet(path: Path) -> pd.DataFrame:
    with pq.ParquetFile(path) as file:
        _require_size(file.metadata.num_rows, file.metadata.num_columns)
    table = pd.read_parquet(path)
    return table.reset_index(drop=not any(table.index.names))


def _workbook(path: Path, known_name: str | None, sheet: str | None) -> pd.DataFrame:
    with CalamineWorkbook.from_path(path) as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise StudyError(f"there is no sheet {sheet!r}; the sheets are {book.sheet_names}")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet else book.sheet_names)
        }
    tops = {
        name: ["\t".join(map(_as_name, row)) for row in cells.to_python(nrows=HEADER_SEARCH_ROWS)]
        for name, cells in sheets.items()
    }
    headers = {name: at for name, top in tops.items() if (at := _header_row(top, known_name)) is not None}
    if not headers:
        raise _no_header([line for top in tops.values() for line in top], known_name)
    if len(headers) > 1:
        raise StudyError(f"the sheets {list(headers)} all have that column. Choose one with `sheet`")
    ((name, header),) = headers.items()
    _require_size(sheets[name].height, sheets[name].width)
    names, *rows = sheets[name].to_python()[header:]
    return pd.DataFrame([list(map(_as_text, row)) for row in rows], None, list(map(_as_name, names)), TEXT)


def _as_text(cell: object) -> str:
    """A stored number is written without a decimal mark, so that it suits any text numbers around it."""
    if not isinstance(cell, float):
        return str(cell)
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"


def _as_name(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _delimited(path: Path, known_name: str | None) -> pd.DataFrame:
    decoded = charset_normalizer.from_path(path).best()
    if decoded is None:
        raise StudyError("the file is not text. A workbook or Parquet file needs its usual extension")
    lines = re.split(r"\r\n?|\n", str(decoded), maxsplit=HEADER_SEARCH_ROWS)
    header = _header_row(lines[:HEADER_SEARCH_ROWS], known_name)
    if header is None:
        raise _no_header(lines[:HEADER_SEARCH_ROWS], known_name)
    if len(re.findall(r"[,;\t|]", lines[header])) > 2 * MAX_COLUMNS:
        raise StudyError(f"the header has more columns than the limit of {MAX_COLUMNS:,}")
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as database:
        body = Path(folder, "table.csv")
        body.write_text(re.sub(r"\r\n?", "\n", "\n".join(lines[header:])), encoding="utf-8", newline="")
        # Told to skip nothing, DuckDB must find a dialect that fits the header too.
        options = "header=false, skip=0, comment='', quote='\"', all_varchar=true"
        rows = database.sql(f"from read_csv(?, {options}, store_rejects=true)", params=[str(body)])
        cells = rows.to_arrow_table().to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
        delimiter = database.execute(f"from sniff_csv(?, {options}, ignore_errors=true)", [str(body)]).df()
        rejected = database.execute(
            r"select line, csv_line from reject_errors where regexp_matches(csv_line, '[^\s,;|]') order by line"
        ).fetchone()
    if rejected:
        line, content = rejected[0] + header, rejected[1].strip()[:60]
        raise StudyError(f"line {line} does not have the fields of the other lines: {content!r}")
    _require_size(*cells.shape)
    table = cells.iloc[1:].set_axis(cells.iloc[0].fillna(""), axis=1)
    table.attrs["decimal"] = "." if delimiter["Delimiter"][0] == "," else None
    return table


def _header_row(lines: Iterable[str], known_name: str | None) -> int | None:
    """The first line with that name as a field, and something else beside it."""
    if known_name is None:
        return 0
    name = r"\s+".join(map(re.escape, known_name.split()))
    field = re.compile(rf"""(^|[,;\t|])[\s"']*{name}[\s"']*($|[,;\t|])""", re.IGNORECASE)
    found = (
        at for at, line in enumerate(lines) if field.search(line) and re.search(r"\w", field.sub("", line, 1))
    )
    return next(found, None)


def _no_header(lines: list[str], known_name: str | None) -> StudyError:
    fields = {field.strip(" \"'") for line in lines for field in re.split(r"[,;\t|]", line)[:MAX_COLUMNS]}
    return StudyError(
        f"none of the first {HEADER_SEARCH_ROWS} rows is a header with the column {known_name!r} and others, "
        f"parted by commas, semicolons, tabs or bars{suggest(known_name, sorted(fields))}"
    )


def _require_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise StudyError(
            f"the table has {rows:,} rows of {columns:,} columns; "
            f"the limits are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        )
