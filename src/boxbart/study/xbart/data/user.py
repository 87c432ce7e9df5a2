"""A user's table, as the config describes it."""

import hashlib
import logging
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boxbart._column_rules import as_floats
from boxbart._sources import source_digest
from boxbart.study.errors import StudyError
from boxbart.study.xbart.data import prepared, remembered
from boxbart.study.xbart.data.keys import UserTable

if TYPE_CHECKING:
    import pandas as pd

    from boxbart.tables import Note

MIN_ROWS = 24
MAX_CLASSES = 100
"""What our classifiers take."""
MIN_ROWS_PER_CLASS = 4
MIN_ROWS_OF_TWO_CLASSES = 3
MAX_COMPARED_CATEGORIES = 255
"""What scikit-learn's histogram boosting takes."""

_log = logging.getLogger(__name__)


class Summary(NamedTuple):
    content: str
    """A hash of the values as read, so that saving them in another form reruns nothing."""
    rows: int
    predictors: int
    classes: int
    """0 if the target is a number."""


def load(name: str, table: UserTable) -> "tuple[pd.DataFrame, list[Note]]":
    """The table in its prepared form, and how it was read."""
    from boxbart.tables import TableError, read_table_and_notes

    try:
        values, notes = read_table_and_notes(**table.model_dump())
    except TableError as error:
        raise StudyError(f"config: tables.{name}: {error}") from None
    if obstacle := _obstacle(values, table.target):
        raise StudyError(f"config: tables.{name}: {table.path}: {obstacle}.")
    target = values.pop(table.target)
    if set(target.unique()) == {0, 1} and not _is_class(target):
        _log.warning("tables.%s: the target is 0 or 1. List it under `categorical` to classify.", name)
    predictors = (column for _, column in values.items())
    return prepared.assemble(target, predictors, has_classes=_is_class(target)), notes


def summarise(name: str, table: UserTable) -> Summary:
    return Summary(*_recalled(name, table.model_dump_json(), _record(table).absolute())["summary"])


def notes_file(name: str, table: UserTable) -> str:
    """A JSON file whose `notes` say how the table was read. Its name changes whenever they may."""
    summarise(name, table)
    return str(_record(table))


def prepare(name: str, table: UserTable, content: str, output: str) -> None:
    values, notes = load(name, table)
    for note in notes:
        _log.debug("tables.%s: %s", name, note)
    if _summary(values).content != content:
        _record(table).unlink(missing_ok=True)
        raise StudyError(f"{table.path} changed during the run. Run the same command again.")
    prepared.write(values, output)


def _record(table: UserTable) -> Path:
    return remembered.record_of([table.path.expanduser()], table.model_dump_json(), _code())


@cache
def _code() -> str:
    return source_digest(__name__)


@lru_cache
def _recalled(name: str, table: str, record: Path) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        values, notes = load(name, UserTable.model_validate_json(table))
        for note in notes:
            if note.is_unasked_loss:
                _log.warning("tables.%s: %s", name, note)
        return {"summary": _summary(values), "notes": [note._asdict() for note in notes]}

    return remembered.recall(record, read)


def _summary(values: "pd.DataFrame") -> Summary:
    import pandas as pd

    hashes = pd.util.hash_pandas_object(values).to_numpy().astype("<u8")
    classes = values["y"].nunique() if values["y"].dtype.kind == "i" else 0
    return Summary(
        hashlib.sha256(hashes.tobytes()).hexdigest()[:16], len(values), values.shape[1] - 1, classes
    )


def _is_class(target: "pd.Series") -> bool:
    return target.dtype == "category" or target.dtype.kind == "b"


def _obstacle(values: "pd.DataFrame", target: str) -> str | None:
    """What keeps a table that could be read out of the comparison."""
    if len(values) < MIN_ROWS:
        return f"the table has {len(values)} rows, and the comparison needs at least {MIN_ROWS}"
    if values[target].nunique() == 1:
        return f"the target {target!r} is constant"
    if _is_class(values[target]):
        sizes = values[target].value_counts()
        labels, classes = sizes.index[:3].tolist(), (sizes > 0).sum()
        if classes > MAX_CLASSES:
            return f"the target {target!r} has {classes:,} labels, such as {labels}; the limit is {MAX_CLASSES} classes"
        if sizes.iloc[1] < MIN_ROWS_OF_TWO_CLASSES or classes > len(values) / MIN_ROWS_PER_CLASS:
            return (
                f"the target {target!r} has labels, such as {labels}, that repeat too seldom for classes. "
                f"The comparison needs {MIN_ROWS_PER_CLASS} rows a class on average, "
                f"and two classes of {MIN_ROWS_OF_TWO_CLASSES}"
            )
    for name, column in values.items():
        if column.dtype != "category":
            if (largest := np.nanmax(np.abs(as_floats(column)))) > np.finfo(np.float32).max:
                return f"column {name!r} reaches {largest:g}, which is infinite in the competitors' single precision"
        elif column.nunique() > MAX_COMPARED_CATEGORIES:
            return (
                f"column {name!r} has {column.nunique():,} categories, and some competitors take no more than "
                f"{MAX_COMPARED_CATEGORIES}. List it under `drop`, or pool its rare categories"
            )
    return None
