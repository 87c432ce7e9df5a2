"""The 2023 paper's comparisons, on simulated and on real data."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import METHOD, NO_PUBLISHED_VALUE, REAL, SIMULATED, TIMES

HARD_CONDITIONS = {
    "correlated predictors": "predictors == 'factor'",
    "heavy-tailed noise": "noise == 't3'",
    "p > n": "p > n",
}
SOURCES = {"uci": "the UCI sets", "bundled": "the bundled sets"}


@item(
    "table",
    "xbart2023-simulation",
    "Simulation study",
    "Accuracy and time",
    ["xbart2023_simulation"],
    shows=[*SIMULATED, *METHOD],
)
def simulation(results: Results) -> tuple[pd.DataFrame, str]:
    table, findings = comparison.papers_table(results["xbart2023_simulation"], SIMULATED, "xbart_2023")
    return table, (
        f"Means over replicates; RMSE is against the true f. {findings} {TIMES} There is {NO_PUBLISHED_VALUE}."
    )


@item(
    "figure",
    "xbart2023-simulation-time",
    "",
    "The simulation study by condition",
    ["xbart2023_simulation"],
    shows=METHOD,
    averages=SIMULATED,
)
def simulation_time(results: Results) -> tuple[Figure, str]:
    rows = results["xbart2023_simulation"]
    groups = {title: rows.query(condition) for title, condition in HARD_CONDITIONS.items()}
    figure, caption = comparison.accuracy_against_time({"all settings": rows} | groups)
    return figure, f"{caption} Bars are 95% intervals over the simulated data sets of a panel."


@item("table", "xbart2023-table3", "Table 3", "Real data", ["xbart2023_real"], shows=[*REAL, *METHOD])
def table3(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results["xbart2023_real"]
    absent = "" if (rows["source"] == "uci").any() else " The UCI sets were not run; uci=true adds them."
    table, findings = comparison.papers_table(rows, ["data", "source", "rows", "predictors"], "xbart_2023")
    return table, (
        "Mean test RMSE over random splits, with five sixths for training. The bundled sets ship inside "
        f"scikit-learn and statsmodels, and are not the paper's.{absent} {findings}"
        f"{_tuning_lost(rows)} {TIMES} There is {NO_PUBLISHED_VALUE}."
    )


def _tuning_lost(rows: pd.DataFrame) -> str:
    """The grid is assumed, so a reader should know where it serves XGBoost badly."""
    untuned = comparison.ratio(comparison.unchanged(rows), "xgboost", "xgboost_tuned")
    return (
        f" Default XGBoost beats the tuned one on {untuned.below} of {untuned.settings} sets: the assumed grid does "
        "not include the defaults." * (untuned.below > 0)
    )


@item(
    "figure",
    "xbart2023-real-time",
    "",
    "Real data as accuracy against time",
    ["xbart2023_real"],
    shows=["source", *METHOD],
    averages=["data"],
)
def real_time(results: Results) -> tuple[Figure, str]:
    rows = results["xbart2023_real"]
    groups = {SOURCES.get(source, source): own for source, own in rows.groupby("source")}
    figure, caption = comparison.accuracy_against_time(groups)
    return figure, f"{caption} Bars are 95% intervals over data sets."
