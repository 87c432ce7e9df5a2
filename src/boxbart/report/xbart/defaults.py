"""How the estimators do with no tuning."""

import pandas as pd

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import OURS

ENOUGH_COVERAGE = 0.9
SIMULATIONS = "xbart_default_intervals"
SETTING = ["function", "n", "kappa"]
HARD_XBART, HARD_BART = "xbart_binned", "bart_gaussian"
HARD_ONES = (
    "XBART is the 2023 paper's, on binned predictors. Gaussian BART has the papers' hard splits and one noise level, "
    "in 25 chains that start from XBART. They are the two estimators' defaults in boxbart 0.1.0."
)
BASELINE = "histogram_boosting"
_RATIOS = {
    "RMSE over XBART's": (HARD_XBART, "rmse"),
    "RMSE over Gaussian BART's": (HARD_BART, "rmse"),
    "length over Gaussian BART's": (HARD_BART, "interval_length"),
}


@item(
    "table",
    "xbart-default-intervals",
    "",
    "BARTRegressor()'s error and intervals",
    [SIMULATIONS],
    shows=SETTING,
    knows={"method": (OURS, HARD_XBART, HARD_BART)},
)
def intervals(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results[SIMULATIONS]
    is_baseline = rows["method"].isin([HARD_XBART, HARD_BART])
    own = rows[rows["method"] == rows["method"].iloc[is_baseline.argmin()]]
    table = comparison.coverage_table(own, SETTING).sort_values(["kappa", "n"], kind="stable")
    table = table.join(_beside_hard_splits(rows, own["method"].iloc[0]), on=SETTING)
    worst = table.loc[table["coverage"].idxmin()]
    return comparison.for_readers(table.dropna(axis=1, how="all")), (
        "Coverage and mean length of pointwise 95% intervals for f on fresh rows. Ratios are geometric means over "
        f"the same data sets. {HARD_ONES} Our defaults were chosen on these functions, with other seeds. "
        f"Coverage is at least {ENOUGH_COVERAGE:.0%} in {(table['coverage'] >= ENOUGH_COVERAGE).sum()} of "
        f"{len(table)} settings. The lowest is {worst['coverage']:.3f}, on {setting_name(*worst[SETTING])}."
    )


def _beside_hard_splits(rows: pd.DataFrame, method: str) -> pd.DataFrame:
    def columns(own: pd.DataFrame) -> pd.Series:
        ratios = {name: comparison.ratio(own, method, *versus).mean for name, versus in _RATIOS.items()}
        coverage = own.loc[own["method"] == HARD_BART, "coverage"].mean()
        return pd.Series(ratios | {"Gaussian BART's coverage": coverage})

    return pd.DataFrame({key: columns(own) for key, own in rows.groupby(SETTING)}).T


def setting_name(function: str, n: int, kappa: float) -> str:
    return f"{comparison.function_name(function)} with n = {n:,} and κ = {kappa:g}"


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
