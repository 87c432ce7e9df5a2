"""Ordinary functions under the default search, and the right result for each."""

import dataclasses
import os
import signal
import threading
import time
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from boxbart import boa
from boxbart.boa import _adaptive, _evolution, _learner, _replacement
from boxbart.boa._clock import Deadline, OutOfTime

WEIGHTS = np.random.default_rng(0).random(60)
TABLE = np.random.default_rng(1).random(1024)
TRAP = boa.Scrambled.random(boa.Trap(4, 6), seed=1)
BOTH = [{}, {"population": 200}]


def from_table(bits):
    return TABLE[bits @ 2 ** np.arange(10)]


def alternations(bits):
    return np.sum(bits[1:] != bits[:-1])


def noisy_onemax(draw=lambda rng: rng.normal(), seed=0):
    rng = np.random.default_rng(seed)
    return lambda bits: bits.sum() + draw(rng)


def run(function, length, optimum=None, minimize=False, seed=1, **options):
    """The result, and each call's string and value."""
    calls = []

    def recorded(bits):
        calls.append((bits.tobytes(), function(bits)))
        return calls[-1][1]

    problem = boa.Function(recorded, length, optimum=optimum, minimize=minimize)
    return boa.optimize(problem, seed=seed, **options), calls


def repeats(calls):
    return len(calls) - len({string for string, _ in calls})


def assert_same(result, expected):
    assert (result.stop_reason, result.fitness) == (expected.stop_reason, expected.fitness)
    pd.testing.assert_frame_equal(result.history, expected.history)
    assert np.array_equal(result.edge_counts, expected.edge_counts)
    for ours, theirs in [
        (result.top(50), expected.top(50)),
        (result.last_population, expected.last_population),
    ]:
        assert np.array_equal(ours.bits, theirs.bits)
        assert np.array_equal(ours.fitness, theirs.fitness)


@pytest.mark.parametrize(
    ("function", "length", "allowed"),
    [
        (np.sum, 10, 0),
        (lambda bits: bits @ WEIGHTS[:10], 10, 0),
        (from_table, 10, 1),  # Only a repeat can tell this from noise.
        (alternations, 10, 3),
        (TRAP.evaluate_one, 24, 3),
    ],
)
def test_a_deterministic_function_is_asked_again_only_to_rule_out_noise(function, length, allowed):
    result, calls = run(function, length)
    assert repeats(calls) <= allowed
    assert (result.evaluations, result.noisy, result.fitness_error) == (len(calls), False, 0)
    assert not repeats(run(function, length, noisy=False)[1])


@pytest.mark.parametrize("budget", [{}, {"max_evaluations": 10**6}])
def test_a_small_space_is_exhausted(budget):
    result, calls = run(from_table, 10, **budget)
    assert (result.stop_reason, result.fitness, len(calls)) == ("converged", TABLE.max(), 1025)
    assert "Every string" in result.message


def test_without_a_budget_the_run_ends_soon_after_its_best():
    result, calls = run(alternations, 40)
    assert (result.stop_reason, result.fitness) == ("converged", 39)
    assert len(calls) < 2000


@pytest.mark.parametrize(("k", "m"), [(5, 10), (7, 4)])
def test_without_a_budget_the_run_outlasts_deception(k, m):
    trap = boa.Scrambled.random(boa.Trap(k, m), seed=2)
    assert boa.optimize(boa.Function(trap.evaluate, k * m, batch=True), seed=1).fitness == k * m


def test_a_budget_is_spent_whole():
    assert run(np.sum, 30, max_evaluations=5000)[0].evaluations == 5000


@pytest.mark.parametrize(
    "draw",
    [lambda rng: rng.normal(), lambda rng: rng.integers(-1, 2), lambda rng: 1e-4 * rng.normal()],
    ids=["normal", "whole numbers", "slight"],
)
def test_noise_is_noticed_and_the_best_is_good_and_honest(draw):
    result, calls = run(noisy_onemax(draw), 20, optimum=20.5)
    assert (result.noisy, result.solved, result.stop_reason) == (True, False, "converged")
    assert result.best.sum() == 20
    assert abs(result.fitness - 20) < 4 * result.fitness_error < 0.4
    assert len(calls) < 20_000
    assert np.array_equal(result.top(3).bits[0], result.best)


@pytest.mark.parametrize("minimize", [False, True])
def test_under_noise_the_fitness_is_unbiased_at_a_small_budget(minimize):
    results = [run(noisy_onemax(seed=s), 20, None, minimize, s, max_evaluations=300)[0] for s in range(20)]
    # The luckiest draw would be about 2 too good.
    assert abs(np.mean([result.fitness - result.best.sum() for result in results])) < 0.25


def test_noise_confined_to_the_good_strings_is_noticed():
    rng = np.random.default_rng(0)
    result, _ = run(lambda bits: np.cumprod(bits).sum() + bits.all() * rng.normal(), 30)
    assert result.noisy
    assert result.fitness == pytest.approx(30, abs=0.3)


def test_under_noise_a_target_is_reached_only_when_the_mean_is_beyond_it():
    result, _ = run(noisy_onemax(), 20, optimum=18.5)
    assert result.solved
    assert result.best.sum() >= 19


def test_a_noisy_function_may_fail_now_and_then():
    result, _ = run(noisy_onemax(lambda rng: -np.inf if rng.random() < 0.05 else rng.normal()), 20)
    assert result.best.sum() == 20
    assert result.fitness == pytest.approx(20, abs=0.3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_lowest_float_serves_to_mark_infeasible_strings(noise):
    function = noisy_onemax(lambda rng: noise * rng.normal())
    result, _ = run(lambda bits: function(bits) if bits[0] else np.finfo(float).min, 14)
    assert (result.best.sum(), result.noisy) == (14, noise > 0)


def test_rounding_is_not_noise():
    rng = np.random.default_rng(0)
    assert not run(lambda bits: (bits * WEIGHTS)[rng.permutation(60)].sum(), 60)[0].noisy


@pytest.mark.parametrize("options", [{}, {"metric": "bic"}])
def test_an_optimum_out_of_reach_changes_nothing_but_the_message(options):
    (result, calls), (_, without) = run(np.sum, 14, optimum=15, **options), run(np.sum, 14, **options)
    assert calls == without
    assert (result.stop_reason, result.solved) == ("converged", False)
    assert "optimum, 15, was not reached" in result.message


@pytest.mark.parametrize(("length", "minimize"), [(30, False), (60, False), (60, True)])
def test_a_small_feasible_region_is_found(length, minimize):
    sign = -1 if minimize else 1
    result, _ = run(
        lambda bits: sign * (bits.sum() if bits.sum() <= 5 else -np.inf), length, sign * 5, minimize
    )
    assert (result.solved, result.feasible, result.best.sum()) == (True, True, 5)


@pytest.mark.parametrize("options", [{}, {"population": 6, "max_generations": 500}])
def test_the_result_says_when_nothing_was_feasible(options):
    result, _ = run(lambda bits: np.inf, 12, minimize=True, **options)
    assert (result.stop_reason, result.feasible) == ("infeasible", False)
    assert "No feasible string" in run(lambda bits: -np.inf, 12, max_evaluations=9, **options)[0].message


@pytest.mark.parametrize("mode", BOTH)
@pytest.mark.parametrize("batch", [False, True])
def test_a_function_that_repairs_its_argument_is_refused(mode, batch):
    def repairing(bits):
        bits[..., 5:] = 0
        return bits.sum(axis=-1)

    with pytest.raises(ValueError, match="changed in place"):
        boa.optimize(boa.Function(repairing, 30, batch=batch), seed=1, **mode)


@pytest.mark.parametrize("mode", BOTH)
def test_an_edit_of_what_ask_returned_is_refused_and_can_be_put_right(mode):
    optimizer = boa.Optimizer(boa.Problem(30), seed=1, **mode)
    strings = optimizer.ask()
    strings[0] ^= 1
    with pytest.raises(ValueError, match="changed in place"):
        optimizer.tell(strings.sum(axis=1))
    optimizer.tell(optimizer.ask().sum(axis=1))
    assert optimizer.result.fitness == optimizer.result.best.sum()


def test_a_function_may_use_its_argument_as_scratch_paper():
    def lowered(bits):
        bits -= 1  # This turns the optimum, and only it, into other zeros and ones.
        return bits.sum()

    assert boa.optimize(boa.Function(lowered, 30, optimum=0), seed=1).best.all()


@pytest.mark.parametrize("weights", [2 ** np.arange(50), 0.5 ** np.arange(50)], ids=["whole", "fractions"])
@pytest.mark.parametrize("initial", [None, [0, *[1] * 48, 0], [*[1] * 48, 0, 0], [0, 0, *[1] * 48]])
def test_solved_means_solved(weights, initial):
    result, _ = run(lambda bits: bits @ weights, 50, optimum=weights.sum(), initial=initial)
    assert result.solved
    assert result.best.all()


def test_solved_means_solved_with_a_population():
    weights = 2 ** np.arange(50)
    options = {"population": 10, "initial": [0, 0, *[1] * 48], "max_generations": 0}
    assert not run(lambda bits: bits @ weights, 50, optimum=weights.sum(), **options)[0].solved


def test_whole_numbers_that_a_float_cannot_tell_from_the_optimum_are_refused():
    with pytest.raises(ValueError, match="more digits"):
        run(lambda bits: bits @ 2 ** np.arange(60), 60, optimum=2**60 - 1)


def test_a_time_budget_holds_within_the_largest_model_and_its_memory():
    boa.optimize(boa.OneMax(30), population=50)  # Compiling is not under test.
    tracemalloc.start()
    result = boa.optimize(boa.OneMax(10_000), population=5000, max_seconds=0.2, seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.stop_reason, result.evaluations, result.generations) == ("max_seconds", 5000, 0)
    assert peak < _evolution.memory_needed(10_000, 5000) < 1.3e9


@pytest.mark.parametrize("module", [_learner, _replacement])
def test_a_step_abandoned_for_time_is_taken_again_with_the_same_result(module, monkeypatch, tmp_path):
    monkeypatch.setattr(module, "_WORDS_PER_CALL", 500)
    options = {"population": 300, "replacement": "rtr", "seed": 1}
    expected = boa.optimize(TRAP, **options)

    def run_out(_):
        monkeypatch.setattr(Deadline, "has_passed", lambda _: True)
        raise OutOfTime

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Deadline, "check", run_out)
        stopped = boa.optimize(TRAP, checkpoint=tmp_path / "run", **options)
    monkeypatch.setattr(Deadline, "has_passed", lambda _: False)
    assert (stopped.stop_reason, stopped.evaluations) == ("max_seconds", 300 if module is _learner else 600)
    assert_same(boa.optimize(TRAP, checkpoint=tmp_path / "run"), expected)


@pytest.mark.parametrize("mode", BOTH)
@pytest.mark.parametrize(
    "other",
    [
        lambda bits: -bits.sum(),
        lambda bits: bits.sum() + 0.001,
        lambda bits: bits.sum() if bits.sum() > 12 else 0,
        lambda bits: bits.sum() + 30 + np.random.default_rng().normal(),
    ],
)
def test_a_checkpoint_refuses_another_function_and_is_kept(mode, other, tmp_path):
    path = tmp_path / "run"
    boa.optimize(
        boa.Function(lambda bits: bits.sum(), 20), seed=1, max_evaluations=300, checkpoint=path, **mode
    )
    saved = path.read_bytes()
    with pytest.raises(ValueError, match="fitness function was another, or has been edited"):
        boa.optimize(boa.Function(other, 20), checkpoint=path)
    assert path.read_bytes() == saved
    rewritten = boa.Function(lambda bits: np.count_nonzero(bits), 20)
    assert boa.optimize(rewritten, max_evaluations=400, checkpoint=path).evaluations == 400


def test_a_checkpoint_refuses_the_same_code_on_other_data(tmp_path):
    weights = WEIGHTS.copy()
    problem = boa.Function(lambda bits: bits @ weights, 60)
    boa.optimize(problem, seed=1, max_evaluations=100, checkpoint=tmp_path / "run")
    weights[7] += 1
    with pytest.raises(ValueError, match="has been edited"):
        boa.optimize(problem, checkpoint=tmp_path / "run")


@pytest.mark.parametrize("mode", BOTH)
def test_a_checkpoint_knows_a_noisy_function_again(mode, tmp_path):
    for budget in range(100, 700, 100):
        problem = boa.Function(noisy_onemax(seed=budget), 20)
        result = boa.optimize(problem, seed=1, max_evaluations=budget, checkpoint=tmp_path / "run", **mode)
    assert result.evaluations == 600


@pytest.mark.parametrize("noise", [0, 1])
def test_a_reload_at_any_point_changes_nothing(noise, tmp_path):
    def drive(reloads):
        optimizer, rng = boa.Optimizer(boa.Problem(24), seed=1, max_evaluations=700), np.random.default_rng(0)
        for step in range(700):
            if optimizer.done:
                break
            strings = optimizer.ask(limit=3)
            if reloads and step % 11 == 0:
                optimizer.save(tmp_path / "run")
                optimizer = boa.Optimizer.load(tmp_path / "run", boa.Problem(24), max_evaluations=700)
            optimizer.tell(TRAP.evaluate(strings) + noise * rng.normal(size=len(strings)))
        return optimizer.result

    expected = drive(reloads=False)
    assert expected.noisy == bool(noise)
    assert_same(drive(reloads=True), expected)


def test_a_checkpoint_that_the_search_cannot_replay_goes_on_from_its_population(tmp_path):
    optimizer = boa.Optimizer(boa.Problem(24), seed=1)
    for _ in range(60):
        optimizer.tell(TRAP.evaluate(optimizer.ask(limit=1)))
    strings, before = optimizer.ask(), optimizer.result
    optimizer._identity = dataclasses.replace(optimizer._identity, seed=2)  # as if the code had changed
    optimizer.save(tmp_path / "run")
    resumed = boa.Optimizer.load(tmp_path / "run", boa.Problem(24))
    assert (resumed.result.evaluations, resumed.result.fitness) == (60, before.fitness)
    resumed.tell(TRAP.evaluate(strings))
    while not resumed.done:
        resumed.tell(TRAP.evaluate(resumed.ask()))
    assert resumed.result.fitness == 24


@pytest.mark.skipif(threading.current_thread() is not threading.main_thread(), reason="needs signals")
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_within_the_search_never_leaves_a_torn_checkpoint(presses, monkeypatch, tmp_path):
    expected, observe, steps = boa.optimize(TRAP, seed=1), _adaptive.Search.observe, iter(range(10**6))

    def interrupted(search, scores):
        for _ in range(presses if next(steps) == 2 else 0):
            signal.raise_signal(signal.SIGINT)
        observe(search, scores)

    monkeypatch.setattr(_adaptive.Search, "observe", interrupted)
    with pytest.raises(KeyboardInterrupt):
        boa.optimize(TRAP, seed=1, checkpoint=tmp_path / "run")
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert (boa.Optimizer.load(tmp_path / "run", TRAP)._method.evaluations > 0) == (presses == 1)
    assert_same(boa.optimize(TRAP, checkpoint=tmp_path / "run"), expected)


@pytest.mark.parametrize("mode", [*BOTH, {"metric": "bic"}])
def test_known_solutions_are_evaluated_first_and_once(mode, tmp_path):
    known = np.random.default_rng(0).integers(2, size=(3, 40))
    options = {"max_evaluations": 3, "checkpoint": tmp_path / "run", **mode}
    result, calls = run(alternations, 40, initial=known[[0, 1, 0, 2]].astype(bool), **options)
    assert [string for string, _ in calls] == [string.tobytes() for string in known]
    assert result.fitness == max(map(alternations, known))
    with pytest.raises(ValueError, match="another run: its initial"):
        run(alternations, 40, initial=known[:2], **options)


def test_a_good_start_is_improved_on():
    hidden = np.random.default_rng(0).integers(2, size=60)

    def needle(bits):
        return max(0, 3 - np.sum(bits != hidden))

    assert run(needle, 60, optimum=3, initial=hidden ^ (np.arange(60) // 2 == 9), max_evaluations=300)[
        0
    ].solved


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"initial": np.ones((2, 5))}, r"rows of 24 bits, not the shape \(2, 5\)"),
        ({"initial": [[1] * 24, [1]]}, "must have 24 bits"),
        ({"initial": np.full(24, 0.5)}, "zeros and ones, not 0.5"),
        ({"initial": np.eye(24), "population": 10}, "more than the population"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"noisy": "yes"}, "noisy"),
        ({"noisy": True, "population": 10}, "default search"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        boa.optimize(TRAP, **options)


@pytest.mark.parametrize(("batch", "mode"), [(False, {}), (True, {"population": 100})])
def test_processes_change_no_result(batch, mode, tmp_path):
    weights, folder = WEIGHTS[:23], str(tmp_path)

    def closure(bits):
        os.makedirs(f"{folder}/{os.getpid()}", exist_ok=True)  # noqa: PTH103
        time.sleep(0.001)
        return ((bits[..., 1:] != bits[..., :-1]) * weights).sum(axis=-1)

    problem, options = boa.Function(closure, 24, batch=batch), {"seed": 1, "max_evaluations": 250, **mode}
    shared = boa.optimize(problem, n_jobs=2, **options)
    assert str(os.getpid()) not in {path.name for path in tmp_path.iterdir()}
    assert_same(shared, boa.optimize(problem, **options))


@pytest.mark.parametrize(
    ("function", "error", "cause"),
    [
        (lambda bits: 1 / 0, ZeroDivisionError, "division"),
        (lambda bits: bits.fill(0) or 1, ValueError, "changed in place"),
        (lambda bits, lock=threading.Lock(): 1, TypeError, "cannot be pickled"),  # noqa: B008
    ],
)
def test_errors_come_back_from_processes(function, error, cause):
    with pytest.raises(error, match=cause):
        boa.optimize(boa.Function(function, 24), n_jobs=2, seed=1)


@pytest.mark.parametrize("mode", [{}, {"population": 200, "replacement": "rtr"}, {"metric": "bic"}])
def test_the_population_and_the_best_strings_have_their_fitness(mode):
    problem = boa.Function(alternations, 8, minimize=True)
    result = boa.optimize(problem, seed=1, max_evaluations=1130, **mode)
    population, top = result.last_population, result.top(5)
    assert np.array_equal(problem.evaluate(population.bits), population.fitness)
    assert len(population.bits) > 1
    assert np.array_equal(result.best_strings[0], result.best)
    assert sorted(result.best_strings.sum(axis=1)) == [0, 8]
    assert top.fitness.tolist() == problem.evaluate(top.bits).tolist() == [0, 0, 1, 1, 1]
    assert len(np.unique(top.bits, axis=0)) == 5


def test_the_search_has_generations_a_history_and_a_linkage():
    seen = []
    problem = boa.Function(TRAP.evaluate, 24, batch=True, linkage=TRAP.linkage)
    result = boa.optimize(
        problem, seed=1, max_evaluations=1500, callback=lambda r: seen.append(r.evaluations)
    )
    assert (result.method, seen) == ("search", result.history.evaluations.tolist())
    assert (seen[-1], result.history.best.iloc[-1]) == (1500, 24)
    assert (result.linkage.precision, result.linkage.recall, len(result.network.edges)) == (1, 1, 36)
    assert result.msa > 0.9
    short = boa.optimize(problem, seed=1, max_generations=3)
    assert (short.stop_reason, short.generations, short.evaluations) == ("max_generations", 3, seen[2])
