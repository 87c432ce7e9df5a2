"""What users bring: their own functions, budgets, interruptions and mistakes."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import ioh
import numpy as np
import pandas as pd
import psutil
import pytest

from boxbart import boa

TRAP = boa.Trap(4, 6)
SAMPLE = Path(__file__).parent / "samples" / "checkpoint-1.npz"
MODES = [
    {},
    {"metric": "bic"},
    {"population": 900, "record_steps": True},
    {"population": 700, "replacement": "rtr"},
]


def trap(string):
    ones = string.reshape(-1, 4).sum(axis=1)
    return np.where(ones == 4, 4, 3 - ones).sum()


def assert_same(result, expected):
    assert (result.stop_reason, result.evaluations) == (expected.stop_reason, expected.evaluations)
    assert np.array_equal(result.best, expected.best)
    assert np.array_equal(result.edge_counts, expected.edge_counts)
    pd.testing.assert_frame_equal(result.history, expected.history)


@pytest.mark.parametrize("mode", MODES)
def test_one_string_a_batch_and_ask_tell_all_give_the_same_run(mode):
    expected, known = boa.optimize(TRAP, seed=1, **mode), {"optimum": 24, "linkage": TRAP.linkage}
    assert expected.solved
    assert_same(boa.optimize(boa.Function(trap, 24, **known), seed=1, **mode), expected)
    assert_same(boa.optimize(boa.Function(TRAP.evaluate, 24, batch=True, **known), seed=1, **mode), expected)
    optimizer = boa.Optimizer(boa.Problem(24, **known), seed=1, **mode)
    while not optimizer.done:
        optimizer.tell(TRAP.evaluate(optimizer.ask(limit=333)))
    assert_same(optimizer.result, expected)
    with pytest.raises(RuntimeError, match="over: solved"):
        optimizer.ask()


def test_minimising_mirrors_maximising():
    negated = boa.Function(
        lambda strings: -TRAP.evaluate(strings), 24, batch=True, minimize=True, optimum=-24
    )
    low, high = boa.optimize(negated, seed=1), boa.optimize(TRAP, seed=1)
    assert (low.solved, low.fitness) == (True, -24)
    assert low.history.best.tolist() == (-high.history.best).tolist()


@pytest.mark.parametrize(
    "problem",
    [
        boa.OneMax(1),
        boa.OneMax(300),
        boa.Scrambled.random(boa.Trap(5, 13), seed=1),
        boa.NKLandscape.random(41, 4, 2, seed=1),
    ],
)
def test_the_defaults_solve(problem):
    result = boa.optimize(problem, seed=1, max_evaluations=500_000)
    assert result.solved
    assert problem.evaluate([result.best])[0] == result.fitness == problem.optimum


@pytest.mark.parametrize("problem", [boa.HierarchicalTrap(3), boa.SpinGlass.random(7, seed=1)])
def test_an_option_of_boa_without_a_population_runs_the_doubling_boa(problem):
    result = boa.optimize(problem, seed=1, replacement="rtr")
    assert (result.method, result.solved) == ("boa", True)
    assert set(result.history.population) <= {50 * 2**doublings for doublings in range(12)}


def test_an_optimum_that_rounds_differently_counts_as_reached():
    assert sum([0.1] * 10) < 1
    assert boa.optimize(boa.Function(lambda x: sum(0.1 * bit for bit in x), 10, optimum=1), seed=1).solved


def test_the_best_is_the_best_ever_even_if_the_function_edits_its_input():
    seen, weights = {}, np.random.default_rng(0).random(65)

    def rugged(string):
        value = seen[tuple(string)] = np.sin(1000 * string @ weights)
        string[:] = 7
        return value

    result = boa.optimize(boa.Function(rugged, 65), population=101, seed=1, max_generations=8)
    assert result.fitness == max(seen.values()) == seen[tuple(result.best)]


def test_infinite_fitness_marks_infeasible_strings():
    feasible = boa.Function(lambda x: x.sum() if x[:3].all() else -np.inf, 20, optimum=20)
    assert boa.optimize(feasible, seed=1).solved


def test_without_an_optimum_the_run_says_why_it_stopped():
    flat = boa.Function(lambda strings: np.zeros(len(strings)), 10, batch=True)
    assert boa.optimize(flat, seed=1).stop_reason == "converged"
    assert boa.optimize(flat, seed=1, max_evaluations=500).stop_reason == "max_evaluations"
    assert boa.optimize(flat, seed=1, population=500).stop_reason == "max_generations"
    capped = boa.optimize(flat, seed=1, max_population=300)
    assert (capped.stop_reason, capped.population) == ("max_population", 200)
    unknown = boa.optimize(boa.Function(TRAP.evaluate, 24, batch=True), seed=1)
    assert (unknown.stop_reason, unknown.fitness, unknown.solved) == ("converged", 24, False)
    assert unknown.history.correct_edges.isna().all()


@pytest.mark.parametrize("budget", [1, 100, 257])
def test_the_evaluation_budget_is_exact(budget):
    calls = []
    result = boa.optimize(
        boa.Function(lambda x: calls.append(x) or trap(x), 24), seed=1, max_evaluations=budget
    )
    assert (result.stop_reason, result.evaluations, len(calls)) == ("max_evaluations", budget, budget)


def test_the_time_budget_stops_within_a_generation():
    slow = boa.Function(lambda x: time.sleep(0.02) or 0, 24)
    result = boa.optimize(slow, population=1000, max_seconds=0.1)
    assert result.stop_reason == "max_seconds"
    assert 0 < result.evaluations < 20


def test_callback_and_progress(capsys):
    seen = []
    result = boa.optimize(
        TRAP,
        population=900,
        seed=1,
        progress=True,
        callback=lambda r: seen.append(r.generations) or r.generations == 2,
    )
    assert (seen, result.stop_reason) == ([0, 1, 2], "callback")
    assert "2700 evaluations" in capsys.readouterr().err


def test_runs_are_independent_and_replayable():
    first, second = boa.optimize(TRAP), boa.optimize(TRAP)
    assert first.seed != second.seed
    meddled = boa.optimize(
        TRAP, seed=first.seed, callback=lambda _: boa.optimize(TRAP, population=50) and None
    )
    assert_same(meddled, first)


@pytest.mark.parametrize(
    ("function", "batch", "error", "cause"),
    [
        (lambda x: np.nan, False, ValueError, "NaN"),
        (lambda x: None, False, TypeError, "real number, not None"),
        (lambda x: "3", False, TypeError, "real number"),
        (lambda x: x, False, ValueError, "one number for each"),
        (np.sum, True, ValueError, r"one number for each of \d+ strings"),
    ],
)
def test_bad_fitness_is_named(function, batch, error, cause):
    with pytest.raises(error, match=cause):
        boa.optimize(boa.Function(function, 5, batch=batch))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"population": 5, "selection": boa.Tournament(6)}, "population, with Tournament"),
        ({"population": 10**9}, "16,777,216"),
        ({"metric": "K2"}, "metric"),
        ({"penalty": -1}, "penalty"),
        ({"penalty": "s", "selection": boa.Truncation(0.5)}, "needs a tournament"),
        ({"replacement": "elitist"}, "replacement"),
        ({"seed": -1}, "seed"),
        ({"max_evaluations": 0}, "max_evaluations"),
        ({"max_seconds": np.nan}, "max_seconds"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        boa.optimize(TRAP, **options)


def test_other_mistakes_are_named():
    with pytest.raises(ValueError, match="fraction"):
        boa.Truncation(30)
    with pytest.raises(TypeError, match=r"boa\.Function"):
        boa.optimize(trap)
    with pytest.raises(RuntimeError, match="must follow ask"):
        boa.Optimizer(TRAP).tell([1])


def test_a_population_beyond_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e9))
    with pytest.raises(MemoryError, match="10,000,000 strings of 1,000 bits"):
        boa.optimize(boa.OneMax(1000), population=10**7)


@pytest.mark.parametrize("mode", MODES)
def test_stopped_saved_and_resumed_equals_unbroken(mode, tmp_path):
    path, expected = tmp_path / "my run", boa.optimize(TRAP, seed=1, **mode)
    for budget in range(30, expected.evaluations, expected.evaluations // 9):
        assert (
            boa.optimize(TRAP, seed=1, max_evaluations=budget, checkpoint=path, **mode).evaluations == budget
        )
    resumed = boa.Optimizer.load(path, TRAP).run()
    assert_same(resumed, expected)
    if "record_steps" in mode:
        pd.testing.assert_frame_equal(resumed.steps, expected.steps)
    assert list(tmp_path.iterdir()) == [path]


def test_answers_can_arrive_after_a_reload(tmp_path):
    boa.Optimizer(TRAP, seed=1).save(tmp_path / "run")
    while not (optimizer := boa.Optimizer.load(tmp_path / "run", TRAP)).done:
        strings = optimizer.ask()
        optimizer.save(tmp_path / "run")
        optimizer = boa.Optimizer.load(tmp_path / "run", TRAP)
        optimizer.tell(TRAP.evaluate(strings))
        optimizer.save(tmp_path / "run")
    assert_same(optimizer.result, boa.optimize(TRAP, seed=1))


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failing_function_leaves_a_checkpoint(error, tmp_path):
    calls, answered = iter(range(10**6)), []

    def flaky(strings):
        if next(calls) == 7:
            raise error
        answered.append(len(strings))
        return TRAP.evaluate(strings)

    problem = boa.Function(flaky, 24, batch=True, optimum=24, linkage=TRAP.linkage)
    with pytest.raises(error):
        boa.optimize(problem, seed=1, checkpoint=tmp_path / "run")
    assert boa.Optimizer.load(tmp_path / "run", problem).result.evaluations == sum(answered[:7])
    assert_same(boa.optimize(problem, checkpoint=tmp_path / "run"), boa.optimize(TRAP, seed=1))


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    optimizer, path = boa.Optimizer(TRAP), tmp_path / "run"
    optimizer.save(path)
    before = path.read_bytes()
    monkeypatch.setattr(np, "savez", lambda file, **_: file.write(b"half") / 0)
    with pytest.raises(ZeroDivisionError):
        optimizer.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_another_run_or_another_file_is_refused_and_kept(tmp_path):
    path = tmp_path / "run.npz"
    boa.optimize(TRAP, seed=1, checkpoint=path)
    for problem, options, cause in [
        (boa.Trap(6, 4), {}, "problem"),
        (TRAP, {"seed": 2}, "seed"),
        (TRAP, {"metric": "k2"}, "settings"),
    ]:
        with pytest.raises(ValueError, match=f"another run: its {cause}"):
            boa.optimize(problem, checkpoint=path, **options)
    for content in (path.read_bytes()[:-200], b"", b"my thesis"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"run\.npz is not a BOA checkpoint"):
            boa.optimize(TRAP, checkpoint=path)
        assert path.read_bytes() == content
    boa.Optimizer(TRAP).save(path)
    with np.load(path) as file:
        incomplete = {name: array for name, array in file.items() if name != "told"}
    np.savez(path, **incomplete)
    with pytest.raises(ValueError, match="damaged"):
        boa.Optimizer.load(path, TRAP)
    np.savez(path, header=json.dumps({"format": "boxbart.boa checkpoint", "version": 99}))
    with pytest.raises(ValueError, match="version 99"):
        boa.Optimizer.load(path, TRAP)


def test_a_checkpoint_of_version_1_still_resumes():
    optimizer = boa.Optimizer.load(SAMPLE, TRAP)
    saved = optimizer.result
    assert (saved.evaluations, saved.generations, saved.population, saved.fitness) == (333, 6, 50, 18)
    assert np.flatnonzero(saved.best).tolist() == [0, 8, 9, 10, 11]
    assert np.array_equal(TRAP.evaluate(saved.last_population.bits), saved.last_population.fitness)
    result = optimizer.run()
    assert (result.solved, result.evaluations, result.generations) == (True, 5850, 59)


def test_a_checkpoint_of_version_1_with_a_population_ends_as_it_did_in_that_release():
    path = SAMPLE.with_stem("checkpoint-1-fixed")  # saved between an ask and its tell
    optimizer = boa.Optimizer.load(path, boa.Function(trap, 24, optimum=24))
    optimizer.tell(TRAP.evaluate(boa.Optimizer.load(path, optimizer.problem).ask(50)))
    result = optimizer.run()
    assert (result.stop_reason, result.evaluations, result.edge_counts.sum()) == ("solved", 4800, 498)
    assert result.history.best.tolist() == [15, 18, 18, 19, 21, *[23] * 9, 24]
    other = boa.Function(lambda string: string.sum(), 24)
    other.name = "trap"
    with pytest.raises(ValueError, match="fitness function was another"):
        boa.Optimizer.load(path, other)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_long_run():
    script = (
        "import signal; from boxbart import boa; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "boa.optimize(boa.Trap(5, 400), population=200_000, callback=lambda _: print(flush=True))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]


def test_ioh_problems_run_directly():
    problem = ioh.get_problem("IsingRing", instance=52, dimension=30, problem_class=ioh.ProblemClass.PBO)
    result = boa.optimize(problem, seed=1)
    assert result.solved
    assert (result.evaluations, result.fitness) == (problem.state.evaluations, problem.state.current_best.y)


@pytest.mark.parametrize("number", [22, 24])
def test_an_optimum_that_ioh_misstates_does_not_end_the_run(number):
    problem = ioh.get_problem(number, instance=2, dimension=16, problem_class=ioh.ProblemClass.PBO)
    result = boa.optimize(problem, seed=1, metric="bic")
    assert result.stop_reason == "converged"
    assert result.fitness == max(problem(np.arange(2**16)[:, None] >> np.arange(16) & 1))
