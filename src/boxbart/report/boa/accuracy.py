"""Accuracy and cost on trap-5: Figures 6 and 10 to 14."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import (
    BARS,
    Look,
    accuracy_and_cost,
    conditions,
    penalty_series,
    published_points,
)
from boxbart.report.items import Item, Results, item
from boxbart.study.boa.theory import intensity

_BY_PENALTY, _BY_LENGTH = ("penalty", "pressure"), ("length", "pressure")
_BY_SCHEME = ("selection", "metric", "pressure")


def _figure(number: int, title: str, design: str, shows: Sequence[str]) -> Callable[[Any], Item]:
    return item("figure", f"boa-fig{number}", f"Figure {number}", title, [design], ["boa_trap"], shows=shows)


@_figure(6, "Tournament against truncation selection", "boa_selection", _BY_SCHEME)
def selection_schemes(results: Results) -> tuple[Figure, str]:
    rows = results["boa_selection"]
    schemes = list(dict.fromkeys(["tournament", "truncation", *rows["selection"]]))
    # Only a user's scheme has a measured intensity.
    measured = rows.reindex(columns=["selection", "pressure", "selection_intensity"]).dropna()
    intensities = measured.groupby(["selection", "pressure"])["selection_intensity"].mean().to_dict()

    def series(point: Any) -> Look:
        look = style.series_style(2 * schemes.index(point.selection) + (point.metric == "bic"))
        return look | {"label": style.literal(f"{point.selection}, {point.metric.upper()}")}

    def position(point: Any) -> float:
        scheme = point.selection, point.pressure
        return intensities[scheme] if scheme in intensities else intensity(*scheme)

    figure, caption = _draw(
        results, "boa_selection", _BY_SCHEME, series, x_label="selection intensity I", x=position
    )
    ends = [
        _early_end(results, "boa_selection", 6, metric, f"Tournament with {metric.upper()}")
        for metric in ("k2", "bic")
    ]
    return figure, caption + "".join(ends)


@_figure(10, "The four penalties with K2", "boa_penalties_k2", _BY_PENALTY)
def penalties_k2(results: Results) -> tuple[Figure, str]:
    return _by_penalty(results, "boa_penalties_k2", 10, "k2")


@_figure(11, "The four penalties with BIC", "boa_penalties_bic", _BY_PENALTY)
def penalties_bic(results: Results) -> tuple[Figure, str]:
    return _by_penalty(results, "boa_penalties_bic", 11, "bic")


@_figure(12, "The s-penalty with K2, by problem size", "boa_lengths_k2", _BY_LENGTH)
def lengths_k2(results: Results) -> tuple[Figure, str]:
    return _by_length(results, "boa_lengths_k2")


@_figure(13, "Truncation with K2, by problem size", "boa_lengths_truncation", _BY_LENGTH)
def lengths_truncation(results: Results) -> tuple[Figure, str]:
    return _by_length(results, "boa_lengths_truncation")


@_figure(14, "The s-penalty with BIC, by problem size", "boa_lengths_bic", _BY_LENGTH)
def lengths_bic(results: Results) -> tuple[Figure, str]:
    return _by_length(results, "boa_lengths_bic")


def _by_penalty(results: Results, design: str, number: int, metric: str) -> tuple[Figure, str]:
    looks = penalty_series(results[design]["penalty"])
    figure, caption = _draw(results, design, _BY_PENALTY, lambda point: looks[point.penalty])
    end = _early_end(results, design, number, metric, "The standard penalty's series")
    factor = "The complexity penalty is multiplied by c: 1 for the standard penalty, and s for the s-penalty."
    return figure, f"{caption} {factor}{end}"


def _early_end(results: Results, design: str, number: int, metric: str, name: str) -> str:
    """Why tournaments with the standard penalty stop short of the other series."""
    series = f"selection == 'tournament' and penalty == 'standard' and metric == '{metric}'"
    if (ours := results[design].query(series)["pressure"]).empty:
        return ""
    last = results.published("boa_trap").query(f"figure == {number} and {series}")["pressure"].max()
    if ours.max() > last:
        return ""
    if ours.max() < last:
        return f" {name} stops at s = {ours.max()} in this run, and at s = {last} in the paper."
    return f" {name} stops at s = {last}, as in the paper, because the population that it needs explodes."


def _by_length(results: Results, design: str) -> tuple[Figure, str]:
    rows = results[design]
    lengths = sorted(set(rows["length"]))
    figure, caption = _draw(
        results,
        design,
        _BY_LENGTH,
        lambda point: style.series_style(lengths.index(point.length)) | {"label": f"l = {point.length}"},
    )
    if (rows["selection"] == "truncation").all():
        for axes in figure.axes:
            axes.invert_xaxis()
        caption += " Pressure rises to the right."
    return figure, caption


def _draw(
    results: Results, design: str, shown: Sequence[str], series: Callable[[Any], Look], **axis: Any
) -> tuple[Figure, str]:
    rows, published = results[design], published_points(results, design)
    figure = accuracy_and_cost(rows, series, published, **axis)
    return figure, f"MSA and evaluations on {conditions(rows, but=shown)}.{_reading(published)} {BARS}"


def _reading(published: pd.DataFrame) -> str:
    return " Filled points are ours and hollow ones are published, to about 0.002 in MSA." * (
        len(published) > 0
    )
