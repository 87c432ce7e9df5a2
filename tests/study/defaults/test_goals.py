"""The goals of soft splits, on made-up results whose right reading is known."""

import pytest
from report.made_up import planned

from boxbart.report import parts
from boxbart.report.defaults.goals import REAL_DATA, SIMULATIONS, UNSEEN, goals


def judged(*edits):
    """Ours has 0.45 of every other method's error, length and time, and covers 95%, but for the edits."""
    results = planned("paper")
    for design in goals.needs:
        rows = results.stored(design).assign(coverage=0.95)
        ours = rows["method"] == "bart_default"
        for column in ("rmse", "interval_length", "cpu_seconds"):
            rows[column] = 1 - 0.55 * ours
        for _, where, column, value in (edit for edit in edits if edit[0] == design):
            rows.loc[ours & rows.eval(where), column] = value
        results = results.edited(design, lambda _, rows=rows: rows)
    return parts.make(goals, results)[0].set_index("measure")


def test_each_line_is_judged_by_its_own_goal():
    table = judged((UNSEEN, "rows > 0", "cpu_seconds", 1.6))
    assert table["outcome"][table["outcome"] != "aim met"].to_dict() == {
        "RMSE over XBART's, n = 10,000, κ = 1": "met",
        "Time over CatBoost's, unseen tables": "missed",
    }


def test_one_bad_setting_is_not_averaged_away():
    table = judged(
        (SIMULATIONS, "function == 'steps' and n == 50000", "rmse", 1.1),
        (SIMULATIONS, "function == 'max' and kappa == 0.01", "coverage", 0.89),
        (SIMULATIONS, "function == 'max' and kappa == 0.1", "coverage", 0.99),
        (REAL_DATA, "data == 'Energy'", "rmse", 1.06),
        (REAL_DATA, "data == 'fair'", "rmse", 2),
    )
    missed = table[table["outcome"] == "missed"]
    assert list(missed["ours"]) == pytest.approx([1.1, 0.89, 1.06])
    assert [evidence.split(", of")[0] for evidence in missed["evidence"]] == [
        "on steps with n = 50,000 and κ = 1",
        "on max with n = 10,000 and κ = 0.01",
        "on Energy",
    ]
    assert table.loc["Lowest coverage, κ = 0.1", "outcome"] == "met"


def test_small_runs_judge_nothing():
    results = planned("smoke").edited(REAL_DATA, lambda rows: rows[rows["source"] != "uci"])
    assert set(parts.make(goals, results)[0]["outcome"]) == {"not run"}
