"""The items that need no experiment: Table 1 and Figures 7 to 9."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.study.boa import theory

FIGURE_9_SIZES = np.arange(2, 251)


@item("table", "boa-table1", "Table 1", "Settings of equal selection intensity", published=["boa_table1"])
def equal_intensity(results: Results) -> tuple[pd.DataFrame, str]:
    published = results.published("boa_table1").set_index("tournament_size")
    rows = [
        {
            "tournament size s": size,
            "intensity I": theory.tournament_intensity(size),
            "published I": published["intensity"][size],
            "truncation τ (%)": theory.matching_percent(size),
            "published τ (%)": published["truncation_percent"][size],
        }
        for size in theory.PERCENT_AT_SIZE
    ]
    caption = (
        "I is the expected maximum of s standard normal values, and τ the top share of them whose mean is I."
    )
    return pd.DataFrame(rows), caption


@item("figure", "boa-fig7", "Figure 7", "Expected copies in the mating pool")
def copies_by_rank(results: Results) -> tuple[Figure, str]:
    population = 1000
    figure, (tournament, truncation) = style.panels(1, 2)
    percentile = 100 * np.arange(1, population + 1) / population
    for size, percent in theory.PERCENT_AT_SIZE.items():
        tournament.plot(percentile, theory.expected_copies(size, population), label=f"s = {size}")
        # The steps would hide each other at a height of 1, so each is marked where it rises.
        rise = [0, 100 - percent, 100 - percent, 100]
        truncation.plot(rise, [0, 0, 1, 1], marker="o", markevery=[2], label=f"τ = {percent}%")
    for axes, title in ((tournament, "tournament"), (truncation, "truncation")):
        axes.set(title=title, xlabel="rank (percentile)", ylabel="expected copies")
        axes.legend(loc="upper left")
    return (
        figure,
        f"Copies of each individual by rank, in a population of {population:,}, for Table 1's settings.",
    )


@item("figure", "boa-fig8", "Figure 8", "The pool's share held by the best individuals")
def share_of_top(results: Results) -> tuple[Figure, str]:
    figure, (axes,) = style.panels()
    sizes = np.arange(1, 51)
    for top in (0.1, 0.01, 0.005, 0.001):
        axes.plot(sizes, theory.top_share(sizes, top), label=f"q = {100 * top:g}%")
    axes.set(xlabel="tournament size s", ylabel="share of the mating pool")
    axes.legend(loc=(0.62, 0.48))
    return figure, "The top fraction q of the population holds 1 − (1 − q)^s of the pool."


@item("figure", "boa-fig9", "Figure 9", "The gain from overfitting")
def overfitting_gain(results: Results) -> tuple[Figure, str]:
    figure, (axes,) = style.panels(height=2.8)
    sizes = FIGURE_9_SIZES
    approximate, exact = theory.approximate_overfitting_gain(sizes), theory.overfitting_gain(sizes)
    axes.plot(sizes, approximate, label="Eq 26, approximate")
    axes.plot(sizes, exact, label="Eq 23, exact")
    for power, name, dashes in ((1, "O(s)", "--"), (2, "O(s²)", ":")):
        axes.plot(
            sizes, approximate[0] * (sizes / 2) ** power, **style.GUIDE | {"linestyle": dashes}, label=name
        )
    axes.set(xlabel="tournament size s", ylabel="gain per individual (bits)", yscale="log", ylim=(None, 3))
    style.log_axis(axes.xaxis)
    axes.legend(loc="lower right")
    excess = dict(zip(sizes, approximate / exact, strict=True))
    return figure, (
        "The gain of a spurious split when copies shift its frequencies by d = 0.001(s − 1). The paper plots "
        "its Eq 26, which is meant to approximate its exact Eq 23, but is "
        f"{excess[2]:.0f} times as large at s = 2 and {excess[20]:.1f} times at s = 20."
    )
