"""The 2023 paper's Table 4, its scorecard rows, and a diagnosis of those that differ."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.comparison import NO_PUBLISHED_VALUE, UNCHANGED
from boxbart.study import scorecard
from boxbart.study.statistics import estimate

TABLE, VARIANTS, PUBLISHED = "xbart2023_coverage", "xbart_coverage_variants", "xbart_intervals"
SETTING = ["function", "n", "kappa"]
QUANTITIES = ("coverage", "interval_length", "rmse")
XBARTS_TREES = '{"n_trees": "rule"}'
# Each preset, and the published method that it stands for.
SCORED = {"xbart_2023": "xbart", "bart_cold": "bart", "bart_warm": "warm_start"}
VARIED = SCORED | {"xbart_binned": "xbart"}
TITLES = {"xbart": "XBART", "bart": "one cold chain", "warm_start": "warm start"}
_MEANINGS = {
    UNCHANGED: "binned cutpoints",
    XBARTS_TREES: "XBART's number of trees",
    '{"alpha": 0.5}': "a heavier no-split weight (α = 0.5)",
    '{"alpha": 0.1}': "a far heavier no-split weight (α = 0.1)",
    '{"tau": 0.3}': "the 2019 paper's fixed τ",
    '{"mtry": "sqrt"}': "mtry = √p",
    '{"n_xbart_runs": 25}': "an XBART run of its own for each chain",
}


def _estimates(rows: pd.DataFrame, methods: dict[str, str]) -> pd.DataFrame:
    """Our values for the published table's problems, under its names for the methods."""
    rows = rows.query(
        "p == 30 and predictors == 'independent' and noise == 'gaussian' and method in @methods"
    )
    by = [*SETTING, "method", "changes"]
    ours = pd.concat(estimate(rows, by, quantity).assign(quantity=quantity) for quantity in QUANTITIES)
    return ours.assign(method=ours["method"].map(methods).astype(str)).rename(columns={"mean": "ours"})


def _scored(results: Results, ours: pd.DataFrame) -> pd.DataFrame:
    published = results.published(PUBLISHED).rename(columns={"value": "published"}).astype({"kappa": float})
    return scorecard.score(published.merge(ours, on=[*SETTING, "method", "quantity"], how="left"))


def compare(results: Results) -> pd.DataFrame:
    """One scored row for each published value."""
    return _scored(results, _estimates(results[TABLE].query("changes == @UNCHANGED"), SCORED))


def compare_variants(results: Results) -> pd.DataFrame:
    scored = _scored(results, _estimates(results[VARIANTS], VARIED)).dropna(subset="ours")
    return scored.assign(variant=[_MEANINGS.get(changes, changes) for changes in scored["changes"]])


@item("table", "xbart2023-table4", "Table 4", "Intervals for f", [TABLE], [PUBLISHED])
def table4(results: Results) -> tuple[pd.DataFrame, str]:
    rows, by = comparison.described(results[TABLE]), [*SETTING, "method", "label"]
    table = comparison.coverage_table(rows, by)
    scored = compare(results).dropna(subset="ours")
    published = scored.set_index([*SETTING, "method", "quantity"])["published"].to_dict()
    keys = list(zip(*(table[column] for column in SETTING), table.pop("method").map(SCORED), strict=True))
    for quantity, name in zip(QUANTITIES, ("coverage", "length", "RMSE"), strict=True):
        values = [published.get((*key, quantity)) for key in keys]
        table[f"published {name}"] = [NO_PUBLISHED_VALUE if v is None else f"{v:.2f}" for v in values]
    return comparison.for_readers(table), (
        "Coverage (with its 95% interval over replicates) and mean length of pointwise 95% intervals on fresh rows, "
        "RMSE, and CPU seconds. XBART's intervals are quantiles of its kept sweeps. The published values are "
        f"second-hand, and {(scored['verdict'] == scorecard.AGREES).sum()} of the {len(scored)} that were run agree."
    )


@item("figure", "xbart2023-coverage", "", "Table 4's coverage beside ours", [TABLE, VARIANTS], [PUBLISHED])
def coverage(results: Results) -> tuple[Figure, str]:
    scored, variants = (f(results).query("quantity == 'coverage'") for f in (compare, compare_variants))
    names = dict.fromkeys(_setting_names(scored))
    place = {name: number for number, name in enumerate(names)}
    figure, panels = style.panels(1, len(TITLES), height=3, sharex=True, sharey=True)
    for axes, (method, title) in zip(panels, TITLES.items(), strict=True):
        own, fewer = (f[f["method"] == method] for f in (scored, variants.query("changes == @XBARTS_TREES")))
        axes.plot(own["published"], _setting_names(own).map(place), "kx", markersize=5, label="published")
        for index, (label, rows) in enumerate(
            {"ours": own, "ours, with XBART's number of trees": fewer}.items()
        ):
            bars = [(rows["ours"] - rows["low"]).fillna(0), (rows["high"] - rows["ours"]).fillna(0)]
            look = style.series_style(index) | {"linestyle": "", "elinewidth": 0.7, "label": label}
            if len(rows):
                axes.errorbar(rows["ours"], _setting_names(rows).map(place) + 0.15, xerr=bars, **look)
        axes.axvline(0.95, **style.GUIDE)
        axes.set(title=title, xlabel="coverage", xlim=(0.45, 1.02), ylim=(len(place) - 0.4, -0.5))
    panels[0].set_yticks(list(place.values()), list(place))
    style.shared_legend(figure)
    return figure, "The dashed line is the nominal 95%. Bars are 95% intervals over replicates."


def _setting_names(rows: pd.DataFrame) -> pd.Series:
    pairs = zip(rows["function"], rows["kappa"], strict=True)
    return pd.Series([f"{comparison.function_name(f)}, κ = {kappa:g}" for f, kappa in pairs], rows.index, str)


@item("table", "xbart2023-diagnosis", "", "Why rows of Table 4 differ", [TABLE, VARIANTS], [PUBLISHED])
def diagnosis(results: Results) -> tuple[pd.DataFrame, str]:
    scored, variants = compare(results), compare_variants(results)
    differing, key = scored[scored["verdict"] == scorecard.DIFFERS], [*SETTING, "method", "quantity"]
    findings = [
        _diagnose(row, variants[(variants[key] == row[key]).all(axis=1)]) for _, row in differing.iterrows()
    ]
    table = differing[["method", "quantity", "published", "ours"]].assign(
        method=differing["method"].map(TITLES), diagnosis=findings
    )
    table.insert(1, "setting", _setting_names(differing))
    return table, " ".join(
        [
            "Each method was rerun on the same data with one change at a time, to a setting that the table does "
            "not state or that the authors' code has varied. These runs explain; none of them is scored.",
            *(_overall(method, scored, variants) for method in differing["method"].unique()),
            _oddest(scored),
        ]
    )


def _diagnose(row: pd.Series, variants: pd.DataFrame) -> str:
    def listed(rows: pd.DataFrame) -> str:
        return "; ".join(f"{one.ours:.2f} with {one.variant}" for one in rows.itertuples())

    agrees = variants["verdict"] == scorecard.AGREES
    if variants.empty:
        finding = "No variant was run."
    elif agrees.any():
        finding = f"Within tolerance after one change: {listed(variants[agrees])}."
    else:
        finding = f"Not explained by one change: {listed(variants)}."
    if row["low"] <= row["high"] and not any(
        scorecard.verdict(row["quantity"], bound, row["published"]) == scorecard.AGREES
        for bound in row[["low", "high"]]
    ):
        return finding
    return f"{finding} Our replicates are too few to rule out chance."


def _oddest(scored: pd.DataFrame) -> str:
    """The published coverage that its neighbour makes hardest to believe."""
    by_noise = scored.query("quantity == 'coverage'").groupby(["method", "function"])["published"]
    gaps = (by_noise.max() - by_noise.min()).nlargest(2)
    method, function = gaps.index[0]
    return (
        f"The published values are second-hand, so a slip in copying is possible too: for {TITLES[method]} on "
        f"{comparison.function_name(function)} they change by {gaps.iloc[0]:.2f} with κ, and elsewhere by at most "
        f"{gaps.iloc[1]:.2f}."
    )


def _overall(method: str, scored: pd.DataFrame, variants: pd.DataFrame) -> str:
    """A change is a likely cause only if it suits the method's other rows too."""

    def tally(rows: pd.DataFrame) -> str:
        return f"{(rows['verdict'] == scorecard.AGREES).sum()} of {len(rows)}"

    own, varied = (rows[rows["method"] == method] for rows in (scored.dropna(subset="ours"), variants))
    others = "".join(f"; with {name}, {tally(rows)}" for name, rows in varied.groupby("variant", sort=False))
    return f"For {TITLES[method]}, {tally(own)} values agree as scored{others}."


@item("scores", "xbart2023-scorecard", "", "The 2023 paper's rows", [TABLE], [PUBLISHED])
def scores(results: Results) -> tuple[pd.DataFrame, str]:
    scored = compare(results)
    named = scored.assign(
        paper="xbart2023",
        item="Table 4",
        setting=[
            f"{row.function}, n={row.n}, kappa={row.kappa:g}, {row.method}" for row in scored.itertuples()
        ],
        source=f"{PUBLISHED}.csv (second-hand)",
    )
    return named[scorecard.COLUMNS], f"For every other item of the two papers there is {NO_PUBLISHED_VALUE}."
