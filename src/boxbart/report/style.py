"""The one look of all figures: colour-blind safe, and legible at a journal's width."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

COLUMN_INCHES, PAGE_INCHES = 3.4, 7.0
# Okabe and Ito's palette. Each colour has its own marker, for print in grey.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
HEAT = "viridis"
GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.7, "linestyle": "--", "zorder": 1}


def use_style() -> None:
    import seaborn as sns  # Slow, and only figures need it.

    sizes = dict.fromkeys(["axes.labelsize", "axes.titlesize", "font.size", "figure.labelsize"], 8.5)
    small = dict.fromkeys(
        ["xtick.labelsize", "ytick.labelsize", "legend.fontsize", "legend.title_fontsize"], 7.5
    )
    look = {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.color": "0.92",
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "savefig.dpi": 200,
    }
    sns.set_theme(context="paper", style="ticks", font="DejaVu Sans", rc=sizes | small | look)


def panels(rows: int = 1, columns: int = 1, height: float = 2.5, **options: Any) -> tuple[Figure, np.ndarray]:
    """A figure one column wide for a single panel, else a page wide, and its axes as a flat array."""
    figure = Figure((COLUMN_INCHES if columns == 1 else PAGE_INCHES, height * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def series_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def plot_estimates(axes: Axes, x: Any, estimates: pd.DataFrame, **style: Any) -> None:
    """Draw `mean` with bars from `low` to `high`."""
    mean = estimates["mean"].to_numpy()
    bars = np.nan_to_num([mean - estimates["low"].to_numpy(), estimates["high"].to_numpy() - mean])
    axes.errorbar(np.asarray(x), mean, bars.clip(0), elinewidth=0.7, **style)


def log_axis(axis: Axis, steps: tuple[float, ...] = (1, 2, 5)) -> None:
    """Make an axis logarithmic, with plain numbers at `steps` times each power of ten."""
    (axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale)("log")
    axis.set_major_locator(LogLocator(subs=steps, numticks=20))
    axis.set_major_formatter(FuncFormatter(lambda value, _: short_number(value)))
    axis.set_minor_formatter(NullFormatter())


def short_number(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"


def shared_legend(figure: Figure, columns: int = 5, last: tuple[str, ...] = ()) -> None:
    """One legend above the panels, with each label once and those of `last` at the end."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    labels = sorted(entries, key=lambda label: label in last)
    figure.legend([entries[label] for label in labels], labels, loc="outside upper center", ncols=columns)


def literal(text: str) -> str:
    """A user's text, kept from being read as mathematics."""
    return text.replace("$", r"\$")
