"""Spurious edges on onemax: Figure 16."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import BARS, penalty_name, penalty_style, plot_published, plot_series, points
from boxbart.report.items import Results, item
from boxbart.study.statistics import estimate

GENERATIONS = range(1, 16)
SERIES = ["length", "penalty", "pressure"]


def edges_by_generation(rows: pd.DataFrame) -> pd.DataFrame:
    """Mean edges per series and generation. A finished run counts as having none."""
    runs = rows.loc[~rows["censored"], [*SERIES, "replicate", "unit", "run"]].drop_duplicates()
    every = runs.merge(pd.DataFrame({"generation": GENERATIONS}), how="cross")
    edges = every.merge(rows[["unit", "run", "generation", "edges"]], how="left").fillna({"edges": 0})
    return estimate(edges, [*SERIES, "generation"], "edges")


def peak_edges(rows: pd.DataFrame) -> pd.DataFrame:
    return edges_by_generation(rows).sort_values("mean").drop_duplicates(SERIES, keep="last")


@item("figure", "boa-fig16", "Figure 16", "Edges learned on onemax", ["boa_onemax"], ["boa_onemax_edges"])
def onemax_edges(results: Results) -> tuple[Figure, str]:
    rows, published = results["boa_onemax"], results.published("boa_onemax_edges")
    curves = edges_by_generation(rows).merge(published.rename(columns={"tournament_size": "pressure"}))
    curves.loc[curves["length"] != 50, "edges"] = None
    figure, all_axes = style.panels(2, 2)
    standard, scaled = curves[curves["penalty"] == "standard"], curves[curves["penalty"] == "s"]
    groups = {
        "standard penalty": standard,
        "s-penalty, small s": scaled[scaled["pressure"] <= 6],
        "s-penalty, large s": scaled[scaled["pressure"] > 6],
    }
    for axes, (title, group) in zip(all_axes, groups.items(), strict=False):
        for index, (size, line) in enumerate(group.groupby("pressure")):
            look = style.series_style(index)
            style.plot_estimates(axes, line["generation"], line, label=f"s = {size}", **look)
            plot_published(axes, line["generation"], line["edges"], look)
        axes.set(title=title, xlabel="generation", ylabel="edges", xticks=GENERATIONS[::2])
        axes.legend()
    sizes = all_axes[-1]
    for penalty, line in points(rows, "population").groupby("penalty"):
        plot_series(sizes, line["pressure"], line, penalty_name(str(penalty)), penalty_style(str(penalty)))
    sizes.set(title="population needed (not in the paper)", xlabel="tournament size s", ylabel="population n")
    style.log_axis(sizes.yaxis)
    sizes.legend()
    return figure, (
        "Onemax's ideal network has no edge, so all of these are spurious. A finished run counts as having none. "
        f"Filled points are ours and hollow ones are published. {BARS}"
    )
