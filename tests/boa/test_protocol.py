"""Runs at a fixed population, what they record, and bisection."""

import hashlib
import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from boxbart import boa

TRAP = boa.Trap(4, 6)
SETTINGS = {"selection": boa.Tournament(4), "penalty": "sqrt_s"}


@pytest.fixture(scope="module")
def result():
    return boa.optimize(TRAP, population=1500, seed=2**63, record_steps=True, **SETTINGS)


@pytest.mark.parametrize(
    ("problem", "options", "expected"),
    [
        (boa.Trap(5, 8), {"population": 3001}, ("converged", 63021, "9afc46a92c42")),
        (boa.Trap(5, 10), {"population": 30}, ("converged", 1380, "fc2625c80fce")),
        (
            boa.Trap(5, 14),
            {"population": 1000, "selection": boa.Tournament(8), "max_generations": 6},
            ("max_generations", 7000, "80664a794652"),
        ),
        (TRAP, {"population": 700, "replacement": "rtr", "metric": "bic"}, ("solved", 4900, "fe8613f8590d")),
        (
            boa.OneMax(130),
            {"population": 333, "selection": boa.Truncation(0.3), "penalty": "design_effect"},
            ("max_generations", 43623, "889c7a56a7ec"),
        ),
        (
            boa.HierarchicalTrap(3),
            {"population": 900, "replacement": "rtr", "selection": boa.Tournament(3), "penalty": "s"},
            ("solved", 7200, "5bd2b9ba8c98"),
        ),
        (TRAP, {"metric": "bic"}, ("solved", 5850, "16340eb073e8")),
    ],
)
def test_boa_runs_bit_for_bit_as_in_the_first_release(problem, options, expected):
    result = boa.optimize(problem, seed=1, **options)
    counts = result.history[["population", "evaluations", "edges", "splits"]].to_numpy()
    parts = result.best, result.edge_counts, counts, np.round(result.history.best.to_numpy() * 1e6)
    digest = hashlib.sha256(b"".join(np.ascontiguousarray(part, "<i8").tobytes() for part in parts))
    assert (result.stop_reason, result.evaluations, digest.hexdigest()[:12]) == expected


def test_stops_at_the_first_optimum(result):
    assert (result.solved, result.stop_reason, result.fitness) == (True, "solved", 24)
    assert result.best.tolist() == [1] * 24
    assert result.evaluations == 1500 * (result.generations + 1)
    assert result.history.generation.tolist() == list(range(1, result.generations + 1))
    assert result.history.evaluations.tolist() == list(range(3000, result.evaluations + 1, 1500))
    assert (result.history.best == 24).tolist() == [False] * (result.generations - 1) + [True]


def test_fails_on_convergence_or_after_length_generations():
    assert boa.optimize(boa.Trap(5, 10), population=30, seed=1).stop_reason == "converged"
    niched = boa.optimize(boa.Trap(5, 10), population=200, replacement="rtr", seed=1)
    assert (niched.solved, niched.stop_reason, niched.generations) == (False, "max_generations", 50)


def test_the_records_agree_with_each_other(result):
    steps, history = result.steps, result.history.set_index("generation")
    edges = steps[steps.new_edge]
    assert steps.groupby("generation").step.max().tolist() == history.splits.tolist()
    assert edges.groupby("generation").size().tolist() == history.edges.tolist()
    assert edges.groupby("generation").correct.sum().tolist() == history.correct_edges.tolist()
    assert (steps.correct == (steps.parent // 4 == steps.child // 4)).all()
    assert 0 < result.msa == history.correct_edges.sum() / history.edges.sum() < 1
    last = edges[edges.generation == result.generations]
    assert sorted(last[["parent", "child"]].to_numpy().tolist()) == sorted(result.network.edges.tolist())
    counts = np.zeros((24, 24), int)
    np.add.at(counts, (edges.parent, edges.child), 1)
    assert np.array_equal(result.edge_counts, counts + counts.T)
    assert result.recall == (result.edge_counts[TRAP.linkage] > 0).mean()


def test_steps_need_recording():
    with pytest.raises(ValueError, match="record_steps"):
        _ = boa.optimize(TRAP, population=100, seed=1).steps


def test_a_run_without_a_model_has_empty_records():
    result = boa.optimize(boa.OneMax(1), population=50, seed=1, record_steps=True)
    assert (result.solved, result.generations, result.evaluations) == (True, 0, 50)
    assert (
        len(result.history)
        == len(result.steps)
        == len(result.network.edges)
        == len(result.linkage.to_frame())
        == 0
    )
    assert np.isnan([result.msa, result.recall, result.linkage.precision]).all()


@pytest.mark.parametrize(
    ("penalty", "factor"),
    [
        ("standard", 1),
        ("sqrt_s", math.sqrt(8)),
        ("s", 8),
        ("s_log2_s", 24),
        (2.5, 2.5),
        (1e300, 1e300),
        ("design_effect", None),
    ],
)
def test_penalties(penalty, factor):
    history = boa.optimize(TRAP, population=500, selection=boa.Tournament(8), penalty=penalty, seed=1).history
    assert (history.penalty == (factor or history.design_effect)).all()
    assert penalty != 1e300 or not history.splits.any()


def test_linkage_is_cleaner_than_the_models():
    result = boa.optimize(boa.Trap(5, 10), population=6000, selection=boa.Tournament(10), penalty=4.5, seed=1)
    linkage = result.linkage
    assert result.msa < 0.9 < 0.95 < min(linkage.precision, linkage.recall)
    frame, graph = linkage.to_frame(), linkage.to_networkx()
    assert frame.correct.mean() == linkage.precision
    assert sorted(graph.edges(data="weight")) == sorted(
        frame[["first", "second", "weight"]].itertuples(index=False)
    )
    assert len(graph) == 50
    assert np.array_equal(linkage.plot(Figure().subplots()).images[0].get_array().filled(0), linkage.weights)


def test_statistics_ignore_the_order_and_polarity_of_the_variables():
    def statistics(problems):
        runs = [
            boa.optimize(p, population=500, selection=boa.Tournament(4), seed=s)
            for s, p in enumerate(problems)
        ]
        return [(run.msa, run.generations, run.fitness, run.edge_counts.sum()) for run in runs]

    plain, scrambled = (
        statistics([TRAP] * 300),
        statistics(boa.Scrambled.random(TRAP, seed) for seed in range(300)),
    )
    assert stats.ttest_ind(plain, scrambled).pvalue.min() > 1e-3


def test_hboa_solves_the_hierarchical_trap():
    assert boa.optimize(boa.HierarchicalTrap(3), population=2000, replacement="rtr", seed=1).fitness == 81


def test_bisection_finds_a_population_whose_runs_replay():
    sizing = boa.bisect(TRAP, runs=5, seed=2**63, **SETTINGS)
    assert not sizing.censored
    assert [(run.solved, run.population) for run in sizing.results] == [(True, sizing.population)] * 5
    assert len({run.seed for run in sizing.results}) == 5
    run = sizing.results[3]
    replay = boa.optimize(TRAP, population=run.population, seed=run.seed, **SETTINGS)
    pd.testing.assert_frame_equal(replay.history, run.history)


@pytest.mark.parametrize("needed", [2, 11, 1000])
def test_bisection_ends_within_a_tenth_of_the_threshold(needed):
    problem = boa.Function(
        lambda strings: np.full(len(strings), len(strings) >= needed), 5, batch=True, optimum=1
    )
    assert needed <= boa.bisect(problem, runs=2, seed=1).population < 1.1 * needed


def test_threads_change_no_result(monkeypatch):
    monkeypatch.setattr(boa.bisection, "_BITS_FOR_THREADS", 0)
    alone, shared = (boa.bisect(TRAP, seed=1, n_jobs=n_jobs, **SETTINGS) for n_jobs in (None, 3))
    assert alone.population == shared.population
    assert [(run.seed, run.msa) for run in alone.results] == [(run.seed, run.msa) for run in shared.results]


def test_a_hopeless_bisection_is_censored_after_one_run_a_population():
    sizes = []

    def flat(strings):
        sizes.append(len(strings))
        return np.zeros(len(strings))

    sizing = boa.bisect(
        boa.Function(flat, 5, batch=True, optimum=1), seed=1, max_population=100, max_generations=0
    )
    assert (sizing.censored, sizing.population, sizing.max_population, sizing.results) == (
        True,
        None,
        100,
        [],
    )
    assert sizes == [16, 32, 64, 100]


def test_bisection_needs_an_optimum_and_passes_errors_on():
    with pytest.raises(ValueError, match="known optimum"):
        boa.bisect(boa.Function(sum, 5))
    with pytest.raises(ZeroDivisionError):
        boa.bisect(boa.Function(lambda _: 1 / 0, 5, optimum=1), n_jobs=2)
