"""Ours: other problems, the linkage graph, and larger sizes."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import (
    BARS,
    PROBLEM,
    QUANTITY_NAMES,
    SETTING,
    conditions,
    penalty_name,
    penalty_phrase,
    penalty_series,
    plot_series,
    points,
    pressure_name,
    problem_name,
    uncensored,
)
from boxbart.report.items import Results, item
from boxbart.study.statistics import exponent

_SHOWN = [*PROBLEM, "penalty", "pressure"]
_FAMILIES = {
    "nk": " The NK landscapes have nearest neighbours.",
    "spin_glass": " The spin glasses are ±J, on a periodic square lattice.",
}
PRECISION_AIM, RECALL_AIM, COST_AIM = 0.99, 0.95, 0.5


@item(
    "table", "boa-linkage", "", "The linkage graph built from all generations", ["boa_linkage"], shows=_SHOWN
)
def linkage(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results["boa_linkage"]
    cells = rows[SETTING].drop_duplicates()
    for quantity in ("evaluations", "msa", "recall", "linkage_precision", "linkage_recall"):
        cells = cells.merge(points(rows, quantity)[[*SETTING, "mean"]].rename(columns={"mean": quantity}))
    baseline = cells["evaluations"].where(cells["penalty"] == "s")
    cost = cells["evaluations"] / baseline.groupby(
        [cells[key] for key in (*PROBLEM, "pressure")], dropna=False
    ).transform("max")
    accurate = (cells["linkage_precision"] >= PRECISION_AIM) & (cells["linkage_recall"] >= RECALL_AIM)
    unknown = cells["evaluations"].isna().map({True: "censored", False: "no s-penalty to compare"})
    table = pd.DataFrame(
        {
            "problem": [problem_name(*problem) for problem in cells[PROBLEM].to_numpy()],
            "s": cells["pressure"],
            "penalty": cells["penalty"].map(penalty_name),
            "evaluations": cells["evaluations"],
            "relative to c = s": cost,
            "MSA": cells["msa"],
            "recall of all models": cells["recall"],
            "graph precision": cells["linkage_precision"],
            "graph recall": cells["linkage_recall"],
            "aim met": (accurate & (cost <= COST_AIM)).astype(object).where(cost.notna(), unknown),
        }
    )
    return table, (
        f"With {conditions(rows, but=_SHOWN)}. "
        "The graph links the pairs whose gains, summed over generations in units of D times the standard penalty, "
        "are large. This rule does not know the problem. It and the factor c = 4 were chosen on trap-5 with l = 50, "
        f"on other seeds; the other problems test them. "
        f"The aim is a precision of {PRECISION_AIM} and a recall of {RECALL_AIM} with at most "
        f"{COST_AIM} times the s-penalty's evaluations. It is met on "
        f"{table.loc[table['aim met'].eq(True), 'problem'].nunique()} of {table['problem'].nunique()} problems."
    )


@item(
    "figure",
    "boa-overlapping",
    "",
    "The penalties on overlapping problems",
    ["boa_overlapping"],
    shows=_SHOWN,
)
def overlapping(results: Results) -> tuple[Figure, str]:
    every = results["boa_overlapping"]
    looks = penalty_series(every["penalty"])
    problems = every.groupby(PROBLEM, dropna=False)
    quantities = {"recall": "recall"} | QUANTITY_NAMES
    figure, all_axes = style.panels(len(problems), len(quantities), height=2.3)
    for row, (problem, rows) in zip(all_axes.reshape(len(problems), -1), problems, strict=True):
        for axes, (quantity, name) in zip(row, quantities.items(), strict=True):
            for penalty, line in points(rows, quantity).groupby("penalty", sort=False):
                plot_series(axes, line["pressure"], line, looks[str(penalty)])
            axes.set(ylabel=name, xticks=sorted(set(rows["pressure"])))
        row[1].set(title=style.literal(problem_name(*problem)))
        style.log_axis(row[-1].yaxis)
    figure.supxlabel(pressure_name(every))
    style.shared_legend(figure, columns=6)
    families = "".join(_FAMILIES.get(problem, "") for problem in every["problem"].unique())
    return figure, (
        f"With {conditions(every, but=_SHOWN)}.{families} Each bisection has its own instance, which all penalties "
        "share, so the 95% intervals include the spread between instances."
    )


@item(
    "figure",
    "boa-scaling",
    "",
    "Growth with the problem's size",
    ["boa_scaling"],
    shows=["length", "penalty"],
)
def scaling(results: Results) -> tuple[Figure, str]:
    rows = results["boa_scaling"]
    figure, all_axes = style.panels(1, 3)
    looks, fits = penalty_series(rows["penalty"]), []
    for penalty, runs in rows.groupby("penalty", sort=False):
        for axes, (quantity, label) in zip(
            all_axes, (QUANTITY_NAMES | {"population": "population n"}).items(), strict=True
        ):
            line = points(runs, quantity)
            plot_series(axes, line["length"], line, looks[str(penalty)], quantity == "population")
            axes.set(xlabel="length l", ylabel=label)
        bisections = uncensored(runs).groupby(["length", "replicate"])["evaluations"].mean().reset_index()
        power, margin = exponent(bisections["length"], bisections["evaluations"])
        if pd.notna(power):
            fits.append(
                f"{power:.2f}{f' ± {margin:.2f}' * pd.notna(margin)} with {penalty_phrase(str(penalty))}"
            )
    for axis in [axes.xaxis for axes in all_axes] + [axes.yaxis for axes in all_axes[1:]]:
        style.log_axis(axis)
    for axes in all_axes:
        axes.set_xticks(sorted(set(rows["length"])))
    style.shared_legend(figure)
    growth = f" Evaluations grow as l to the power {' and '.join(fits)} (least squares, 95% interval)."
    return figure, f"On {conditions(rows, but=['length', 'penalty'])}.{growth * bool(fits)} {BARS}"
