"""A point is a cell's mean over its bisections. Summaries of points, and how series of them are drawn."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results
from boxbart.study.statistics import estimate
from boxbart.study.wording import LEVELS, phrase

TRAP_SETTING = ["length", "selection", "pressure", "metric", "penalty"]
PROBLEM = ["problem", "k", "length"]
SETTING = ["problem", "k", *TRAP_SETTING, "replacement"]
PENALTY_NAMES = LEVELS["penalty"]
QUANTITY_NAMES = {"msa": "MSA", "evaluations": "evaluations"}
BARS = "Bars are 95% intervals over bisections."
_SHARES = ("msa", "recall", "linkage_precision", "linkage_recall")
_CENSORED = "censored (no value)"
_FIXED_LOOKS = ("standard", "sqrt_s", "s", "s_log2_s", "design_effect")
_PRESSURE_NAMES = {"truncation": "truncation threshold τ (%)"} | dict.fromkeys(
    ["tournament", "tournament_with_replacement"], "tournament size s"
)

Look = dict[str, Any]


def rows_of(results: Results, designs: Sequence[str]) -> pd.DataFrame:
    """The runs of several designs, with those that they share once."""
    return pd.concat([results[design] for design in designs]).drop_duplicates(["unit", "run"])


def uncensored(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the cells that have a censored bisection: the mean of their others would be too low."""
    censored = rows.groupby(SETTING, dropna=False)["censored"].transform("any")
    return rows[~censored.astype(bool)]


def points(rows: pd.DataFrame, quantity: str) -> pd.DataFrame:
    """Per cell, the estimate. A cell with a censored bisection has none."""
    cells = rows.groupby(SETTING, dropna=False)[["censored", "max_population"]].max().reset_index()
    summary = estimate(rows, SETTING, quantity).merge(cells, on=SETTING)
    summary.loc[summary["censored"].astype(bool), ["mean", "low", "high"]] = float("nan")
    if quantity in _SHARES:
        summary[["low", "high"]] = summary[["low", "high"]].clip(0, 1)
    # Series keep the config's order, in which a user's come last.
    series = [name for name in SETTING if name not in ("length", "pressure")]
    summary["series"] = summary.groupby(series, sort=False, dropna=False).ngroup()
    return summary.sort_values(["series", "length", "pressure"]).drop(columns="series")


def as_published(points: pd.DataFrame) -> pd.DataFrame:
    """Those points that are on the problem and protocol of the published ones."""
    return points.query("problem == 'trap' and k == 5 and replacement == 'full'")


def published_points(results: Results, design: str) -> pd.DataFrame:
    """The paper's values for those of the design's cells that are the paper's."""
    cells = as_published(results.as_published()[design])[TRAP_SETTING].drop_duplicates()
    return cells.merge(results.published("boa_trap"))


def penalty_name(penalty: str) -> str:
    return PENALTY_NAMES.get(penalty, f"c = {penalty}" if penalty[:1].isdecimal() else penalty)


def penalty_phrase(penalty: str) -> str:
    """Its name within a sentence."""
    return penalty_name(penalty) if penalty[:1].isdecimal() else phrase("penalty", [penalty])


def penalty_series(penalties: Iterable[str]) -> dict[str, Look]:
    """Each penalty's label and look. The paper's and the design effect look the same in every figure."""
    order = list(dict.fromkeys([*_FIXED_LOOKS, *penalties]))
    return {
        penalty: style.series_style(index) | {"label": style.literal(penalty_name(penalty))}
        for index, penalty in enumerate(order)
    }


def problem_name(problem: str, k: float, length: int | None = None) -> str:
    order = "" if pd.isna(k) else f"{k:.0f}"
    names = {
        "trap": f"trap-{order}",
        "hierarchical_trap": "the hierarchical trap",
        "spin_glass": "spin glass",
    }
    name = names.get(problem, ("NK" if problem == "nk" else problem) + f", k = {order}" * bool(order))
    return name if length is None else f"{name}, l = {length}"


def pressure_name(rows: pd.DataFrame) -> str:
    return _PRESSURE_NAMES.get(rows["selection"].iloc[0], "pressure")


def conditions(rows: pd.DataFrame, but: Sequence[str] = ()) -> str:
    """For a caption: the problem and the settings that the rows share, such as "trap-5, l = 50, with K2 and ..."."""
    cell = rows.iloc[0]
    scheme = (
        cell["selection"].replace("_", " ") if cell["selection"] in _PRESSURE_NAMES else cell["selection"]
    )
    words = {
        "metric": cell["metric"].upper(),
        "penalty": penalty_phrase(cell["penalty"]),
        "selection": f"{scheme} selection".replace(
            "with replacement selection", "selection with replacement"
        ),
        "pressure": f"τ = {cell['pressure']}%" if scheme == "truncation" else f"s = {cell['pressure']}",
        "replacement": "full replacement"
        if cell["replacement"] == "full"
        else "restricted tournament replacement",
    }
    problem = problem_name(cell["problem"], cell["k"], None if "length" in but else cell["length"])
    listed = ", ".join(text for name, text in words.items() if name not in but)
    return listed if "problem" in but else f"{problem} ({listed})"


def plot_series(
    axes: Axes, x: pd.Series, series: pd.DataFrame, look: Look, populations: bool = False
) -> None:
    """Draw the points, with a cross for each censored one: at its cap among `populations`, else on the top edge."""
    style.plot_estimates(axes, x, series, **look)
    censored = series["censored"].astype(bool)
    if censored.any():
        cross: Look = {"marker": "x", "linestyle": "none", "ms": style.marker_size(1.7), "c": look["color"]}
        if populations:
            axes.plot(x[censored], series["max_population"][censored], **cross)
        else:
            axes.plot(
                x[censored],
                [1] * censored.sum(),
                transform=axes.get_xaxis_transform(),
                clip_on=False,
                **cross,
            )
        label = "censored at the cap" if populations else _CENSORED
        axes.plot([], [], marker="x", linestyle="none", color=style.ink(), label=label)


def plot_published(axes: Axes, x: Any, values: Any, look: Look, label: str | None = None) -> None:
    hollow: Look = {"linestyle": "none", "markerfacecolor": "none", "markeredgewidth": style.line_width(0.55)}
    hollow |= {"markersize": style.marker_size(2), "label": label}
    axes.plot(x, values, **look | hollow)


def accuracy_and_cost(
    rows: pd.DataFrame,
    series: Callable[[Any], Look],
    published: pd.DataFrame | None = None,
    x_label: str | None = None,
    x: Callable[[Any], float] = lambda point: point.pressure,
) -> Figure:
    """MSA and evaluations side by side. `series` gives a point's look with its label, `x` its position."""
    figure, all_axes = style.panels(1, 2, height=3.0)
    for axes, (quantity, name) in zip(all_axes, QUANTITY_NAMES.items(), strict=True):
        ours = points(rows, quantity)
        ours["x"] = [x(point) for point in ours.itertuples()]
        ours["label"] = [series(point)["label"] for point in ours.itertuples()]
        for _, line in ours.groupby("label", sort=False):
            line, look = line.sort_values("x"), series(next(line.itertuples()))
            plot_series(axes, line["x"], line, look)
            if published is not None and len(published):
                matched = line.merge(published[published["quantity"] == quantity], on=TRAP_SETTING)
                plot_published(axes, matched["x"], matched["value"], look)
                plot_published(axes, [], [], {"marker": "o", "color": style.ink()}, "published")
        axes.set(xlabel=x_label or pressure_name(rows), ylabel=name)
        axes.locator_params("x", steps=[1, 2, 5, 10])
    style.log_axis(all_axes[1].yaxis)
    style.shared_legend(figure, last=("published", _CENSORED))
    return figure
