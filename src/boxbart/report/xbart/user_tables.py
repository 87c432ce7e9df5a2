"""The tables that the user's config adds."""

import pandas as pd
from matplotlib.figure import Figure

from boxbart.report.items import Results, item
from boxbart.report.xbart import comparison
from boxbart.study.statistics import estimate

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


@item(
    "table",
    "xbart-user-classes",
    "",
    "Log loss, accuracy and time on your tables of classes",
    ["xbart_user_classes"],
    shows=_SHOWN,
)
def classes(results: Results) -> tuple[pd.DataFrame, str]:
    rows, by = comparison.described(results["xbart_user_classes"]), ["data", "rows", "classes", "label"]
    table = estimate(rows, by, "log_loss").rename(columns={"mean": "log loss", "replicates": "splits"})
    table["low"] = table["low"].clip(lower=0)
    means = rows.assign(accuracy=1 - rows["error_rate"]).groupby(by)[["accuracy", "cpu_seconds"]].mean()
    return comparison.for_readers(table.join(means, on=by).sort_values(["data", "log loss"])), (
        "Means over random splits, with five sixths for training, and the best log loss first. Log loss is minus "
        "the logarithm of the true class's probability, and counts a probability of 0 as 36. Accuracy is the share "
        "of rows whose likeliest class is right. Low and high are the log loss's 95% interval over splits, which "
        f"share rows: read its width as a lower bound. {comparison.TIMES}"
    )
