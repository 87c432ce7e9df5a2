"""A paper's numbered claims, each with a verdict computed from the results."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from boxbart.report.items import Results
from boxbart.study.scorecard import NOT_RUN

HOLDS, PARTLY, FAILS = "holds", "holds in part", "does not hold"


class Check(NamedTuple):
    """One testable part of a claim. `passed` is None where the runs that it needs are missing."""

    passed: bool | None
    evidence: str


class Claim(NamedTuple):
    statement: str
    checks: Callable[[Results], Sequence[Check]]


def verdict(checks: Sequence[Check]) -> str:
    outcomes = {bool(check.passed) for check in checks if check.passed is not None}
    if not outcomes:
        return NOT_RUN
    return PARTLY if len(outcomes) == 2 else HOLDS if True in outcomes else FAILS


def judge(claims: Sequence[Claim], results: Results) -> pd.DataFrame:
    """The table of a "claims" item. Claims are numbered in order."""
    rows = []
    for number, claim in enumerate(claims, start=1):
        checks = claim.checks(results)
        rows.append((number, claim.statement, verdict(checks), " ".join(map(_worded, checks))))
    return pd.DataFrame(rows, columns=["number", "claim", "verdict", "evidence"])


def _worded(check: Check) -> str:
    outcome = "Not run" if check.passed is None else "Yes" if check.passed else "No"
    return f"{outcome}: {check.evidence}."
