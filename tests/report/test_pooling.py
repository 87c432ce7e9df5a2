"""Cells that a user adds to the BOA paper's designs, beside the reference's rows."""

from dataclasses import replace

import pandas as pd
import pytest
from report.made_up import reference

from boxbart.report import parts, style
from boxbart.report.catalog import ITEMS
from boxbart.study.statistics import estimate

DESIGN = "boa_penalties_k2"


@pytest.fixture(autouse=True)
def our_style():
    style.use_style()


def made(name, results):
    return parts.make(ITEMS[name], results)


def curves(axes):
    return [container.lines[0].get_xydata().tolist() for container in axes.containers]


def published_points(figure):
    return sum(
        len(line.get_xdata()) for axes in figure.axes for line in axes.lines if line.get_mfc() == "none"
    )


def test_two_orders_of_trap_are_drawn_apart():
    alone, _ = made("boa-fig10", reference())
    figure, caption = made("boa-fig10", reference().with_copies(DESIGN, k=6))
    first_heading, five, second_heading, six = figure.subfigs
    assert [band.texts[0].get_text() for band in (first_heading, second_heading)] == ["k = 5", "k = 6"]
    assert list(map(curves, five.axes)) == list(map(curves, alone.axes))
    for curve in curves(six.axes[0]):
        sizes = [size for size, _ in curve]
        assert sizes == sorted(set(sizes))
    assert (published_points(five), published_points(six)) == (published_points(alone), 0)
    assert published_points(alone) > 0
    assert "[k = 5] MSA and evaluations on trap-5" in caption
    assert "[k = 6] MSA and evaluations on trap-6" in caption


@pytest.mark.parametrize(
    "name",
    ["boa-fig3", "boa-fig6", "boa-fig10", "boa-fig13", "boa-design-effect", "boa-frontier", "boa-scaling"],
)
def test_a_trap_6_figure_says_so_and_has_no_published_points(name):
    results = reference()
    for design in ITEMS[name].needs:
        results = results.edited(design, lambda rows: rows.assign(k=6))
    figure, caption = made(name, results)
    assert "trap-6" in caption
    assert "trap-5" not in caption
    assert "published" not in caption + str([text.get_text() for text in figure.legends[0].texts])


def test_the_papers_points_are_not_laid_over_a_cell_with_other_runs():
    figure, _ = made("boa-fig10", reference().with_copies(DESIGN, runs=30))
    assert published_points(figure.subfigs[3]) == 0


@pytest.mark.parametrize("name", ["boa-claims", "boa-scorecard", "boa-diagnosis"])
@pytest.mark.parametrize("settings", [{"problem": "nk", "k": 4}, {"length": 200}, {"runs": 30}], ids=str)
def test_added_cells_move_no_verdict(name, settings):
    added = reference().with_copies("boa_lengths_k2", lambda rows: rows["length"] == 40, **settings)
    added = added.with_copies("boa_lengths_truncation", lambda rows: rows["length"] == 60, **settings)
    pd.testing.assert_frame_equal(made(name, added)[0], made(name, reference())[0])


def test_a_cell_added_to_one_design_is_still_scored_in_the_design_that_publishes_it():
    borrowed = reference()["boa_lengths_k2"].query("length == 60")
    results = replace(reference(), added={DESIGN: list(borrowed["unit"])})
    results = results.edited(DESIGN, lambda rows: pd.concat([rows, borrowed]))
    pd.testing.assert_frame_equal(made("boa-scorecard", results)[0], made("boa-scorecard", reference())[0])


def test_users_penalties_each_get_a_series_of_their_own():
    results = reference()
    for name in ("cost in $", "mine"):
        results = results.with_copies(DESIGN, lambda rows: rows["penalty"] == "s", penalty=name)
    figure, _ = made("boa-fig10", results)
    figure.draw_without_rendering()
    lines = {one.get_label(): one.lines[0] for one in figure.axes[0].containers}
    assert {r"cost in \$", "mine"} < set(lines)
    assert len({(line.get_color(), line.get_marker()) for line in lines.values()}) == 6


def test_a_table_gets_a_block_for_each_metric():
    alone, _ = made("boa-linkage", reference())
    table, _ = made("boa-linkage", reference().with_copies("boa_linkage", metric="bic"))
    assert list(table["metric"]) == ["k2"] * len(alone) + ["bic"] * len(alone)
    pd.testing.assert_frame_equal(table.drop(columns="metric")[: len(alone)], alone)


def test_a_summary_refuses_to_pool_unless_told_to():
    rows = reference().with_copies(DESIGN, k=6)[DESIGN]
    with pytest.raises(ValueError, match=r"would pool cells\. They differ in: k"):
        estimate(rows, ["penalty", "pressure"], "msa")
    pooled = estimate(rows, ["penalty", "pressure"], "msa", over=["k"])
    alone = estimate(rows.query("k == 5"), ["penalty", "pressure"], "msa")
    assert list(pooled["mean"]) == pytest.approx(list(0.85 * alone["mean"]))
