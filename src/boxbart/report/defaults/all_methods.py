"""Error against time, for every method of the papers' three comparisons."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.accuracy_2023 import SOURCES
from boxbart.report.xbart.comparison import METHOD, OURS, SIMULATED

SIMULATIONS = {"xbart2019_accuracy": "the 2019 Table 3", "xbart2023_simulation": "the 2023 simulation study"}
REAL_DATA = "xbart2023_real"
REFERENCE = "xbart_default"
_PAPERS_YEAR = r" 20(?:19|23)$"


@item(
    "figure",
    "defaults-error-time",
    "",
    "Error against time, all methods",
    [*SIMULATIONS, REAL_DATA],
    shows=["source", *METHOD],
    averages=[*SIMULATED, "data"],
)
def error_time(results: Results) -> tuple[Figure, str]:
    groups = {title: results[design] for design, title in SIMULATIONS.items()}
    groups |= {
        SOURCES.get(str(source), str(source)): own for source, own in results[REAL_DATA].groupby("source")
    }
    groups = {title: _comparable(rows) for title, rows in groups.items() if len(rows)}
    styles = comparison.method_styles(pd.concat(groups.values()))
    figure, panels = style.panels(-(-len(groups) // 2), 2, height=2.8)
    for axes, (title, rows) in zip(panels, groups.items(), strict=False):
        _draw(axes, rows, styles)
        count = len(rows.drop_duplicates([*comparison.setting_of(rows), "replicate"]))
        axes.set(title=f"{style.literal(title)} ({count})", xlabel="CPU seconds", ylabel="relative RMSE")
    for axes in panels[len(groups) :]:
        axes.remove()
    style.shared_legend(figure, columns=4)
    return figure, (
        "Lower left is better. RMSE over that of XBARTRegressor(), and time, both as geometric means over the data "
        "sets that all methods ran, whose number is in brackets. Bars are 95% intervals. XBART, the authors' package "
        f"and stochtree have the settings of each panel's paper. {comparison.TIMES}"
    )


def _comparable(rows: pd.DataFrame) -> pd.DataFrame:
    """A panel is of one paper, so that a method can have one look under both papers' settings."""
    named = comparison.marked_as_ours(
        rows.assign(label=rows["label"].str.replace(_PAPERS_YEAR, "", regex=True))
    )
    return comparison.run_by_all(comparison.described(named), with_peers=True)


def _draw(axes: Axes, rows: pd.DataFrame, styles: dict[str, dict]) -> None:
    reference = rows["label"].iloc[(rows["method"] == REFERENCE).argmax()]
    for label, own in rows.groupby("label", sort=False):
        relative = comparison.ratio(rows, str(label), reference, key="label")
        seconds = np.exp(np.log(own["cpu_seconds"]).mean())
        look = styles[str(label)] | {"linestyle": "", "markersize": style.marker_size(1.4)}
        style.plot_estimates(axes, [seconds], pd.DataFrame([relative]), **look)
        if own["method"].iloc[0] == OURS:
            axes.annotate("ours", (seconds, relative.mean), (6, 0), textcoords="offset points", va="center")
    axes.axhline(1, **style.GUIDE)
    style.log_axis(axes.xaxis, (1, 3))
    narrow = axes.dataLim.y1 < 20 * axes.dataLim.y0
    style.log_axis(axes.yaxis, (1, 1.2, 1.5, 2, 3, 4, 6, 8) if narrow else (1,))
