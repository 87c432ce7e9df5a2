"""Whether a row sums up the rows above it.

No one sign is enough: a real row may be near the mean, lack a cell, or belong to a firm called Total. So each sign
has a rough chance of showing in a real row, and a row is left out only if their product is tiny.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from boxbart.tables._cells import Column, TextColumn, matches

TOTAL = (
    r"(?:grand |sub-? ?|sous-)?totals?|totaux|totale|totaal|totalt|sum|summe|summa|suma|somme|somma|soma|"
    r"gesamt(?:summe|ergebnis)?|insgesamt|zwischensumme|razem|toplam|итого|всего|合計|合计|总计|합계|σ|∑"
)
_MEAN = r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|среднее|平均|ø"
_OTHER = (
    r"min|max|minimum|maximum|median|count|n|sd|std|st\.? ?dev|standard deviation|variance|\d\d%|all|overall"
)
_WORD = rf"(?:{TOTAL}|{_MEAN})"
_STATISTICS: dict[str, Callable[[np.ndarray], float]] = {
    "sum": np.sum,
    "mean": np.mean,
    "minimum": np.min,
    "maximum": np.max,
    "median": np.median,
    "standard deviation": lambda values: values.std(ddof=1),
    "count": len,
}
_MIN_BODY = 3
_MAX_COMPARED = 50
_MAX_DECIMALS = 12

Verdict = Literal["data", "unsure", "summary"]


class FootRow:
    """A row near the end of the table, seen against the first `body` rows."""

    def __init__(self, columns: Sequence[Column], target: int | None, at: int, body: np.ndarray) -> None:
        self.columns, self.target, self.at, self.body = columns, target, at, body
        self.cells = [column.cell(at) for column in columns]
        self.numbers = {
            place: number
            for place, column in enumerate(columns)
            if column.is_numeric and np.isfinite(number := column.number(at))
        }
        self.labels = {
            place: cell for place, cell in enumerate(self.cells) if cell and place not in self.numbers
        }

    @cached_property
    def new_labels(self) -> dict[int, str]:
        """The labels that no row of the body has."""
        return {
            place: cell
            for place, cell in self.labels.items()
            if isinstance(column := self.columns[place], TextColumn)
            and column.counts[code := column.codes[self.at]] <= len(column.codes) - len(self.body)
            and code not in column.codes[self.body]
        }

    @cached_property
    def blanks(self) -> int:
        """The cells that are empty here, and hardly anywhere else."""
        empty = [column for column, cell in zip(self.columns, self.cells, strict=True) if not cell]
        return sum(column.filled[self.body].mean() > 0.95 for column in empty[:_MAX_COMPARED])

    @cached_property
    def has_foreign_label(self) -> bool:
        """Words in a column of numbers, dates or codes."""
        return any(
            isinstance(column := self.columns[place], TextColumn)
            and cell[0].isalpha()
            and (column.is_numeric or not re.search(r"\d", cell) or column.share(_digit_first(column)) > 0.8)
            and column.share(matches(column.text, r"(?s).*\d.*")) > 0.8
            for place, cell in self.new_labels.items()
        )

    @property
    def is_odd(self) -> bool:
        return self.blanks > 0 or self.has_foreign_label

    def says(self, pattern: str) -> bool:
        return any(re.fullmatch(rf"\W*(?:{pattern})\W*", cell, re.I) for cell in self.new_labels.values())

    @property
    def names_a_statistic(self) -> bool:
        return self.says(rf"{_OTHER}|{_WORD}(?:\W.*)?|.*\W{_WORD}")

    def verdict(self) -> tuple[Verdict, str]:
        """With the statistic that the row holds."""
        if len(self.body) < _MIN_BODY or not self.numbers:
            return "data", ""
        is_named = self.says(_WORD)
        families: list[tuple[str, ...]] = [("sum", "mean")] if self._could_be_mean() else [("sum",)]
        if not is_named and len(families[0]) > 1 and (self.names_a_statistic or self.is_odd):
            families += [(name,) for name in list(_STATISTICS)[2:]]
        chance, statistic = min(self._chance_of_numbers(family) for family in families)
        if statistic:
            chance *= self._chance_of_shape(is_named)
        is_marked = self.is_odd or self.names_a_statistic or self._has_stray_label
        sure, doubtful = (1e-4, 1e-3) if is_marked else (1e-7, 1e-4)
        if chance < sure:
            return "summary", statistic
        if self.names_a_statistic and (self.has_foreign_label or (is_named and self.blanks > 1)):
            return "summary", "summary"
        return ("unsure", statistic or "summary") if chance < doubtful or is_named else ("data", "")

    def _could_be_mean(self) -> bool:
        """A row with a date or a label like the others' is data, even if it was filled in with the means."""
        for place, cell in self.labels.items():
            column = self.columns[place]
            if not isinstance(column, TextColumn) or (place in self.new_labels and cell[0].isdigit()):
                return self.names_a_statistic
            if place not in self.new_labels and np.ptp(column.codes[self.body]):
                return self.names_a_statistic
        return True

    @cached_property
    def _has_stray_label(self) -> bool:
        """A new label in a column whose labels recur."""
        return any(
            isinstance(column := self.columns[place], TextColumn) and column.share(column.counts == 1) < 0.2
            for place in self.new_labels
        )

    def _chance_of_shape(self, is_named: bool) -> float:
        label = (
            1e-3
            if is_named or self.has_foreign_label
            else 0.1
            if self.names_a_statistic or self._has_stray_label
            else 1
        )
        return label * 0.03 ** min(self.blanks, 2)

    def _chance_of_numbers(self, family: tuple[str, ...]) -> tuple[float, str]:
        """The chance that a real row agrees this well with one of these statistics in each column."""
        # The target leads. An exported index counts on into the foot, and says nothing.
        places = sorted(self.numbers, key=lambda place: place != self.target)[:_MAX_COMPARED]
        places = [place for place in places if place or not self._counts_on(place)] or places
        chances: dict[float, float] = {}
        names, misses, alike = [], 0, np.ones(len(self.body), bool)
        for place in places:
            above, number = self.columns[place].floats[self.body], self.numbers[place]
            chance, name = min(self._chance_of_cell(above, number, name) for name in family)
            if chance == np.inf and place == places[0]:
                return 1, ""
            misses += chance == np.inf
            alike &= above == number
            # Columns that agree easily, or that repeat each other, must not add up to proof.
            if chance <= (0.2 if self.is_odd or self.names_a_statistic else 0.05):
                chances[number] = chance
                names.append(name)
        needed = 1 if family[0] == "sum" or self.names_a_statistic else 3
        if len(chances) < needed or (alike.any() and not self.names_a_statistic):
            return 1, ""
        if "sum" not in names and misses > (len(chances) / 4 if self.is_odd else 0):
            return 1, ""
        return np.prod(list(chances.values())) * min(10.0**misses, 100), " and ".join(dict.fromkeys(names))

    def _counts_on(self, place: int) -> bool:
        before, last = (self.columns[place].number(at) for at in self.body[-2:])
        return last - before == 1 and self.numbers[place] - last == self.at - self.body[-1]

    def _chance_of_cell(self, above: np.ndarray, number: float, name: str) -> tuple[float, str]:
        """Infinite if the number is not that statistic, as far as its digits go."""
        above = above[np.isfinite(above)]
        if len(above) < _MIN_BODY:
            return 1, name
        value, step, own_step = (
            _STATISTICS[name](above),
            _rounding_step(above),
            _rounding_step(np.array([number])),
        )
        tolerance = own_step / 2 + 1e-9 * abs(value)
        is_marked = self.is_odd or self.names_a_statistic
        if name in ("sum", "mean") and is_marked and abs(number - value) > tolerance:
            tolerance += _rounding_error(step, len(above)) / (len(above) if name == "mean" else 1)
        if abs(number - value) > tolerance:
            return np.inf, name
        low, middle, high = np.quantile(above, [0.25, 0.5, 0.75])
        width = 2 * tolerance if own_step < step else max(2 * tolerance, _smallest_gap(above))
        chance = max(
            np.mean(abs(above - value) <= tolerance), width / max(high - low, abs(value - middle), width)
        )
        if name not in ("sum", "mean"):
            return max(chance, 0.05), name
        is_beyond = not above.min() <= number <= above.max()
        return chance / (len(above) if is_beyond else 1) / (
            min(len(above), 100) if own_step < step else 1
        ), name


def are_sums(values: np.ndarray, places: np.ndarray, is_data: np.ndarray) -> bool:
    """Whether each of these rows holds the sum of the whole table, or of its group above it or below it."""
    totals, data = values[places], values[is_data]
    if len(data) < _MIN_BODY:
        return False
    # A few rows could agree by chance, unless they dwarf the others.
    if len(np.unique(totals)) < 3 and np.abs(totals).max() <= 3 * np.abs(data).max():
        return False
    sums, counts = (
        np.cumsum(each)[[*places, -1]] for each in (np.where(is_data, values, 0), is_data & (values != 0))
    )
    groups, sizes, step = np.diff(sums, prepend=0), np.diff(counts, prepend=0), _rounding_step(data)

    def hold(expected: np.ndarray, size: np.ndarray) -> np.ndarray:
        tolerance = np.minimum(_rounding_error(step, size), 0.01 * abs(expected))
        return abs(totals - expected) <= tolerance + 1e-9 * abs(expected)

    is_grand = hold(sums[-1], counts[-1])
    # A row that only repeats its neighbour is no sum.
    return bool(is_grand.all()) or any(
        (is_grand | hold(groups[side], sizes[side])).all() and np.mean(sizes[side][~is_grand] > 1) >= 0.5
        for side in (slice(-1), slice(1, None))
    )


def _rounding_error(step: float, count: np.ndarray | int) -> np.ndarray:
    """A spreadsheet adds values before it rounds them. This is three standard deviations of the difference."""
    return step * np.sqrt(count * 3 / 4)


def _rounding_step(values: np.ndarray) -> float:
    """The place of the last decimal that the values use."""
    sample = values[:1000]
    used = (places for places in range(_MAX_DECIMALS) if (np.round(sample, places) == sample).all())
    return 10.0 ** -next(used, _MAX_DECIMALS)


def _smallest_gap(values: np.ndarray) -> float:
    """The grid on which whole numbers lie, as prices do on hundreds."""
    is_whole = (values % 1 == 0).all() and np.abs(values).max() < 2**53
    return float(np.gcd.reduce(values.astype(np.int64))) if is_whole else 0


def _digit_first(column: TextColumn) -> np.ndarray:
    return matches(column.text, r"(?s)\d.*")
