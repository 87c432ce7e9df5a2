"""The rows that are not data: empty rows, units, repeated headers, totals and footnotes."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from boxbart.tables._cells import Column, TextColumn, matches
from boxbart.tables._notes import Note, TableError, quoted, rows_left_out
from boxbart.tables._summaries import TOTAL, FootRow, are_sums

_FOOT_ROWS = 20
_FOOTNOTE_ROWS = 100
_LABEL_COLUMNS = 20
_UNIT_ROWS = 3
_SHOWN_CELLS = 8
_MARKED_REMARK = (
    r"(?is)[*#†‡©`(\[].*|\d[).] .*|.*:(\s.*)?|(source|note|quelle|end of|exported|generated)s?\b.*"
)
_REMARK = rf"{_MARKED_REMARK}|(\S+\s+){{3}}.*"


class Rows:
    """Which rows are still taken for data, and a note on each that is not."""

    def __init__(self, columns: Sequence[Column], target: int | None, ragged: dict[int, str]) -> None:
        self.columns, self.target, self.ragged = columns, target, ragged
        self.numbers = columns[0].rows
        self.kept = np.isin(self.numbers, list(ragged))
        for column in columns:
            self.kept |= column.filled
        self.notes: list[Note] = []

    def choose(self, header: Sequence[str], footer: int | None) -> np.ndarray:
        self._leave_out_repeated_headers(header)
        self._leave_out_units()
        comments = [number for number, line in self.ragged.items() if line.startswith("# ")]
        self._leave_out(np.flatnonzero(self.kept & np.isin(self.numbers, comments)), "a comment")
        if footer is None:
            before = self.kept.copy()
            self._leave_out_subtotals()
            self._leave_out_foot(sums=np.flatnonzero(before & ~self.kept))
        elif footer:
            self._leave_out(np.flatnonzero(self.kept)[-footer:], "`footer` says so")
        self._refuse_ragged()
        if self.target is not None:
            self._leave_out(np.flatnonzero(self.kept & ~self.columns[self.target].filled), "no target")
        return self.kept

    def _leave_out(self, places: Sequence[int] | np.ndarray, reason: str) -> None:
        if len(places):
            self.kept[places] = False
            self.notes.append(rows_left_out(self.numbers[places].tolist(), reason))

    def _shown(self, at: int) -> str:
        cells = [cell for column in self.columns if (cell := column.cell(at))]
        return quoted(self.ragged.get(self.numbers[at]) or ", ".join(cells[:_SHOWN_CELLS]))

    def _leave_out_repeated_headers(self, header: Sequence[str]) -> None:
        """Files that were joined end to end have them."""
        repeats = self.kept.copy()
        named = [(name, column) for name, column in zip(header, self.columns, strict=True) if name]
        for name, column in named:
            if not isinstance(column, TextColumn) or not repeats.any():
                return
            same = pc.equal(pc.utf8_lower(column.text), name.lower()).to_numpy(zero_copy_only=False)
            repeats &= same[column.codes]
        if len(named) > 1:
            self._leave_out(np.flatnonzero(repeats), "the header again")

    def _leave_out_units(self) -> None:
        """Rows under the header with words where the numbers go, and no number."""
        places = np.flatnonzero(self.kept)
        for at in places[: min(_UNIT_ROWS, len(places) // 3)]:
            row = FootRow(self.columns, self.target, at, places[places > at])
            is_rule = all(re.fullmatch(r"[-:=+ ]*", cell) for cell in row.cells)
            has_words = any(self.columns[place].is_numeric for place in row.new_labels)
            if not is_rule and (row.numbers or not has_words or self._has_class(row)):
                return
            self._leave_out([at], f"units or remarks under the header: {self._shown(at)}")

    def _has_class(self, row: FootRow) -> bool:
        return self.target in row.labels and self.target not in row.new_labels

    @cached_property
    def _summed(self) -> np.ndarray:
        """The numbers in which a sum would show: the target's, or else the last numeric column's."""
        target = [] if self.target is None else [self.columns[self.target]]
        numeric = (column.floats for column in (*target, *reversed(self.columns)) if column.is_numeric)
        return next(numeric, np.full(len(self.kept), np.nan))

    def _leave_out_subtotals(self) -> None:
        """Rows that are called Total or that all lack one cell, wherever they stand, if they add up."""
        called = np.zeros(len(self.kept), bool)
        for column in self.columns:
            if isinstance(column, TextColumn) and (words := np.isnan(column.numbers) & ~column.missing).any():
                words[words] = matches(column.text.filter(words), rf"(?:.*\PL)?(?:{TOTAL})(?:\PL.*)?")
                called |= words[column.codes]
        counted = self.kept & np.isfinite(self._summed)
        for marked in (called, *(~column.filled for column in self.columns[:_LABEL_COLUMNS])):
            places = np.flatnonzero(marked & counted)
            if len(places) and are_sums(self._summed, places, counted & ~marked):
                self._leave_out(
                    places, f"{'a sum' if len(places) == 1 else 'sums'}: {self._shown(places[0])}"
                )
                return

    def _leave_out_foot(self, sums: np.ndarray) -> None:
        places = np.flatnonzero(self.kept)
        without_number = np.isnan(self._summed[places][::-1][:_FOOTNOTE_ROWS]).cumprod().sum()
        foot = places[max(len(places) - _FOOT_ROWS - without_number, 1) :]
        body, doubt, is_below_summary = places[: len(places) - len(foot)], None, False
        for at in foot:
            row = FootRow(self.columns, self.target, at, body)
            is_below_summary |= len(sums) > 0 and body[-1] < sums[-1] < at
            if self._is_footnote(row):
                self._leave_out([at], f"a footnote: {self._shown(at)}")
                is_below_summary = True
                continue
            verdict, statistic = row.verdict()
            if verdict == "summary" or (is_below_summary and row.names_a_statistic):
                self._leave_out([at], f"the {statistic or 'summary'} of the rows above: {self._shown(at)}")
                is_below_summary = True
            elif self.target is not None and not row.cells[self.target]:
                # A heading may start another table.
                is_below_summary |= (
                    not row.numbers and len(row.new_labels) == len(row.labels) == 1 < row.blanks
                )
                body = body if is_below_summary else np.append(body, at)
            elif verdict == "unsure" or (is_below_summary and row.is_odd):
                doubt = doubt or (at, statistic or "summary")
            else:
                body, doubt, is_below_summary = np.append(body, at), None, False
        if doubt:
            at, statistic = doubt
            count = np.count_nonzero(np.append(foot, sums) > body[body < at][-1])
            raise TableError(
                f"row {self.numbers[at]} may be data, or the {statistic} of the rows above: {self._shown(at)}. "
                f"Set `footer` to {count} to leave out the foot, or to 0 to keep it"
            )

    def _is_footnote(self, row: FootRow) -> bool:
        """A remark at the start of a row that lacks what the other rows have."""
        first = next((place for place, cell in enumerate(row.cells) if cell), None)
        if first is None or first not in row.new_labels or self._has_class(row):
            return False
        is_ragged, text = self.numbers[row.at] in self.ragged, row.cells[first]
        is_remark = re.fullmatch(_REMARK, text) is not None
        if not row.numbers and len(row.labels) == 1 and (row.blanks or is_ragged):
            return (
                is_remark
                or row.has_foreign_label
                or (is_ragged and re.search(r"[^\W\d]{3}", text) is not None)
            )
        if (
            not is_remark
            or row.labels != row.new_labels
            or self._are_remarks(self.columns[first])
            or row.names_a_statistic
        ):
            return False
        # Beside other cells, a long name is not enough.
        is_marked = re.fullmatch(_MARKED_REMARK, text) is not None
        return is_ragged or (is_marked and row.is_odd and (not row.numbers or text.endswith(":")))

    @staticmethod
    def _are_remarks(column: Column) -> bool:
        """A column of titles or comments looks like footnotes throughout."""
        return isinstance(column, TextColumn) and column.share(matches(column.text, _REMARK)) > 0.3

    def _refuse_ragged(self) -> None:
        for number in self.numbers[self.kept & np.isin(self.numbers, list(self.ragged))][:1]:
            raise TableError(
                f"row {number} does not have the {len(self.columns)} fields of the header: "
                f"{quoted(self.ragged[number])}. Correct it, or set `footer` if it stands below the data"
            )
