"""Ours: why the s-penalty works, and a penalty that is measured instead."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import (
    BARS,
    SETTING,
    Look,
    accuracy_and_cost,
    conditions,
    penalty_series,
    points,
    pressure_name,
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
_TOURNAMENTS = ("tournament", "tournament_with_replacement")
_SHOWN = ["selection", "penalty", "pressure"]
_FIRST = "smallest s"
_RING: Look = {"marker": "o", "fillstyle": "none", "linestyle": ""}
_ALL_PENALTIES = ["boa_penalties_k2", "boa_design_effect"]


@item(
    "figure",
    "boa-spurious-gain",
    "",
    "Spurious gains scale with the design effect",
    ["boa_noise"],
    shows=["selection", "pressure"],
)
def spurious_gain(results: Results) -> tuple[Figure, str]:
    rows, setting = results["boa_noise"], ["selection", "pressure"]
    summary = (
        estimate(rows, setting, "inflation")
        .merge(rows.groupby(setting)["design_effect"].mean().reset_index())
        .sort_values("pressure", kind="stable")
    )
    figure, (by_size, by_effect) = style.panels(1, 2, height=2.9)
    for index, (selection, line) in enumerate(summary.groupby("selection", sort=False)):
        look = style.series_style(index) | {"linestyle": "none"}
        style.plot_estimates(by_effect, line["design_effect"], line, label=_scheme_name(selection), **look)
        if selection in _TOURNAMENTS:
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


def _scheme_name(selection: Any) -> str:
    return style.literal(_SCHEMES.get(selection, selection))


@item(
    "figure",
    "boa-design-effect",
    "",
    "The design effect as the penalty",
    _ALL_PENALTIES,
    shows=_SHOWN,
    knows={"selection": _TOURNAMENTS},
)
def measured_penalty(results: Results) -> tuple[Figure, str]:
    rows = rows_of(results, _ALL_PENALTIES)
    compared = rows.query("penalty in ('s', 'design_effect')")
    looks = penalty_series(rows["penalty"])

    def series(point: Any) -> Look:
        look = looks[point.penalty]
        dashes = ":" if point.selection == "tournament_with_replacement" else "-"
        return look | {"label": f"{look['label']}, {_scheme_name(point.selection)}", "linestyle": dashes}

    figure = accuracy_and_cost(compared if len(compared) else rows, series)
    return figure, f"MSA and evaluations on {conditions(rows, but=_SHOWN)}, by selection scheme. {BARS}"


@item(
    "figure",
    "boa-frontier",
    "",
    "Accuracy against cost for all penalties",
    _ALL_PENALTIES,
    shows=_SHOWN,
    knows={"selection": _TOURNAMENTS},
)
def frontier(results: Results) -> tuple[Figure, str]:
    rows = rows_of(results, _ALL_PENALTIES)
    if (rows["selection"] == "tournament").any():
        rows = rows.query("selection == 'tournament'")
    figure, all_axes = style.panels(1, 2, height=3.0)
    for axes, (quantity, name) in zip(all_axes, _ACCURACIES.items(), strict=True):
        _plot_against_cost(axes, rows, quantity)
        axes.set(ylabel=name)
    style.shared_legend(figure, columns=6, last=(_FIRST,))
    return figure, (
        f"On {conditions(rows, but=['penalty', 'pressure'])}. Each line starts at its ring and runs through the "
        f"values of the {pressure_name(rows)}. Note the two vertical scales. MSA is a precision, and says nothing of "
        "links that were missed. Recall, the share of true links that any of a run's models held, is at least "
        f"{points(rows, 'recall')['mean'].min():.3f} at every point. The linkage graph weighs the evidence of all "
        f"generations. {BARS}"
    )


def _plot_against_cost(axes: Axes, rows: pd.DataFrame, quantity: str) -> None:
    cost = points(rows, "evaluations")[[*SETTING, "mean"]].rename(columns={"mean": "evaluations"})
    looks = penalty_series(rows["penalty"])
    ring: Look = _RING | {"markersize": style.marker_size(2.6), "color": style.ink(), "label": _FIRST}
    for penalty, line in (
        points(rows, quantity).merge(cost).dropna(subset="mean").groupby("penalty", sort=False)
    ):
        style.plot_estimates(axes, line["evaluations"], line, **looks[str(penalty)])
        axes.plot(*line[["evaluations", "mean"]].iloc[0], **ring)
    axes.set(xlabel="evaluations")
    style.log_axis(axes.xaxis)
