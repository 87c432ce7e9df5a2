"""A label never seen, and a value that is missing only at predict."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from boxbart.xbart import BARTClassifier, BARTRegressor, XBARTRegressor
from boxbart.xbart._predict import predict_draws
from boxbart.xbart._stand_ins import NEW_GAP, NEW_LABEL

pytestmark = pytest.mark.filterwarnings("ignore:.*at fit")
BART = BARTRegressor(n_trees=30, n_chains=3, n_draws=100, random_state=0)


def shops(towns, seed=0):
    """The rows and their f."""
    size = np.random.default_rng(seed).normal(size=len(towns))
    effects = 2 * np.random.default_rng(99).normal(size=2000)
    return pd.DataFrame({"town": [f"t{town}" for town in towns], "size": size}), effects[towns] + size


def fit(model, towns):
    frame, f = shops(towns)
    return clone(model).fit(frame, f + 0.5 * np.random.default_rng(1).normal(size=len(f)))


@pytest.fixture(scope="module", params=[XBARTRegressor(random_state=0), BART], ids=["xbart", "bart"])
def model(request):
    """Half the rows are from one town."""
    return fit(request.param, np.r_[np.arange(600) % 20, np.full(600, 1)])


@pytest.fixture
def mixed():
    frame, _ = shops(np.arange(200) % 25, seed=3)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def test_warnings_count_the_rows(model):
    frame, _ = shops(np.arange(10) + 13)
    with pytest.warns(UserWarning, match=r"'town' has labels that were not seen at fit in 3 of 10 rows"):
        model.predict(frame)
    frame.loc[:1, "size"] = np.nan
    with pytest.warns(UserWarning, match=r"missing in 2 of 7 rows where none were at fit: in 'size'"):
        model.predict(frame[:7])


def test_a_new_label_is_the_average_label_and_a_gap_the_average_row(model):
    by_town = model.predict(shops(np.arange(20))[0].assign(size=0.0))
    new, gap = model.predict(pd.DataFrame({"town": ["new", None], "size": 0.0}))
    assert new == pytest.approx(by_town.mean(), abs=0.2)
    assert gap == pytest.approx((by_town.mean() + by_town[1]) / 2, abs=0.2)


def test_intervals_for_new_labels_cover():
    covered = []
    for first in range(0, 100, 10):
        model = fit(clone(BART).set_params(n_chains=3), first + np.arange(300) % 10)
        frame, f = shops(np.arange(1000, 1300))
        low, high = model.predict_interval(frame)
        covered.append((low < f) & (f < high))
    assert 0.88 < np.mean(covered) < 0.99


def test_intervals_for_gaps_cover():
    frame, f = shops(np.arange(1000) % 5, seed=5)
    low, high = fit(BART, np.arange(1000) % 5).predict_interval(frame.assign(size=np.nan))
    assert 0.91 < np.mean((low < f) & (f < high)) < 0.99


def test_a_row_gets_the_same_in_any_batch_and_after_loading(model, mixed, tmp_path):
    draws, means = model.predict_draws(mixed), model.predict(mixed)
    assert means == pytest.approx(draws.mean(axis=1))
    for row in range(0, 200, 7):
        assert (model.predict_draws(mixed[row : row + 1]) == draws[row]).all()
        assert model.predict(mixed[row : row + 1]) == means[row]
    model.save(tmp_path / "model.npz")
    assert (type(model).load(tmp_path / "model.npz").predict_draws(mixed[::-1]) == draws[::-1]).all()


def test_each_draw_is_that_of_the_row_with_its_stand_ins(model, mixed):
    X, forest, stand_ins = model._encode(mixed), model.posterior_.forests["mean"], model.inputs_.stand_ins
    expected = np.empty((len(X), forest.n_draws))
    for draw in range(forest.n_draws):
        filled = X.copy()
        for j, mark in (0, NEW_LABEL), (0, NEW_GAP), (1, NEW_GAP):
            filled[X[:, j] == mark, j] = stand_ins.by_draw(j, mark, forest.n_draws)[draw]
        expected[:, draw] = predict_draws(forest, filled)[:, draw]
    stand_ins.widen(expected, X)
    assert model._reduce_draws([forest], X, lambda _, draws: draws, forest.n_draws) == pytest.approx(expected)


def test_the_callers_array_is_left_alone():
    X = np.random.default_rng(0).normal(size=(50, 2))
    model = XBARTRegressor(n_trees=5).fit(X, X[:, 0])
    X[0, 0] = np.nan
    assert np.isfinite(model.predict(X)).all()
    assert np.isnan(X[0, 0])


def test_a_classifier_is_unsure_of_a_new_label():
    frame, _ = shops(np.arange(600) % 10)
    model = BARTClassifier(n_trees=20, n_chains=2, n_draws=100, burn_in=30, random_state=0)
    model.fit(frame, np.arange(600) % 10 < 5)
    new = frame[:1].assign(town="new")
    low, high = model.predict_interval(new)
    assert model.predict_proba(new)[0, 1] == pytest.approx(0.5, abs=0.1)
    assert low[0, 1] < 0.1 < 0.9 < high[0, 1]
