"""What the reader says: a note on each thing that it did, or an error."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Literal, NamedTuple

LISTED_IN_DROP = "listed under `drop`"
_LISTED = 5
_QUOTED_CHARACTERS = 60


class TableError(ValueError):
    """The file cannot be read with certainty. The message names the cause and the remedy."""


class Note(NamedTuple):
    part: Literal["file", "rows", "column"]
    name: str
    """The column's name, the rows' numbers, or the file's name."""
    read_as: Literal["text", "workbook", "Parquet", "numbers", "dates", "durations", "categories", "left out"]
    detail: str = ""

    @property
    def is_unasked_loss(self) -> bool:
        return self.read_as == "left out" and self.detail != LISTED_IN_DROP

    def __str__(self) -> str:
        subject = f"column {self.name!r}" if self.part == "column" else self.name
        outcome = self.read_as if self.read_as == "left out" else f"read as {self.read_as}"
        return f"{subject}: {outcome}" + (f" ({self.detail})" if self.detail else "")


def rows_left_out(numbers: Sequence[int], reason: str) -> Note:
    listed = ", ".join(map(str, numbers[:_LISTED]))
    more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
    return Note("rows", f"row{'s' * (len(numbers) > 1)} {listed}{more}", "left out", reason)


def quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…")


def nearest(name: str, known: Iterable[str]) -> str:
    matches = get_close_matches(name, set(known), n=1)
    return f" (did you mean {matches[0]!r}?)" if matches else ""
