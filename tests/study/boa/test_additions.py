"""Penalties, selection schemes and problem families that a user adds in the config."""

from pathlib import Path

import pandas as pd
import pytest

from boxbart._boa_names import PENALTIES
from boxbart.study.boa import bisections, theory
from boxbart.study.errors import StudyError

CODE = """
def scaled(pool, times=1):
    return times * pool.selection.size

def tournaments(fitness, rng, pressure):
    return boa.Tournament(pressure).select(fitness, rng)

def best_half(fitness, rng):
    return np.argsort(-fitness)[: len(fitness) // 2 + 1]

def traps(length, seed, k=3):
    return boa.Scrambled.random(boa.Trap(k, length // k), seed)

def whole_blocks(length, k=3):
    if length % k:
        raise ValueError("blocks must be whole")

def unlinked(length, seed):
    return boa.Function(boa.Trap(3, length // 3).evaluate, length, batch=True, optimum=length)

bare = lambda length, seed: sum
short = lambda length, seed: boa.OneMax(3)
unbounded = lambda length, seed: boa.Function(sum, length)
NUMBER = 3
"""
TRAPS = {"function": "mine:traps", "length": 12}
ADDITIONS = {
    "penalties": {"mine": {"function": "mine:scaled", "parameters": {"times": 2}, "inputs": ["a.txt"]}},
    "selections": {"mine": {"function": "mine:tournaments"}},
    "families": {"mine": TRAPS},
}


@pytest.fixture(autouse=True)
def _code(follow_up):
    follow_up.write(CODE)
    Path("a.txt").touch()


def design(experiment="boa_runs", **settings):
    usual = {"problem": "trap", "k": 3, "length": 12, "selection": "tournament", "pressure": 3}
    shared = usual | {"metric": "k2", "penalty": "standard", "runs": 2} | settings
    return {"designs": {"new": {"experiment": experiment, "replicates": 2, "shared": shared}}}


@pytest.mark.parametrize("scale", ["smoke", "laptop", "paper"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("boa_penalties_k2", {"penalty"}),
        ("boa_penalties_bic", {"penalty"}),
        ("boa_selection", {"selection"}),
        ("boa_noise", {"selection"}),
        ("boa_overlapping", {"penalty", "problem"}),
        ("boa_linkage", {"penalty", "problem"}),
    ],
)
def test_additions_join_a_design_and_leave_its_runs_alone(follow_up, scale, name, settings):
    shipped = {unit.key: unit for unit in follow_up.units(name, scale=scale)}
    units = follow_up.units(name, scale=scale, **ADDITIONS)
    added = [unit for unit in units if unit.key not in shipped]
    assert len(units) == len(shipped) + len(added)
    assert {setting for unit in added for setting, value in unit.cell if value == "mine"} == settings
    on_our_problems = {unit.problem.seed for unit in added if "mine" not in unit.problem.settings.values()}
    assert on_our_problems == {unit.problem.seed for unit in shipped.values()}


def test_a_cell_names_the_code_and_files_that_it_uses_and_no_others(follow_up):
    cell = follow_up.units("new", **ADDITIONS, **design(penalty="mine"))[0].cell
    assert set(cell.late_modules()) == {"boxbart.study.boa.families.trap:instance", "mine:scaled"}
    assert cell.user_files() == (Path("a.txt"),)


def test_a_changed_entry_is_another_run_with_the_same_seed(follow_up):
    other = {"penalties": {"mine": {"function": "mine:scaled", "parameters": {"times": 3}}}}
    first, second = (follow_up.units("new", **one, **design(penalty="mine"))[0] for one in (ADDITIONS, other))
    assert first.seed == second.seed
    assert first.key != second.key


def test_a_penalty_runs_with_its_parameters(follow_up):
    """The number 6 and the function differ in their seeds only, which this takes away."""
    cells = [unit.cell for unit in follow_up.units("new", **ADDITIONS, **design(penalty=["mine", 6, 3]))[::2]]
    mine, six, three = (list(bisections.runs(cell, {"seed": 0}, 1)) for cell in cells)
    assert mine == six != three


def test_every_penalty_of_the_library_runs(follow_up):
    rows = follow_up.run("new", **design(penalty=list(PENALTIES)))["new"]
    assert set(rows.dropna(subset="evaluations")["penalty"]) == set(PENALTIES)


def test_a_schemes_intensity_is_measured_and_one_without_a_pressure_is_one_cell(follow_up):
    selections = {"mine": {"function": "mine:tournaments"}, "half": {"function": "mine:best_half"}}
    grid = design(selection=["tournament", "$selections"], pressure=[2, 4])
    rows = follow_up.run("new", selections=selections, **grid)["new"]
    found = rows.dropna(subset="selection_intensity").groupby(["selection", "pressure"])[
        "selection_intensity"
    ]
    expected = {("mine", size): theory.tournament_intensity(size) for size in (2, 4)}
    expected["half", 1] = theory.truncation_intensity(0.5)
    assert found.max().to_dict() == found.min().to_dict() == pytest.approx(expected, abs=0.01)


def test_a_family_is_bisected_with_its_linkage_and_takes_k_from_the_grid(follow_up):
    changes = ADDITIONS | design(problem="mine", k=[None, 4], penalty="s")
    rows = follow_up.run("new", **changes)["new"]
    assert rows["msa"].mean() > 0.6  # Edges at random would give under 0.3.
    populations = rows.groupby(rows["k"].fillna(3))["population"].mean()
    assert populations[4] > populations[3]
    pd.testing.assert_frame_equal(follow_up.run("new", **changes)["new"], rows)


def test_the_steps_of_a_family_without_linkage_are_stored(follow_up):
    families = {"mine": TRAPS | {"function": "mine:unlinked"}}
    rows = follow_up.run("new", families=families, **design("boa_steps", problem="mine", k=None))["new"]
    assert rows["gain"].notna().all()
    assert rows["correct"].isna().all()


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("bare", r"mine:bare must return a problem: .* boa\.Function"),
        ("short", "asked for 12 bits, and its problem has 3"),
        ("unbounded", "mine:unbounded states none"),
    ],
)
def test_a_family_that_returns_the_wrong_thing_is_named(follow_up, function, cause):
    families = {"mine": TRAPS | {"function": f"mine:{function}"}}
    with pytest.raises((TypeError, ValueError), match=cause):
        follow_up.run("new", families=families, **design(problem="mine", k=None))


def entry(key, function, name="mine", **more):
    return {key: {name: {"function": function} | more}}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (entry("penalties", "nowhere:f"), "penalties.mine: cannot load 'nowhere:f'.*No module"),
        (entry("penalties", "mine:typo"), "penalties.mine: cannot load 'mine:typo'"),
        (entry("penalties", "mine.scaled"), "penalties.mine: write the function as module:name"),
        (entry("penalties", "mine:NUMBER"), "mine:NUMBER is not a function"),
        (entry("penalties", "mine:best_half"), r"cannot be called with \(pool\): missing .* 'rng'"),
        (entry("penalties", "mine:scaled", parameters={"time": 2}), "unexpected keyword argument 'time'"),
        (entry("penalties", "mine:scaled", name="s"), "penalties.s: this name already"),
        (entry("penalties", "mine:scaled", name="2.5"), "penalties.2.5: this name already"),
        (entry("penalties", "mine:scaled", name="no_model"), "penalties.no_model: this name already"),
        (entry("selections", "mine:traps", parameters={"seed": 1}), "selections.mine: .* multiple values"),
        (entry("selections", "mine:best_half", name="truncation"), "selections.truncation: this name"),
        (entry("families", "mine:scaled", length=12), "families.mine: mine:scaled cannot be called"),
        (entry("families", "mine:traps", length=12, parameters={"seed": 1}), "parameters.seed: the study"),
        (entry("families", "mine:traps", length=13, check="mine:whole_blocks"), "length 13 .* must be whole"),
        (entry("families", "mine:traps", name="nk", length=12), "families.nk: this name"),
        (entry("families", "mine:traps"), "families.mine.length: Field required"),
        (entry("optimizers", "mine:traps"), r"optimizers.mine: .* \(fitness=..., length=..., budget"),
        (entry("optimizers", "mine:traps", name="gomea"), "optimizers.gomea: this name"),
        (entry("problems", "mine:best_half", length=5), r"problems.mine: .* \(bits\)"),
        (
            entry("problems", "mine:scaled", length=5) | {"families": {"mine": TRAPS}},
            "families.mine: this name",
        ),
        (ADDITIONS | design(penalty="mien"), "penalty: 'mien' is not .* .did you mean 'mine'"),
        (ADDITIONS | design(selection="mine", penalty="s"), "needs a tournament size, and mine has none"),
        (design(problem="onemax"), "problem 'onemax' takes no k"),
        (design(problem="nk", k=None), "problem 'nk' needs k"),
        (design(problem="spin_glass", k=None), "length 12 .* the square of a side"),
    ],
)
def test_a_mistake_is_refused_by_name_when_planned(follow_up, changes, cause):
    names = changes.get("designs", ["boa_selection", "boa_overlapping", "user_problems"])
    with pytest.raises(StudyError, match=cause):
        [follow_up.units(name, **changes) for name in names]
