"""Our samplers against an outside benchmark's values on real data, and why our XBART is the more accurate."""

import numpy as np
import pandas as pd

from boxbart.report.items import Results, item
from boxbart.report.tables import with_gaps_not_run
from boxbart.report.xbart import comparison
from boxbart.study import scorecard
from boxbart.study.statistics import estimate

SCORED, CAUSES, PUBLISHED = "xbart_outside", "xbart_outside_causes", "outside_real_data"
OURS, ALL_SWEEPS, AUTHORS = "outside_xbart", "outside_all_sweeps", "outside_authors"
ROLES = {"outside_bart": "bart", OURS: "xbart"}
REMEDIES = {
    "outside_standardised": "standardising y",
    "outside_untied": "breaking ties",
    "outside_more_cutpoints": "offering 300 cutpoints",
    "outside_kept_sweeps": "leaving out the burn-in",
}


@item(
    "table",
    "xbart-outside-real-data",
    "",
    "Real data against an outside benchmark",
    [SCORED],
    [PUBLISHED],
    published_only=True,
)
def outside(results: Results) -> tuple[pd.DataFrame, str]:
    ours = estimate(results[SCORED], ["data", "method"], "rmse").rename(columns={"mean": "ours"})
    ours["method"] = ours["method"].map(ROLES).astype(str)
    published = results.published(PUBLISHED).rename(columns={"rmse": "published"})
    scored = scorecard.score(published.merge(ours, "left", ["data", "method"]).assign(quantity="rmse"))
    scored = scored.assign(method=scored["method"].str.upper(), ratio=scored["ours"] / scored["published"])
    tallies = [
        f"For {method}, {(own['verdict'] == scorecard.AGREES).sum()} of {len(own)} agree, and ours is "
        f"{own['ratio'].min():.2f} to {own['ratio'].max():.2f} times the benchmark's."
        for method, own in scored.dropna(subset="ours").groupby("method")
    ]
    table = scored[["data", "method", "published", "ours", "low", "high", "ratio", "verdict"]]
    return table.rename(columns={"published": "benchmark"}), " ".join(
        [
            "RMSE in five-fold cross-validation, with 100 trees. The benchmark, szcf-weiya/benchmark.tree.regressions, "
            "ran the R package BART and the authors' R package once each, on folds of its own. Its values are not the "
            f"papers', and count in no scorecard. A value agrees if it is {scorecard.TOLERANCES['rmse'].wording}.",
            *tallies,
        ]
    )


@item(
    "table",
    "xbart-outside-causes",
    "",
    "Why our XBART beats the benchmark's",
    [CAUSES],
    published_only=True,
)
def causes(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results[CAUSES]
    errors = estimate(rows, ["label", "data"], "rmse").pivot(index="label", columns="data", values="mean")
    table = errors.reindex(rows["label"].unique()).rename_axis(index="method", columns=None).reset_index()
    burn_in = comparison.ratio(rows, ALL_SWEEPS, OURS)
    return with_gaps_not_run(table), " ".join(
        [
            "Mean RMSE on one fold of five. The authors' Python package is run as the benchmark ran their R package, "
            "and then with one change at a time. Both packages put a prior on σ in the units of y, score cuts between "
            "tied values, and round the cutpoints' stride down, which leaves a node's highest values without a cut. "
            "The Python package is the older: it keeps τ fixed and guards less against ties, so it can show a cause "
            "but need not match the benchmark's values. Their only limit on a tree's size is a depth of 250.",
            *(_finding(str(name), own) for name, own in rows.groupby("data")),
            *[f"The benchmark averages the burn-in too, which multiplies our RMSE by {burn_in}."]
            * (burn_in.settings > 0),
        ]
    )


def _finding(data: str, rows: pd.DataFrame) -> str:
    """The one change that closes most of the gap, on a logarithmic scale."""
    gap = comparison.ratio(rows, AUTHORS, OURS)
    effects = {name: comparison.ratio(rows, method, AUTHORS) for method, name in REMEDIES.items()}
    effects = {name: effect for name, effect in effects.items() if effect.settings}
    if not (gap.settings and effects):
        return f"On {data} the authors' package was not run."
    found = f"On {data} its RMSE is {gap.mean:.2f} times ours"
    name, best = min(effects.items(), key=lambda pair: pair[1].mean)
    if gap.mean <= 1 or best.mean >= 1:
        return f"{found}, and no change explains a gap."
    share = np.log(best.mean) / -np.log(gap.mean)
    closed = "all" if share >= 1 else f"{share:.0%}"
    doubt = ", though these replicates do not rule out chance" * (not best.high < 1)
    return f"{found}; {name} helps most, multiplies it by {best} and closes {closed} of the gap{doubt}."
