"""Does the warm start gain from its start, or from its number of chains?"""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import UNCHANGED
from boxbart.report.xbart.coverage import ASSUMED
from boxbart.report.xbart.coverage_changes import VARIANTS
from boxbart.study.wording import counted

MIXED_RHAT = 1.1
XBARTS_TREES = '{"n_trees": "rule"}'


def shared_rows(results: Results) -> pd.DataFrame:
    rows = pd.concat([results[ASSUMED], results[VARIANTS]]).query("estimator == 'bart'")
    return comparison.run_by_all(comparison.described(rows))


def one_many_and_warm(rows: pd.DataFrame) -> list[float]:
    """The coverage of one cold chain, of 25 and of the warm start, all with XBART's trees. Empty if one is missing."""
    wanted = [("bart_cold", XBARTS_TREES), ("bart_cold_chains", UNCHANGED), ("bart_warm", UNCHANGED)]
    coverage = rows.groupby(["method", "changes"])["coverage"].mean().to_dict()
    return [coverage[key] for key in wanted] if all(key in coverage for key in wanted) else []


@item(
    "table",
    "xbart-chains",
    "",
    "The start, or the number of chains",
    [ASSUMED, VARIANTS],
    published_only=True,
)
def chains(results: Results) -> tuple[pd.DataFrame, str]:
    rows = shared_rows(results)
    by = ["method", "changes", "label"]
    table = comparison.coverage_table(rows, by, over=["function", "kappa"]).set_index(by).sort_index()
    table["coverage in the worst setting"] = (
        rows.groupby([*by, "function", "kappa"])["coverage"].mean().groupby(by).min()
    )
    table.insert(0, "trees", rows.groupby(by)["trees"].max())
    caption = (
        "Means over Table 4's functions and κ, under the protocol that we first assumed. So that all see the same "
        f"data, the table uses only the {counted(rows['replicate'].nunique(), 'replicate')} that every method ran. "
        "The 25 cold chains together run as many iterations as the one cold chain, unless a longer burn-in is named."
    )
    if coverages := one_many_and_warm(rows):
        one, many, warm = coverages
        caption += (
            f" With XBART's number of trees, going from one cold chain to 25 changes coverage by {many - one:+.3f}, "
            f"and starting the 25 from XBART changes it by a further {warm - many:+.3f}."
        )
    return comparison.for_readers(table.reset_index().drop(columns=["method", "changes"])), caption


@item(
    "figure",
    "xbart-traces",
    "",
    "Traces and R-hat",
    ["xbart_traces"],
    shows=["function", "method"],
    follows={"changes": ["method"]},
)
def traces(results: Results) -> tuple[Figure, str]:
    rows = results["xbart_traces"].query("replicate == 0")
    shape = rows["function"].nunique(), rows["label"].nunique()
    figure, panels = style.panels(*shape, height=1.6, sharey="row", sharex="col")
    fits = (
        fit for _, own in rows.groupby("function", sort=False) for fit in own.groupby("label", sort=False)
    )
    for number, (axes, (label, fit)) in enumerate(zip(panels, fits, strict=False)):
        paths, first = fit.pivot_table("rmse", "draw", "chain"), fit.iloc[0]
        axes.plot(paths, color=style.colour(number % shape[1]), linewidth=style.line_width(0.4), alpha=0.7)
        heading = f"{style.literal(label)}\n" * (number < shape[1])
        axes.set_title(
            f"{heading}R-hat: σ {first['rhat_sigma']:.2f}, f {first['rhat_f']:.2f}", fontsize="small"
        )
        if number % shape[1] == 0:
            axes.set_ylabel(comparison.function_name(first["function"]))
    figure.supxlabel("kept draw")
    figure.supylabel("RMSE of a single draw of f")
    rhat = rows.groupby("unit")["rhat_f"].first()
    return figure, (
        f"One line per chain, on the first replicate. {_trees(rows)}R-hat is ArviZ's "
        "rank-normalised split form: for σ, "
        "and its median over test rows for f. A lone chain is compared with itself, half against half. For f it is "
        f"above {MIXED_RHAT} in {(rhat > MIXED_RHAT).sum()} of {len(rhat)} fits. Where it is, the chains have not "
        "mixed, and an interval owes its width to their disagreement and not to a converged posterior."
    )


def _trees(rows: pd.DataFrame) -> str:
    by_rule = rows["parameters"].str.contains(XBARTS_TREES.strip("{}"), regex=False)
    return "All have XBART's number of trees. " * bool(by_rule.all())
