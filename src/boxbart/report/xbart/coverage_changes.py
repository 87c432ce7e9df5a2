"""What each difference between Table 4's protocols does, and a diagnosis of the values that differ."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison, coverage
from boxbart.report.xbart.coverage import ASSUMED, PUBLISHED, ROLES, SCORED, SCRIPT, SETTING, TABLE, TITLES
from boxbart.study import scorecard
from boxbart.study.statistics import interval

CHANGES, VARIANTS = "xbart_coverage_changes", "xbart_coverage_variants"
_WORDS = {
    "predictors = independent": "normal predictors",
    "n_trees = rule": "the 2019 rule's number of trees",
    "n_trees = 200": "200 trees",
    "burn_in = 15": "25 kept sweeps",
    "n_chains = 25": "25 chains",
    "n_cutpoints = None": "BART's cutpoints at quantiles",
    "cutpoints = binned": "binned XBART",
    "no_split_weight = 1": "the plain no-split weight",
    "no_split_weight = 13.816": "the script's no-split weight",
    "tau = 1": "the script's fixed τ",
    "tau = 0.3": "the 2019 paper's fixed τ",
    "mtry = 10, mtry_after = 1": "the script's 10 variables at a node",
    "mtry = sqrt": "√p variables at a node",
    "alpha = 0.5": "α = 0.5",
    "alpha = 0.1": "α = 0.1",
    "n_xbart_runs = 25": "an XBART run for each chain",
}


class Change(NamedTuple):
    role: str
    name: str
    before: pd.DataFrame
    after: pd.DataFrame


def changes(base: pd.DataFrame, varied: pd.DataFrame) -> Iterator[Change]:
    """Each variant of a method, with the runs that it departs from."""
    for (method, *_), after in varied.groupby(["method", "changes", "predictors"], sort=False):
        role = ROLES.get(str(method))
        own = varied[(varied["method"] == method) & (varied["changes"] == comparison.UNCHANGED)]
        before = base[base["method"].map(ROLES) == role]
        # Changes to a preset that stands in for the base are measured from that preset.
        if len(own) and method not in set(before["method"]) and not own.index.equals(after.index):
            before = own
        if role and len(before):
            old, new = _settings(before), _settings(after)
            name = ", ".join(f"{key[1]} = {value}" for key, value in new.items() if value != old.get(key))
            yield Change(role, _WORDS.get(name, name), before, after)


def _settings(rows: pd.DataFrame) -> dict[tuple[str, str], Any]:
    """A warm start and its XBART have parameters of one name, so each is kept with its owner."""
    parameters = json.loads(rows["parameters"].iloc[0])
    start = {("start", name): value for name, value in parameters.pop("xbart_parameters", {}).items()}
    own = {("own", name): value for name, value in parameters.items()}
    return {("data", "predictors"): rows["predictors"].iloc[0]} | own | start


def _effect(change: Change) -> dict[str, Any]:
    before, after = (rows.set_index([*SETTING, "replicate"]) for rows in (change.before, change.after))
    before, after = before.align(after, join="inner", axis=0)
    shift = after["coverage"] - before["coverage"]
    mean, low, high = interval(shift.groupby("replicate").mean())
    ratios = {name: np.exp(np.log(after[name] / before[name]).mean()) for name in ("interval_length", "rmse")}
    return {
        "method": TITLES[change.role],
        "change": change.name,
        "data sets": len(shift),
        "coverage before": before["coverage"].mean(),
        "shift in points": 100 * mean,
        "low": 100 * low,
        "high": 100 * high,
        "length ratio": ratios["interval_length"],
        "RMSE ratio": ratios["rmse"],
    }


@item(
    "table",
    "xbart2023-coverage-changes",
    "",
    "What each change to Table 4's protocol does",
    [TABLE, CHANGES, ASSUMED, VARIANTS],
    published_only=True,
)
def effects(results: Results) -> tuple[pd.DataFrame, str]:
    bases = {SCORED: (TABLE, CHANGES), "first assumed": (ASSUMED, VARIANTS)}
    table = pd.DataFrame(
        {"from": name} | _effect(change)
        for name, (base, varied) in bases.items()
        for change in sorted(
            changes(results[base], results[varied]), key=lambda c: list(TITLES).index(c.role)
        )
    )
    caption = (
        "Each row reruns one method with one change, and averages over Table 4's functions and κ. The shift in "
        "coverage is in percentage points, with its 95% interval over replicates. Both runs see the same data, "
        "unless the predictors change. None of these runs is scored."
    )
    if table.empty:
        return pd.DataFrame(columns=["from", "method", "change"]), caption
    largest = [
        f"for {method}, {row['change']} ({row['shift in points']:+.1f})"
        for method, own in table[table["from"] == SCORED]
        .dropna(subset="shift in points")
        .groupby("method", sort=False)
        for row in [own.loc[own["shift in points"].abs().idxmax()]]
    ]
    return (
        table,
        caption + f" From the scored protocol, the largest shifts are: {'; '.join(largest)}." * bool(largest),
    )


@item(
    "table",
    "xbart2023-diagnosis",
    "",
    "Why values of Table 4 differ",
    [TABLE, CHANGES, SCRIPT, ASSUMED],
    [PUBLISHED],
)
def diagnosis(results: Results) -> tuple[pd.DataFrame, str]:
    others = coverage.protocols(results)
    scored = others.pop(SCORED)
    variants = [
        found.assign(variant=f"the protocol “{name}”", single=False) for name, found in others.items()
    ] + [
        coverage.compare(results, change.after).assign(variant=change.name, single=True)
        for change in changes(results[TABLE], results[CHANGES])
    ]
    varied = pd.concat(variants).dropna(subset="ours")
    agree = (varied["verdict"] == scorecard.AGREES).groupby([varied["variant"], varied["method"]])
    varied["suits"], varied["of"] = agree.transform("sum"), agree.transform("size")
    varied["suited"] = varied["method"].map(
        (scored["verdict"] == scorecard.AGREES).groupby(scored["method"]).sum()
    )
    differing = scored[scored["verdict"] == scorecard.DIFFERS]
    findings = [_diagnose(row, varied[varied.index == place]) for place, row in differing.iterrows()]
    table = coverage.named(differing).assign(ours=differing["ours"], diagnosis=findings)
    return table, (
        "Each value that differs, against the unscored runs: one change at a time, and the two other protocols. "
        "A variant that brings the value within tolerance is a good explanation only if it suits the method's other "
        f"values too, so their count follows it. These runs have fewer replicates. {_oddest(scored)}"
    )


def _diagnose(row: pd.Series, variants: pd.DataFrame) -> str:
    nearest = variants.iloc[(variants["ours"] - row["published"]).abs().argsort()]
    # One change names a cause, which a whole other protocol does not.
    agreeing = nearest[nearest["verdict"] == scorecard.AGREES].sort_values(
        ["single", "suits"], ascending=False, kind="stable"
    )
    if variants.empty:
        finding = "Undecided: no variant was run."
    elif agreeing.empty:
        best = nearest.iloc[0]
        finding = (
            f"Unexplained: no variant agrees. The nearest is {best['ours']:.2f}, with {best['variant']}."
        )
    else:
        best = agreeing.iloc[0]
        finding = (
            "Possibly a difference of protocol. With "
            f"{best['variant']} ours is {best['ours']:.2f}, and {best['suits']} of the method's {best['of']} values "
            f"agree, against {best['suited']} as scored."
        )
    bounds = [scorecard.verdict(row["quantity"], bound, row["published"]) for bound in row[["low", "high"]]]
    certain = bounds == [scorecard.DIFFERS] * 2 and not row["low"] <= row["published"] <= row["high"]
    return finding + " Our replicates do not rule out chance." * (not certain)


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
