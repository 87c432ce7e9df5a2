"""The chain's bookkeeping, and its vector passes against NumPy."""

import numpy as np
import pytest

from boxbart.xbart._binning import bin_columns
from boxbart.xbart._forest import RULE, Forest
from boxbart.xbart._grow.sampler import Settings, sample_binned
from boxbart.xbart._mcmc.chain import run_chain
from boxbart.xbart._mcmc.start import plant
from boxbart.xbart._mcmc.state import MAX_LEAVES, Chain, Predictors, Prior
from boxbart.xbart._predict import predict_draws
from boxbart.xbart._random import new_stream

N_ROWS = 1003


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.normal(size=(N_ROWS, 2)), rng.integers(200, size=N_ROWS), rng.integers(3, size=N_ROWS)]
    )
    y = np.sin(4 * X[:, 0]) + X[:, 1] * (X[:, 2] % 2) + (X[:, 3] == 1) + 0.05 * rng.normal(size=N_ROWS)
    X[rng.random(X.shape) < [0, 0.1, 0.1, 0]] = np.nan
    return X, (y - y.mean()) / y.std(), bin_columns(X, np.array([0, 0, 200, 3]))


def assert_consistent(chain, weights, errors):
    assert chain.residuals[:N_ROWS] == pytest.approx(weights * errors, abs=2e-4)
    for nodes, (size,), labels in zip(chain.nodes, chain.sizes, chain.labels, strict=True):
        nodes = nodes[:size]
        leaves = np.sort(nodes[nodes["left"] == 0], order="label")
        assert leaves["label"].tolist() == list(range(len(leaves)))
        assert leaves["n_rows"].tolist() == np.bincount(labels[:N_ROWS]).tolist()
        assert leaves["n_rows"].min() > 0
        assert leaves["weight"] == pytest.approx(np.bincount(labels[:N_ROWS], weights), rel=1e-5)
        assert (labels[N_ROWS:] == MAX_LEAVES).all()
        inner = np.flatnonzero(nodes["left"])
        for side in (0, 1):
            assert (nodes["parent"][nodes["left"][inner] + side] == inner).all()
            assert (nodes["depth"][nodes["left"][inner] + side] == nodes["depth"][inner] + 1).all()


@pytest.mark.parametrize("weighted", [False, True])
def test_the_state_stays_in_step_with_the_recorded_forest(problem, weighted):
    X, y, binned = problem
    weights = np.random.default_rng(1).gamma(2, 0.5, N_ROWS) if weighted else np.ones(N_ROWS)
    predictors = Predictors.of(binned, weights if weighted else None)
    chain = Chain.of_stumps(predictors, y, 2, 1.0, new_stream(0))
    for _ in range(10):
        forest, _ = run_chain(chain, predictors, Prior(0.95, 0.5, 0.1, 3.0, 0.1), 200, 30, lambda _: None)
        assert_consistent(chain, weights, y - predict_draws(forest, X)[:, -1])
    assert chain.sizes.max() > 20


@pytest.mark.parametrize("weighted", [False, True])
def test_a_warm_start_is_the_xbart_draw(problem, weighted):
    X, y, binned = problem
    weights = np.random.default_rng(1).gamma(2, 0.5, N_ROWS) if weighted else None
    forest, _ = sample_binned(binned, y, weights, Settings(10, 6, 3), np.random.SeedSequence(0))
    predictors = Predictors.of(binned, weights)
    for draw, fit in enumerate(predict_draws(forest, X).T):
        chain = Chain.of_stumps(predictors, y, 10, 1.0, new_stream(0))
        assert not plant(chain, predictors, forest, draw)
        assert_consistent(chain, weights if weighted else np.ones(N_ROWS), y - fit)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("depth", [5, 7, 9], ids=["vector passes", "scalar passes", "too many leaves"])
def test_large_trees(depth, weighted):
    X = np.column_stack([np.arange(N_ROWS) >> bit & 1 for bit in range(9)]).astype(float)
    nodes = np.arange(2 ** (depth + 1) - 1)  # A full tree that splits on one bit at each depth.
    depths = np.log2(nodes + 1).astype(int)
    rules = np.zeros(len(nodes), RULE)
    rules["variable"], rules["threshold"] = depths, 0.5
    left = np.where(depths < depth, 2 * nodes + 1, -1)
    forest = Forest.from_nodes(rules, left, left + 1, nodes / len(nodes), np.array([[0]]))
    y, weights = predict_draws(forest, X)[:, 0], 1 + weighted * X[:, 8]
    predictors = Predictors.of(bin_columns(X, np.zeros(9, int)), weights if weighted else None)
    chain = Chain.of_stumps(predictors, y, 1, 1e-8, new_stream(0))

    assert plant(chain, predictors, forest, 0) == (2**depth > MAX_LEAVES)

    assert chain.sizes[0, 0] == 2 * min(2**depth, MAX_LEAVES) - 1
    # Only the deepest splits may go.
    assert np.abs(chain.residuals[:N_ROWS] / weights).max() < 4 / len(nodes)
    forest, _ = run_chain(chain, predictors, Prior(0.99, 0.0, 1.0, 3.0, 1e-9), 50, 1, lambda _: None)
    assert_consistent(chain, weights, y - predict_draws(forest, X)[:, 0])
    assert len(forest.leaves) > 2 ** (depth - 2)
    assert predict_draws(forest, X)[:, 0] == pytest.approx(y, abs=5 / len(nodes))
