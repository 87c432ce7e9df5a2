"""What XBART's cutpoints, sweeps, trees and mtry do to its error."""

import json

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import SIMULATED, UNCHANGED, ratio

SAME = 0.03
BINNED, ADAPTIVE = "xbart_binned", "xbart_2023"
KNOBS = {"n_sweeps": "sweeps", "burn_in": "burn-in", "n_trees": "trees", "mtry": "mtry"}


@item("table", "xbart-cutpoints", "", "Binned against adaptive cutpoints", ["xbart_cutpoints"])
def cutpoints(results: Results) -> tuple[pd.DataFrame, str]:
    rows, lines = results["xbart_cutpoints"], []
    for setting, own in rows.groupby(SIMULATED, sort=False):
        errors, relative = own.groupby("method")["rmse"].mean(), ratio(own, BINNED, ADAPTIVE)
        speed = ratio(own, ADAPTIVE, BINNED, "cpu_seconds").mean
        lines.append((*setting, errors.get(ADAPTIVE), errors.get(BINNED), *relative[:3], speed))
    measured = ["adaptive RMSE", "binned RMSE", "ratio", "low", "high", "times as fast"]
    table = pd.DataFrame(lines, columns=[*SIMULATED, *measured])
    caption = "Both schemes at the 2023 settings, on the same data. The ratio is binned RMSE over adaptive."
    if (overall := ratio(rows, BINNED, ADAPTIVE)).settings:
        worse, better = (table["low"] > 1 + SAME).sum(), (table["high"] < 1 - SAME).sum()
        caption += (
            f" Over all data sets it is {overall}, and binning is "
            f"{ratio(rows, ADAPTIVE, BINNED, 'cpu_seconds').mean:.1f} times as fast. Over the {len(table)} settings it "
            f"runs from {table['ratio'].min():.2f} to {table['ratio'].max():.2f}. The 95% interval puts binning "
            f"over {SAME:.0%} worse in {worse} of them, and over {SAME:.0%} better in {better}."
        )
    return comparison.for_readers(table.drop(columns=["predictors", "noise"])), caption


@item("figure", "xbart-settings", "", "Sweeps, burn-in, trees and mtry against error", ["xbart_settings"])
def settings(results: Results) -> tuple[Figure, str]:
    rows = results["xbart_settings"]
    variants = {text: json.loads(text) for text in rows["changes"].unique() if text != UNCHANGED}
    figure, panels = style.panels(2, 2, height=2.2)
    findings = []
    for axes, (knob, name) in zip(panels, KNOBS.items(), strict=True):
        levels = {
            c[knob]: text for text, c in variants.items() if next((k for k in KNOBS if k in c), "") == knob
        }
        for index, (function, own) in enumerate(rows.groupby("function", sort=False)):
            relative = [ratio(own, text, UNCHANGED, key="changes") for text in levels.values()]
            places = [place + 0.08 * (index - 1.5) for place in range(len(levels))]
            if relative:
                look = style.series_style(index) | {
                    "label": comparison.function_name(function),
                    "linestyle": "",
                }
                style.plot_estimates(axes, places, pd.DataFrame(relative), **look)
        axes.axhline(1, **style.GUIDE)
        axes.set_xticks(range(len(levels)), list(map(str, levels)))
        axes.set(xlabel=name, ylabel="relative RMSE")
        pooled = {level: ratio(rows, text, UNCHANGED, key="changes") for level, text in levels.items()}
        if pooled:
            best = min(pooled, key=lambda level: pooled[level].mean)
            findings.append(f"{name} = {best} at {pooled[best]}")
    style.shared_legend(figure)
    return figure, (
        "RMSE of binned XBART over that at the papers' advice (the dashed line: 40 sweeps with 15 burnt in, the "
        "rule for trees, all variables), on the same data, with 95% intervals. The burn-in keeps its share as the "
        f"sweeps change. Over all functions, the best alternative in each panel is: {'; '.join(findings)}."
    )
