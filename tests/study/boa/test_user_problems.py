"""The comparison of optimizers on a user's problems."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart.report import parts
from boxbart.report.boa.right_tool import verdict
from boxbart.report.boa.user_problems import outcomes, progress
from boxbart.report.items import Results
from boxbart.study.boa.keys import YARDSTICK

SAMPLE = Path(__file__).parents[2] / "workflow/samples/format-1/boa_progress.parquet"
CODE = """
def ones(bits, worth=1):
    return worth * bits.sum()

def noisy(bits):
    return bits.sum() + np.random.normal()

def costs(length, seed):
    return boa.Function(lambda bits: bits.sum() + seed % 100, length, minimize=True, optimum=seed % 100)

def all_ones(fitness, length, budget, seed):
    try:
        fitness([True] * length)
    except Exception:
        raise SystemExit("the end of the run was caught")
"""
ONES = {"function": "mine:ones", "length": 30}


@pytest.fixture
def run(follow_up):
    def run(design, **changes):
        usual = {
            "max_evaluations": 300,
            "penalty": "default",
            "optimizer": ["boa", "hill_climber", "$optimizers"],
        }
        designs = {"user_problems": design | {"override": usual | design.get("override", {})}}
        return follow_up.run("user_problems", designs=designs, **changes)

    follow_up.write(CODE)
    return run


def test_nothing_runs_until_something_is_added(follow_up):
    follow_up.write(CODE)
    assert follow_up.units("user_problems") == []
    cells = [unit.cell for unit in follow_up.units("user_problems", problems={"onemax": ONES})]
    for problem in ("onemax", YARDSTICK):
        others = [cell.optimizer for cell in cells if cell.problem == problem and cell.penalty is None]
        assert others.count("hill_climber") == others.count("annealer") == 2
    assert {cell.function for cell in cells} == {"mine:ones", None}


def test_gomea_is_left_out_where_it_is_not_installed(follow_up, monkeypatch):
    follow_up.write(CODE)
    monkeypatch.setitem(sys.modules, "gomea", None)
    planned = {unit.cell.optimizer for unit in follow_up.units("user_problems", problems={"ones": ONES})}
    assert planned == {"boa", "hill_climber", "annealer"}


def test_two_budgets_give_two_rows_and_two_rows_of_panels(run):
    results = run({"override": {"max_evaluations": [20, 600]}}, problems={"$ones$": ONES})
    table, caption = parts.make(outcomes, results)
    ours = table.query("problem == '$ones$' and optimizer == 'BOA'")
    assert ours["budget"].tolist() == ours["evaluations"].tolist() == [20, 600]
    assert ours["best fitness"].is_monotonic_increasing
    assert ours["best fitness"].is_unique
    assert "On $ones$, budget 600 " in caption
    figure, _ = parts.make(progress, results)
    assert len(figure.axes) == 8
    assert figure.axes[2].get_title() == r"\$ones\$, budget 600: optimizers"


def test_two_lengths_are_not_pooled(run):
    table, _ = parts.make(outcomes, run({"override": {"length": [10, 20]}}, problems={"ones": ONES}))
    assert table.query("optimizer == 'hill climber'").set_index("problem")["best fitness"][:2].to_dict() == {
        "ones, l = 10": 10,
        "ones, l = 20": 20,
    }


def test_a_users_optimizer_meets_the_same_stop_rule_and_boa_is_called_the_wrong_tool(run):
    problems = {"ones": ONES | {"optimum": 60, "parameters": {"worth": 2}}}
    results = run({"replicates": 5}, problems=problems, optimizers={"guess": {"function": "mine:all_ones"}})
    table, caption = parts.make(outcomes, results)
    guess = table.query("optimizer == 'guess'")
    assert guess[["best fitness", "share solved", "evaluations"]].to_numpy().tolist() == [
        [60, 1, 1],
        [50, 1, 1],
    ]
    assert "On ones BOA is the wrong tool: its defaults are clearly behind hill climber and guess." in caption


def test_all_optimizers_meet_the_same_instances_of_a_family(run):
    results = run({}, families={"costs": {"function": "mine:costs", "length": 3}})
    ends = results["user_problems"].query("problem == 'costs'").drop_duplicates("unit", keep="last")
    assert ends[["solved", "minimize"]].all(axis=None)
    assert ends.groupby("replicate")["best"].nunique().tolist() == [1, 1]
    assert ends["best"].nunique() == 2


def test_noise_from_the_global_generator_is_seeded(run):
    first, second = (
        run({}, problems={"a": ONES | {"function": "mine:noisy"}})["user_problems"] for _ in "12"
    )
    pd.testing.assert_frame_equal(first, second)


def test_a_table_of_the_first_release_is_still_drawn():
    results = Results({"user_problems": (str(SAMPLE), "boa_progress")})
    assert set(parts.make(outcomes, results)[0]["optimizer"]) == {"BOA"}
    assert parts.make(progress, results)[0].axes[1].has_data()


@pytest.mark.parametrize(
    ("ours", "theirs", "minimize", "sentence"),
    [
        ([10, 50, 90], [12, 52, 93], False, "wrong tool"),
        ([10, 50, 90], [12, 52, 93], True, "clearly ahead of every"),
        ([10, 50, 90], [12, 49, 93], False, "cannot tell BOA's defaults from annealer"),
        ([0.3] * 3, [0.1 + 0.2] * 3, False, "cannot tell"),
        ([-np.inf] * 3, [1, 2, 3], False, "wrong tool"),
        ([-np.inf] * 3, [-np.inf] * 3, False, "cannot tell"),
        ([1, 1], [2, 2], False, "too few runs"),
    ],
)
def test_the_verdict_rests_on_paired_runs(ours, theirs, minimize, sentence):
    common = {"replicate": range(len(ours)), "minimize": minimize, "solved": False, "evaluations": 100}
    ends = pd.concat(
        [
            pd.DataFrame(common | {"optimizer": "boa", "penalty": "default", "best": ours}),
            pd.DataFrame(common | {"optimizer": "annealer", "penalty": None, "best": theirs}),
        ]
    )
    assert sentence in verdict("it", ends)
