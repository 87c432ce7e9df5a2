"""From cells to numbers, times and categories. What could be read in two ways is refused."""

import numpy as np
import pandas as pd

from boxbart.study.errors import StudyError
from boxbart.study.xbart.data.files import TEXT

MISSING = (
    "",
    "na",
    "n/a",
    "n.a.",
    "#n/a",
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
)
_OTHER_MARK = {".": ",", ",": "."}
_SPACES = " '’\u00a0\u202f"
_ISO_TIME = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?"
# Amounts with a unit or a currency, and dates in other forms.
_QUANTITY = r"^(?:[^\pL\d]{0,3}|[A-Z]{3} )\d|\d[.,]\d|\b\d{4}\b"


def tidy(cells: pd.DataFrame) -> pd.DataFrame:
    """Strip the text, mark what is missing, and leave out empty rows. Rows are then numbered from 1."""
    table = pd.concat([_stripped(values) for _, values in cells.items()], axis=1).dropna(how="all")
    return table.set_axis(range(1, len(table) + 1))


def decimal_mark(table: pd.DataFrame) -> str | None:
    """The mark that the table's numbers show, if they all show the same one."""
    shown = set()
    for _, values in table.items():
        if values.dtype == TEXT and len(marks := _possible_marks(values.dropna())) == 1:
            shown.update(marks)
    return shown.pop() if len(shown) == 1 else None


def typed(values: pd.Series, decimal: str | None, categorical: bool = False) -> pd.Series:
    """The column as floats, with times in seconds, or as categories."""
    if values.dtype == TEXT:
        values = _parsed(values, decimal, categorical)
    if categorical or values.dtype.kind in "Ob":
        return values.astype("category")
    if values.dtype.kind == "M":
        values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    numbers = (values.dt.total_seconds() if values.dtype.kind == "m" else values).astype(float)
    if (too_large := numbers.abs() > np.finfo(np.float32).max).any():
        raise _fault(numbers, too_large, "which is infinite in single precision. Clip it, or leave it empty")
    return numbers


def _stripped(values: pd.Series) -> pd.Series:
    if values.dtype.kind != "O" or values.dtype == "category":
        return values
    text = values.astype(TEXT).str.strip()
    return text.mask(text.str.lower().isin(MISSING))


def _parsed(text: pd.Series, decimal: str | None, categorical: bool) -> pd.Series:
    present = text.dropna()
    if marks := _possible_marks(present):
        if len(marks) == 2 and decimal is None and (marked := present.str.contains("[.,]")).any():
            raise _fault(
                present, marked, 'whose mark may part decimals or thousands. Set `decimal` to "." or ","'
            )
        mark = marks[0] if len(marks) == 1 else decimal or "."
        digits = text.str.replace(f"[{_OTHER_MARK[mark]}{_SPACES}]", "", regex=True)
        return digits.str.replace(mark, ".").str.replace("−", "-").astype("float64[pyarrow]").astype(float)
    if categorical:
        return text
    if present.str.fullmatch(_ISO_TIME).all():
        times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if (impossible := times.isna() & text.notna()).any():
            raise _fault(text, impossible, "which is no date")
        return times
    remedy = "Correct it, or list the column under `categorical` or `drop`"
    numbers = max((present.str.fullmatch(_number(mark)) for mark in _OTHER_MARK), key=np.sum)
    if numbers.any():
        raise _fault(present, ~numbers, f"unlike its {numbers.sum():,} numbers. {remedy}")
    if (quantities := present.str.contains(_QUANTITY)).mean() > 0.5:
        raise _fault(
            present, quantities, f"which is neither a plain number nor a date as YYYY-MM-DD. {remedy}"
        )
    return text


def _possible_marks(present: pd.Series) -> list[str]:
    return [mark for mark in _OTHER_MARK if present.str.fullmatch(_number(mark)).all()]


def _number(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[mark]}{_SPACES}]\d{{3}})+(?:[{mark}]\d*)?"
    ungrouped = rf"(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    return rf"[-+−]?(?:{grouped}|{ungrouped})"


def _fault(values: pd.Series, faulty: pd.Series, reason: str) -> StudyError:
    row = faulty.astype(bool).idxmax()
    return StudyError(f"column {values.name!r} has {str(values[row])[:40]!r} in data row {row}, {reason}")
