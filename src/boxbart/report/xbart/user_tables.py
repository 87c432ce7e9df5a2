"""The tables that the user's config adds."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison

_SHOWN = ["data", *comparison.METHOD]


@item(
    "table", "xbart-user-tables", "", "Accuracy and time on your tables", ["xbart_user_tables"], shows=_SHOWN
)
def accuracy(results: Results) -> tuple[pd.DataFrame, str]:
    rows = results["xbart_user_tables"]
    return comparison.methods_table(rows, ["data", "rows", "predictors"]), (
        "Mean test RMSE over random splits, with five sixths for training. "
        f"{comparison.winners(rows)} {comparison.TIMES}"
    )


@item(
    "figure",
    "xbart-user-tables-time",
    "",
    "Your tables as accuracy against time",
    ["xbart_user_tables"],
    shows=_SHOWN,
)
def accuracy_time(results: Results) -> tuple[Figure, str]:
    groups = dict(list(results["xbart_user_tables"].groupby("data", sort=False)))
    figure, caption = comparison.accuracy_against_time(groups)
    return (
        figure,
        f"{caption} Bars are 95% intervals over splits, which share rows: read them as a lower bound.",
    )
