"""A point is a cell's mean over its bisections. Summaries of points, and how series of them are drawn."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results
from boxbart.study.statistics import estimate

TRAP_SETTING = ["length", "selection", "pressure", "metric", "penalty"]
SETTING = ["problem", "k", *TRAP_SETTING, "replacement"]
PENALTY_NAMES = {
    "standard": "standard",
    "sqrt_s": "c = √s",
    "s": "c = s",
    "s_log2_s": "c = s·log₂s",
    "design_effect": "c = D",
    "no_model": "no model",
    "default": "defaults",
}
QUANTITY_NAMES = {"msa": "MSA", "evaluations": "evaluations"}
_SHARES = ("msa", "recall", "linkage_precision", "linkage_recall")
BARS = "Bars are 95% intervals over bisections."
_HOLLOW: dict[str, Any] = {
    "linestyle": "none",
    "markersize": 7,
    "markerfacecolor": "none",
    "markeredgewidth": 0.6,
}


def rows_of(results: Results, designs: Sequence[str]) -> pd.DataFrame:
    """The runs of several designs, with those that they share once."""
    return pd.concat([results[design] for design in designs]).drop_duplicates(["unit", "run"])


def points(rows: pd.DataFrame, quantity: str) -> pd.DataFrame:
    """Per cell, the estimate. A cell with a censored bisection has none: the mean of the rest would be too low."""
    cells = rows.groupby(SETTING, dropna=False)[["censored", "max_population"]].max().reset_index()
    summary = estimate(rows, SETTING, quantity).merge(cells, on=SETTING)
    summary.loc[summary["censored"].astype(bool), ["mean", "low", "high"]] = float("nan")
    if quantity in _SHARES:
        summary[["low", "high"]] = summary[["low", "high"]].clip(0, 1)
    return summary.sort_values(SETTING)


def means(rows: pd.DataFrame, quantity: str, index: Sequence[str]) -> pd.Series:
    return points(rows, quantity).dropna(subset="mean").groupby(list(index))["mean"].mean()


def as_published(points: pd.DataFrame) -> pd.DataFrame:
    """Those points that are on the problem and protocol of the published ones."""
    return points.query("problem == 'trap' and k == 5 and replacement == 'full'")


def penalty_name(penalty: str) -> str:
    return PENALTY_NAMES.get(penalty, f"c = {penalty}")


def penalty_style(penalty: str) -> dict[str, Any]:
    """Each penalty looks the same in every figure."""
    order = list(PENALTY_NAMES)
    return style.series_style(order.index(penalty) if penalty in order else len(order))


def problem_name(problem: str, k: float, length: int) -> str:
    order = "" if pd.isna(k) else f"{k:.0f}"
    names = {"trap": f"trap-{order}", "nk": f"NK, k = {order}"}
    return f"{names.get(problem, problem.replace('_', ' '))}, l = {length}"


def plot_series(axes: Axes, x: pd.Series, series: pd.DataFrame, label: str, look: dict[str, Any]) -> None:
    """Draw the points, with a cross on the top edge for each censored one."""
    style.plot_estimates(axes, x, series, label=label, **look)
    censored = x[series["censored"].astype(bool)]
    if len(censored):
        edge: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
        axes.plot(censored, [1] * len(censored), "x", markersize=6, color=look["color"], **edge)
        axes.plot([], [], "x", color="black", label="censored at the cap")


def plot_published(axes: Axes, x: pd.Series, values: pd.Series, look: dict[str, Any]) -> None:
    axes.plot(x, values, **_HOLLOW | look)


def accuracy_and_cost(
    rows: pd.DataFrame,
    series: Callable[[Any], tuple[str, dict[str, Any]]],
    published: pd.DataFrame | None = None,
    x_label: str = "tournament size s",
    x: Callable[[Any], float] = lambda point: point.pressure,
) -> Figure:
    """MSA and evaluations side by side. `series` gives a point's label and look, `x` its position."""
    figure, all_axes = style.panels(1, 2, height=3.0)
    for axes, (quantity, name) in zip(all_axes, QUANTITY_NAMES.items(), strict=True):
        ours = points(rows, quantity)
        ours = ours.assign(
            x=[x(point) for point in ours.itertuples()], label=[series(p)[0] for p in ours.itertuples()]
        )
        for label, line in ours.groupby("label", sort=False):
            line, look = line.sort_values("x"), series(next(line.itertuples()))[1]
            plot_series(axes, line["x"], line, str(label), look)
            if published is not None:
                matched = as_published(line).merge(
                    published[published["quantity"] == quantity], on=TRAP_SETTING
                )
                plot_published(axes, matched["x"], matched["value"], look)
                axes.plot([], [], marker="o", color="black", label="published", **_HOLLOW)
        axes.set(xlabel=x_label, ylabel=name)
        axes.locator_params("x", steps=[1, 2, 5, 10])
    style.log_axis(all_axes[1].yaxis)
    style.shared_legend(
        figure, columns=5 if published is not None else 2, last=("published", "censored at the cap")
    )
    return figure
