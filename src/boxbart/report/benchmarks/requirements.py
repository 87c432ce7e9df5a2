"""The project's other requirements on time and memory, each as one number against its bound."""

import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boxbart.report.benchmarks.means import OURS, mean, means, measured, missing, where
from boxbart.report.items import Results, item
from boxbart.study.scorecard import NOT_RUN

DESIGNS = [
    "bench_boa",
    "bench_fit_10k",
    "bench_lightgbm",
    "bench_threads_trees",
    "bench_threads_search",
    "bench_scale_trees",
    "bench_largest_search",
    "bench_small_end",
]
_RELATIONS = {"≤": operator.le, "≥": operator.ge}
_THREADED: dict[str, dict[str, Any]] = {
    "a fit, n = 250,000": {"step": "fit", "n": 250_000},
    "a fit, n = 1,000,000": {"step": "fit", "n": 1_000_000},
    "cold chains": {"step": "iteration"},
    "a bisection, l = 80": {"step": "bisection", "length": 80},
    "a bisection, l = 160": {"step": "bisection", "length": 160},
}


class Requirement(NamedTuple):
    what: str
    value: float
    relation: str
    bound: float
    proviso: bool = True
    """Whether the rest of what the requirement says held."""

    def verdict(self) -> str:
        if np.isnan(self.value):
            return NOT_RUN
        return "passes" if self.proviso and _RELATIONS[self.relation](self.value, self.bound) else "fails"


@item(
    "table",
    "benchmarks-requirements",
    "Requirements",
    "Threads, scale and the small end",
    DESIGNS,
    published_only=True,
    averages=["data"],
)
def requirements(results: Results) -> tuple[pd.DataFrame, str]:
    listed = [one for part in (_headlines, _threads, _scale, _small_end) for one in part(results)]
    table = pd.DataFrame(
        [(one.what, one.value, f"{one.relation} {one.bound:,}", one.verdict()) for one in listed],
        columns=["requirement", "measured", "bound", "verdict"],
    )
    return table, (
        "Peak memory is that of a new process, with its data. The small end is timed from the start of a new process "
        "to its end, imports included. A verdict covers all that its row says." + missing(results, *DESIGNS)
    )


def _headlines(results: Results) -> Iterator[Requirement]:
    generation = where(measured(results, "bench_boa"), entrant=OURS, length=50, population=32_000)
    yield Requirement("BOA generation, l = 50, n = 32,000: ms", 1000 * mean(generation["seconds"]), "≤", 4)
    fits, boosted = (
        where(measured(results, design), n=10_000) for design in ("bench_fit_10k", "bench_lightgbm")
    )
    fit = "XBART fit, n = 10,000"
    yield Requirement(
        f"{fit}: stochtree's time over ours", _ratio(fits, "seconds", "stochtree", OURS), "≥", 15
    )
    yield Requirement(f"{fit}: our RMSE over stochtree's", _ratio(fits, "rmse", OURS, "stochtree"), "≤", 1.05)
    for stopped, setting in ((True, "early stopping"), (False, "its defaults")):
        rows = boosted[(boosted["entrant"] == OURS) | (boosted["early_stopping"] == stopped)]
        what = f"{fit}: time of LightGBM with {setting}, over ours"
        yield Requirement(what, _ratio(rows, "seconds", "lightgbm", OURS), "≥", 1)


def _ratio(rows: pd.DataFrame, column: str, above: str, below: str) -> float:
    by_entrant = means(rows, ["entrant"], column)
    return by_entrant.get(above, np.nan) / by_entrant.get(below, np.nan)


def _threads(results: Results) -> Iterator[Requirement]:
    rows = measured(results, "bench_threads_trees", "bench_threads_search")
    for what, setting in _THREADED.items():
        runs = where(rows, **setting)
        one, two = (mean(where(runs, threads=threads)["seconds"]) for threads in (1, 2))
        identical = (runs.groupby("replicate")["fingerprint"].nunique() == 1).all()
        outcome = "" if runs.empty else ", results identical" if identical else ", results DIFFER"
        yield Requirement(f"Two threads on {what}{outcome}: speed-up", one / two, "≥", 1.6, identical)


def _scale(results: Results) -> Iterator[Requirement]:
    fits = where(measured(results, "bench_scale_trees"), n=1_000_000)
    yield Requirement("XBART fit, a million rows × 30: peak MB", fits["megabytes"].max(), "≤", 1500)
    runs = where(measured(results, "bench_largest_search"), length=1000)
    yield Requirement(
        "Trap-5 solved, l = 1,000: peak MB", runs["megabytes"].max(), "≤", 4000, runs["solved"].all()
    )


def _small_end(results: Results) -> Iterator[Requirement]:
    rows = measured(results, "bench_small_end")
    warm = where(rows, algorithm="xbart", cache="warm")
    yield Requirement("XBART: import, fit 500 rows, predict: s", mean(warm["seconds"]), "≤", 2)
    for algorithm in ("xbart", "bart", "boa"):
        first = where(rows, algorithm=algorithm, cache="empty")
        what = f"{algorithm.upper()}: first call ever, which says that it compiles: s"
        yield Requirement(what, mean(first["seconds"]), "≤", 30, first["said_compiling"].all())
