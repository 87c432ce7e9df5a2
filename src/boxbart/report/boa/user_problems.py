"""The user's own problems and optimizers, beside trap-5 and our baselines."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import penalty_name
from boxbart.report.boa.right_tool import RULE, optimizer_name, verdict
from boxbart.report.items import Results, item
from boxbart.report.settings import worded
from boxbart.study.statistics import estimate

_NEEDS = ["user_problems"]
_TASK = ["problem", "k", "length", "max_evaluations"]
_METHOD = ["optimizer", "penalty"]
_SHOWN: dict[str, Any] = {
    "shows": [*_TASK, *_METHOD],
    "follows": {name: ["problem"] for name in ("function", "source", "batch", "minimize", "optimum")},
}
_FIRST_DRAWN, _POINTS = 50, 14


@item("table", "user-problems", "", "The best fitness found", _NEEDS, **_SHOWN)
def outcomes(results: Results) -> tuple[pd.DataFrame, str]:
    ends = _named(results["user_problems"].drop_duplicates("unit", keep="last"))
    series = ["problem", "max_evaluations", *_METHOD, "minimize"]
    totals = ends.groupby(series, dropna=False)[["solved", "evaluations"]].mean().reset_index()
    summary = estimate(ends, series, "best").merge(totals)
    table = summary.assign(
        optimizer=summary["optimizer"].map(optimizer_name),
        penalty=summary["penalty"].map(penalty_name, na_action="ignore"),
    )
    table = pd.concat(rows for _, rows in table.groupby(["problem", "max_evaluations"], sort=False))
    names = {
        "max_evaluations": "budget",
        "mean": "best fitness",
        "solved": "share solved",
        "replicates": "runs",
    }
    columns = [*series, "mean", "low", "high", "solved", "evaluations", "replicates"]
    verdicts = " ".join(verdict(str(task), runs) for task, runs in ends.groupby("task", sort=False))
    return table[columns].rename(columns=names), (
        f"{verdicts} {RULE} The table has means over runs, with the best fitness's 95% interval from low to high. "
        "Every run stops at its budget or, if the problem states its optimum, at the first string that reaches it."
    )


@item("figure", "user-problems-progress", "", "The best fitness against evaluations", _NEEDS, **_SHOWN)
def progress(results: Results) -> tuple[Figure, str]:
    rows = _named(results["user_problems"])
    rows["method"] = [
        _method_name(*method) for method in zip(rows["optimizer"], rows["penalty"], strict=True)
    ]
    is_boa = rows["optimizer"] == "boa"
    rows = rows.assign(left=~is_boa | (rows["penalty"] == "default"), right=is_boa)
    methods = list(dict.fromkeys([*rows.loc[rows["left"], "method"], *rows["method"]]))
    tasks = rows.groupby("task", sort=False)
    figure, all_axes = style.panels(len(tasks), 2, height=2.2 + 0.7 / len(tasks), sharex="row", sharey="row")
    for pair, (task, runs) in zip(all_axes.reshape(-1, 2), tasks, strict=True):
        reached = _at_common_budgets(runs)
        for axes, side, title in zip(pair, ("left", "right"), ("optimizers", "BOA's penalties"), strict=True):
            _draw(axes, reached[reached[side]], methods)
            axes.set(title=f"{style.literal(str(task))}: {title}", xlabel="evaluations")
        pair[0].set(ylabel="best fitness" + " (lower is better)" * bool(runs["minimize"].iloc[0]))
    style.shared_legend(figure, columns=5)
    return figure, (
        "Means over runs, with 95% intervals, which for a family include the spread between its instances. "
        "A run that has stopped keeps its last value."
    )


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    """A problem's name gains the settings in which its cells differ. A task is a problem with a budget."""

    def told_apart(names: pd.Series, setting: str, words: str) -> pd.Series:
        varies = rows[setting].groupby(names).transform("nunique", dropna=False) > 1
        suffixes = {value: words + worded(value) for value in rows[setting].dropna().unique()}
        return names + rows[setting].where(varies).map(lambda value: suffixes.get(value, ""))

    problem = told_apart(told_apart(rows["problem"], "k", ", k = "), "length", ", l = ")
    return rows.assign(problem=problem, task=told_apart(problem, "max_evaluations", ", budget "))


def _method_name(optimizer: str, penalty: str) -> str:
    return f"BOA, {penalty_name(penalty)}" if optimizer == "boa" else optimizer_name(optimizer)


def _at_common_budgets(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run's best after the same numbers of evaluations."""
    last = runs["evaluations"].max()
    first = max(runs.groupby("unit")["evaluations"].min().max(), min(_FIRST_DRAWN, last / 10))
    budgets = pd.DataFrame(
        {"evaluations": np.unique(np.ceil(np.geomspace(first, last, _POINTS))).astype(int)}
    )
    wanted = budgets.merge(runs[["unit"]].drop_duplicates(), how="cross")
    return pd.merge_asof(wanted, runs.sort_values("evaluations"), on="evaluations", by="unit")


def _draw(axes: Axes, reached: pd.DataFrame, methods: list[str]) -> None:
    summary = estimate(reached, ["method", "evaluations"], "best")
    for method, line in summary[np.isfinite(summary["mean"])].groupby("method", sort=False):
        look = style.series_style(methods.index(str(method)))
        style.plot_estimates(axes, line["evaluations"], line, label=style.literal(str(method)), **look)
    style.log_axis(axes.xaxis, steps=(1,))
