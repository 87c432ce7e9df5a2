import numpy as np
import pandas as pd
import pytest
from report.made_up import reference
from scipy import stats

from boxbart.report import parts
from boxbart.report.boa.claims import CLAIMS
from boxbart.report.boa.contrasts import Cells, difference
from boxbart.report.boa.scores import TRAP_DESIGNS
from boxbart.report.catalog import ITEMS
from boxbart.report.claims import Check, judge, verdict
from boxbart.study.boa import theory
from boxbart.study.statistics import Interval, weighted_sum

NAN = float("nan")


@pytest.mark.parametrize(
    ("found", "outcome"),
    [
        ((0.8, 0.7, 0.9), "passes"),
        ((0.8, 0.5, 1.1), "inconclusive"),
        ((1.2, 0.9, 1.5), "inconclusive"),
        ((1.2, 1.1, 1.3), "fails"),
        ((1.0, 1.0, 1.0), "fails"),
        ((0.1, NAN, NAN), "inconclusive"),
        ((NAN, NAN, NAN), "not run"),
    ],
)
def test_a_check_goes_by_its_whole_interval(found, outcome):
    mean, low, high = found
    assert Check.below(Interval(mean, low, high), 1, "").outcome == outcome
    assert Check.above(Interval(-mean, -high, -low), -1, "").outcome == outcome


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        (["passes", "passes"], "holds"),
        (["passes", "not run", "not run"], "inconclusive"),
        (["passes", "inconclusive"], "inconclusive"),
        (["passes", "fails", "not run"], "holds in part"),
        (["fails", "inconclusive"], "does not hold"),
        (["not run"], "not run"),
    ],
)
def test_a_claim_goes_by_all_its_checks(outcomes, expected):
    assert verdict([Check(outcome, "") for outcome in outcomes]) == expected


def test_a_difference_has_welchs_interval():
    first, second = np.array([1.0, 2, 4, 9]), np.array([0.5, 0.7, 0.6])
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert weighted_sum([(1, first), (-1, second)])[1:] == pytest.approx(expected)


def test_a_mean_does_not_hide_a_setting_that_says_otherwise():
    noise = np.array([-0.01, 0, 0.01, 0])
    cells = Cells({"base": noise, "a": noise + 1, "b": noise + 1, "c": noise - 0.5}, ratios=False)
    overall, exception = cells.check("it", {name: difference(name, "base") for name in "abc"}, lower=0)
    assert (overall.outcome, exception.outcome) == ("passes", "fails")
    assert exception.evidence == "the same comparison goes against the claim at c (-0.500)"


def changed(designs, column, expression):
    results = reference()
    for design in designs:
        results = results.edited(design, lambda rows: rows.assign(**{column: expression}))
    return results


def scaled(designs, column, factor, where):
    return changed(designs, column, lambda rows: rows[column] * np.where(rows.eval(where), factor, 1))


def hierarchy(spurious):
    """Each run links all triples and one pair in a nine, and as many pairs across nines as `spurious` says."""
    runs = reference()["boa_hierarchy"].drop_duplicates(["unit", "run"]).drop(columns=["parent", "child"])
    edges = pd.DataFrame([(i, i + 1) for i in range(0, 27, 3)] + [(0, 3)], columns=["parent", "child"])
    real = runs.merge(edges, how="cross")
    across = runs.merge(pd.DataFrame({"parent": 0, "child": [9, 10]}), how="cross")
    rows = pd.concat([real, across[across["child"] - 9 < spurious(across)]])
    return reference().edited("boa_hierarchy", lambda _: rows)


AS_CLAIMED = {
    10: lambda: changed(
        ["boa_onemax"],
        "population",
        lambda rows: np.where(rows["penalty"] == "s", rows["pressure"], np.exp(rows["pressure"])),
    ),
    11: lambda: hierarchy(lambda rows: 2 * (rows["penalty"] == "standard")),
}
AGAINST = {
    1: lambda: scaled(TRAP_DESIGNS, "msa", 0.1, "metric == 'k2'"),
    2: lambda: scaled(TRAP_DESIGNS, "msa", 0.1, "selection == 'truncation'"),
    3: lambda: changed(["boa_gains"], "correct", lambda rows: ~rows["correct"]),
    4: lambda: changed(["boa_stages"], "gain", lambda rows: 1 / rows["gain"]),
    5: lambda: changed(TRAP_DESIGNS, "evaluations", lambda rows: 1e6 / rows["pressure"]),
    7: lambda: scaled(TRAP_DESIGNS, "evaluations", 0.3, "penalty == 's_log2_s'"),
    8: lambda: scaled(TRAP_DESIGNS, "evaluations", 2, "penalty == 's'"),
    9: lambda: changed(["boa_lengths_bic"], "msa", lambda rows: 1 - rows["msa"]),
    10: lambda: changed(["boa_onemax"], "population", lambda rows: rows["pressure"] ** 2),
    11: lambda: hierarchy(lambda rows: 2 * (rows["penalty"] == "s")),
}


def verdict_on(number, results):
    return judge([CLAIMS[number - 1]], results)["verdict"].item()


@pytest.mark.parametrize("number", AGAINST)
def test_each_boa_verdict_can_flip(number):
    assert verdict_on(number, AS_CLAIMED.get(number, reference)()) == "holds"
    assert verdict_on(number, AGAINST[number]()) in ("holds in part", "does not hold")


@pytest.mark.parametrize(("power", "expected"), [(1.2, "holds"), (2, "does not hold")])
def test_the_verdict_on_the_formula_can_flip(monkeypatch, power, expected):
    for name in ("overfitting_gain", "approximate_overfitting_gain"):
        monkeypatch.setattr(theory, name, lambda sizes: sizes**power)
    assert verdict_on(6, reference()) == expected


@pytest.mark.parametrize(("replicates", "expected"), [(0, "not run"), (1, "inconclusive")])
def test_too_few_bisections_decide_nothing(replicates, expected):
    results = reference()
    for design in results.tables:
        results = results.edited(design, lambda rows: rows[rows["replicate"] < replicates])
    claims = judge(CLAIMS, results).query("number != 6")
    assert set(claims["verdict"]) == {expected}
    assert not claims["evidence"].str.contains("nan").any()


def test_all_boa_values_are_scored_and_a_decisive_error_bar_is_shown():
    scores, _ = parts.make(ITEMS["boa-scorecard"], reference())
    assert (len(scores), scores["source"].str.contains("withheld").sum()) == (416, 36)
    assert "not run" not in set(scores["verdict"])
    costs = scores.query("quantity == 'evaluations' and verdict == 'agrees'")
    far = ~(costs["ours"] / costs["published"]).between(0.8, 1.25)
    assert far.any()
    assert list(costs["error_bar"].notna()) == list(far)
