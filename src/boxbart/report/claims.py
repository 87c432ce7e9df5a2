"""A paper's numbered claims, each with a verdict computed from the results. docs/verdicts.md has the rules."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import pandas as pd

from boxbart.report.items import Results
from boxbart.report.papers import PAPERS
from boxbart.study.scorecard import NOT_RUN
from boxbart.study.statistics import Bounded

HOLDS, PARTLY, REFUTED, INCONCLUSIVE = "holds", "holds in part", "does not hold", "inconclusive"
PASSES, FAILS = "passes", "fails"


class Check(NamedTuple):
    """One testable part of a claim. The evidence states what was found, and the threshold."""

    outcome: str
    evidence: str

    @classmethod
    def between(cls, found: Bounded, lower: float, upper: float, evidence: str) -> Self:
        return cls(outcome(found, lower, upper), evidence)

    @classmethod
    def below(cls, found: Bounded, threshold: float, evidence: str) -> Self:
        return cls.between(found, -math.inf, threshold, evidence)

    @classmethod
    def above(cls, found: Bounded, threshold: float, evidence: str) -> Self:
        return cls.between(found, threshold, math.inf, evidence)

    @classmethod
    def not_run(cls, what: str) -> Self:
        return cls(NOT_RUN, what)


class Claim(NamedTuple):
    statement: str
    checks: Callable[[Results], Iterable[Check]]
    paper: str
    """A key of `PAPERS`."""


def outcome(found: Bounded, lower: float = -math.inf, upper: float = math.inf) -> str:
    """Passes if the whole interval is strictly inside the range, and fails if none of it is.

    Without a mean nothing was run. Without an interval, as from one replicate, nothing can be concluded.
    """
    if math.isnan(found.mean):
        return NOT_RUN
    if lower < found.low and found.high < upper:
        return PASSES
    return FAILS if found.high <= lower or found.low >= upper else INCONCLUSIVE


def conclusion(found: Bounded, lower: float = -math.inf, upper: float = math.inf) -> str:
    """The outcome in words, to follow a statement of what was found."""
    if math.isinf(lower) or math.isinf(upper):
        needed = f"below {upper:g}" if math.isinf(lower) else f"above {lower:g}"
    else:
        needed = f"between {lower:g} and {upper:g}"
    words = {PASSES: f"{needed}, as claimed", FAILS: f"but the claim needs it {needed}"}
    return words.get(outcome(found, lower, upper), f"too uncertain to say that it is {needed}")


def verdict(checks: Sequence[Check]) -> str:
    outcomes = {check.outcome for check in checks}
    if outcomes <= {NOT_RUN}:
        return NOT_RUN
    if FAILS in outcomes:
        return PARTLY if PASSES in outcomes else REFUTED
    return HOLDS if outcomes == {PASSES} else INCONCLUSIVE


def judge(claims: Sequence[Claim], results: Results) -> pd.DataFrame:
    """The table of a "claims" item. Claims are numbered in order, and the evidence has a line for each check."""
    rows = []
    for number, claim in enumerate(claims, start=1):
        checks = list(claim.checks(results))
        evidence = "\n".join(f"{check.outcome.capitalize()}: {check.evidence}." for check in checks)
        rows.append((number, claim.statement, verdict(checks), evidence, PAPERS[claim.paper].name))
    return pd.DataFrame(rows, columns=["number", "claim", "verdict", "evidence", "paper"])
