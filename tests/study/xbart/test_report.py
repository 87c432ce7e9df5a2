"""The XBART items, on made-up results whose right reading is known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart.report import tables, xbart
from boxbart.report.catalog import ITEMS, items_of
from boxbart.report.xbart.comparison import ratio
from boxbart.study import designs
from boxbart.study.config import load_config

ROOT = Path(__file__).parents[3]
CONFIG = load_config(ROOT / "config", {"scale": "laptop"})
PUBLISHED = pd.read_csv(ROOT / "data/published/xbart_intervals.csv")
XBART_ITEMS = [item for section in xbart.SECTIONS for item in items_of(section) if section.kind != "user"]
EQUAL = dict.fromkeys(["rmse", "cpu_seconds", "interval_length", "rhat_f", "rhat_sigma", "trees"], 1.0)


class Made(dict):
    def published(self, name):
        return PUBLISHED


def made_up(design):
    rows = pd.DataFrame([cell.columns() for cell in designs.cells(CONFIG, design)])
    rows = rows.merge(pd.DataFrame({"replicate": [0, 1]}), how="cross")
    shape = {"rows": 100, "predictors": 3} if "data" in rows else {}
    return rows.assign(**EQUAL, **shape, coverage=0.95, chain=0, draw=0, unit=range(len(rows)))


ROWS = {design: made_up(design) for design in {need for item in XBART_ITEMS for need in item.needs}}


@pytest.fixture
def results():
    return Made({design: rows.copy() for design, rows in ROWS.items()})


def table(name, results):
    return ITEMS[name].make(results)[0]


@pytest.mark.parametrize("item", [item for item in XBART_ITEMS if item.needs], ids=lambda item: item.name)
def test_items_render_from_a_single_run(item):
    nothing = {design: ROWS[design][:0] for design in item.needs}
    for design in item.needs:
        _, caption = item.make(Made(nothing | {design: ROWS[design][:1]}))
        assert caption
        assert "nan" not in caption.split()


def test_without_runs_nothing_is_judged(results):
    nothing = Made({design: rows[:0] for design, rows in results.items()})
    assert set(table("xbart-claims", nothing)["verdict"]) == {"not run"}
    assert list(table("xbart2023-scorecard", nothing)["verdict"]) == ["not run"] * len(PUBLISHED)


def test_a_ratio_pairs_data_sets_and_ignores_unpaired_ones(results):
    rows = results["xbart2019_bart"]
    rows["rmse"] = np.where(rows["method"] == "xbart_2019", 1, 2) * rows["kappa"]
    found = ratio(rows.query("not (method == 'bart_2019' and kappa == 10)"), "xbart_2019", "bart_2019")
    assert found == pytest.approx((0.5, 0.5, 0.5, 4, 4))


def test_a_method_left_out_of_a_setting_is_shown_as_not_run_and_tilts_no_average(results):
    rows = results["xbart2023_simulation"]
    rows.loc[rows["p"] == 500, "cpu_seconds"] = 1000.0
    results["xbart2023_simulation"] = rows.query("not (p == 500 and method == 'random_forest')")
    shown, caption = ITEMS["xbart2023-simulation"].make(results)
    cells = pd.DataFrame(tables.display_rows(shown), columns=shown.columns)
    assert list(cells["Random forest"] == "not run") == list(cells["p"] == "500")
    assert "not run" not in tables.to_csv(shown)
    assert "Of 8 settings that all methods ran" in caption
    all_settings = table("xbart2023-simulation-time", results).axes[0]
    assert {float(points.lines[0].get_xdata()[0]) for points in all_settings.containers} == {1.0}


@pytest.mark.parametrize(("ours", "coverage", "verdict"), [(0.4, 0.7, "holds"), (2.0, 0.95, "does not hold")])
def test_verdicts_follow_the_results(results, ours, coverage, verdict):
    for rows in results.values():
        rows.loc[rows["method"].isin(["xbart_2019", "xbart_2023", "bart_warm"]), ["rmse", "cpu_seconds"]] = (
            ours
        )
        rows.loc[rows["method"] != "bart_warm", "coverage"] = coverage
    assert list(table("xbart-claims", results)["verdict"]) == [verdict] * 6


def test_each_differing_row_is_diagnosed_and_variants_are_never_scored(results):
    variants = results["xbart_coverage_variants"]
    variants.loc[variants["method"] == "bart_cold", "coverage"] = 0.76
    scores = table("xbart2023-scorecard", results)
    assert set(scores.query("quantity == 'coverage'")["ours"]) == {0.95}
    diagnosis = table("xbart2023-diagnosis", results)
    assert len(diagnosis) == (scores["verdict"] == "differs").sum()
    cold = diagnosis.query("method == 'one cold chain' and quantity == 'coverage'").set_index("setting")[
        "diagnosis"
    ]
    assert cold["linear, κ = 1"] == "Within tolerance after one change: 0.76 with XBART's number of trees."
    assert cold["linear, κ = 2"].startswith("Not explained")
