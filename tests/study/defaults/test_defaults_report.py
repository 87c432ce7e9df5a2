"""The items, on made-up scores whose ratios are known."""

import numpy as np
import pandas as pd
import pytest

from boxbart.report.defaults import by_table, measures, summary

SCORES = {  # On the tables "small" and "large".
    "xbart_default": (1.1, 1.1),
    "bart_default": (1, 1),
    "bart_gaussian": (2, 1),
    "catboost": (1, 1),
    "catboost_uncertainty": (0.5, 4),
    "lightgbm_conformal": (2, 2),
    "stochtree_variance": (3, 3),
}


def results(scores=SCORES):
    rows = pd.DataFrame(
        {"method": method, "label": method, "data": data, "rows": size, "replicate": replicate}
        | dict.fromkeys(["rmse", "interval_score", "log_loss", "cpu_seconds"], score * size * (1 + replicate))
        | {
            "coverage_lower": 1.0 if data == "small" else 0.8,
            "coverage_upper": 0.8 if data == "small" else 1.0,
        }
        for method, pair in scores.items()
        for data, size, score in zip(["small", "large"], [100, 1000], pair, strict=True)
        for replicate in range(2)
    ).assign(source="R", part="unseen", predictors=3, changes="{}", coverage=0.9, coverage_middle=0.9)
    return dict.fromkeys([*measures.REGRESSION, *measures.CLASSIFICATION], rows[:0]) | {
        measures.REGRESSION[0]: rows
    }


def test_ratios_are_judged_against_their_goals():
    table = summary.ratios.make(results())[0].set_index("measure")
    shown = [measures.OVER_GAUSSIAN, measures.OVER_BEST_PEER, measures.XBART_ERROR, measures.BART_LOG_LOSS]
    lines = table.loc[list(map(str, shown))]
    np.testing.assert_allclose(lines["ratio"], [0.5**0.5, 1, 1.1, np.nan], atol=1e-12)
    assert lines["better on"].tolist() == ["1 of 2", "1 of 2", "0 of 2", "not run"]
    assert lines["outcome"].iloc[[0, 2, 3]].tolist() == ["aim met", "missed", "not run"]


def test_the_best_peer_is_chosen_on_each_table_and_its_wins_are_shown():
    table = by_table.regression.make(results())[0]
    assert table["best peer"].tolist() == ["catboost_uncertainty", "lightgbm_conformal"]
    assert table[measures.OVER_BEST_PEER.heading].tolist() == pytest.approx([2, 0.5])


def test_there_is_no_best_peer_unless_all_three_ran():
    fewer = results({method: pair for method, pair in SCORES.items() if method != "stochtree_variance"})
    assert by_table.regression.make(fewer)[0][measures.OVER_BEST_PEER.heading].isna().all()
    assert [bool(axes.lines) for axes in by_table.by_size.make(fewer)[0].axes] == [True, False, True, False]


def test_opposite_faults_of_coverage_do_not_cancel():
    line = summary.coverage.make(results())[0].iloc[0]
    assert line[["lower third", "worst third", "best third"]].tolist() == pytest.approx([0.9, 0.8, 1])
