"""The comparisons table by table, losses included."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report import style
from boxbart.report.defaults import measures
from boxbart.report.defaults.measures import CLASSIFICATION, PARTS, REGRESSION, rows_of, with_best_peer
from boxbart.report.items import Results, item
from boxbart.report.tables import with_gaps_not_run
from boxbart.report.xbart import comparison

_by_table = partial(item, shows=["method", "data"], follows=measures.OF_THE_TABLE)
_ROWS_SHOWN = (80, 40_000)
_OURS = "BART and XBART are our estimators at their defaults."
_RATIOS = "Each ratio is a geometric mean over the table's splits; above 1, ours loses."


@_by_table(
    "figure", "defaults-by-size", "", "The four comparisons on each table", [*REGRESSION, *CLASSIFICATION]
)
def by_size(results: Results) -> tuple[Figure, str]:
    regression = with_best_peer(rows_of(results, REGRESSION))
    shown = dict.fromkeys([measures.OVER_GAUSSIAN, measures.OVER_BEST_PEER, measures.XBART_ERROR], regression)
    shown[measures.BART_LOG_LOSS] = rows_of(results, CLASSIFICATION)
    figure, panels = style.panels(2, 2)
    for axes, (measure, rows) in zip(panels, shown.items(), strict=True):
        tables = _tables(rows).assign(ratio=measure.by_table(rows)).dropna(subset="ratio")
        axes.set_title(str(measure).replace(": ", ":\n"))
        if tables.empty:
            axes.text(0.5, 0.5, "not run", ha="center", transform=axes.transAxes)
            axes.set_axis_off()
            continue
        for part, own in tables.groupby("part"):
            axes.plot(
                own["rows"], own["ratio"], linestyle="", label=part, **style.series_style(PARTS.index(part))
            )
        worst = tables["ratio"].idxmax()
        place = tables.loc[worst, "rows"], tables.loc[worst, "ratio"]
        axes.annotate(worst, place, (4, 0), textcoords="offset points", fontsize="small", va="center")
        axes.axhline(1, **style.GUIDE)
        style.log_axis(axes.xaxis, (1, 3))
        axes.set(xlim=_ROWS_SHOWN, xlabel="rows", ylabel="ratio")
    if any(axes.lines for axes in panels):
        style.shared_legend(figure)
    return figure, f"One point for each table, with the worst named. {_RATIOS} {measures.BEST_PEER_MEANS}"


@_by_table("table", "defaults-regression", "", "Regression, table by table", REGRESSION)
def regression(results: Results) -> tuple[pd.DataFrame, str]:
    rows = with_best_peer(rows_of(results, REGRESSION))
    shown = measures.OVER_GAUSSIAN, measures.OVER_BEST_PEER, measures.BART_ERROR, measures.XBART_ERROR
    table = _with_ratios(rows, [*shown, measures.XBART_TIME])
    table["best peer"] = rows[rows["method"] == measures.BEST_PEER].groupby("data")["label"].first()
    table["BART's coverage"] = rows[rows["method"] == "bart_default"].groupby("data")["coverage"].mean()
    return with_gaps_not_run(
        table.reset_index()
    ), f"{_OURS} {_RATIOS} {measures.BEST_PEER_MEANS} {comparison.TIMES}"


@_by_table("table", "defaults-classification", "", "Classification, table by table", CLASSIFICATION)
def classification(results: Results) -> tuple[pd.DataFrame, str]:
    rows = rows_of(results, CLASSIFICATION)
    table = _with_ratios(rows, measures.OF_CLASSIFICATION)
    table["CatBoost's log loss"] = (
        rows[rows["method"] == "catboost_classifier"].groupby("data")["log_loss"].mean()
    )
    return with_gaps_not_run(table.reset_index()), f"{_OURS} {_RATIOS} {comparison.TIMES}"


def _tables(rows: pd.DataFrame) -> pd.DataFrame:
    """The unseen ones first, and then by size."""
    tables = rows.groupby("data")
    described = tables[list(rows.filter(["part", "rows", "predictors", "classes"]))].first()
    described["splits"] = tables["replicate"].nunique()
    return described.sort_values(["part", "rows"], ascending=[False, True])


def _with_ratios(rows: pd.DataFrame, shown: Sequence[measures.Measure]) -> pd.DataFrame:
    return _tables(rows).assign(**{measure.heading: measure.by_table(rows) for measure in shown})
