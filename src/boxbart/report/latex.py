"""A table in LaTeX that fits the line of a default `article`.

Every column gets the width of its longest word, and columns of text share what is left. A table that is still too
wide is set in smaller type, and then in several parts, each of which repeats the columns that name a row.
"""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pylatexenc.latexencode import unicode_to_latex

from boxbart.report.tables import Display

_LINE_POINTS, _PADDING_POINTS = 345, 2
# The width of a digit in each size of Computer Modern, in points, and those of other characters in digits.
_DIGIT_POINTS = {"footnotesize": 4.3, "scriptsize": 4.05}
_NARROW, _WIDE = dict.fromkeys("fijl.,:;!'’[] ", 0.6) | dict.fromkeys("rstI()-", 0.8), "mwMW%@&#±√×≤≥<>=+−_"
_BOLD = 1.16
_LONGEST_WORD = 16
_NAME_DIGITS, _PROSE_DIGITS = 12, 24  # A name this short does not wrap, and prose gets no less room.
_SPELLED = {"₂": r"\textsubscript{2}", "√": r"\ensuremath{\surd}", "^": r"\textasciicircum{}"}


class Column(NamedTuple):
    """Its widths in digits."""

    place: int
    least: float
    unwrapped: float


def to_latex(shown: Display, caption: str) -> str:
    columns = [_measure(shown, place) for place in range(len(shown.columns))]
    size = next((size for size in _DIGIT_POINTS if _spare(columns, size) >= 0), "scriptsize")
    lines = [
        r"% Needs \usepackage[T1]{fontenc} and \usepackage{array,booktabs,longtable}",
        rf"{{\{size}\setlength{{\tabcolsep}}{{{_PADDING_POINTS}pt}}\setlength{{\LTcapwidth}}{{\linewidth}}",
    ]
    for number, part in enumerate(_parts(columns, shown.keys, size)):
        if number:
            # Each longtable takes a number, and these parts are one table.
            lines.append(r"\addtocounter{table}{-1}")
        heading = (
            rf"\caption{'[]' * bool(number)}{{\sloppy {_escape('Continued.' if number else caption)}}}\\"
        )
        lines += _longtable(shown, part, size, heading)
    return "\n".join(lines) + "}\n"


def _longtable(shown: Display, part: list[Column], size: str, heading: str) -> list[str]:
    def row(cells: list[str], best: int | None = None) -> str:
        texts = {column.place: _lines(cells[column.place]) for column in part}
        marked = (rf"\textbf{{{text}}}" if place == best else text for place, text in texts.items())
        # The braces keep a leading [ or * from being read as an argument of the \\ before it.
        return "{}" + " & ".join(marked) + r" \\"

    formats = "".join(
        rf">{{\ragged{'left' if shown.numeric[column.place] else 'right'}\arraybackslash}}"
        rf"p{{{points / _LINE_POINTS:.3f}\linewidth}}"
        for column, points in zip(part, _widths(part, size), strict=True)
    )
    header = [r"\toprule", row(shown.columns), r"\midrule"]
    return [
        rf"\begin{{longtable}}{{{formats}}}",
        *[heading, *header, r"\endfirsthead"],
        *[*header, r"\endhead"],
        *map(row, shown.rows, shown.best),
        r"\bottomrule",
        r"\end{longtable}",
    ]


def _parts(columns: list[Column], keys: int, size: str) -> list[list[Column]]:
    if _spare(columns, size) >= 0:
        return [columns]
    while keys > 1 and _spare(columns[:keys], size) < 0.4 * _LINE_POINTS:
        keys -= 1
    rest = columns[keys:]
    for count in range(2, len(rest) + 1):
        cuts = [len(rest) * number // count for number in range(count + 1)]
        parts = [columns[:keys] + rest[start:end] for start, end in pairwise(cuts)]
        if all(_spare(part, size) >= 0 for part in parts):
            return parts
    return [[*columns[:keys], column] for column in rest]


def _spare(columns: list[Column], size: str) -> float:
    """The points that are left of the line, with two set aside for rounding."""
    needed = sum(column.least * _DIGIT_POINTS[size] + 2 * _PADDING_POINTS for column in columns)
    return _LINE_POINTS - 2 - needed


def _widths(columns: list[Column], size: str) -> list[float]:
    """In points. The spare ones go to the columns that would wrap, by how much they would."""
    digit = _DIGIT_POINTS[size]
    wanted = [digit * max(column.unwrapped - column.least, 0) for column in columns]
    share = min(max(_spare(columns, size), 0) / (sum(wanted) or 1), 1)
    return [digit * column.least + share * more for column, more in zip(columns, wanted, strict=True)]


def _measure(shown: Display, place: int) -> Column:
    cells = {(row[place], best == place) for row, best in zip(shown.rows, shown.best, strict=True)}
    header = shown.columns[place]
    unwrapped = max((_digits(text) * _BOLD**bold for text, bold in cells), default=0)
    words = [_digits(word) * _BOLD**bold for text, bold in {*cells, (header, False)} for word in _words(text)]
    is_name = unwrapped <= _NAME_DIGITS and not shown.numeric[place]
    least = max([*words, unwrapped if is_name else min(unwrapped / 4, _PROSE_DIGITS), 1])
    return Column(place, least, max(unwrapped, _digits(header) / 2))


def _words(text: str) -> list[str]:
    """The stretches that stay on one line."""
    return [piece for word in _split(text) for piece in _pieces(word)]


def _pieces(word: str) -> list[str]:
    if len(word) <= _LONGEST_WORD - 3:
        return [word]
    joints = re.split(r"(?<=[_/(.])(?=[A-Za-z])|(?<=[a-zT])(?=[A-Z][a-z]{2})", word)
    return [piece for joint in joints for piece in re.findall(f".{{1,{_LONGEST_WORD}}}", joint)]


def _digits(text: str) -> float:
    def width(character: str) -> float:
        if character in _WIDE:
            return 2.05 if character.isupper() else 1.7
        return _NARROW.get(character, 1.58 if character.isupper() else 1.08 if character.isalpha() else 1)

    return sum(map(width, text))


def _split(text: str) -> list[str]:
    return re.sub(r"± (?=\d)", "±", text).split()


def _escape(text: str) -> str:
    def spelled(word: str) -> str:
        return r"\allowbreak{}".join("".join(map(_spelled, piece)) for piece in _pieces(word))

    return " ".join(map(spelled, _split(text)))


def _lines(text: str) -> str:
    return r"\newline{}".join(_escape(line) for line in text.splitlines() if line.strip())


@cache
def _spelled(character: str) -> str:
    return _SPELLED.get(character) or unicode_to_latex(
        character, unknown_char_policy="unihex", unknown_char_warning=False
    )
