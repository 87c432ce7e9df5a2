"""Methods side by side, on the data sets that they share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.tables import LOWEST, STANDARD_ERROR, with_gaps_not_run
from boxbart.study.statistics import estimate, interval, refuse_pooling
from boxbart.study.wording import level_name
from boxbart.study.xbart.cells import MethodCell, SimulatedCell

SIMULATED = ["function", "n", "p", "kappa", "predictors", "noise"]
REAL = ["source", "data"]
PEERS = ("authors_xbart", "stochtree")
"""Other implementations of XBART. They run only where installed, and on fewer data sets."""
OURS = "bart_default"
"""Not a method of the papers. It has a column in their tables, and stays out of their rankings."""
METHOD = ["method", "changes"]
UNCHANGED = "{}"  # The `changes` of a preset as it stands.
NO_PUBLISHED_VALUE = "no published value on file"
TIMES = "Times are CPU seconds for tuning, fitting and predicting, without compilation."


class Ratio(NamedTuple):
    """A geometric mean over data sets with its 95% interval, and in how many settings it is below 1."""

    mean: float
    low: float
    high: float
    below: int
    settings: int

    def __str__(self) -> str:
        bounds = f" (95% interval {self.low:#.3g} to {self.high:#.3g})" if np.isfinite(self.low) else ""
        return f"{self.mean:#.3g}{bounds}"


NO_RATIO = Ratio(np.nan, np.nan, np.nan, 0, 0)


def setting_of(rows: pd.DataFrame) -> list[str]:
    """The settings that identify a problem."""
    simulated = [name for name in SimulatedCell.model_fields if name not in MethodCell.model_fields]
    return REAL if "data" in rows else [name for name in simulated if name in rows]


def unchanged(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["changes"] == UNCHANGED]


def function_name(function: str) -> str:
    return level_name("function", function)


def for_readers(table: pd.DataFrame) -> pd.DataFrame:
    """Settings under the names that the papers give them."""
    if "function" in table:
        table = table.assign(function=table["function"].map(function_name))
    if "kappa" in table and (table["kappa"] % 1 == 0).all():
        table = table.astype({"kappa": int})
    names = {
        "kappa": "κ",
        "rmse": "RMSE",
        "cpu_seconds": "seconds",
        "interval_length": "length",
        "label": "method",
    }
    return table.rename(columns=names)


def described(rows: pd.DataFrame) -> pd.DataFrame:
    """Tell a preset's variants apart, by adding their changes to the label."""

    def suffix(changes: str) -> str:
        return "".join(f", {name} = {value}" for name, value in json.loads(changes).items())

    return rows.assign(label=rows["label"] + rows["changes"].map(suffix).astype(str))


def ratio(
    rows: pd.DataFrame, method: str, reference: str, column: str = "rmse", key: str = "method"
) -> Ratio:
    """One method's values over another's, paired by data set, as a geometric mean over all of the rows' problems."""
    setting = setting_of(rows)
    refuse_pooling(rows[rows[key].isin([method, reference])], [*setting, key])
    wide = (
        rows.groupby([*setting, "replicate", key], dropna=False)[column]
        .mean()
        .unstack()
        .reindex(columns=[method, reference])
    )
    logs = np.log(wide.iloc[:, 0] / wide.iloc[:, 1]).dropna()
    if logs.empty:
        return NO_RATIO
    by_setting = logs.groupby(level=setting, dropna=False).mean()
    # The splits of a real data set share rows, so there the sets are the independent units.
    units = (by_setting if setting == REAL and len(by_setting) > 1 else logs).to_numpy()
    mean, low, high = np.exp(interval(units))
    return Ratio(mean, low, high, int((by_setting < 0).sum()), len(by_setting))


def coverage_table(rows: pd.DataFrame, by: list[str], over: Sequence[str] = ()) -> pd.DataFrame:
    """Mean coverage with its 95% interval over replicates, then mean length, RMSE and time."""
    table = (
        estimate(rows, by, "coverage", over).rename(columns={"mean": "coverage"}).drop(columns="replicates")
    )
    table[["low", "high"]] = table[["low", "high"]].clip(0, 1)
    return table.join(rows.groupby(by)[["interval_length", "rmse", "cpu_seconds"]].mean(), on=by)


def methods_table(rows: pd.DataFrame, shown: Sequence[str]) -> pd.DataFrame:
    """A column for each method: the mean RMSE in each setting, and below those the mean times.

    Further columns give the standard errors of the RMSE, and the method with the lowest mean.
    """
    setting = list(dict.fromkeys([*shown, *(c for c in setting_of(rows) if rows[c].nunique() > 1)]))
    rows = described(rows)
    refuse_pooling(rows, [*setting, "label"])
    order, labels = pd.MultiIndex.from_frame(rows[setting].drop_duplicates()), rows["label"].unique()
    blocks = []
    for quantity, column in (("RMSE", "rmse"), ("seconds", "cpu_seconds")):
        cells = rows.groupby([*setting, "label"])[column]
        means, errors, counts = (
            cells.agg(how).unstack().reindex(order)[labels] for how in ("mean", "sem", "count")
        )
        # A mean over fewer replicates is of other data, and so is no contender.
        contenders = means.where(counts.eq(counts.max(axis=1), axis=0))
        lowest = contenders.fillna(np.inf).idxmin(axis=1).where(contenders.count(axis=1) > 1)
        spread = [errors.add_suffix(STANDARD_ERROR)] * (column == "rmse")
        block = pd.concat([means, *spread, lowest.rename(LOWEST)], axis=1).reset_index()
        blocks.append(block.assign(quantity=quantity)[["quantity", *block]])
    return with_gaps_not_run(for_readers(pd.concat(blocks)))


def marked_as_ours(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(label=rows["label"].mask(rows["method"] == OURS, rows["label"] + " (ours)"))


def without_ours(rows: pd.DataFrame) -> pd.DataFrame:
    """All rows, if there are no others."""
    return rows if (ours := rows["method"] == OURS).all() else rows[~ours]


def papers_table(rows: pd.DataFrame, shown: Sequence[str], xbart: str) -> tuple[pd.DataFrame, str]:
    """One of the papers' comparisons with our default beside it, and who wins. `xbart` is the paper's preset."""
    findings = [winners(without_ours(rows))]
    if (relative := ratio(unchanged(rows), OURS, xbart)).settings:
        findings.append(
            "BARTRegressor() is ours and not the paper's, so it is left out of that count and of all claims and "
            f"scores. Its RMSE is {relative} times that of the paper's XBART, and is the lower in "
            f"{relative.below} of {relative.settings} settings."
        )
    return methods_table(marked_as_ours(rows), shown), " ".join(findings)


def run_by_all(rows: pd.DataFrame, with_peers: bool = False) -> pd.DataFrame:
    """The rows of the data sets on which the most methods ran: averages over different ones would not compare."""
    if not with_peers and not (peer := rows["estimator"].isin(PEERS)).all():
        rows = rows[~peer]
    methods = rows.groupby([*setting_of(rows), "replicate"], dropna=False)["label"].transform("nunique")
    return rows[methods == methods.max()]


def winners(rows: pd.DataFrame) -> str:
    shared = run_by_all(described(rows))
    errors = shared.groupby([*setting_of(rows), "label"], dropna=False)["rmse"].mean().unstack()
    counts = errors.idxmin(axis=1).value_counts()
    listed = "; ".join(f"{label} in {count}" for label, count in counts.items())
    left_out = rows["estimator"].isin(PEERS) & ~rows["estimator"].isin(shared["estimator"])
    which = " that all methods ran" * (len(shared) < len(rows[~left_out]))
    peers = (
        " This leaves out the other implementations of XBART, which may have fewer replicates; a table of their own "
        "compares them with ours on the same data."
    )
    return f"Of {len(errors)} settings{which}, the lowest mean RMSE goes to: {listed}.{peers * bool(left_out.any())}"


def method_styles(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    labels = rows["label"].unique()
    return {label: style.series_style(n) | {"label": style.literal(label)} for n, label in enumerate(labels)}


def accuracy_against_time(groups: Mapping[str, pd.DataFrame]) -> tuple[Figure, str]:
    """A panel for each group that has rows, with each method's RMSE relative to the first method's."""
    groups = {title: run_by_all(described(without_ours(rows))) for title, rows in groups.items() if len(rows)}
    styles = method_styles(pd.concat(groups.values()))
    reference = next(iter(styles))
    columns = min(len(groups), 2)
    figure, panels = style.panels(-(-len(groups) // columns), columns, height=2.5 if len(groups) > 2 else 3.2)
    for axes, (title, rows) in zip(panels, groups.items(), strict=False):
        for label, own in rows.groupby("label", sort=False):
            relative = pd.DataFrame([ratio(rows, label, reference, key="label")])
            seconds = np.exp(np.log(own["cpu_seconds"]).mean())
            style.plot_estimates(
                axes, [seconds], relative, linestyle="", markersize=style.marker_size(1.4), **styles[label]
            )
        axes.axhline(1, **style.GUIDE)
        narrow = axes.dataLim.x1 < 20 * axes.dataLim.x0
        style.log_axis(axes.xaxis, (1, 2, 5) if narrow else (1, 3))
        axes.set(title=style.literal(title), xlabel="CPU seconds", ylabel="relative RMSE")
    for axes in panels[len(groups) :]:
        axes.remove()
    style.shared_legend(figure, columns=2 * columns)
    return figure, (
        f"RMSE over that of {reference}, and time, both as geometric means over the data sets that all methods "
        f"ran. {TIMES}"
    )
