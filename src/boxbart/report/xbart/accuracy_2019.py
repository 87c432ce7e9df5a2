"""The 2019 paper's comparisons."""

from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import METHOD, NO_PUBLISHED_VALUE, SIMULATED, TIMES

SHOWN = ["function", "n", "kappa"]


@item(
    "table",
    "xbart2019-table3",
    "Table 3",
    "Accuracy and time",
    ["xbart2019_accuracy"],
    shows=[*SIMULATED, *METHOD],
)
def table3(results: Results) -> tuple[pd.DataFrame, str]:
    table, findings = comparison.papers_table(results["xbart2019_accuracy"], SHOWN, "xbart_2019")
    return table, (
        f"Means over replicates; RMSE is against the true f. {findings} {TIMES} There is {NO_PUBLISHED_VALUE}."
    )


@item(
    "figure",
    "xbart2019-accuracy-time",
    "",
    "Table 3 as accuracy against time",
    ["xbart2019_accuracy"],
    shows=[*SHOWN, *METHOD],
)
def accuracy_time(results: Results) -> tuple[Figure, str]:
    rows = comparison.described(comparison.marked_as_ours(results["xbart2019_accuracy"]))
    styles = comparison.method_styles(rows)
    figure, panels = style.panels(rows["kappa"].nunique(), rows["function"].nunique(), 2.3, sharex=True)
    cells = product(sorted(set(rows["kappa"])), rows["function"].unique())
    for axes, (kappa, function) in zip(panels, cells, strict=True):
        cell = rows[(rows["kappa"] == kappa) & (rows["function"] == function)]
        axes.set_visible(not cell.empty)
        for label, own in cell.groupby("label", sort=False):
            sizes = own.groupby("n")
            errors = sizes["rmse"].agg(mean="mean", low="min", high="max")
            style.plot_estimates(axes, sizes["cpu_seconds"].mean(), errors, **styles[label])
        style.log_axis(axes.xaxis, (1,))
        axes.margins(0.1)
        axes.set(title=style.literal(f"{comparison.function_name(function)}, κ = {kappa:g}"), ylim=(0, None))
    figure.supxlabel("CPU seconds")
    figure.supylabel("RMSE")
    style.shared_legend(figure, columns=4)
    lines = " A line joins a method's sample sizes, which grow to the right." * (rows["n"].nunique() > 1)
    return figure, f"Lower left is better. Bars span the replicates.{lines} {TIMES}"


@item(
    "table",
    "xbart2019-bart",
    "Supplement",
    "XBART against BART MCMC",
    ["xbart2019_bart"],
    shows=[*SIMULATED, *METHOD],
)
def against_bart(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results["xbart2019_bart"]
    return comparison.methods_table(rows, SHOWN), (
        f"Both samplers are ours, so the times compare two tuned implementations and not the paper's programs. "
        f"{comparison.winners(rows)} {TIMES} There is {NO_PUBLISHED_VALUE}."
    )
