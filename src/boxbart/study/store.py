"""Parquet files with a declared schema, written whole or not at all and checked when read."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from boxbart._files import whole_path
from boxbart.study.errors import StudyError
from boxbart.study.experiment import Experiment

FORMAT_VERSION = 1

_SEAL = b"boxbart.contents"
_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
_JSON_TYPES = {"integer": int, "number": float, "boolean": bool}
PROVENANCE = {
    "replicate": int,
    "seed": int,
    "unit": str,
    "code": str,
    "machine": str,
    "unit_seconds": float,
    "carried_from": str,
}
PROBLEM_COLUMNS = {"problem": str, "settings": str, "seed": int, "recipe": str}


def declare(table: str, columns: dict[str, type]) -> pa.Schema:
    metadata = {
        "boxbart.table": table,
        "boxbart.format": str(FORMAT_VERSION),
        "boxbart.version": version("boxbart"),
    }
    return pa.schema([(name, _TYPES[kind]) for name, kind in columns.items()], metadata=metadata)


def result_schema(experiment: Experiment) -> pa.Schema:
    """Settings, then results, then provenance."""
    fields = experiment.cell.model_json_schema(mode="serialization")["properties"]
    settings = {name: _column_type(field) for name, field in fields.items()}
    return declare(experiment.name, settings | dict(experiment.results) | PROVENANCE)


def _column_type(field: dict[str, Any]) -> type:
    (kind,) = {option.get("type") for option in field.get("anyOf", [field])} - {"null"}
    return _JSON_TYPES.get(kind, str)


@contextmanager
def whole(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block succeeds."""
    path = Path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_path(path) as partial:
            yield partial
    except OSError as error:
        raise StudyError(f"Could not write {path}: {error}") from error


def write(table: pa.Table, path: str | Path) -> None:
    sealed = table.replace_schema_metadata(table.schema.metadata | {_SEAL: _seal(table, path)})
    with whole(path) as partial:
        pq.write_table(sealed, partial, compression="zstd", write_page_checksum=True)


def read(path: str | Path, table: str) -> pa.Table:
    """Read one of our files, which must hold the named table, as it was written."""
    remedy = "Delete it and run again."
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            stored = file.read(use_threads=False)
    except (OSError, pa.ArrowException) as error:
        raise StudyError(f"{path} is damaged or is not Parquet ({error}). {remedy}") from error
    metadata = stored.schema.metadata or {}
    if metadata.get(b"boxbart.table") != table.encode():
        raise StudyError(f"{path} is not a boxbart {table} table. {remedy}")
    if int(metadata[b"boxbart.format"]) > FORMAT_VERSION:
        raise StudyError(f"{path} has format {int(metadata[b'boxbart.format'])}. Upgrade boxbart to read it.")
    if metadata.get(_SEAL) != _seal(stored, path):
        raise StudyError(f"{path} was edited, or is a copy of another file. {remedy}")
    return stored


def _seal(table: pa.Table, path: str | Path) -> bytes:
    """Tells a file from another of the same table, and from a part of itself."""
    path = Path(path)
    name = path.parent.name if path.stem == "rows" else path.stem
    return f"{name}: {table.num_rows} rows, {table.num_columns} columns".encode()
