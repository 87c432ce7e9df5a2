"""A user's own penalty and selection scheme."""

import math
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart import boa
from boxbart._boa_names import PENALTIES
from boxbart.boa._learner import Learner

TRAP = boa.Trap(4, 6)
FORMULAS = {
    "standard": lambda pool: 1,
    "sqrt_s": lambda pool: math.sqrt(pool.selection.size),
    "s": lambda pool: pool.selection.size,
    "s_log2_s": lambda pool: pool.selection.size * math.log2(pool.selection.size),
    "design_effect": lambda pool: pool.copies @ pool.copies / len(pool),
    "log_length": lambda pool: pool.design_effect * math.log2(pool.length) / (math.log2(pool.size) / 2),
}


def tournaments(fitness, rng, size=3):
    players = rng.integers(len(fitness), size=(len(fitness), size))
    return players[np.arange(len(fitness)), fitness[players].argmax(axis=1)]


def jittered(pool, scale=1):
    return scale * pool.design_effect + pool.rng.random() / pool.generation


def assert_same(result, expected):
    assert np.array_equal(result.best, expected.best)
    assert np.array_equal(result.edge_counts, expected.edge_counts)
    pd.testing.assert_frame_equal(result.history, expected.history, check_exact=True)


@pytest.mark.parametrize("name", PENALTIES)
def test_each_named_penalty_written_as_a_function_gives_the_same_run(name):
    run = partial(boa.optimize, TRAP, population=400, selection=boa.Tournament(3), seed=1)
    assert_same(run(penalty=FORMULAS[name]), run(penalty=name))


def test_the_pool_holds_what_was_selected_and_higher_is_better():
    problem = boa.Function(lambda strings: strings.sum(axis=1), 70, batch=True, minimize=True)
    pools = []
    optimizer = boa.Optimizer(
        problem,
        population=30,
        selection=lambda fitness, rng: [fitness.argmax(), 4, 4],
        penalty=lambda pool: pools.append(pool) or 1,
        seed=1,
    )
    strings = optimizer.ask()
    optimizer.tell(ones := strings.sum(axis=1))
    optimizer.ask()
    (pool,) = pools
    assert pool.indices.tolist() == [ones.argmin(), 4, 4]
    assert np.array_equal(pool.bits, strings[pool.indices])
    assert np.array_equal(pool.fitness, -ones[pool.indices])
    assert (pool.size, pool.population, pool.length, pool.generation) == (3, 30, 70, 1)
    assert (len(pool.copies), pool.copies[4], pool.design_effect) == (30, 2, 5 / 3)


def test_the_seed_decides_the_run_and_each_generation_has_new_random_numbers():
    draws = []

    def selection(fitness, rng):
        draws.append(rng.random())
        return tournaments(fitness, rng)

    run = partial(boa.optimize, TRAP, selection=selection, penalty=jittered)
    first, other = run(seed=1), run(seed=2)
    assert first.solved
    assert len(set(draws)) == len(draws) == first.generations + other.generations
    assert_same(run(seed=1), first)


def test_functions_that_edit_their_arguments_harm_nothing():
    def selection(fitness, rng):
        chosen = tournaments(fitness, rng)
        fitness[:] = 0
        return chosen

    def penalty(pool):
        pool.bits[:] = pool.fitness[:] = pool.indices[:] = 0
        return 2

    edited = boa.optimize(TRAP, selection=selection, penalty=penalty, seed=1)
    assert_same(edited, boa.optimize(TRAP, selection=tournaments, penalty=2, seed=1))


def test_an_object_selects_with_its_own_method_even_as_a_subclass_of_ours():
    class Mine(boa.Tournament):
        def select(self, fitness, rng):
            return tournaments(fitness, rng, self.size)

    run = partial(boa.optimize, TRAP, seed=1)
    assert_same(run(selection=Mine(3)), run(selection=tournaments))


def test_a_pool_may_outnumber_the_population(monkeypatch):
    """Copies of 100 individuals must give the model of as many separate individuals."""
    members, take_pool = np.repeat(np.arange(100), np.arange(100) ** 2 // 20), Learner.take_pool

    def one_by_one(learner, rows, chosen):
        learner.__init__(learner.length, len(chosen))
        return take_pool(learner, rows[chosen], np.arange(len(chosen), dtype=np.uint32))

    run = partial(boa.optimize, TRAP, population=100, selection=lambda *_: members, max_generations=2, seed=1)
    counted = run()
    monkeypatch.setattr(Learner, "take_pool", one_by_one)
    assert len(counted.network.edges)
    assert np.array_equal(counted.network.gains, run().network.gains)


def test_bisection_takes_both_on_any_number_of_threads():
    problem = boa.Function(boa.Trap(3, 4).evaluate, 12, batch=True, optimum=12)
    size = partial(boa.bisect, problem, 3, selection=tournaments, penalty=jittered, seed=1)
    alone, shared = size(), size(n_jobs=2)
    assert alone.population == shared.population
    assert_same(alone.results[-1], shared.results[-1])


def test_bisection_respects_a_schemes_smallest_population():
    scheme = partial(lambda fitness, rng: np.argpartition(-fitness, 39)[:20])
    scheme.min_population = 40
    assert boa.bisect(boa.OneMax(4), 2, selection=scheme, seed=1).population == 40


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"penalty": lambda pool: None}, TypeError, "penalty <lambda> .* generation 1 it returned None"),
        ({"penalty": lambda pool: pool.copies}, TypeError, "one finite number"),
        ({"penalty": lambda pool: -1}, ValueError, "returned -1"),
        ({"penalty": lambda pool: math.nan}, ValueError, "returned nan"),
        ({"penalty": lambda pool: 1 / 0}, ZeroDivisionError, "Raised by the penalty <lambda>"),
        ({"selection": lambda fitness, rng: None}, ValueError, "selection <lambda> .* returned None"),
        ({"selection": lambda fitness, rng: []}, ValueError, r"population of 50 .* shape \(0,\)"),
        ({"selection": lambda fitness, rng: fitness}, TypeError, "integers, not float64"),
        ({"selection": lambda fitness, rng: fitness > 9}, TypeError, "flatnonzero"),
        ({"selection": lambda fitness, rng: [0, 50]}, ValueError, "from 0 to 49, not 50"),
        ({"selection": lambda fitness, rng: [-1]}, ValueError, "not -1"),
    ],
)
def test_a_bad_answer_is_named(options, error, cause):
    with pytest.raises(error, match=cause):
        boa.optimize(TRAP, **options)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"penalty": tournaments}, TypeError, r"penalty tournaments must take \(pool\)"),
        ({"selection": lambda fitness: 0}, TypeError, r"must take \(fitness, rng\)"),
        ({"selection": "tournament"}, TypeError, "function of"),
        ({"selection": boa.Tournament}, TypeError, r"Tournament\(size\)"),
        ({"selection": tournaments, "penalty": "s"}, ValueError, "the selection tournaments has none"),
    ],
)
def test_a_bad_option_is_refused_before_any_evaluation(options, error, cause):
    with pytest.raises(error, match=cause):
        boa.Optimizer(TRAP, **options)


@pytest.mark.parametrize("population", [None, 600])
def test_a_checkpoint_resumes_with_the_same_functions(population, tmp_path):
    run = partial(boa.optimize, TRAP, population=population, selection=tournaments, penalty=jittered, seed=1)
    expected, path = run(), tmp_path / "run"
    for budget in range(50, expected.evaluations, 250):
        run(max_evaluations=budget, checkpoint=path)
    assert_same(run(checkpoint=path), expected)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"penalty": None}, "pass jittered as penalty="),
        ({"selection": None}, "pass tournaments as selection="),
        ({"penalty": "standard"}, "another run: its settings"),
        ({"penalty": lambda pool: jittered(pool)}, "another run: its settings"),
        ({"penalty": partial(jittered, scale=2)}, "its penalty function answered generation 3 differently"),
        ({"selection": partial(tournaments, size=4)}, "its selection function answered"),
    ],
)
def test_a_checkpoint_refuses_other_functions_and_is_kept(changes, cause, tmp_path):
    options = {"selection": tournaments, "penalty": jittered, "checkpoint": tmp_path / "run", "seed": 1}
    boa.optimize(TRAP, max_generations=3, **options)
    saved = (tmp_path / "run").read_bytes()
    with pytest.raises(ValueError, match=cause):
        boa.optimize(TRAP, **options | changes)
    assert (tmp_path / "run").read_bytes() == saved


def test_the_manuals_example_solves_its_trap():
    manual = (Path(__file__).parents[2] / "docs/boa.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names := {})
    assert names["result"].solved
    assert set(names["result"].history["penalty"]) == {2}
