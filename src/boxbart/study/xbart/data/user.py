"""A user's table, as the config describes it."""

import hashlib
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from boxbart.study.errors import StudyError, suggest
from boxbart.study.xbart.data import prepared
from boxbart.study.xbart.data.files import plain, read_cells
from boxbart.study.xbart.data.keys import UserTable
from boxbart.study.xbart.data.values import decimal_mark, tidy, typed

MIN_ROWS = 24
MAX_CATEGORIES = 250
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


class Summary(NamedTuple):
    content: str
    """A hash of the values as read, so that saving them in another form reruns nothing."""
    rows: int
    predictors: int


def load(name: str, table: UserTable) -> pd.DataFrame:
    """The table in its prepared form."""
    try:
        return _load(table)
    except StudyError as error:
        raise StudyError(f"config: tables.{name}: {table.path}: {error}.") from None


def summarise(name: str, table: UserTable) -> Summary:
    path = table.path.expanduser()
    version = (path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None
    return _summary_of(name, table.model_dump_json(), version)


def prepare(name: str, table: UserTable, content: str, output: str) -> None:
    values = load(name, table)
    if _summary(values).content != content:
        raise StudyError(f"{table.path} changed during the run. Run the same command again.")
    prepared.write(values, output)


@lru_cache
def _summary_of(name: str, table: str, _version: object) -> Summary:
    return _summary(load(name, UserTable.model_validate_json(table)))


def _summary(values: pd.DataFrame) -> Summary:
    hashes = pd.util.hash_pandas_object(values).to_numpy().astype("<u8")
    return Summary(hashlib.sha256(hashes.tobytes()).hexdigest()[:16], len(values), values.shape[1] - 1)


def _load(table: UserTable) -> pd.DataFrame:
    file = read_cells(table.path.expanduser(), table.target, table.sheet)
    names = [" ".join(str(name).split()) or f"column {at}" for at, name in enumerate(file.columns, start=1)]
    cells = tidy(file.set_axis(names, axis=1))
    if len(cells) < MIN_ROWS:
        raise StudyError(f"the table has {len(cells)} rows, and the comparison needs at least {MIN_ROWS}")
    _refuse_summary_row(cells)
    target = _place(names, table.target)
    dropped, categorical = (
        {_place(names, name) for name in listed} for listed in (table.drop, table.categorical)
    )
    kept = [
        at for at in range(len(names)) if at not in {target, *dropped} and cells.iloc[:, at].notna().any()
    ]
    if not kept:
        raise StudyError("no predictor is left")
    if unnamed := [names[at] for at in kept if not plain(file.columns[at])]:
        raise StudyError(f"{unnamed[0]} has no name. Name it, or list {unnamed[0]!r} under `drop`")
    decimal = table.decimal or decimal_mark(cells.iloc[:, [target, *kept]]) or file.attrs.get("decimal")
    y = _target(typed(cells.iloc[:, target], decimal))
    return prepared.assemble(
        y, (_predictor(typed(cells.iloc[:, at], decimal, at in categorical)) for at in kept)
    )


def _place(names: list[str], name: str) -> int:
    exact = [at for at, other in enumerate(names) if other == name]
    places = exact or [at for at, other in enumerate(names) if plain(other) == plain(name)]
    if not places:
        raise StudyError(f"there is no column {name!r}{suggest(name, names)}")
    if len(places) > 1:
        raise StudyError(f"{len(places)} columns are named {name!r}")
    return places[0]


def _refuse_summary_row(cells: pd.DataFrame) -> None:
    """A word such as "Total" that appears only in the last row."""
    for name, values in cells.items():
        last = values.iloc[-1]
        if plain(last).rstrip(":") in _SUMMARIES and (values == last).sum() == 1:
            raise StudyError(f"the last row has {last!r} in column {name!r}, so it is not data. Remove it")


def _target(y: pd.Series) -> pd.Series:
    if y.dtype == "category":
        raise StudyError(f"the target {y.name!r} must hold numbers, not {y.dropna().tolist()[:3]}")
    if y.isna().any():
        raise StudyError(
            f"the target {y.name!r} is missing in {y.isna().sum():,} rows, first in data row {y.isna().idxmax()}"
        )
    if y.nunique() == 1:
        raise StudyError(f"the target {y.name!r} is constant")
    return y


def _predictor(values: pd.Series) -> pd.Series:
    if values.dtype == "category" and values.nunique() > MAX_CATEGORIES:
        raise StudyError(
            f"column {values.name!r} has {values.nunique():,} categories; the limit is {MAX_CATEGORIES}. "
            "List it under `drop` if it is an identifier, or pool its rare categories"
        )
    return values
