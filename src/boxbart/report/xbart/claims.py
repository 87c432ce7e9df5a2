"""The papers' six claims. Each check's evidence states its own threshold."""

import json
import math

import pandas as pd

from boxbart.report.claims import Check, Claim, judge
from boxbart.report.items import Results, item
from boxbart.report.xbart.accuracy_2023 import HARD_CONDITIONS, SOURCES
from boxbart.report.xbart.comparison import SIMULATED, UNCHANGED, ratio
from boxbart.report.xbart.coverage import TABLE, VARIANTS, XBARTS_TREES

# The scorecard's tolerances also say what "matches" and "considerably" mean.
CLOSE_RMSE, CLOSE_COVERAGE, NOMINAL = 1.1, 0.05, 0.95
A_FRACTION = 0.5
RIVALS = {"xgboost_tuned": "tuned XGBoost", "random_forest": "the random forest"}
SAMPLERS = {
    "XBART": ("xbart_2023", UNCHANGED),
    "one cold chain of 200 trees": ("bart_cold", UNCHANGED),
    "one cold chain with XBART's number of trees": ("bart_cold", XBARTS_TREES),
    "the warm start": ("bart_warm", UNCHANGED),
}
*UNDER_COVERING, WARM = SAMPLERS
NEEDS = ["xbart2019_accuracy", "xbart2019_bart", "xbart2023_simulation", "xbart2023_real", TABLE, VARIANTS]


def _below(rows: pd.DataFrame, pair: tuple[str, str], column: str, limit: float, what: str) -> Check:
    found = ratio(rows, *pair, column)
    if not found.settings:
        return Check(None, what)
    lower = f"below 1 in {found.below} of {found.settings} settings"
    doubt = ", but the interval leaves this open" * bool(found.low < limit < found.high)
    needed = f"a geometric mean below {limit:g} needed{doubt}"
    return Check(found.mean < limit, f"{what} is {found}, {lower} ({needed})")


def _beats_rivals(rows: pd.DataFrame, ours: str, where: str = "") -> list[Check]:
    return [
        _below(rows, (ours, rival), "rmse", 1, f"{where}XBART's RMSE over that of {name}")
        for rival, name in RIVALS.items()
    ]


def _more_accurate_and_faster(results: Results) -> list[Check]:
    rows = results["xbart2019_accuracy"]
    tuned = rows[rows["method"] == "xgboost_tuned"]
    points = "".join(
        f" on {math.prod(map(len, json.loads(grid).values()))} grid points" for grid in tuned["grid"][:1]
    )
    time = _below(rows, ("xbart_2019", "xgboost_tuned"), "cpu_seconds", 1, f"its time over XGBoost's{points}")
    return [*_beats_rivals(rows, "xbart_2019"), time]


def _matches_bart(results: Results) -> list[Check]:
    rows, pair = results["xbart2019_bart"], ("xbart_2019", "bart_2019")
    return [
        _below(rows, pair, "rmse", CLOSE_RMSE, "XBART's RMSE over BART's"),
        _below(rows, pair, "cpu_seconds", A_FRACTION, "its time over BART's"),
    ]


def _samplers(results: Results) -> pd.DataFrame:
    """The interval runs, with the names of `SAMPLERS` as their methods."""
    rows = pd.concat([results[TABLE], results[VARIANTS]])
    names = {key: name for name, key in SAMPLERS.items()}
    methods = [names.get(key, "") for key in zip(rows["method"], rows["changes"], strict=True)]
    return rows.assign(method=pd.array(methods, str))


def _coverages(results: Results) -> pd.DataFrame:
    by_data_set = _samplers(results).groupby([*SIMULATED, "replicate", "method"])["coverage"].mean()
    return by_data_set.unstack().reindex(columns=list(SAMPLERS))


def _under_cover(results: Results) -> list[Check]:
    limit = NOMINAL - CLOSE_COVERAGE
    return [
        Check(None, name)
        if pd.isna(mean)
        else Check(mean < limit, f"{name} covers {mean:.3f} on average (below {limit:g} needed)")
        for name, mean in _coverages(results)[UNDER_COVERING].mean().items()
    ]


def _warm_start_helps(results: Results) -> list[Check]:
    coverages, rows, checks = _coverages(results), _samplers(results), []
    for name in UNDER_COVERING:
        gain, what = (
            (coverages[WARM] - coverages[name]).mean(),
            f"the warm start's gain in coverage over {name}",
        )
        found = Check(gain > CLOSE_COVERAGE, f"{what} is {gain:+.3f} (above {CLOSE_COVERAGE} needed)")
        checks.append(Check(None, what) if pd.isna(gain) else found)
    times = [
        _below(rows, (WARM, name), "cpu_seconds", 1, f"its time over that of {name}")
        for name in UNDER_COVERING[1:]
    ]
    return checks + times


def _robust(results: Results) -> list[Check]:
    rows = results["xbart2023_simulation"]
    return [
        check
        for name, condition in HARD_CONDITIONS.items()
        for check in _beats_rivals(rows.query(condition), "xbart_2023", f"with {name}, ")
    ]


def _competitive_on_real_data(results: Results) -> list[Check]:
    rows, pair = results["xbart2023_real"], ("xbart_2023", "xgboost_tuned")
    return [
        _below(
            rows[rows["source"] == source],
            pair,
            "rmse",
            CLOSE_RMSE,
            f"on {name}, XBART's RMSE over tuned XGBoost's",
        )
        for source, name in SOURCES.items()
    ]


CLAIMS = (
    Claim(
        "XBART estimates f more accurately than tuned XGBoost and random forests, in less time than the tuning.",
        _more_accurate_and_faster,
    ),
    Claim("It matches BART MCMC's accuracy in a fraction of the time.", _matches_bart),
    Claim("Its own intervals, and those of one cold chain, under-cover.", _under_cover),
    Claim(
        "The warm start raises coverage considerably and takes less time than the cold chain.",
        _warm_start_helps,
    ),
    Claim("The advantage holds with correlated predictors, heavy-tailed noise and p > n.", _robust),
    Claim("It is competitive with tuned XGBoost on real data.", _competitive_on_real_data),
)


@item("claims", "xbart-claims", "", "The XBART papers' claims", NEEDS)
def claims(results: Results) -> tuple[pd.DataFrame, str]:
    caption = (
        "XBART runs at the papers' settings here, with adaptive cutpoints, and not at our faster defaults."
    )
    modern = ratio(results["xbart2019_accuracy"], "xbart_2019", "lightgbm")
    if modern.settings:
        caption += (
            f" Against LightGBM with early stopping, today's strong baseline, its RMSE ratio is {modern}, "
            f"and it is the more accurate in {modern.below} of {modern.settings} settings."
        )
    return judge(CLAIMS, results), caption
