"""Why some published values differ from ours."""

import math

import pandas as pd

from boxbart.report.boa.scores import NEEDS, PUBLISHED, compare
from boxbart.report.items import Results, item
from boxbart.report.tables import display
from boxbart.study import scorecard

_SERIES = ["item", "series", "quantity"]
_RECHECK_TRAPS, _RECHECK_ONEMAX = _RECHECKS = ("boa_recheck_traps", "boa_recheck_onemax")
_PUBLISHED_BISECTIONS = 10


@item("table", "boa-diagnosis", "", "The series that differ, and why", [*NEEDS, *_RECHECKS], PUBLISHED)
def diagnosis(results: Results) -> tuple[pd.DataFrame, str]:
    again = compare(results, [_RECHECK_TRAPS], _RECHECK_ONEMAX).add_prefix("again_")
    run = compare(results).join(again).dropna(subset="ours")
    rows = [
        (*key, f"{(values['verdict'] == scorecard.DIFFERS).sum()} of {len(values)}", _diagnose(values))
        for key, values in run.groupby(_SERIES, sort=False)
        if (values["verdict"] == scorecard.DIFFERS).any()
    ]
    caption = (
        "A published point is a mean over ten bisections, and so is as uncertain as ten of ours. A gap counts as "
        "sampling noise if it lies within the 95% interval for the difference of two such means. The cells that "
        "differed at paper scale are also run with more bisections, which explain but are not scored."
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
    finding = (
        f"At {where}, {display(value['ours'])} against {display(value['published'])}: {_noise(value, '')}."
    )
    if pd.isna(value["again_ours"]):
        return finding
    side = "inside" if value["again_verdict"] == scorecard.AGREES else "still outside"
    return (
        f"{finding} Over {value['again_replicates']:.0f} bisections ours is {display(value['again_ours'])}, {side} "
        f"the scorecard's tolerance and {_noise(value, 'again_')}."
    )


def _noise(value: pd.Series, prefix: str) -> str:
    mean, low, high, bisections = (value[prefix + name] for name in ("ours", "low", "high", "replicates"))
    if pd.isna(high):
        return "one bisection is too few to judge"
    margin = max(high - mean, mean - low) * math.sqrt(1 + bisections / _PUBLISHED_BISECTIONS)
    relation = "within" if abs(mean - value["published"]) <= margin else "beyond"
    return f"{relation} sampling noise of ±{display(margin)}"
