"""`feature_importances_` ranks by what a variable explains, and `inclusion_probabilities_` says which matter."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_diabetes

from boxbart.xbart import BARTRegressor, XBARTClassifier, XBARTRegressor


@pytest.fixture(params=[XBARTRegressor(), BARTRegressor(n_chains=3, n_draws=30)], ids=["xbart", "bart"])
def model(request):
    return clone(request.param).set_params(random_state=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_one_split_can_explain_everything(model, rng, tmp_path):
    X = np.c_[rng.random(500) < 0.5, rng.random(500)]
    model.fit(X, 5 * X[:, 0] + rng.normal(size=500)).save(tmp_path / "model.npz")
    assert model.feature_importances_[0] > 0.97
    assert (type(model).load(tmp_path / "model.npz").feature_importances_ == model.feature_importances_).all()


def test_they_are_shares_of_the_variance_and_an_interaction_is_shared(model, rng):
    X = rng.choice([-1.0, 1.0], (3000, 5)) * rng.uniform(0.9, 1.1, (3000, 5))
    model.fit(X, 2 * X[:, 0] + X[:, 1] + X[:, 2] + X[:, 3] + X[:, 2] * X[:, 3] + 0.3 * rng.normal(size=3000))
    first, second, *pair, useless = 8 * model.feature_importances_
    assert [first, second, sum(pair), useless] == pytest.approx([4, 1, 3, 0], abs=0.35)


def test_a_rare_cause_is_not_overlooked(rng):
    X = np.c_[np.arange(20_000) < 8, rng.random(20_000)]
    model = XBARTRegressor(n_trees=10, random_state=0).fit(X, 10 * X[:, 0] + rng.normal(size=len(X)))
    assert model.feature_importances_[0] > 0.5


def test_those_of_a_classifier(rng):
    X = np.c_[rng.integers(3, size=600), rng.random(600)]
    y = np.where(rng.random(600) < 0.2, rng.integers(3, size=600), X[:, 0])
    assert XBARTClassifier(random_state=0).fit(X, y).feature_importances_[0] > 0.9


def test_a_constant_fit_has_none(model):
    assert (model.fit([[0.0]] * 3, [4.0] * 3).feature_importances_ == 0).all()
    assert (model.inclusion_probabilities_ == 0).all()


def test_a_file_of_version_1_has_only_the_split_shares():
    model = BARTRegressor.load(Path(__file__).parent / "samples" / "BARTRegressor-v1.npz")
    assert (model.feature_importances_ == model.split_shares_).all()
    assert not hasattr(model, "inclusion_probabilities_")


def test_noise_columns_cost_little_and_are_not_included():
    X, y = load_diabetes(return_X_y=True)
    wide = np.c_[X, np.random.default_rng(0).normal(size=(len(X), 300))]
    plain, model = BARTRegressor(n_chains=3, random_state=0), BARTRegressor(random_state=0)
    errors = [
        np.std(m.fit(x[:300], y[:300]).predict(x[300:]) - y[300:]) for m, x in ((plain, X), (model, wide))
    ]
    assert errors[1] < 1.1 * errors[0]
    assert (model.inclusion_probabilities_[[2, 8]] > 0.9).all()  # Body mass and triglycerides.
    assert model.inclusion_probabilities_[10:].sum() < 1.5


@pytest.mark.parametrize(
    "estimator",
    [
        BARTRegressor(n_chains=2, splits="hard"),
        BARTRegressor(n_chains=2),
        XBARTRegressor(),
        XBARTClassifier(),
    ],
    ids=["hard", "soft", "xbart", "classifier"],
)
def test_a_column_that_trees_split_on_by_chance_is_not_included(estimator, rng):
    X = rng.normal(size=(500, 6))
    y = X[:, 0] + 2 * X[:, 1] * (X[:, 2] > 0) + rng.normal(size=500)
    model = clone(estimator).set_params(random_state=0).fit(X, y > 0 if is_classifier(estimator) else y)
    assert (model.split_shares_ > 0).all()
    assert list(model.inclusion_probabilities_ > 0.5) == [True] * 3 + [False] * 3
