"""hBOA on the hierarchical trap: Figure 17."""

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import penalty_name
from boxbart.report.items import Results, item

VARIANT = ["selection", "pressure", "penalty"]
LEVELS = ("within triples", "within nines", "across nines")


def link_shares(rows: pd.DataFrame) -> np.ndarray:
    """For each pair of variables, the share of runs whose last model links them. NaN if all are censored."""
    length, runs = rows["length"].iloc[0], rows.dropna(subset="run").groupby(["unit", "run"]).ngroups
    edges = rows[["parent", "child"]].dropna().astype(int)
    counts = np.zeros((length, length))
    np.add.at(counts, (edges["parent"], edges["child"]), 1)
    return (counts + counts.T) / (runs or np.nan)


def shares_by_level(rows: pd.DataFrame) -> pd.DataFrame:
    """Per variant, the mean share at each level, and the `clarity`: the share of edges inside a block of nine."""
    summary = {}
    for variant, runs in rows.groupby(VARIANT, sort=False):
        shares = link_shares(runs)
        i, j = np.triu_indices(len(shares), 1)
        level, pairs = (i // 3 != j // 3).astype(int) + (i // 9 != j // 9), pd.Series(shares[i, j])
        by_level = {name: pairs[level == index].mean() for index, name in enumerate(LEVELS)}
        summary[variant] = by_level | {"clarity": pairs[level < 2].sum() / (pairs.sum() or np.nan)}
    return pd.DataFrame.from_dict(summary, orient="index", columns=[*LEVELS, "clarity"])


@item(
    "figure",
    "boa-fig17",
    "Figure 17",
    "The structure that hBOA finds in the hierarchical trap",
    ["boa_hierarchy"],
    ["boa_hierarchy_shares"],
)
def link_maps(results: Results) -> tuple[Figure, str]:
    rows = results["boa_hierarchy"]
    summary = shares_by_level(rows)
    schemes = [
        list(group.groupby(VARIANT, sort=False))
        for _, group in rows.groupby(["selection", "penalty"], sort=False)
    ]
    figure, all_axes = style.panels(max(map(len, schemes)), len(schemes), height=2.4)
    for column, variants in zip(all_axes.reshape(-1, len(schemes)).T, schemes, strict=True):
        for axes, ((selection, pressure, penalty), runs) in zip(column, variants, strict=False):
            image = axes.imshow(link_shares(runs), norm=PowerNorm(0.5, 0, 1))
            setting = (
                f"truncation, τ = {pressure}%"
                if selection == "truncation"
                else f"s = {pressure}, {penalty_name(penalty)}"
            )
            levels = " / ".join(
                f"{share:.3f}" for share in summary.loc[[(selection, pressure, penalty)], LEVELS].iloc[0]
            )
            censored = runs.loc[runs["censored"], "unit"].nunique()
            note = f"\n{censored} censored" if censored else ""
            axes.set(title=setting, xlabel=levels + note, xticks=[0, 9, 18], yticks=[0, 9, 18])
            axes.grid(False)
    figure.colorbar(image, ax=all_axes, shrink=0.7, label="share of runs", ticks=[0, 0.05, 0.2, 0.5, 1])
    published = "; ".join(
        f"{share.low:g} to {share.high:g} {share.level}"
        + ("" if share.penalty == "either" else f" ({penalty_name(share.penalty)})")
        for share in results.published("boa_hierarchy_shares").itertuples()
    )
    return figure, (
        "For each pair of variables, the share of runs whose last model links them, on a square-root colour scale. "
        f"Under each map are its means {LEVELS[0]} / {LEVELS[1]} / {LEVELS[2]}. "
        f"The paper's, read by eye, are: {published}. It does not show truncation."
    )
