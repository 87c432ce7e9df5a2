"""The comparisons over all tables."""

from functools import partial

import pandas as pd

from boxbart.report.defaults import measures
from boxbart.report.defaults.measures import CLASSIFICATION, PARTS, REGRESSION, rows_of, with_best_peer
from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.study.scorecard import NOT_RUN

_over_tables = partial(item, shows=["method", "part"], averages=["data"], follows=measures.OF_THE_TABLE)
_THIRDS = {
    "coverage_lower": "lower third",
    "coverage_middle": "middle third",
    "coverage_upper": "upper third",
}


@_over_tables(
    "table", "defaults-ratios", "", "Our defaults against their peers", [*REGRESSION, *CLASSIFICATION]
)
def ratios(results: Results) -> tuple[pd.DataFrame, str]:
    tasks = (
        (with_best_peer(rows_of(results, REGRESSION)), measures.OF_REGRESSION),
        (rows_of(results, CLASSIFICATION), measures.OF_CLASSIFICATION),
    )
    parts = [part for part in PARTS if any((rows["part"] == part).any() for rows, _ in tasks)]
    table = pd.DataFrame(
        _line(measure, part, measure.ratio(rows[rows["part"] == part]))
        for part in parts
        for rows, of_task in tasks
        for measure in of_task
    )
    return table, (
        "Geometric means over tables, with 95% intervals that take the tables as the sample. Below 1, ours is "
        "better. The interval score is that of 90% intervals for a new y: their length, plus 20 times the distance "
        f"by which y falls outside. {measures.BEST_PEER_MEANS} Gaussian BART is BARTRegressor with the papers' hard "
        "splits and one noise level. The goals were set beforehand, and are judged by the mean on the unseen "
        f"tables. {comparison.TIMES}"
    )


def _line(measure: measures.Measure, part: str, ratio: comparison.Ratio) -> dict[str, object]:
    line = {"part": part, "measure": str(measure), "ratio": ratio.mean, "low": ratio.low, "high": ratio.high}
    line["better on"] = f"{ratio.below} of {ratio.settings}" if ratio.settings else NOT_RUN
    if part == "unseen" and pd.notna(measure.required):
        goals = {"required": measure.required, "aim": measure.aim}
        line |= goals | {"outcome": measures.outcome(ratio.mean, **goals)}
    return line


@_over_tables("table", "defaults-coverage", "", "Coverage within each third of the predictions", REGRESSION)
def coverage(results: Results) -> tuple[pd.DataFrame, str]:
    rows = rows_of(results, REGRESSION).dropna(subset="coverage").rename(columns=_THIRDS)
    thirds = list(_THIRDS.values())
    tables = rows.groupby(["part", "label", "data"], sort=False)[["coverage", *thirds]].mean()
    tables = tables.assign(
        **{"worst third": tables[thirds].min(axis=1), "best third": tables[thirds].max(axis=1)}
    )
    methods = tables.groupby(["part", "label"], sort=False)
    return comparison.for_readers(methods.mean().assign(tables=methods.size()).reset_index()), (
        "The share of test rows inside their 90% interval, as a mean over tables. Each method's own predictions sort "
        "the rows into thirds. The worst and the best third are found on each table, so chance alone keeps them "
        "apart, most of all on small tables."
    )
