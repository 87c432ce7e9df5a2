"""Which of a file's first rows is the header, and which column a name stands for."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median_low

from boxbart._column_rules import clean_label, folded_label
from boxbart.tables._notes import Note, TableError, nearest, quoted, rows_left_out

SEARCHED_ROWS = 100
_BY_POSITION = r"column (\d+)"

Row = Sequence[str]


def span(row: Row) -> int:
    """The number of fields up to the last that is filled."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def find_header(top: Sequence[Row], target: str | None) -> int | None:
    """The first row that names the target and is as wide as the table. A title or a line of details is not."""
    spans = [span(row) for row in top]
    if target is None or re.fullmatch(_BY_POSITION, target):
        named = [at for at, row in enumerate(top) if 2 * _filled(row) >= spans[at] > 0]
    else:
        wanted = folded_label(target)
        named = [
            at
            for at, row in enumerate(top)
            if spans[at] > 1 and any(folded_label(name) == wanted for name in _bare(row) if name)
        ]
    if not named:
        return None
    usual = median_low(width for width in spans[named[0] :] if width)
    # Without a name to go by, a row that is one field short may be R's header, which leaves out the row names.
    short_by = target is None and usual > 3
    width = min(usual - short_by, max(spans[at] for at in named))
    return next(at for at in named if spans[at] >= width)


def no_header(rows: Iterable[Row], target: str | None, hint: str = "") -> TableError:
    fields = {name for row in rows for name in _bare(row)} - {""}
    if any("\0" in name for name in fields):
        return TableError("the file is not plain text. Give it its usual extension, or set `encoding`")
    if target is None or not fields:
        return TableError("the file holds no table")
    return TableError(
        f"none of the first {SEARCHED_ROWS} rows is a header with the column {target!r} and others"
        f"{nearest(target, fields - {target}) or hint}"
    )


def require_names(names: Sequence[str]) -> None:
    """Numbers pass for names only if they rise, as years and wavelengths do."""
    if not names:
        raise TableError("the file holds no table")
    if all(re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", name) for name in names):
        numbers = list(map(float, names))
        if numbers != sorted(set(numbers)) or (len(names) < 10 and any(number % 1 for number in numbers)):
            raise TableError("the first row holds numbers. Put a header with the columns' names above it")


def header_names(top: Sequence[Row], header: int) -> list[str]:
    """A cell that is empty takes its name from a row of group names above it, as merged cells do."""
    names = _bare(top[header])
    if header and len(above := top[header - 1]) == len(names) and _filled(above) > 2:
        return [name or clean_label(group) for name, group in zip(names, above, strict=True)]
    return names


def title_notes(above: Sequence[Row], numbers: Sequence[int]) -> list[Note]:
    filled = {number: row for number, row in zip(numbers, above, strict=False) if span(row)}
    first = " ".join(next(iter(filled.values()), ())).strip()
    return [rows_left_out(list(filled), f"above the header: {quoted(first)}")] if filled else []


def distinct_names(names: Sequence[str]) -> list[str]:
    """`column 3` for a column without a name, and `size (2)` for the second of a name."""
    taken, seen, distinct = set(names), Counter[str](), []
    for at, name in enumerate(names, start=1):
        base = candidate = name or f"column {at}"
        while (seen[base] or not name) and candidate in taken:
            seen[base] += 1
            candidate = f"{base} ({max(seen[base], 2)})"
        seen[base] = max(seen[base], 1)
        taken.add(candidate)
        distinct.append(candidate)
    return distinct


def place_of(name: str, names: Sequence[str]) -> int:
    """By the name as typed, else without padding and case, else as `distinct_names` or its position has it."""
    places = (
        [at for at, other in enumerate(names) if other == name]
        or [at for at, other in enumerate(names) if folded_label(other) == folded_label(name)]
        or [at for at, other in enumerate(distinct_names(names)) if name in (other, f"column {at + 1}")]
    )
    if not places:
        raise TableError(f"there is no column {name!r}{nearest(name, names)}")
    if len(places) > 1:
        choices = " or ".join(f"'column {at + 1}'" for at in places[:3])
        raise TableError(f"{len(places)} columns are named {name!r}. Choose one by its position: {choices}")
    return places[0]


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _bare(row: Row) -> list[str]:
    """Without padding, quotes, or the comment sign that NumPy puts before a header."""
    names = [re.sub(r"^# +(?!of )(?=\S)", "", row[0]), *row[1:]] if row else []
    return [_unquoted(clean_label(name)) for name in names]


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'" else name
