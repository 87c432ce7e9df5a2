"""Comparisons in which accuracy or evaluations matter as much as time."""

import numpy as np
import pandas as pd

from boxbart.report.benchmarks.means import OURS, duration, mean, means, measured, missing, name
from boxbart.report.benchmarks.speed import RMSE_TOLERANCE
from boxbart.report.items import Results, item
from boxbart.study.scorecard import NOT_RUN

_SCHEMES, _PEERS = ["binned", "adaptive"], ["stochtree", "xbart"]
_TIE = 1.1


@item(
    "table",
    "benchmarks-accuracy",
    "Accuracy",
    "RMSE of both cutpoint schemes and both peers",
    ["bench_accuracy"],
)
def accuracy(results: Results) -> tuple[pd.DataFrame, str]:
    rows = measured(results, "bench_accuracy")
    rows["method"] = rows["cutpoints"].where(rows["entrant"] == OURS, rows["entrant"])
    rmse = pd.concat(
        means(part, ["n", "data", "method"], "rmse").unstack()
        for part in (rows, rows.assign(data="all functions"))
    ).reindex(columns=_SCHEMES + _PEERS)
    ratios = rmse[_SCHEMES].div(rmse[_PEERS].min(axis=1), axis=0)
    worst = ratios.xs("all functions", level="data").max(axis=None)
    outcome = NOT_RUN if np.isnan(worst) else "yes" if worst <= RMSE_TOLERANCE else "no"
    return rmse.join(ratios.add_suffix(" / better peer")).reset_index(), (
        f"All four see the same data. Over all functions, are both schemes within {RMSE_TOLERANCE - 1:.0%} of the "
        f"better peer at each size? {outcome.capitalize()}." + missing(results, "bench_accuracy")
    )


@item("table", "benchmarks-lightgbm", "LightGBM", "XBART's fit beside LightGBM's", ["bench_lightgbm"])
def lightgbm(results: Results) -> tuple[pd.DataFrame, str]:
    rows = measured(results, "bench_lightgbm")
    stopped = rows["early_stopping"].map({True: "LightGBM, early stopping", False: "LightGBM, defaults"})
    rows["method"] = stopped.where(rows["entrant"] != OURS, "XBART")
    table = rows.groupby(["n", "data", "method"])[["seconds", "rmse"]].agg(mean).reset_index()
    return table.rename(columns={"rmse": "RMSE"}), (
        "With early stopping, LightGBM has 8 leaves, holds out a fifth of the rows and is not refitted."
    )


@item("table", "benchmarks-optimizers", "Optimizers", "BOA beside EDAspy and gomea", ["bench_optimizers"])
def optimizers(results: Results) -> tuple[pd.DataFrame, str]:
    lines = []
    for (work, length, entrant), rows in results["bench_optimizers"].groupby(["work", "length", "entrant"]):
        line = {
            "work": work,
            "l": length,
            "optimizer": name(entrant),
            "time": duration(mean(rows["seconds"])),
        }
        if work == "generation":
            line["work"] = f"a generation, n = {rows['population'].iloc[0]:,.0f}"
        elif rows["solved"].notna().any():
            line |= {
                "evaluations": mean(rows["evaluations"]),
                "solved": f"{int(rows['solved'].sum())} of {len(rows)}",
            }
        lines.append(line)
    return pd.DataFrame(lines), (
        "Trap-5. In a generation both keep the better half; EDAspy's BOA learns full probability tables and calls a "
        "Python function. To solve, ours has its defaults and gomea, a different algorithm, a linkage tree; each "
        "sizes its own population and has a compiled trap." + missing(results, "bench_optimizers")
    )


@item("table", "benchmarks-suite", "PBO suite", "Evaluations on IOHexperimenter's suite", ["bench_suite"])
def suite(results: Results) -> tuple[pd.DataFrame, str]:
    lines = []
    for (number, length, problem), rows in measured(results, "bench_suite").groupby(
        ["number", "length", "step"]
    ):
        line = {"problem": f"{number} {problem}", "l": length}
        scores = {}
        for entrant, runs in rows.groupby("entrant"):
            successes = int(runs["solved"].sum())
            expected = runs["evaluations"].sum() / successes if successes else np.nan
            scores[entrant] = expected, runs["best"].mean()
            line |= {
                f"{entrant}: solved": f"{successes} of {len(runs)}",
                f"{entrant}: evaluations": expected,
                f"{entrant}: best": runs["best"].mean(),
            }
        lines.append(
            line | {"outcome": outcome(scores[OURS], scores["gomea"]) if len(scores) == 2 else NOT_RUN}
        )
    table = pd.DataFrame(lines or {"outcome": []})
    counts = table["outcome"].value_counts()
    return table, (
        "boa.optimize with its defaults, and gomea with a linkage tree, on a budget of "
        f"{results['bench_suite']['budget'].max():,} evaluations. Evaluations are all those spent, per success. "
        f"Fewer win, and within {_TIE - 1:.0%} tie; where neither succeeds, the better mean best value wins. Our wins: "
        f"{counts.get('win', 0)}, ties: {counts.get('tie', 0)}, losses: {counts.get('loss', 0)}."
        + missing(results, "bench_suite")
    )


def outcome(ours: tuple[float, float], theirs: tuple[float, float]) -> str:
    """Each side is its evaluations per success, NaN without one, and its mean best value."""
    we_need, they_need = np.nan_to_num([ours[0], theirs[0]], nan=np.inf)
    if we_need == they_need == np.inf:
        return "tie" if np.isclose(ours[1], theirs[1]) else "win" if ours[1] > theirs[1] else "loss"
    return "win" if we_need * _TIE < they_need else "loss" if they_need * _TIE < we_need else "tie"
