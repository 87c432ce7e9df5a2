"""A file's cells, whatever program saved it and however it is packed."""

import bz2
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from boxbart._column_rules import clean_label
from boxbart.tables._cells import Cells, Column, TextColumn, TypedColumn, require_size
from boxbart.tables._delimited import read_delimited
from boxbart.tables._notes import Note, TableError
from boxbart.tables._workbooks import read_workbook

MAX_BYTES = 10**9
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COMPRESSED: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (
    OSError,
    EOFError,
    CalamineError,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)


def read_cells(
    path: Path, target: str | None, sheet: str | None, encoding: str | None, delimiter: str | None
) -> Cells:
    if not path.is_file():
        raise TableError("there is no such file")
    _require_bytes(path.stat().st_size)
    try:
        name, content = _unpacked(path)
        _require_bytes(len(content))
        if not content:
            raise TableError("the file is empty")
        if name.suffix.lower() in (".parquet", ".pq"):
            return _read_parquet(name.name, content)
        if name.suffix.lower() in _WORKBOOKS:
            return read_workbook(name.name, content, target, sheet)
        return read_delimited(name.name, content, target, encoding, delimiter)
    except _DAMAGE as error:
        raise TableError(f"the file cannot be read: {' '.join(str(error).splitlines()[:1])}") from error


def _require_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(f"the file holds more than the limit of {MAX_BYTES:,} bytes")


def _unpacked(path: Path) -> tuple[PurePath, bytes]:
    if unpack := _COMPRESSED.get(path.suffix.lower()):
        with unpack(path) as file:
            return PurePath(path.stem), file.read(MAX_BYTES + 1)
    if path.suffix.lower() != ".zip":
        return path, path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePath(member.filename).name.startswith(".")
        ]
        if len(members) != 1 or members[0].flag_bits & 1:
            raise TableError("the archive must hold one file, without a password. Unpack the table")
        _require_bytes(members[0].file_size)
        return PurePath(members[0].filename), archive.read(members[0])


def _read_parquet(name: str, content: bytes) -> Cells:
    with pq.ParquetFile(pa.BufferReader(content)) as file:
        require_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read().to_pandas(integer_object_nulls=True)
    if any(table.index.names) or isinstance(table.index, pd.DatetimeIndex):
        levels = [level or "" for level in table.index.names]
        table = table.reset_index(names=levels, allow_duplicates=True)
    table, rows = table.reset_index(drop=True), np.arange(len(table)) + 1
    columns = [_parquet_column(clean_label(str(name)), rows, values) for name, values in table.items()]
    return Cells(columns, [Note("file", name, "Parquet")])


def _parquet_column(name: str, rows: np.ndarray, values: pd.Series) -> Column:
    if values.dtype.kind in "iufMm" or isinstance(values.dtype, pd.CategoricalDtype):
        return TypedColumn(name, rows, values)
    if pd.api.types.infer_dtype(values) == "bytes":
        values = values.str.decode("utf-8", "backslashreplace")
    return TextColumn.of(name, rows, pa.array(values.astype("string[pyarrow]")).cast(pa.large_string()))
