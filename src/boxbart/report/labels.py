"""Plain names for what the CSV files spell as the config does. The page and the LaTeX tables show these."""

import re

from boxbart.report.papers import PAPERS
from boxbart.study.wording import LEVELS, SYMBOLS, level_name

QUANTITIES = {"msa": "MSA", "peak_edges": "peak edges", "rmse": "RMSE", "interval_length": "length"}
INTERVAL_METHODS = {"xbart": "XBART", "bart": "one cold chain", "warm_start": "warm start"}

_HEADERS = {
    "low": "95% low",
    "high": "95% high",
    "error_bar": "error bar",
    "relative to c = s": "relative to the s-penalty",
}
_BY_COLUMN = {name: LEVELS[name] for name in ("predictors", "noise", "source")} | {
    "quantity": QUANTITIES,
    "paper": {key: paper.name for key, paper in PAPERS.items()},
}
_TERMS = {
    **LEVELS["function"],
    **LEVELS["metric"],
    **LEVELS["penalty"],
    **INTERVAL_METHODS,
    "standard": "standard penalty",
}
_RULES = {
    "n_trees = rule": "trees by the 2019 rule",
    "mtry = sqrt": "√p variables at a node",
    "mtry = None": "all variables at a node",
    "n_cutpoints = sqrt": "√n cutpoints",
    "burn_in = ": "burn-in = ",
    "n_xbart_runs = ": "XBART runs = ",
}


def header(column: str) -> str:
    return _HEADERS.get(column, column)


def cell(column: str, text: str) -> str:
    if column in ("setting", "series"):
        return ", ".join(map(_term, text.split(", ")))
    if column in ("method", "parameters"):
        for spelled, plain in _RULES.items():
            text = text.replace(spelled, plain)
    return _BY_COLUMN.get(column, {}).get(text, text)


def _term(term: str) -> str:
    if match := re.fullmatch(r"(\w+)=([\d.]+)", term):
        return f"{SYMBOLS.get(match[1], match[1])} = {level_name(match[1], float(match[2]))}"
    return _TERMS.get(term, term)
