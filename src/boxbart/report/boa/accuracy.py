"""Accuracy and cost on trap-5: Figures 6 and 10 to 14."""

from typing import Any

from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import BARS, accuracy_and_cost, penalty_name, penalty_style
from boxbart.report.items import Results, item
from boxbart.study.boa.theory import intensity

_READING = f"Filled points are ours and hollow ones are published. {BARS}"
_PUBLISHED = ["boa_trap"]


@item(
    "figure", "boa-fig6", "Figure 6", "Tournament against truncation selection", ["boa_selection"], _PUBLISHED
)
def selection_schemes(results: Results) -> tuple[Figure, str]:
    def series(point: Any) -> tuple[str, dict[str, Any]]:
        index = 2 * (point.selection == "truncation") + (point.metric == "bic")
        return f"{point.selection}, {point.metric.upper()}", style.series_style(index)

    figure = accuracy_and_cost(
        results["boa_selection"],
        series,
        results.published("boa_trap"),
        "selection intensity I",
        lambda point: intensity(point.selection, point.pressure),
    )
    return figure, f"MSA and evaluations on trap-5 with the standard penalty. {_READING}"


@item("figure", "boa-fig10", "Figure 10", "The four penalties with K2", ["boa_penalties_k2"], _PUBLISHED)
def penalties_k2(results: Results) -> tuple[Figure, str]:
    return _by_penalty(results, "boa_penalties_k2")


@item("figure", "boa-fig11", "Figure 11", "The four penalties with BIC", ["boa_penalties_bic"], _PUBLISHED)
def penalties_bic(results: Results) -> tuple[Figure, str]:
    return _by_penalty(results, "boa_penalties_bic")


@item(
    "figure",
    "boa-fig12",
    "Figure 12",
    "The s-penalty with K2, by problem size",
    ["boa_lengths_k2"],
    _PUBLISHED,
)
def lengths_k2(results: Results) -> tuple[Figure, str]:
    return _by_length(results, "boa_lengths_k2")


@item(
    "figure",
    "boa-fig13",
    "Figure 13",
    "Truncation with K2, by problem size",
    ["boa_lengths_truncation"],
    _PUBLISHED,
)
def lengths_truncation(results: Results) -> tuple[Figure, str]:
    figure, caption = _by_length(results, "boa_lengths_truncation", x_label="truncation threshold τ (%)")
    for axes in figure.axes:
        axes.invert_xaxis()
    return figure, f"{caption} The penalty is the standard one, and pressure rises to the right."


@item(
    "figure",
    "boa-fig14",
    "Figure 14",
    "The s-penalty with BIC, by problem size",
    ["boa_lengths_bic"],
    _PUBLISHED,
)
def lengths_bic(results: Results) -> tuple[Figure, str]:
    return _by_length(results, "boa_lengths_bic")


def _by_penalty(results: Results, design: str) -> tuple[Figure, str]:
    figure = accuracy_and_cost(
        results[design],
        lambda point: (penalty_name(point.penalty), penalty_style(point.penalty)),
        results.published("boa_trap"),
    )
    return figure, f"MSA and evaluations on trap-5, with the complexity penalty multiplied by c. {_READING}"


def _by_length(results: Results, design: str, **axis: Any) -> tuple[Figure, str]:
    rows = results[design]
    lengths = sorted(set(rows["length"]))
    figure = accuracy_and_cost(
        rows,
        lambda point: (f"l = {point.length}", style.series_style(lengths.index(point.length))),
        results.published("boa_trap"),
        **axis,
    )
    return (
        figure,
        f"MSA and evaluations on trap-5 of length l. {_READING} Published MSAs are good to about 0.002.",
    )
