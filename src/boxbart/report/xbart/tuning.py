"""What XBART's cutpoints, sweeps, trees and mtry do to its error."""

import json

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import UNCHANGED, ratio

SAME = 0.03
BINNED, ADAPTIVE = "xbart_binned", "xbart_2023"
_SETTING = ["function", "n", "p", "kappa"]
_BURNT_SHARE = 15 / 40
_OTHER = "other changes"
KNOBS = {"n_sweeps": "sweeps", "burn_in": "burn-in", "n_trees": "trees", "mtry": "mtry"}


@item(
    "table",
    "xbart-cutpoints",
    "",
    "Binned against adaptive cutpoints",
    ["xbart_cutpoints"],
    shows=[*_SETTING, "method"],
)
def cutpoints(results: Results) -> tuple[pd.DataFrame, str]:
    rows, lines = results["xbart_cutpoints"], []
    for setting, own in rows.groupby(_SETTING, sort=False):
        errors, relative = own.groupby("method")["rmse"].mean(), ratio(own, BINNED, ADAPTIVE)
        speed = ratio(own, ADAPTIVE, BINNED, "cpu_seconds").mean
        lines.append((*setting, errors.get(ADAPTIVE), errors.get(BINNED), *relative[:3], speed))
    measured = ["adaptive RMSE", "binned RMSE", "ratio", "low", "high", "times as fast"]
    table = pd.DataFrame(lines, columns=[*_SETTING, *measured])
    for label, own in rows[~rows["method"].isin([BINNED, ADAPTIVE])].groupby("label", sort=False):
        table = table.join(own.groupby(_SETTING)["rmse"].mean().rename(f"RMSE of {label}"), on=_SETTING)
    caption = "Both schemes at the 2023 settings, on the same data. The ratio is binned RMSE over adaptive."
    if (overall := ratio(rows, BINNED, ADAPTIVE)).settings:
        worse, better = (table["low"] > 1 + SAME).sum(), (table["high"] < 1 - SAME).sum()
        caption += (
            f" As a geometric mean over all data sets it is {overall}, and binning is "
            f"{ratio(rows, ADAPTIVE, BINNED, 'cpu_seconds').mean:.1f} times as fast. Over the {len(table)} settings it "
            f"runs from {table['ratio'].min():.2f} to {table['ratio'].max():.2f}. The 95% interval puts binning "
            f"over {SAME:.0%} worse in {worse} of them, and over {SAME:.0%} better in {better}."
        )
    return comparison.for_readers(table), caption


@item(
    "figure",
    "xbart-settings",
    "",
    "Sweeps, burn-in, trees and mtry against error",
    ["xbart_settings"],
    shows=["function", "changes"],
)
def settings(results: Results) -> tuple[Figure, str]:
    rows = results["xbart_settings"]
    variants = _variants(rows)
    figure, panels = style.panels(-(-len(variants) // 2), 2, height=2.2)
    findings = []
    for axes, (name, levels) in zip(panels, variants.items(), strict=False):
        for index, (function, own) in enumerate(rows.groupby("function", sort=False)):
            relative = [ratio(own, text, UNCHANGED, key="changes") for text in levels.values()]
            places = [place + 0.08 * (index - 1.5) for place in range(len(levels))]
            if relative:
                label = style.literal(comparison.function_name(function))
                look = style.series_style(index) | {"label": label, "linestyle": ""}
                style.plot_estimates(axes, places, pd.DataFrame(relative), **look)
        axes.axhline(1, **style.GUIDE)
        axes.set_xticks(range(len(levels)), list(map(style.literal, levels)))
        axes.set(xlabel=name, ylabel="relative RMSE")
        overall = {level: ratio(rows, text, UNCHANGED, key="changes") for level, text in levels.items()}
        if name != _OTHER and (paired := [level for level in overall if overall[level].settings]):
            best = min(paired, key=lambda level: overall[level].mean)
            findings.append(f"{name} = {best} at {overall[best]}")
    for axes in panels[len(variants) :]:
        axes.remove()
    style.shared_legend(figure)
    best_ones = f" As a geometric mean over all functions, the best in each panel is: {'; '.join(findings)}."
    return figure, (
        f"RMSE of {rows['label'].iloc[0]} with one change over that without (the dashed line), on the same data, with "
        "95% intervals. The papers advise 40 sweeps with 15 burnt in, the rule for trees and all variables. The "
        f"burn-in keeps its share as the sweeps change.{best_ones * bool(findings)}"
    )


def _variants(rows: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each panel, the `changes` at each tick. Those that turn no single knob share a last panel."""
    panels: dict[str, dict[str, str]] = {name: {} for name in KNOBS.values()}
    for text in rows.loc[rows["changes"] != UNCHANGED, "changes"].unique():
        changes = turned = json.loads(text)
        sweeps, burn_in = changes.get("n_sweeps"), changes.get("burn_in")
        if sweeps and burn_in == round(sweeps * _BURNT_SHARE):
            turned = {name: value for name, value in changes.items() if name != "burn_in"}
        (knob, level), *more = turned.items()
        if knob in KNOBS and not more and str(level) not in panels[KNOBS[knob]]:
            panels[KNOBS[knob]][str(level)] = text
        else:
            panels.setdefault(_OTHER, {})[
                "\n".join(f"{name} = {value}" for name, value in changes.items())
            ] = text
    return panels
