"""The BOA paper's published values beside ours."""

from collections.abc import Sequence

import pandas as pd

from boxbart.report.boa.onemax import SERIES, as_in_figure_16, peak_edges
from boxbart.report.boa.points import TRAP_SETTING, as_published, points, rows_of
from boxbart.report.items import Results, item
from boxbart.study import scorecard

TRAP_DESIGNS = [
    "boa_selection",
    "boa_penalties_k2",
    "boa_penalties_bic",
    "boa_lengths_k2",
    "boa_lengths_truncation",
    "boa_lengths_bic",
]
NEEDS, PUBLISHED = [*TRAP_DESIGNS, "boa_onemax"], ["boa_trap", "boa_onemax_edges"]
WITHHELD_SOURCE = "boa_trap.csv (withheld)"
_WITHHELD = "(figure == 11 and penalty == 'sqrt_s') or (figure == 13 and length == 60)"


def compare(
    results: Results, traps: Sequence[str] = TRAP_DESIGNS, onemax: str = "boa_onemax"
) -> pd.DataFrame:
    """One scored row for each published value, with the `series` that it belongs to."""
    both = pd.concat([_traps(results, traps), _onemax(results, onemax)], ignore_index=True)
    both = both.rename(columns={"value": "published", "mean": "ours"})
    symbol = both["selection"].map({"tournament": "s", "truncation": "tau"})
    series = (
        "l="
        + both["length"].astype(str)
        + ", "
        + both["selection"]
        + ", "
        + both["metric"]
        + ", "
        + both["penalty"]
    )
    return scorecard.score(both).assign(
        paper="boa",
        item="Fig " + both["figure"].astype(str),
        series=series,
        setting=series + ", " + symbol + "=" + both["pressure"].astype(str),
    )


def _traps(results: Results, designs: Sequence[str]) -> pd.DataFrame:
    rows = rows_of(results, designs)
    ours = pd.concat(
        as_published(points(rows, quantity)).assign(quantity=quantity) for quantity in ("msa", "evaluations")
    )
    # Figure 6's tournament points are repeated in Figures 10 and 11, and are scored there.
    published = results.published("boa_trap").drop_duplicates([*TRAP_SETTING, "quantity"], keep="last")
    published["source"] = published.eval(_WITHHELD).map({True: WITHHELD_SOURCE, False: "boa_trap.csv"})
    return published.merge(ours, on=[*TRAP_SETTING, "quantity"], how="left")


def _onemax(results: Results, design: str) -> pd.DataFrame:
    curves = results.published("boa_onemax_edges").rename(
        columns={"tournament_size": "pressure", "edges": "value"}
    )
    peaks = curves.groupby(["penalty", "pressure"], sort=False)["value"].max().reset_index()
    published = peaks.assign(figure=16, length=50, selection="tournament", metric="k2", quantity="peak_edges")
    rows = as_in_figure_16(results[design])
    return published.merge(peak_edges(rows), on=SERIES, how="left").assign(source="boa_onemax_edges.csv")


@item("scores", "boa-scorecard", "", "The BOA paper's rows", NEEDS, PUBLISHED)
def scores(results: Results) -> tuple[pd.DataFrame, str]:
    scored = compare(results)
    withheld = scored.loc[scored["source"] == WITHHELD_SOURCE, "verdict"]
    return scored[scorecard.COLUMNS], (
        f"Figure 6's tournament points are scored once, under Figures 10 and 11. The {len(withheld)} values of Figure "
        "11's c = √s and Figure 13's l = 60 were withheld while the optimizer was written. Of the "
        f"{(withheld != scorecard.NOT_RUN).sum()} of them that were run, {(withheld == scorecard.AGREES).sum()} agree."
    )
