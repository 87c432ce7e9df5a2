"""hBOA on the hierarchical trap: Figure 17."""

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.boa.points import conditions, penalty_name
from boxbart.report.items import Results, item
from boxbart.study.statistics import refuse_pooling
from boxbart.study.wording import listed

VARIANT = ["selection", "pressure", "penalty"]
LEVELS = ("within triples", "within nines", "across nines")


def link_shares(rows: pd.DataFrame) -> np.ndarray:
    """For each pair of variables, the share of runs whose last model links them. NaN if all are censored."""
    length, runs = rows["length"].iloc[0], rows.dropna(subset="run").groupby(["unit", "run"]).ngroups
    edges = rows[["parent", "child"]].dropna().astype(int)
    counts = np.zeros((length, length))
    np.add.at(counts, (edges["parent"], edges["child"]), 1)
    return (counts + counts.T) / (runs or np.nan)


def shares_by_level(rows: pd.DataFrame) -> dict[str, float]:
    """One variant's mean share over the pairs of each level."""
    shares = link_shares(rows)
    i, j = np.triu_indices(len(shares), 1)
    level, pairs = (i // 3 != j // 3).astype(int) + (i // 9 != j // 9), pd.Series(shares[i, j])
    return {name: pairs[level == index].mean() for index, name in enumerate(LEVELS)}


def shares_by_bisection(rows: pd.DataFrame) -> pd.DataFrame:
    keys = [*VARIANT, "replicate", "unit"]
    bisections = [(*key, *shares_by_level(runs).values()) for key, runs in rows.groupby(keys)]
    return pd.DataFrame(bisections, columns=[*keys, *LEVELS])


@item(
    "figure",
    "boa-fig17",
    "Figure 17",
    "The structure that hBOA finds in the hierarchical trap",
    ["boa_hierarchy"],
    ["boa_hierarchy_shares"],
    shows=VARIANT,
)
def link_maps(results: Results) -> tuple[Figure, str]:
    rows = results["boa_hierarchy"]
    refuse_pooling(rows, VARIANT)
    nested = rows["problem"].iloc[0] == "hierarchical_trap"
    schemes = [
        list(group.groupby(VARIANT, sort=False))
        for _, group in rows.groupby(["selection", "penalty"], sort=False)
    ]
    figure, all_axes = style.panels(max(map(len, schemes)), len(schemes), height=2.4)
    for column, variants in zip(all_axes.reshape(-1, len(schemes)).T, schemes, strict=True):
        for axes, (variant, runs) in zip(column, variants, strict=False):
            image = axes.imshow(link_shares(runs), norm=PowerNorm(0.5, 0, 1))
            levels = " / ".join(f"{share:.3f}" for share in shares_by_level(runs).values())
            censored = runs.loc[runs["censored"], "unit"].nunique()
            note = f"\n{censored} censored" if censored else ""
            ticks = np.linspace(0, runs["length"].iloc[0], 3, endpoint=False, dtype=int)
            axes.set(title=_title(*variant), xlabel=levels * nested + note, xticks=ticks, yticks=ticks)
            axes.grid(False)
        for axes in column[len(variants) :]:
            axes.set_axis_off()
    figure.colorbar(image, ax=all_axes, shrink=0.7, label="share of runs", ticks=[0, 0.05, 0.2, 0.5, 1])
    caption = (
        (
            f"On {conditions(rows, but=VARIANT)}. For each pair of variables, the share of runs whose last model links "
            "them, on a square-root colour scale."
        )
        + f" The three numbers under a map are its mean shares {listed(LEVELS)}, where a nine is a block of nine bits."
        * nested
    )
    if len(results.as_published()["boa_hierarchy"].query("problem == 'hierarchical_trap' and length == 27")):
        published = "; ".join(
            f"{share.low:g} to {share.high:g} {share.level}"
            + ("" if share.penalty == "either" else f" ({penalty_name(str(share.penalty))})")
            for share in results.published("boa_hierarchy_shares").itertuples()
        )
        caption += f" The paper's shares, read by eye, are: {published}."
        if (rows["selection"] == "truncation").any():
            caption += " The truncation panels are our addition: the paper discusses that case, but has no map of it."
    return figure, caption


def _title(selection: str, pressure: int, penalty: str) -> str:
    if selection == "truncation":
        return f"truncation, τ = {pressure}%" + style.literal(f", {penalty_name(penalty)}") * (
            penalty != "standard"
        )
    scheme = f"{selection}\n" * (selection != "tournament")
    return style.literal(f"{scheme}s = {pressure}, {penalty_name(penalty)}")
