"""How far the chains agree on real tables."""

import pandas as pd

from boxbart.report.defaults import measures
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.report.xbart.chains import MIXED_RHAT

_COLUMNS = {
    "rhat_f": "R-hat of f, median",
    "rhat_f_upper": "R-hat of f, 90th percentile",
    "rhat_sigma": "R-hat of σ",
    "ess_f": "effective draws of f, median",
    "ess_sigma": "effective draws of σ",
    "rmse": "rmse",
    "coverage": "coverage of y",
    "cpu_seconds": "cpu_seconds",
}


@item(
    "table",
    "defaults-mixing",
    "",
    "R-hat and effective sample size on real tables",
    ["defaults_mixing"],
    shows=["data", *comparison.METHOD],
    follows=measures.OF_THE_TABLE,
)
def mixing(results: Results) -> tuple[pd.DataFrame, str]:
    fits = comparison.described(results["defaults_mixing"]).groupby(["data", "rows", "label"], sort=False)
    table = fits[["chains", "draws"]].max().join(fits[list(_COLUMNS)].mean())
    unmixed = (table["rhat_f"] > MIXED_RHAT).sum()
    return comparison.for_readers(
        table.rename(columns=_COLUMNS | {"chains": "independent chains"}).reset_index()
    ), (
        "ArviZ's rank-normalised split R-hat and bulk effective sample size, as means over splits. Those of f are "
        f"taken over up to 200 test rows. The median R-hat of f is above {MIXED_RHAT} in {unmixed} of {len(table)} "
        "lines. Where it is, the pooled draws are not a converged sample of the posterior: each chain explores "
        "around its own start, and their disagreement is part of an interval's width. The effective sample size "
        "then says little more than how many chains there are. Whether the intervals serve is a matter for held-out "
        f"rows: the coverage is that of 90% intervals for a new y. {comparison.TIMES}"
    )
