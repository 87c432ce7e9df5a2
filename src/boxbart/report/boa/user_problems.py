"""The user's own problems, beside trap-5."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import penalty_name, penalty_style
from boxbart.report.items import Results, item
from boxbart.study.statistics import estimate

_NEEDS = ["user_problems"]
_SERIES = ["problem", "penalty"]


@item("table", "user-problems", "", "The best fitness found", _NEEDS)
def outcomes(results: Results) -> tuple[pd.DataFrame, str]:
    ends = results["user_problems"].drop_duplicates("unit", keep="last")
    totals = ends.groupby([*_SERIES, "minimize"])[["solved", "evaluations"]].mean().reset_index()
    summary = estimate(ends, _SERIES, "best").merge(totals)
    table = summary.assign(penalty=summary["penalty"].map(penalty_name))
    names = {"mean": "best fitness", "solved": "share solved", "replicates": "runs"}
    columns = [*_SERIES, "minimize", "mean", "low", "high", "solved", "evaluations", "replicates"]
    return table[columns].rename(columns=names), (
        "Means over runs, with the best fitness's 95% interval from low to high. A run counts as solved, and "
        "stops early, only if the problem states its optimum."
    )


@item("figure", "user-problems-progress", "", "The best fitness against evaluations", _NEEDS)
def progress(results: Results) -> tuple[Figure, str]:
    problems = results["user_problems"].groupby("problem", sort=False)
    figure, all_axes = style.panels(math.ceil(len(problems) / 2), 2)
    for axes, (problem, rows) in zip(all_axes, problems, strict=False):
        first = rows.groupby("unit")["evaluations"].min().max()
        budgets = pd.DataFrame(
            {"evaluations": np.unique(np.geomspace(first, rows["evaluations"].max(), 14).round())}
        )
        wanted = budgets.astype(int).merge(rows[["unit"]].drop_duplicates(), how="cross")
        reached = pd.merge_asof(wanted, rows.sort_values("evaluations"), on="evaluations", by="unit")
        for penalty, line in estimate(reached, ["penalty", "evaluations"], "best").groupby(
            "penalty", sort=False
        ):
            look = penalty_style(str(penalty))
            style.plot_estimates(axes, line["evaluations"], line, label=penalty_name(str(penalty)), **look)
        axes.set(title=style.literal(str(problem)), xlabel="evaluations", ylabel="best fitness")
        style.log_axis(axes.xaxis, steps=(1,))
    for axes in all_axes[len(problems) :]:
        axes.remove()
    style.shared_legend(figure, columns=4)
    return figure, "Means over runs, with 95% intervals."
