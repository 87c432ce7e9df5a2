"""The first screen and the ends of captions follow the results and the config."""

import pytest
from report.made_up import ROOT, planned, reference

from boxbart.report import parts, summary, tables
from boxbart.report.catalog import ITEMS
from boxbart.report.findings import FINDINGS
from boxbart.report.scale_note import scale_note
from boxbart.study.plan import Plan


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (["holds", "holds"], "Confirmed"),
        (["holds", "holds", "does not hold"], "Mostly confirmed"),
        (["holds", "inconclusive"], "Partly confirmed"),
        (["holds in part", "not run"], "Partly confirmed"),
        (["holds", "does not hold", "does not hold"], "Not confirmed"),
        (["does not hold", "inconclusive"], "Not confirmed"),
        (["inconclusive", "not run"], "Undecided"),
        (["not run"], "Not run"),
    ],
)
def test_a_papers_verdict_follows_its_claims_except_in_a_smoke_run(verdicts, words):
    assert summary.in_words(verdicts, "laptop")[0] == words
    assert summary.in_words(verdicts, "smoke")[0].startswith("No verdict")


def findings(results):
    return parts.make(ITEMS["findings"], results)[0].set_index("topic")["finding"]


def test_findings_follow_the_runs_and_need_them():
    assert {finding.see for finding in FINDINGS} <= set(ITEMS)
    results = planned("laptop").edited(
        "xbart2019_accuracy", lambda rows: rows.assign(rmse=1.0 + (rows["method"] == "xbart_2019"))
    )
    assert "XBART's error is 2.00 times that of tuned XGBoost" in findings(results)["XBART 2019"]
    assert (
        "BARTRegressor() has 0.50 times the error" in findings(results)["How good is our default estimator?"]
    )
    for design in ITEMS["findings"].needs:
        results = results.edited(design, lambda rows: rows[:0])
    assert findings(results).empty


def records(name, results):
    shown = tables.displayed(parts.make(ITEMS[name], results)[0])
    return [dict(zip(shown.columns, row, strict=True), anchor=n) for n, row in enumerate(shown.rows)]


@pytest.mark.parametrize("paper", ["boa", "xbart2023"])
def test_each_value_that_differs_leads_to_its_own_diagnosis(paper):
    results = reference() if paper == "boa" else planned("paper")
    scores, diagnoses = records(f"{paper}-scorecard", results), records(f"{paper}-diagnosis", results)
    summary.link_diagnoses(scores, diagnoses)
    differing = [score for score in scores if score["verdict"] == "differs"]
    assert differing
    assert differing == [score for score in scores if score["diagnosis"] is not None]
    for score in differing:
        assert score["ours"] in " ".join(map(str, diagnoses[score["diagnosis"]].values()))


def test_a_caption_gives_the_replicates_and_what_was_cut():
    cut = {"replicates": 2, "skip": [{"n": 10000, "kappa": 10, "method": "bart_2019"}]}
    plan = Plan(ROOT / "config", {"scale": "paper", "designs": {"xbart2019_bart": cut}})
    assert scale_note(plan, ["xbart2019_bart"]).splitlines() == [
        "Each setting was run with 2 replicates, and simulated data have p = 30 predictors. "
        "To save processor time, this run is smaller than the full protocol.",
        "It has 2 replicates instead of 5. It runs 12 of the protocol's 16 settings. "
        "It leaves out BART MCMC with n = 10,000 and κ = 10.",
    ]
    assert scale_note(plan, ["boa_selection"]) == (
        "Each setting was run with 10 bisections. Nothing was cut from the protocol."
    )
