"""The XBART items, on made-up results whose right reading is known."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart.report import parts, tables, xbart
from boxbart.report.catalog import ITEMS, items_of
from boxbart.report.items import Results
from boxbart.report.xbart.comparison import ratio
from boxbart.study import designs
from boxbart.study.config import load_config
from boxbart.study.xbart import methods

ROOT = Path(__file__).parents[3]
EVERY_SETTING = {"skip": [], "fewer": []}
CONFIG = load_config(
    ROOT / "config",
    {
        "uci": True,
        "designs": dict.fromkeys(["xbart_coverage_changes", "xbart_coverage_variants"], EVERY_SETTING),
    },
)
XBART_ITEMS = [item for section in xbart.SECTIONS for item in items_of(section) if section.kind != "user"]
EQUAL = dict.fromkeys(["rmse", "cpu_seconds", "interval_length", "rhat_f", "rhat_sigma", "trees"], 1.0)
TABLE4 = "xbart2023_coverage"


@dataclass(frozen=True)
class Made(Results):
    rows: dict = field(default_factory=dict)

    def stored(self, design):
        return self.rows[design]

    def set(self, design, where, **values):
        rows = self.rows[design]
        for column, value in values.items():
            rows.loc[rows.eval(where), column] = value


def made_of(rows):
    experiments = {design: ("", CONFIG.designs[design].experiment) for design in rows}
    return Made(experiments, list((ROOT / "data/published").glob("*.csv")), rows=rows)


def made_up(design):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(methods, "missing_library", lambda estimator: None)
        rows = pd.DataFrame([cell.columns() for cell in designs.cells(CONFIG, design)])
    rows = rows.merge(pd.DataFrame({"replicate": [0, 1]}), how="cross")
    shape = {"rows": 100, "predictors": 3} if "data" in rows else {}
    units = [f"{design}{number}" for number in range(len(rows))]
    return rows.assign(**EQUAL, **shape, coverage=0.95, xbart_seconds=0.0, chain=0, draw=0, unit=units)


ROWS = {design: made_up(design) for design in {need for item in XBART_ITEMS for need in item.needs}}


@pytest.fixture
def results():
    return made_of({design: rows.copy() for design, rows in ROWS.items()})


def make(name, results):
    return parts.make(ITEMS[name], results)


def table(name, results):
    return make(name, results)[0]


@pytest.mark.parametrize("item", [item for item in XBART_ITEMS if item.needs], ids=lambda item: item.name)
def test_items_render_from_a_single_run(item):
    nothing = {design: ROWS[design][:0] for design in item.needs}
    for design in item.needs:
        _, caption = parts.make(item, made_of(nothing | {design: ROWS[design][:1]}))
        assert caption
        assert "nan" not in caption.split()


def test_without_runs_nothing_is_judged():
    nothing = made_of({design: rows[:0] for design, rows in ROWS.items()})
    assert set(table("xbart-claims", nothing)["verdict"]) == {"not run"}
    assert set(table("xbart-peers", nothing)["verdict"]) == {"not run"}
    assert list(table("xbart2023-scorecard", nothing)["verdict"]) == ["not run"] * 28


def test_a_ratio_pairs_data_sets_and_ignores_unpaired_ones(results):
    rows = results["xbart2019_bart"]
    rows["rmse"] = np.where(rows["method"] == "xbart_2019", 1, 2) * rows["kappa"]
    found = ratio(rows.query("not (method == 'bart_2019' and kappa == 10)"), "xbart_2019", "bart_2019")
    assert found == pytest.approx((0.5, 0.5, 0.5, 4, 4))


def test_a_method_left_out_of_a_setting_is_shown_as_not_run_and_tilts_no_average(results):
    results.set("xbart2023_simulation", "p == 500", cpu_seconds=1000.0)
    rows = results["xbart2023_simulation"]
    results.rows["xbart2023_simulation"] = rows.query("not (p == 500 and method == 'random_forest')")
    shown, caption = make("xbart2023-simulation", results)
    cells = pd.DataFrame(tables.displayed(shown).rows, columns=tables.displayed(shown).columns)
    assert list(cells["Random forest"] == tables.DASH) == list(cells["p"] == "500")
    assert tables.DASH not in tables.to_csv(shown)
    assert "Of 8 settings that all methods ran" in caption
    all_settings = table("xbart2023-simulation-time", results).axes[0]
    assert {float(points.lines[0].get_xdata()[0]) for points in all_settings.containers} == {1.0}


def favour(results, first, second):
    """Make the papers look right (0.4) or wrong (2.5), in each of the two replicates."""
    for design in results.rows:
        for replicate, ours in enumerate((first, second)):
            own = f"replicate == {replicate} and method "
            winners = "['xbart_2019', 'xbart_2023', 'table4_warm']"
            results.set(design, f"{own} in {winners}", rmse=ours, cpu_seconds=ours**4)
            results.set(design, f"{own} != 'table4_warm'", coverage=0.7 if ours < 1 else 0.95)


@pytest.mark.parametrize(("ours", "verdict"), [(0.4, "holds"), (2.5, "does not hold")])
def test_every_verdict_can_flip(results, ours, verdict):
    favour(results, ours, ours)
    claims = table("xbart-claims", results)
    assert list(claims["verdict"]) == [verdict] * 6
    assert list(claims["paper"]) == ["XBART 2019"] * 2 + ["XBART 2023"] * 4


def test_an_advantage_whose_interval_includes_none_is_inconclusive(results):
    favour(results, 0.4, 2.3)
    results.set("xbart2023_real", "method == 'xbart_2023'", rmse=0.5)
    results.set("xbart2023_real", "method == 'xbart_2023' and data > 'E' and data < 'f'", rmse=2.0)
    results.set(TABLE4, "method == 'table4_warm' and replicate == 1", cpu_seconds=1e4)
    results.set(TABLE4, "method == 'table4_warm' and replicate == 0", cpu_seconds=1e-3)
    assert list(table("xbart-claims", results)["verdict"]) == ["inconclusive"] * 6


def test_a_claim_with_a_check_that_was_not_run_does_not_hold_outright(results):
    favour(results, 0.4, 0.4)
    results.rows["xbart2023_real"] = results["xbart2023_real"].query("source == 'bundled'")
    assert table("xbart-claims", results)["verdict"][5] == "inconclusive"


def test_the_warm_start_is_timed_both_ways_and_only_scored_runs_are_judged(results):
    favour(results, 0.4, 0.4)
    results.set(TABLE4, "method == 'table4_warm'", cpu_seconds=4.6, xbart_seconds=2.0)
    claim = table("xbart-claims", results).loc[3]
    by_script, in_full = claim["evidence"].splitlines()[2:]
    assert by_script.startswith("Passes: counted as the authors' script does")
    assert "is 0.100 " in by_script
    assert in_full.startswith("Fails: at its full cost")
    assert claim["verdict"] == "holds in part"
    assert [need for need in ITEMS["xbart-claims"].needs if "coverage" in need] == [TABLE4]


def test_each_change_is_measured_from_its_own_base(results):
    results.set(
        "xbart_coverage_changes", "method == 'table4_warm' and changes.str.contains('13.8')", coverage=0.9
    )
    results.set("xbart_coverage_variants", "method == 'xbart_binned'", coverage=0.85)
    effects = table("xbart2023-coverage-changes", results).set_index(["from", "method", "change"])
    assert effects.index.is_unique
    assert len(effects.loc["scored"]) == 19
    shifts = effects["shift in points"].round(6)
    assert shifts[shifts != 0].to_dict() == {
        ("scored", "warm start", "the script's no-split weight"): -5,
        ("first assumed", "XBART", "binned XBART"): -10,
    }


def test_each_differing_value_is_diagnosed_and_variants_are_never_scored(results):
    results.set(
        "xbart_coverage_changes", "method == 'table4_cold' and changes.str.contains('200')", coverage=0.76
    )
    scores = table("xbart2023-scorecard", results)
    assert set(scores.query("quantity == 'coverage'")["ours"]) == {0.95}
    diagnosis = table("xbart2023-diagnosis", results)
    assert len(diagnosis) == (scores["verdict"] == "differs").sum()
    cold = diagnosis.query("method == 'one cold chain' and quantity == 'coverage'").set_index("setting")
    assert cold["diagnosis"]["linear, κ = 1"] == (
        "Possibly a difference of protocol. With 200 trees ours is 0.76, and 4 of the method's 12 values agree, "
        "against 0 as scored."
    )
    assert cold["diagnosis"]["linear, κ = 2"].startswith(
        "Unexplained: no variant agrees. The nearest is 0.76"
    )


def test_implementations_agree_only_if_the_whole_interval_is_within_the_tolerance(results):
    results.set("xbart2019_accuracy", "method == 'authors_2019'", rmse=1.25)
    results.set("xbart2019_accuracy", "method == 'stochtree_2019' and function == 'max'", rmse=2.0)
    found = table("xbart-peers", results)
    assert list(found["verdict"]) == ["differs", "inconclusive", *["agrees"] * 4]
    assert list(found["ours lower by over 10%"][:3]) == [4, 1, 0]
    assert found["furthest apart"][1].startswith("0.50 on max")


def test_the_outside_values_are_scored_apart_and_the_cause_of_a_gap_is_computed(results):
    scored = table("xbart-outside-real-data", results)
    assert len(scored) == 12
    assert scored.query("verdict == 'agrees'")[["data", "method"]].to_numpy().tolist() == [
        ["BiasCorrection", "BART"]
    ]
    results.set("xbart_outside_causes", "estimator == 'authors_xbart' and data == 'BiasCorrection'", rmse=4.0)
    results.set("xbart_outside_causes", "method == 'outside_untied' and data == 'BiasCorrection'", rmse=2.0)
    caption = make("xbart-outside-causes", results)[1]
    assert "On BiasCorrection its RMSE is 4.00 times ours; breaking ties helps most" in caption
    assert "closes 50% of the gap." in caption
    assert "On ElectricalStability its RMSE is 1.00 times ours, and no change explains a gap." in caption


def test_our_default_is_marked_in_the_papers_tables_and_changes_no_ranking_or_verdict(results):
    favour(results, 0.4, 0.4)
    claims = table("xbart-claims", results)
    for design in ("xbart2019_accuracy", "xbart2023_simulation", "xbart2023_real"):
        results.set(design, "method == 'bart_default'", rmse=0.1)
    pd.testing.assert_frame_equal(table("xbart-claims", results), claims)
    for name in ("xbart2019-table3", "xbart2023-simulation", "xbart2023-table3"):
        shown, caption = make(name, results)
        assert shown["BARTRegressor() (ours)"].iloc[0] == pytest.approx(0.1)
        assert "goes to: XBART 20" in caption
        assert "Its RMSE is 0.250 " in caption


def test_the_default_is_compared_with_hard_splits_in_each_setting(results):
    results.set("xbart_default_intervals", "method == 'xbart_binned' and function == 'max'", rmse=4.0)
    results.set("xbart_default_intervals", "method == 'bart_gaussian'", interval_length=2.0, coverage=0.5)
    shown = table("xbart-default-intervals", results)
    assert list(shown["RMSE over XBART's"]) == [0.25 if name == "max" else 1 for name in shown["function"]]
    assert set(shown["length over Gaussian BART's"]) == set(shown["Gaussian BART's coverage"]) == {0.5}
    assert set(shown["coverage"]) == {0.95}
