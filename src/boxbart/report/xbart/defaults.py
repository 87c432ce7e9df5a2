"""How the estimators do with no tuning."""

import pandas as pd

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.protocol import PAPERS_FUNCTIONS

ENOUGH_COVERAGE = 0.9
TUNED_ROWS = 10_000
_RUNS = "xbart_default_intervals"
_SETTING = ["function", "n", "kappa"]
BASELINE = "histogram_boosting"


@item("table", "xbart-default-intervals", "", "BARTRegressor()'s default intervals", [_RUNS], shows=_SETTING)
def intervals(results: Results) -> tuple[pd.DataFrame, str]:
    table = comparison.coverage_table(results[_RUNS], _SETTING)
    table["the papers' setting"] = table["function"].isin(PAPERS_FUNCTIONS) & (table["n"] == TUNED_ROWS)
    worst = table.loc[table["coverage"].idxmin()]
    return comparison.for_readers(table.dropna(axis=1, how="all")), (
        "Coverage and mean length of pointwise 95% intervals for f on fresh rows. The defaults were chosen with "
        "the papers' settings in view; Friedman's function, steps and the other sizes test them elsewhere. "
        f"Coverage is at least {ENOUGH_COVERAGE:.0%} in {(table['coverage'] >= ENOUGH_COVERAGE).sum()} of "
        f"{len(table)} settings. The lowest is {worst['coverage']:.3f}, "
        f"on {comparison.function_name(worst['function'])} with n = {worst['n']:,} and κ = {worst['kappa']:g}."
    )


@item(
    "table",
    "xbart-default-accuracy",
    "",
    "Our defaults against scikit-learn's",
    ["xbart_default_accuracy"],
    shows=[*comparison.REAL, *comparison.METHOD],
)
def accuracy(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results["xbart_default_accuracy"]
    findings = []
    presets = comparison.unchanged(rows)
    for method, label in presets.groupby("method", sort=False)["label"].first().items():
        if method != BASELINE and (relative := comparison.ratio(presets, method, BASELINE)).settings:
            findings.append(
                f"The RMSE of {label} is {relative} times that of histogram boosting as a geometric mean, "
                f"and is the lower on {relative.below} of {relative.settings} sets."
            )
    return comparison.methods_table(rows, ["data", "source", "rows", "predictors"]), " ".join(
        [
            "Mean test RMSE over random splits, with nothing tuned.",
            "The baseline is scikit-learn's HistGradientBoostingRegressor().",
            *findings,
            comparison.TIMES,
        ]
    )
