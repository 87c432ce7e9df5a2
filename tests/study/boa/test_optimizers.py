"""The black box that all optimizers share, and our own optimizers."""

from contextlib import suppress
from pkgutil import resolve_name

import numpy as np
import pytest

from boxbart import boa
from boxbart.study.boa.black_box import BlackBox, RunOver
from boxbart.study.boa.keys import OPTIMIZERS
from boxbart.study.boa.optimizers import annealer
from boxbart.study.boa.optimizers import boa as ours


def run(name, problem, budget, seed=2**62 + 1):
    if name == "gomea":
        pytest.importorskip("gomea")
    fitness = BlackBox(problem, budget)
    with pytest.raises(RunOver):
        resolve_name(f"boxbart.study.boa.optimizers.{name}:search")(
            fitness=fitness, length=problem.length, budget=budget, seed=seed
        )
    return fitness.progress()


def naive_progress(values, budget, optimum):
    """Of a minimisation."""
    rows = []
    for count, value in enumerate(values[:budget], 1):
        best = min(values[:count])
        if count in (1, budget) or value < min(values[: count - 1]):
            rows.append({"evaluations": count, "best": best, "solved": best == optimum})
        if best == optimum:
            break
    return rows


@pytest.mark.parametrize("seed", range(30))
def test_strings_and_batches_of_any_size_are_charged_alike(seed):
    rng = np.random.default_rng(seed)
    strings, budget = rng.integers(2, size=(60, 6)), int(rng.integers(1, 61))
    problem = boa.Function(np.sum, 6, minimize=True, optimum=0)
    for pieces in (strings, np.split(strings, np.sort(rng.integers(60, size=5)))):
        fitness = BlackBox(problem, budget)
        with suppress(RunOver):
            for piece in pieces:
                assert np.array_equal(fitness(piece), -piece.sum(axis=-1))
        assert fitness.progress() == naive_progress(strings.sum(axis=1).tolist(), budget, 0)


@pytest.mark.parametrize("bits", [[1, -1, 1], [0, 0.5, 1], [0, 1], [[0, 1, 2]], [[[0, 1, 1]]], 1])
def test_only_strings_of_the_problem_are_evaluated(bits):
    with pytest.raises(ValueError, match=r"zeros and ones|takes 3 bits"):
        BlackBox(boa.OneMax(3), 10)(bits)


def test_an_optimizer_that_evaluates_nothing_is_refused():
    with pytest.raises(ValueError, match="without calling fitness"):
        BlackBox(boa.OneMax(3), 10).progress()


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("budget", [1, 70, 1234])
def test_each_spends_exactly_its_budget_and_repeats_itself(name, budget):
    landscape, seen = boa.NKLandscape.random(30, 3, seed=1), []
    problem = boa.Function(lambda bits: seen.append(landscape.evaluate_one(bits)) or seen[-1], 30)
    rows = run(name, problem, budget)
    assert rows[-1] == {"evaluations": budget, "best": max(seen), "solved": False}
    assert len(seen) == budget
    assert run(name, problem, budget) == rows != run(name, problem, budget, seed=5)


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_each_minimises_at_any_scale_past_infeasible_strings(name, scale):
    def cost(bits):
        return np.inf if bits[:2].all() else scale * (1 + bits.sum())

    last = run(name, boa.Function(cost, 25, minimize=True, optimum=scale), 20_000)[-1]
    assert last["solved"]
    assert last["evaluations"] < 5000


@pytest.mark.parametrize("length", [1, 2, 3])
def test_ours_returns_once_it_has_seen_every_string(length):
    seen = []
    ours.search(lambda rows: seen.extend(map(tuple, rows)) or np.zeros(len(rows)), length, 300, seed=1)
    assert len(set(seen)) == 2**length
    assert len(seen) < 20


@pytest.mark.parametrize("name", [name for name in OPTIMIZERS if name != "boa"])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_each_peer_ends_on_a_tiny_flat_problem(name, length):
    assert run(name, boa.Function(lambda bits: 0, length), 300)[-1]["evaluations"] == 300


def test_the_hill_climber_restarts_only_at_a_local_optimum():
    landscape, seen = boa.NKLandscape.random(40, 3, seed=1), []
    run(
        "hill_climber", boa.Function(lambda bits: seen.append(bits) or landscape.evaluate_one(bits), 40), 1000
    )
    starts = np.flatnonzero(np.abs(np.diff(seen, axis=0)).sum(axis=1) > 2) + 1
    assert len(starts) > 3
    for climb in np.split(np.array(seen), starts)[:-1]:
        top = climb[landscape.evaluate(climb).argmax()]
        assert landscape.evaluate(top ^ np.eye(40, dtype=int)).max() <= landscape.evaluate_one(top)


def test_the_annealer_at_one_temperature_visits_strings_as_boltzmann_says(monkeypatch):
    monkeypatch.setattr(annealer, "_temperatures", lambda *_: (2.0, 2.0))
    values, seen = np.array([0.0, 1, 3, -1, 4, 0, 2, 5]), []
    run("annealer", boa.Function(lambda bits: seen.append(bits @ [4, 2, 1]) or values[seen[-1]], 3), 30_000)
    states = np.exp(values / 2) / np.exp(values / 2).sum()
    proposed = [states[state ^ np.array([1, 2, 4])].mean() for state in range(8)]
    assert np.bincount(seen) / len(seen) == pytest.approx(proposed, abs=0.012)
