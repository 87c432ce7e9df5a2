"""Why some published values differ from ours."""

import math

import pandas as pd

from boxbart.report.boa.scores import NEEDS, PUBLISHED, compare
from boxbart.report.items import Results, item
from boxbart.report.tables import display
from boxbart.study import scorecard

_SERIES = ["item", "series", "quantity"]


@item("table", "boa-diagnosis", "", "The series that differ, and why", NEEDS, PUBLISHED)
def diagnosis(results: Results) -> tuple[pd.DataFrame, str]:
    scored = compare(results)
    run = scored.dropna(subset="ours")
    rows = [
        (*key, f"{(values['verdict'] == scorecard.DIFFERS).sum()} of {len(values)}", _diagnose(values))
        for key, values in run.groupby(_SERIES, sort=False)
        if (values["verdict"] == scorecard.DIFFERS).any()
    ]
    caption = (
        "A published point is a mean over ten bisections, and so is as uncertain as ten of ours. A gap counts as "
        "sampling noise if it lies within the 95% interval for the difference of two such means."
    )
    for quantity, values in run.groupby("quantity"):
        caption += f" Over all {len(values)} values of {quantity}, ours is {_typical_ratio(values)}."
    return pd.DataFrame(rows, columns=[*_SERIES, "values that differ", "diagnosis"]), caption


def _typical_ratio(values: pd.DataFrame) -> str:
    return f"a median {(values['ours'] / values['published']).median():.3f} times the published one"


def _diagnose(series: pd.DataFrame) -> str:
    differs = series["verdict"] == scorecard.DIFFERS
    findings = [_explain(value) for _, value in series[differs].iterrows()]
    if not differs.all():
        findings.append(f"Elsewhere in the series ours is {_typical_ratio(series[~differs])}.")
    return " ".join(findings)


def _explain(value: pd.Series) -> str:
    where = value["setting"].rpartition(", ")[2]
    facts = f"At {where}, {display(value['ours'])} against {display(value['published'])}"
    if pd.isna(value["high"]):
        return f"{facts}: one bisection is too few to judge."
    margin = max(value["high"] - value["ours"], value["ours"] - value["low"]) * math.sqrt(
        1 + value["replicates"] / 10
    )
    if abs(value["ours"] - value["published"]) <= margin:
        return f"{facts}: sampling noise, which allows a gap of {display(margin)}."
    return f"{facts}: more than sampling noise, which allows a gap of {display(margin)}."
