"""Local search and a surrogate on the network's families, and what the report concludes from their savings."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from boxbart import boa
from boxbart.boa._bits import pack_rows, to_columns, unpack
from boxbart.boa._learner import EDGE
from boxbart.boa.settings import Settings
from boxbart.report.boa import payoff
from boxbart.study.boa import aided, aids

TRAP, BLOCKS = boa.Trap(4, 3), [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]
PAPERS = {"selection": boa.Tournament(4), "metric": "k2", "penalty": "s", "replacement": "full"}


def counting(problem, counts):
    return lambda columns, count: counts.append(count) or problem.evaluate(unpack(columns, 0, count))


def test_families_are_maximal_and_keep_their_strongest_parents():
    pairs = [(0, 1), (0, 2), (1, 2), *((parent, 3) for parent in range(4, 15))]
    edges = np.zeros(len(pairs), EDGE)
    edges["parent"], edges["child"] = np.transpose(pairs)
    edges["gain"] = edges["parent"]
    assert aids.families(edges, 15) == [[0, 1, 2], [3, *range(6, 15)], [4], [5]]


def test_local_search_on_the_true_blocks_makes_the_best_string_optimal_and_leaves_the_others():
    strings, counts = np.random.default_rng(0).integers(2, size=(100, 12)), []
    columns, leader = to_columns(pack_rows(strings), 12), TRAP.evaluate(strings).argmax()
    assert not strings[leader].all()
    scores = aids.search_locally(columns, 100, BLOCKS, counting(TRAP, counts))
    strings[leader] = 1
    assert (unpack(columns, 0, 100) == strings).all()
    assert (scores == TRAP.evaluate(strings)).all()
    assert counts == [100, 15, 15, 15]


def test_the_surrogate_tends_to_ridge_regression(monkeypatch):
    monkeypatch.setattr(aids, "_SWEEPS", 500)
    rng, blocks = np.random.default_rng(0), [[0, 1], [1, 2, 4], [3]]
    known, wanted, scores = rng.integers(2, size=(40, 5)), rng.integers(2, size=(9, 5)), rng.normal(size=40)

    def indicators(strings):
        cells = [(block, bits) for block in blocks for bits in product([0, 1], repeat=len(block))]
        return np.column_stack([(strings[:, block] == bits).all(axis=1) for block, bits in cells]) * 1.0

    design = indicators(known)
    entries = np.linalg.solve(design.T @ design + np.eye(14), design.T @ (scores - scores.mean()))
    predicted = aids.predict(blocks, known.T.astype(np.uint8), scores, wanted.T.astype(np.uint8))
    assert predicted == pytest.approx(scores.mean() + indicators(wanted) @ entries)


def test_the_surrogate_evaluates_a_tenth_and_predicts_the_rest():
    first, second = np.random.default_rng(0).integers(2, size=(2, 2000, 12))
    surrogate, counts = aids.Surrogate(to_columns(pack_rows(first), 12), TRAP.evaluate(first)), []
    scores = surrogate(to_columns(pack_rows(second), 12), 2000, BLOCKS, counting(TRAP, counts))
    assert counts == [200]
    assert scores == pytest.approx(TRAP.evaluate(second), abs=0.1)


@pytest.mark.parametrize("population", [20, 5000])
def test_without_an_aid_it_is_the_papers_boa(population):
    problem = boa.Trap(4, 6)
    papers = boa.optimize(problem, population=population, seed=3, **PAPERS)
    ours = aided.solve(problem, population, Settings.with_defaults(population, **PAPERS), "none", 3)
    assert papers.solved == (population > 20)
    assert ours == ((papers.evaluations, papers.msa) if papers.solved else None)


@pytest.mark.parametrize(("rise", "verdict"), [(1, "pays"), (-1, "costs"), (0, "makes no clear difference")])
def test_the_conclusion_compares_penalties_at_the_same_pressure(rise, verdict):
    runs = pd.DataFrame(product(range(4), [2, 6], [0, 1]), columns=["replicate", "pressure", "strict"])
    runs["msa"] = 0.3 * runs["strict"] + 0.1 * runs["pressure"]
    chance = 0.01 * runs["strict"] * (-1) ** runs["replicate"]
    runs = runs.assign(log_saving=rise * runs["msa"] + runs["pressure"] + chance, evaluations=100.0)
    runs["penalty"] = runs["strict"].map({0: "standard", 1: "s"})
    assert payoff.slope(runs).mean == pytest.approx(rise)
    assert f"accuracy {verdict}:" in payoff.conclusion("the aid", runs)
