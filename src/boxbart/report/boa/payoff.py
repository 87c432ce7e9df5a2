"""Does model accuracy pay? The evaluations that two uses of the network save, against its MSA."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import BARS, SETTING, conditions, penalty_name, penalty_series
from boxbart.report.items import Results, item
from boxbart.report.tables import display
from boxbart.study.statistics import Interval, estimate, interval

_AIDS = {"local_search": "local search", "surrogate": "the surrogate"}
_CELL = ["penalty", "pressure"]


@item("figure", "boa-accuracy-pays", "", "Does model accuracy pay?", ["boa_aided"], shows=[*_CELL, "aid"])
def payoff(results: Results) -> tuple[Figure, str]:
    rows = results["boa_aided"]
    aided, looks = with_savings(rows), penalty_series(rows["penalty"])
    figure, all_axes = style.panels(1, len(_AIDS), height=2.8, sharex=True, sharey=True)
    for axes, (aid, name) in zip(all_axes, _AIDS.items(), strict=True):
        runs = aided[aided["aid"] == aid]
        savings, accuracy = (estimate(runs, _CELL, quantity) for quantity in ("log_saving", "msa"))
        savings[["mean", "low", "high"]] = np.exp(savings[["mean", "low", "high"]])
        for penalty, cells in savings.groupby("penalty", sort=False):
            style.plot_estimates(
                axes, accuracy["mean"][cells.index], cells, linestyle="none", **looks[str(penalty)]
            )
        axes.axhline(1, **style.GUIDE)
        axes.set(title=name, xlabel="MSA")
        style.log_axis(axes.yaxis)
    all_axes[0].set(ylabel="saving in evaluations (×)")
    style.shared_legend(figure)
    sizes = ", ".join(map(str, sorted(set(rows["pressure"]))))
    conclusions = " ".join(conclusion(name, aided[aided["aid"] == aid]) for aid, name in _AIDS.items())
    return figure, (
        f"{conclusions} On {conditions(rows, but=_CELL)}, with a point for each penalty and s = {sizes}. A saving is "
        "the evaluations of plain BOA over those with the aid, each at its own bisected population, and MSA is that "
        "of the aided runs. A family is a variable with its parents, nine at most. Local search gives each "
        "generation's best string the best setting of each family. The surrogate is a sum of one table for each "
        "family, and stands in for nine tenths of the evaluations after the first population. Accuracy is said to "
        "pay if the saving rises with MSA between penalties at the same s, by the 95% interval of the slope of its "
        f"logarithm. {BARS}"
    )


def with_savings(rows: pd.DataFrame) -> pd.DataFrame:
    """The aided bisections, each against the plain one of its replicate. A censored one removes its cell."""
    rows = rows[~rows.groupby([*SETTING, "aid"], dropna=False)["censored"].transform("any").astype(bool)]
    plain = rows.loc[rows["aid"] == "none", [*_CELL, "replicate", "evaluations"]]
    aided = rows[rows["aid"] != "none"].merge(plain.rename(columns={"evaluations": "plain"}))
    return aided.assign(log_saving=np.log(aided["plain"] / aided["evaluations"])).dropna(subset="msa")


def slope(runs: pd.DataFrame) -> Interval:
    """Of the log saving on MSA among the penalties of one pressure, with each replicate as one estimate."""
    x, y = (
        runs[name] - runs.groupby(["replicate", "pressure"])[name].transform("mean")
        for name in ("msa", "log_saving")
    )
    sums = pd.DataFrame({"xy": x * y, "xx": x * x}).groupby(runs["replicate"]).sum().query("xx > 0")
    return interval(sums["xy"] / sums["xx"])


def conclusion(aid: str, runs: pd.DataFrame) -> str:
    rise = slope(runs)
    if np.isnan(rise.low):
        return f"With {aid} there are too few runs to say whether accuracy pays."
    verdict = "pays" if rise.low > 0 else "costs" if rise.high < 0 else "makes no clear difference"
    factor, low, high = (f"{np.exp(bound / 10):.2f}" for bound in rise)
    cells = runs.groupby(_CELL)[["evaluations", "msa"]].mean().reset_index()
    cheapest = cells.sort_values("evaluations").iloc[0]
    return (
        f"With {aid}, accuracy {verdict}: 0.1 more MSA multiplies the saving by {factor} ({low} to {high}). "
        f"The fewest evaluations, {display(cheapest['evaluations'])}, come at an MSA of {cheapest['msa']:.2f} "
        f"({penalty_name(cheapest['penalty'])}, s = {cheapest['pressure']})."
    )
