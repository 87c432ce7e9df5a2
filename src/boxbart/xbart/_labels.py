"""Which of a column's known labels a value stands for, though its spelling or its type has changed."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from boxbart._column_rules import clean_label, folded_label

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ t]\d\d:\d\d.*)?", re.ASCII)
_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)

Reading = Callable[[str], Hashable | None]
"""What a label means in one respect, or None if it means nothing there."""


def label_text(value: Any) -> str:
    """Text, so that a category is the same whether it arrives as 1, 1.0 or "1"."""
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def distinct_labels(texts: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each label."""
    spellings: dict[str, str] = {}
    for text in texts:
        spellings.setdefault(clean_label(text), text)
    return tuple(spellings.values())


def as_number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text := folded_label(text)) else None


def as_truth(text: str) -> bool | None:
    return _TRUTHS.get(folded_label(text))


def as_date(text: str) -> Any:
    """Only the ISO form, since 01/02/2020 is two dates. Without a zone it is in UTC."""
    import pandas as pd

    if not _ISO_DATE.fullmatch(text := folded_label(text)):
        return None
    date = pd.to_datetime(text.upper(), format="ISO8601", utc=True, errors="coerce")
    return None if date is pd.NaT else date


def _as_single(text: str) -> np.float32 | None:
    """A whole number is exact, or it would stand for its neighbours."""
    number = as_number(text)
    return None if number is None or number == number.to_integral_value() else _rounded(number, np.float32)


def _rounded(number: Decimal | None, precision: type) -> Any:
    with np.errstate(over="ignore"):
        return None if number is None else precision(number)


_ROUNDED_TO: dict[type, Reading] = {
    np.float32: lambda text: _rounded(as_number(text), np.float32),
    **dict.fromkeys([float, np.float64], lambda text: _rounded(as_number(text), np.float64)),
}


class KnownLabels:
    """The labels of one column. Readings are tried from the strictest on, and the first that fits decides."""

    def __init__(self, column: str, labels: tuple[str, ...]) -> None:
        self._column, self._labels = column, labels
        self._exact = {label: code for code, label in enumerate(labels)}
        self._indexes: dict[Reading, dict[Hashable, list[int]]] = {}

    def code(self, value: Any) -> float:
        """The label's place, or NaN if it is new."""
        text = label_text(value)
        is_text = isinstance(value, str)
        # The number 1 has no spelling, so it is no more "1" than "01".
        by_value = [] if is_text else [_ROUNDED_TO.get(type(value), as_number), as_date]
        for reading in by_value:
            if (code := self._find(reading, value)) is not None:
                return code
        if text in self._exact:
            return self._exact[text]
        for reading in (clean_label, folded_label, as_number, _as_single, as_date, as_truth):
            if (reading is not as_truth or self._are_answers()) and (
                code := self._find(reading, value)
            ) is not None:
                return code
        if not is_text:
            self._require_comparable(value)
        return np.nan

    def _find(self, reading: Reading, value: Any) -> int | None:
        meaning = reading(label_text(value))
        codes = [] if meaning is None else self._index(reading).get(meaning, [])
        if len(codes) > 1:
            raise ValueError(
                f"Column {self._column!r} now holds {_shown(value)}, which could be {self._labels[codes[0]]!r} or "
                f"{self._labels[codes[1]]!r}. Give its labels as they were at fit."
            )
        return codes[0] if codes else None

    def _index(self, reading: Reading) -> dict[Hashable, list[int]]:
        if reading not in self._indexes:
            index = defaultdict(list)
            for code, label in enumerate(self._labels):
                if (meaning := reading(label)) is not None:
                    index[meaning].append(code)
            self._indexes[reading] = index
        return self._indexes[reading]

    def _are_answers(self) -> bool:
        """F is no "false" beside M, nor is NO a "no" among countries."""
        truths = self._index(as_truth)
        return len(truths) == 2 or sum(map(len, truths.values())) == len(self._labels)

    def _require_comparable(self, value: Any) -> None:
        """A new number is a new label among numbers. Among words, it is a sign that the column was recoded."""
        text = label_text(value)
        readings = [reading for reading in (as_number, as_date) if reading(text) is not None]
        if isinstance(value, bool | np.bool_):
            comparable = self._are_answers()
        elif isinstance(value, bytes):
            comparable = self._labels[0].startswith(("b'", 'b"'))
        else:
            comparable = all(map(self._index, readings))
        if not comparable:
            raise TypeError(
                f"Column {self._column!r} held labels such as {self._labels[0]!r} at fit, but now holds "
                f"{_shown(value)}. Give its labels as they were at fit."
            )


def _shown(value: Any) -> str:
    return repr(value) if isinstance(value, str) else str(value)
