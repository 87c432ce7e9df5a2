"""The main table: each work beside its fastest peer, against the goals that the project set itself."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boxbart.report.benchmarks.means import (
    OURS,
    duration,
    mean,
    means,
    measured,
    missing,
    name,
    times,
    where,
)
from boxbart.report.items import Results, item
from boxbart.report.settings import DESIGN
from boxbart.report.tables import display
from boxbart.study.scorecard import NOT_RUN

RMSE_TOLERANCE = 1.03
COLUMNS = [
    "work",
    "problems",
    "ours",
    "peer",
    "peer's",
    "ratio",
    "must pass",
    "aim",
    "verdict",
    "RMSE",
    "peer's RMSE",
]


class Goal(NamedTuple):
    work: str
    """The row's name. It is repeated for each value of the settings that `sizes` names."""
    design: str
    must: float
    aim: float
    sizes: str = ""
    step: str | None = None


_SEARCH, _TABLE = "l = {length:,.0f}, n = {population:,.0f}", "n = {n:,.0f}, p = {p:,.0f}"
_SIZES = {_SEARCH: ["length", "population"], _TABLE: ["n", "p"]}

GOALS = (
    Goal("hBOA generation", "bench_hboa", 300, 1000, _SEARCH),
    Goal("BOA generation, full replacement", "bench_boa", 1000, 2000, _SEARCH),
    Goal("XBART fit", "bench_fit_10k", 20, 50, _TABLE),
    Goal("XBART fit", "bench_fit_50k", 30, 50, _TABLE),
    Goal("XBART fit", "bench_fit_250k", 30, 50, _TABLE),
    Goal("XBART fit, real data", "bench_fit_real", 15, 30),
    Goal("XBART fit, wide", "bench_fit_wide", 5, 15, _TABLE),
    Goal("XBART fit, adaptive", "bench_adaptive", 2, 4, _TABLE),
    Goal("BART iteration", "bench_iteration", 4, 10, _TABLE),
    Goal("soft BART iteration, 20 trees", "bench_soft_iteration", 40, 100, _TABLE),
    Goal("warm-start fit", "bench_warm_start", 20, 40, _TABLE, "warm_start"),
    Goal("predict, after that fit", "bench_warm_start", 5, 20, _TABLE, "predict"),
    Goal("predict_interval, after that fit", "bench_warm_start", 5, 20, _TABLE, "predict_interval"),
)
OVERFITTED = Goal("overfitted bisection, s = 10", "bench_overfitted", 15, 5)
DESIGNS = list(dict.fromkeys(goal.design for goal in (*GOALS, OVERFITTED)))
_SHOWN_SIZES = [f"{goal.design}.{size}" for goal in GOALS for size in _SIZES.get(goal.sizes, ())]


@item(
    "table",
    "benchmarks-speed",
    "Speed",
    "Time beside the fastest peer",
    DESIGNS,
    shows=["entrant", f"{OVERFITTED.design}.pressure", *_SHOWN_SIZES],
    averages=["data"],
    apart=[DESIGN, "entrant"],
    follows=dict.fromkeys(["n", "p", "content"], ("data",)),
)
def speed(results: Results) -> tuple[pd.DataFrame, str]:
    lines = [line for goal in GOALS for line in _lines(goal, measured(results, goal.design))]
    lines.append(_overfitted(measured(results, OVERFITTED.design)))
    table, rows = pd.DataFrame(lines, columns=COLUMNS), measured(results, *DESIGNS)
    if results.further:
        table = table[(table["ours"] != NOT_RUN) | (table["peer's"] != NOT_RUN)]
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in table["verdict"].value_counts().items())
    versions = ", ".join(
        f"{name(entrant)} {v}" for entrant, v in rows.groupby("entrant")["version"].first().items()
    )
    return table, (
        "The ratio is the fastest peer's time over ours; for the overfitted bisection, ours at s = 10 over ours at "
        f"s = 2. A row passes only if our RMSE is also within {RMSE_TOLERANCE - 1:.0%} of the most accurate peer's, "
        f"which is the one shown. Verdicts: {verdicts}. Run on {'; '.join(rows['machine'].unique())}, with {versions}."
        + missing(results, *DESIGNS)
    )


def _lines(goal: Goal, rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    if goal.step:
        rows = where(rows, step=goal.step)
    if rows.empty or not goal.sizes:
        yield _line(goal, rows)
        return
    for _, group in rows.groupby(_SIZES[goal.sizes]):
        yield _line(goal, group) | {"work": f"{goal.work}, {goal.sizes.format(**group.iloc[0])}"}


def _line(goal: Goal, rows: pd.DataFrame) -> dict[str, Any]:
    ours, peers = rows[rows["entrant"] == OURS], rows[rows["entrant"] != OURS]
    seconds, rmse = mean(ours["seconds"]), mean(ours["rmse"])
    peer_seconds, peer_rmse = means(peers, ["entrant"], "seconds"), means(peers, ["entrant"], "rmse").min()
    ratio = peer_seconds.min() / seconds
    return {
        "work": goal.work,
        "problems": _problems(ours),
        "ours": duration(seconds),
        "peer": "" if peers.empty else name(peer_seconds.idxmin()) + _among(peer_seconds),
        "peer's": duration(peer_seconds.min()),
        "ratio": times(ratio),
        "must pass": times(goal.must),
        "aim": times(goal.aim),
        "verdict": verdict(ratio / goal.must, ratio / goal.aim, rmse / peer_rmse),
        "RMSE": display(rmse),
        "peer's RMSE": display(peer_rmse),
    }


def _overfitted(rows: pd.DataFrame) -> dict[str, Any]:
    slow, usual = (mean(where(rows, pressure=pressure)["seconds"]) for pressure in (10, 2))
    ratio = slow / usual
    return {
        "work": OVERFITTED.work,
        "problems": _problems(rows),
        "ours": duration(slow),
        "peer": "ours, s = 2",
        "peer's": duration(usual),
        "ratio": times(ratio),
        "must pass": f"≤ {times(OVERFITTED.must)}",
        "aim": f"≤ {times(OVERFITTED.aim)}",
        "verdict": verdict(OVERFITTED.must / ratio, OVERFITTED.aim / ratio),
    }


def verdict(of_must: float, of_aim: float, rmse_ratio: float = np.nan) -> str:
    """From the speed as a share of what must pass and of the aim, and our RMSE over the best peer's."""
    if np.isnan(of_must):
        return NOT_RUN
    if of_must < 1:
        return "too slow"
    if rmse_ratio > RMSE_TOLERANCE:
        return "less accurate"
    return "aim met" if of_aim >= 1 else "passes"


def _among(peer_seconds: pd.Series) -> str:
    return f" (faster of {len(peer_seconds)})" * (len(peer_seconds) > 1)


def _problems(rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    names = rows["data"].unique() if "data" in rows else ["trap-5"]
    listed = ", ".join(names) if len(names) < 4 else f"{len(names)} functions"
    seeds = rows["replicate"].nunique()
    return listed + f" × {seeds} seeds" * (seeds > 1)
