"""One data frame as CSV, LaTeX and the cells of the page. Text stays text in each."""

from numbers import Integral, Real

import pandas as pd
from pylatexenc.latexencode import unicode_to_latex

from boxbart.study.scorecard import NOT_RUN

_GAP = "gap"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WRAP_CHARACTERS = 22
_TEXT_SHARE_OF_LINE = 0.9


def display(value: object) -> str:
    """A cell as people read it: three significant digits, or whole numbers from 100 up."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        number = float(value)
        return f"{number:,.0f}" if abs(number) >= 99.95 or number == 0 else f"{number:#.3g}"
    return str(value)


def with_gaps_not_run(table: pd.DataFrame) -> pd.DataFrame:
    """Readers see "not run" in the table's empty cells. In the CSV they stay empty, so that numbers stay numbers."""
    marked = table.copy()
    marked.attrs[_GAP] = NOT_RUN
    return marked


def display_rows(table: pd.DataFrame) -> list[list[str]]:
    gap = table.attrs.get(_GAP, "")
    return [[display(value) or gap for value in row] for row in table.astype(object).itertuples(index=False)]


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in table.dtypes]


def to_csv(table: pd.DataFrame) -> str:
    return table.astype(object).map(_inert).rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _inert(value: object) -> object:
    """Spreadsheets run text that looks like a formula, unless an apostrophe leads it."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def to_latex(table: pd.DataFrame, caption: str) -> str:
    rows = display_rows(table)
    lines = [
        r"% Needs \usepackage[T1]{fontenc} and \usepackage{array,booktabs,longtable}",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{_column_formats(table, rows)}}}",
        rf"\caption{{{_escape(caption)}}}\\",
        r"\toprule",
        _latex_row([str(name) for name in table.columns]),
        r"\midrule\endhead",
        *map(_latex_row, rows),
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n".join(lines) + "\n"


def _column_formats(table: pd.DataFrame, rows: list[list[str]]) -> str:
    """Columns share the line by their content, so that long text and headers wrap."""
    widths = []
    for index, name in enumerate(table.columns):
        longest = max((len(row[index]) for row in rows), default=0)
        wrapped = min(longest, _WRAP_CHARACTERS + longest // 8)
        widths.append(max(wrapped, *map(len, str(name).split() or [""])) + 2)
    line = max(sum(widths) / _TEXT_SHARE_OF_LINE, 100)
    return "".join(
        rf">{{\ragged{'left' if numeric else 'right'}\arraybackslash}}p{{{width / line:.3f}\linewidth}}"
        for width, numeric in zip(widths, numeric_columns(table), strict=True)
    )


def _latex_row(cells: list[str]) -> str:
    # The braces keep a leading [ or * from being read as an argument of the \\ before it.
    return "{}" + " & ".join(map(_escape, cells)) + r" \\"


def _escape(text: str) -> str:
    return unicode_to_latex(" ".join(text.split()), unknown_char_policy="unihex", unknown_char_warning=False)
