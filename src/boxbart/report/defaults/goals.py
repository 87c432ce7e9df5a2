"""BARTRegressor() against the goals that were set for soft splits before they were built."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from boxbart.report.defaults import measures
from boxbart.report.items import Results, item
from boxbart.report.tables import display
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import OURS, Ratio
from boxbart.report.xbart.defaults import (
    ENOUGH_COVERAGE,
    HARD_BART,
    HARD_ONES,
    HARD_XBART,
    SETTING,
    SIMULATIONS,
    setting_name,
)
from boxbart.study.scorecard import NOT_RUN

Line = dict[str, Any]

UNSEEN, REAL_DATA = measures.REGRESSION[0], "xbart2023_real"
COLUMNS = ["measure", "ours", "low", "high", "required", "aim", "outcome", "evidence"]
TANH = "tanh_sum"
LOW_NOISE = (0.1, 0.01)
# Each goal is what is required, and the aim.
OVER_XBART = {10_000: (0.50, 0.40), 1_000: (0.65, 0.50), 50_000: (0.65, 0.50)}
ON_ANY_FUNCTION, LENGTH, ON_ANY_UCI_SET = (1.05, 0.90), (0.70, 0.50), (1.05, 1.00)
AIMED_COVERAGE = (0.93, 0.97)


@item(
    "table",
    "defaults-goals",
    "",
    "BARTRegressor() against its goals",
    [SIMULATIONS, UNSEEN, REAL_DATA],
    published_only=True,
)
def goals(results: Results) -> tuple[pd.DataFrame, str]:
    lines = [*_on_simulations(results[SIMULATIONS]), *_on_real_data(results[UNSEEN], results[REAL_DATA])]
    table = pd.DataFrame(lines, columns=COLUMNS)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in table["outcome"].value_counts().items())
    return table, (
        "Ratios are geometric means over the same data sets, with 95% intervals; below 1, ours is better. The six "
        "functions are the papers' four, Friedman's and steps, with p = 30. Coverage and length are those of "
        f"pointwise 95% intervals for f. {HARD_ONES} The tanh of a sum of eight variables is held to the same goals, "
        "in lines of its own. The defaults were chosen on these functions with other seeds, and with the UCI sets in "
        f"view; only the unseen tables played no part. Outcomes: {counts}. Our time includes the intervals. "
        "The speed beside SoftBart's is among the benchmarks."
    )


def _on_simulations(rows: pd.DataFrame) -> Iterator[Line]:
    rows = rows[rows["n"].isin(list(OVER_XBART)) & rows["kappa"].isin([1, *LOW_NOISE])]
    tanh, six = rows[rows["function"] == TANH], rows[rows["function"] != TANH]
    usual, quiet = six[six["kappa"] == 1], six[six["kappa"] != 1]
    for n, goal in OVER_XBART.items():
        yield _mean(f"RMSE over XBART's, n = {n:,}, κ = 1", usual[usual["n"] == n], HARD_XBART, "rmse", goal)
    for name, own in (("the worst function", usual), ("the tanh at its worst", tanh[tanh["kappa"] == 1])):
        yield _worst(f"RMSE over Gaussian BART's, {name}, κ = 1", own, HARD_BART, ON_ANY_FUNCTION)
    for kappa in (1, *LOW_NOISE):
        yield _coverage(f"Lowest coverage, κ = {kappa:g}", six[six["kappa"] == kappa])
    yield _coverage("Lowest coverage, the tanh", tanh)
    for name, own in (("κ = 1", usual), ("κ = 0.1 and 0.01", quiet)):
        yield _mean(f"Length over Gaussian BART's, {name}", own, HARD_BART, "interval_length", LENGTH)


def _on_real_data(unseen: pd.DataFrame, real: pd.DataFrame) -> Iterator[Line]:
    for name, measure in (("RMSE", measures.BART_ERROR), ("Time", measures.BART_TIME)):
        goal = measure.required, measure.aim
        yield _mean(f"{name} over CatBoost's, unseen tables", unseen, measure.reference, measure.column, goal)
    uci = real[real["source"] == "uci"]
    yield _worst("RMSE over tuned XGBoost's, the worst UCI set", uci, "xgboost_tuned", ON_ANY_UCI_SET)


def _mean(name: str, rows: pd.DataFrame, reference: str, column: str, goal: tuple[float, float]) -> Line:
    found = comparison.ratio(rows, OURS, reference, column)
    return _line(name, found, goal, f"below 1 in {found.below} of {found.settings}; {_replicates(rows)}")


def _worst(name: str, rows: pd.DataFrame, reference: str, goal: tuple[float, float]) -> Line:
    found = [(comparison.ratio(own, OURS, reference), place, own) for place, own in _by_setting(rows)]
    if not (found := [one for one in found if one[0].settings]):
        return _line(name, comparison.NO_RATIO, goal, "")
    ratio, place, own = max(found, key=lambda one: one[0].mean)
    return _line(name, ratio, goal, f"on {place}, of {len(found)}; {_replicates(own)}")


def _line(name: str, found: Ratio, goal: tuple[float, float], evidence: str) -> Line:
    required, aim = goal
    return {
        "measure": name,
        "ours": found.mean,
        "low": found.low,
        "high": found.high,
        "required": f"≤ {required:.2f}",
        "aim": f"≤ {aim:.2f}",
        "outcome": measures.outcome(found.mean, required, aim),
        "evidence": evidence if found.settings else "",
    }


def _coverage(name: str, rows: pd.DataFrame) -> Line:
    """The aim is met only if every setting is within its range."""
    least, most = AIMED_COVERAGE
    line = {"measure": name, "required": f"≥ {ENOUGH_COVERAGE:.2f}", "aim": f"{least} to {most}"}
    if (rows := rows[rows["method"] == OURS]).empty:
        return line | {"ours": np.nan, "outcome": NOT_RUN, "evidence": ""}
    table = comparison.coverage_table(rows, SETTING)
    lowest, highest = table.loc[table["coverage"].idxmin()], table["coverage"].max()
    outcome = "met" if lowest["coverage"] >= ENOUGH_COVERAGE else "missed"
    return line | {
        "ours": lowest["coverage"],
        "low": lowest["low"],
        "high": lowest["high"],
        "outcome": "aim met" if table["coverage"].between(least, most).all() else outcome,
        "evidence": (
            f"on {setting_name(*lowest[SETTING])}, of {len(table)}; the highest is {display(highest)}; "
            + _replicates(rows)
        ),
    }


def _by_setting(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    if "data" in rows:
        return [(str(name), own) for name, own in rows.groupby("data")]
    return [(setting_name(*own[SETTING].iloc[0]), own) for _, own in rows.groupby(SETTING)]


def _replicates(rows: pd.DataFrame) -> str:
    counts = {own["replicate"].nunique() for _, own in _by_setting(rows[rows["method"] == OURS])} or {0}
    span = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return f"{span} {'split' if 'data' in rows else 'seed'}{'s' * (max(counts) > 1)}"
