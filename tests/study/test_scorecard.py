import numpy as np
import pandas as pd
import pytest
from scipy import stats

from boxbart.study.scorecard import verdict
from boxbart.study.statistics import estimate, exponent

NO_BAR = float("nan")


@pytest.mark.parametrize(
    ("quantity", "published", "bar", "inside", "outside"),
    [
        ("msa", 0.5, 0.2, [0.471, 0.529], [0.469, 0.531]),
        ("evaluations", 1000, NO_BAR, [801, 1249], [799, 1251]),
        ("evaluations", 1000, 500, [501, 1499], [499, 1501]),
        ("peak_edges", 100, NO_BAR, [81, 119], [79, 121]),
        ("peak_edges", 3, NO_BAR, [1.1, 4.9], [0.9, 5.1]),
        ("coverage", 0.9, NO_BAR, [0.851, 0.949], [0.849, 0.951]),
        ("rmse", 2, NO_BAR, [1.81, 2.19], [1.79, 2.21]),
        ("interval_length", 2, NO_BAR, [1.81, 2.19], [1.79, 2.21]),
    ],
)
def test_tolerances(quantity, published, bar, inside, outside):
    verdicts = [verdict(quantity, ours, published, bar) for ours in [*inside, *outside, np.nan]]
    assert verdicts == ["agrees", "agrees", "differs", "differs", "not run"]


def test_the_interval_is_over_replicates_not_rows():
    rows = pd.DataFrame({"cell": "a", "replicate": [0, 0, 0, 1, 2], "value": [0, 1, 2, 4, 10]})
    (summary,) = estimate(rows, ["cell"], "value").itertuples()
    assert summary.mean == 5
    assert (summary.low, summary.high) == pytest.approx(
        stats.ttest_1samp([1, 4, 10], 0).confidence_interval()
    )


def test_one_replicate_has_no_interval():
    summary = estimate(pd.DataFrame({"cell": ["a"], "replicate": [0], "value": [3]}), ["cell"], "value")
    assert summary[["low", "high"]].isna().all(axis=None)


def test_the_exponent_of_a_power_law():
    x = np.array([10, 20, 40, 80])
    assert exponent(x, 3 * x**1.7) == pytest.approx((1.7, 0), abs=1e-6)
