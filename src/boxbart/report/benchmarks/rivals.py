"""Comparisons in which accuracy or evaluations matter as much as time."""

import numpy as np
import pandas as pd

from boxbart.report.benchmarks.means import OURS, duration, mean, means, measured, missing, name
from boxbart.report.benchmarks.speed import RMSE_TOLERANCE
from boxbart.report.items import Results, item
from boxbart.study.scorecard import NOT_RUN

_SCHEMES, _PEERS = ["binned", "adaptive"], ["stochtree", "xbart"]
_METHODS = {(OURS, False): "XBART", ("lightgbm", False): "LightGBM, defaults"}


@item(
    "table",
    "benchmarks-accuracy",
    "Accuracy",
    "RMSE of both cutpoint schemes and both peers",
    ["bench_accuracy"],
    shows=["n", "data", "entrant", "cutpoints"],
)
def accuracy(results: Results) -> tuple[pd.DataFrame, str]:
    rows = measured(results, "bench_accuracy")
    peers = rows["entrant"].mask(rows["cutpoints"] == "adaptive", rows["entrant"] + ", adaptive")
    rows["method"] = rows["cutpoints"].where(rows["entrant"] == OURS, peers)
    overall = means(rows, ["n", "method"], "rmse").reset_index().assign(data="all functions")
    rmse = pd.concat(
        means(part, ["n", "data", "method"], "rmse").unstack() for part in (rows, overall)
    ).reindex(columns=list(dict.fromkeys([*_SCHEMES, *_PEERS, *rows["method"]])))
    ratios = rmse[_SCHEMES].div(rmse[_PEERS].min(axis=1), axis=0)
    worst = ratios[ratios.index.get_level_values("data") == "all functions"].max().max()
    outcome = NOT_RUN if np.isnan(worst) else "yes" if worst <= RMSE_TOLERANCE else "no"
    return rmse.join(ratios.add_suffix(" / better peer")).reset_index(), (
        f"All four see the same data. As a geometric mean over all functions, are both schemes within "
        f"{RMSE_TOLERANCE - 1:.0%} of the better peer at each size? {outcome.capitalize()}."
        + missing(results, "bench_accuracy")
    )


@item(
    "table",
    "benchmarks-lightgbm",
    "LightGBM",
    "XBART's fit beside LightGBM's",
    ["bench_lightgbm"],
    shows=["n", "data", "entrant", "early_stopping"],
)
def lightgbm(results: Results) -> tuple[pd.DataFrame, str]:
    rows = measured(results, "bench_lightgbm")
    contestants = zip(rows["entrant"], rows["early_stopping"], strict=True)
    rows["method"] = [
        _METHODS.get((who, stops), name(who) + ", early stopping" * stops) for who, stops in contestants
    ]
    table = rows.groupby(["n", "data", "method"])[["seconds", "rmse"]].agg(mean).reset_index()
    return table.rename(columns={"rmse": "RMSE"}), (
        "With early stopping, LightGBM has 8 leaves, holds out a fifth of the rows and is not refitted."
    )


@item(
    "table",
    "benchmarks-optimizers",
    "Optimizers",
    "BOA beside EDAspy and gomea",
    ["bench_optimizers"],
    shows=["work", "length", "entrant"],
    apart=["work", "entrant"],
)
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
