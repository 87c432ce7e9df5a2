"""Ours: why the s-penalty works, and a penalty that is measured instead."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import (
    BARS,
    SETTING,
    accuracy_and_cost,
    penalty_name,
    penalty_style,
    points,
    rows_of,
)
from boxbart.report.items import Results, item
from boxbart.study.boa import theory
from boxbart.study.statistics import estimate

_SCHEMES = {
    "tournament": "without replacement",
    "tournament_with_replacement": "with replacement",
    "truncation": "truncation",
}
_ACCURACIES = {"msa": "MSA", "linkage_precision": "precision of the linkage graph"}
_FIRST = "smallest s"
_RING: dict[str, Any] = {"marker": "o", "markersize": 9, "color": "0.3", "fillstyle": "none", "linestyle": ""}
_ALL_PENALTIES = ["boa_penalties_k2", "boa_design_effect"]


@item("figure", "boa-spurious-gain", "", "Spurious gains scale with the design effect", ["boa_noise"])
def spurious_gain(results: Results) -> tuple[Figure, str]:
    rows, setting = results["boa_noise"], ["selection", "pressure"]
    summary = estimate(rows, setting, "inflation").merge(
        rows.groupby(setting)["design_effect"].mean().reset_index()
    )
    figure, (by_size, by_effect) = style.panels(1, 2, height=2.9)
    for index, (selection, line) in enumerate(summary.groupby("selection")):
        look = style.series_style(index) | {"linestyle": "none"}
        style.plot_estimates(by_effect, line["design_effect"], line, label=_SCHEMES[str(selection)], **look)
        if selection != "truncation":
            style.plot_estimates(by_size, line["pressure"], line, **look)
            expected = theory.design_effect(
                line["pressure"].to_numpy(), replacement=selection != "tournament"
            )
            by_size.plot(line["pressure"], expected, label="predicted", **style.GUIDE)
    by_effect.axline((1, 1), slope=1, **style.GUIDE)
    by_size.set(xlabel="tournament size s", ylabel="gain / gain without copies")
    by_size.locator_params("x", steps=[1, 2, 5, 10])
    by_effect.set(xlabel="design effect D, measured")
    style.shared_legend(figure, last=("predicted",))
    ratio = summary["mean"] / summary["design_effect"]
    return figure, (
        "Random bits are selected on a fitness that ignores them, so each split's gain in log-likelihood is "
        f"spurious. Its mean is between {ratio.min():.2f} and {ratio.max():.2f} times what D predicts, over "
        f"{len(ratio)} settings. For large s, D tends to s/2: a penalty linear in s keeps pace with it. "
        "Bars are 95% intervals over pools."
    )


@item("figure", "boa-design-effect", "", "The design effect as the penalty", _ALL_PENALTIES)
def measured_penalty(results: Results) -> tuple[Figure, str]:
    figure = accuracy_and_cost(
        rows_of(results, _ALL_PENALTIES).query("penalty in ('s', 'design_effect')"),
        lambda point: (
            f"{penalty_name(point.penalty)}, {_SCHEMES[point.selection]}",
            penalty_style(point.penalty) | {"linestyle": "-" if point.selection == "tournament" else ":"},
        ),
    )
    return (
        figure,
        f"MSA and evaluations on trap-5 with K2, for tournaments without and with replacement. {BARS}",
    )


@item("figure", "boa-frontier", "", "Accuracy against cost for all penalties", _ALL_PENALTIES)
def frontier(results: Results) -> tuple[Figure, str]:
    rows = rows_of(results, _ALL_PENALTIES).query("selection == 'tournament'")
    figure, all_axes = style.panels(1, 2, height=3.0)
    for axes, (quantity, name) in zip(all_axes, _ACCURACIES.items(), strict=True):
        _plot_against_cost(axes, rows, quantity)
        axes.set(ylabel=name)
    style.shared_legend(figure, columns=6, last=(_FIRST,))
    return figure, (
        "Trap-5 with K2. Each line starts at its ring and runs through the tournament sizes. Note the two vertical "
        "scales. MSA is a precision, and says nothing of links that were missed. Here few are: recall, the share of "
        f"true links that any of a run's models held, is at least {points(rows, 'recall')['mean'].min():.3f} at "
        f"every point. The linkage graph weighs the evidence of all generations. {BARS}"
    )


def _plot_against_cost(axes: Axes, rows: pd.DataFrame, quantity: str) -> None:
    cost = points(rows, "evaluations")[[*SETTING, "mean"]].rename(columns={"mean": "evaluations"})
    for penalty, line in points(rows, quantity).merge(cost).dropna(subset="mean").groupby("penalty"):
        look = penalty_style(str(penalty))
        style.plot_estimates(axes, line["evaluations"], line, label=penalty_name(str(penalty)), **look)
        axes.plot(*line[["evaluations", "mean"]].iloc[0], label=_FIRST, **_RING)
    axes.set(xlabel="evaluations")
    style.log_axis(axes.xaxis)
