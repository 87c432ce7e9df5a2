"""Ordinary data that the papers' priors get wrong, at both regressors' defaults."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from boxbart.xbart import BARTRegressor, XBARTRegressor
from boxbart.xbart._screening import copies, outliers


@pytest.fixture(params=[XBARTRegressor(), BARTRegressor(n_chains=4)], ids=["xbart", "bart"])
def model(request):
    return clone(request.param).set_params(random_state=0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rmse(a, b):
    return np.sqrt(np.mean(np.square(a - b)))


@pytest.mark.parametrize(
    ("n_rows", "n_useless", "kind"), [(500, 0, float), (500, 28, "category"), (200, 4, float)]
)
def test_a_huge_effect_does_not_hide_a_small_one(model, rng, n_rows, n_useless, kind):
    X = pd.DataFrame(rng.normal(size=(1000, 1 + n_useless))).assign(group=rng.integers(2, size=1000))
    f, X = X[0] + 10_000 * X["group"], X.astype({"group": kind})
    model.fit(X[:n_rows], f[:n_rows] + 0.1 * rng.normal(size=n_rows))
    assert model.sigma_draws_.mean() == pytest.approx(0.1, rel=0.6)
    assert rmse(model.predict(X[500:]), f[500:]) < 0.2


@pytest.mark.parametrize("noise", [0.01, 0.001])
def test_intervals_cover_at_any_noise_level(rng, noise):
    X = rng.normal(size=(21_000, 1))
    model = BARTRegressor(n_chains=4, n_draws=50, random_state=0)
    model.fit(X[1000:], X[1000:, 0] + noise * rng.normal(size=20_000))
    low, high = model.predict_interval(X[:1000])
    assert np.mean((low < X[:1000, 0]) & (X[:1000, 0] < high)) > 0.9
    assert np.median(high - low) < noise  # A quarter of that for a new y.


def test_copied_rows_give_the_fit_without_them(model, rng):
    X = rng.normal(size=(500, 2))
    y = X[:, 0] + rng.normal(size=500)
    expected = model.fit(X, y).predict(X)
    with pytest.warns(UserWarning, match="1,000 of 1,500 rows are exact copies .* row 500"):
        assert (model.fit(np.tile(X, (3, 1)), np.tile(y, 3)).predict(X) == expected).all()


@pytest.mark.parametrize(("x_digits", "y_digits"), [(9, 9), (2, 9), (9, 0)])
@pytest.mark.parametrize("size", [300, 6000])
def test_copies_are_found_in_a_bootstrap_even_if_x_or_y_is_rounded(rng, x_digits, y_digits, size):
    X, y = rng.normal(size=(300, 1)).round(x_digits), rng.normal(size=300).round(y_digits)
    rows = rng.integers(300, size=size)
    assert sorted(rows[~copies(X[rows], y[rows])]) == sorted(set(rows))


@pytest.mark.parametrize("n_levels", [2, 5, 12, 40])
@pytest.mark.parametrize(
    "respond",
    [
        lambda x, rng: rng.poisson(1 + x),
        lambda x, rng: rng.random(len(x)) < 0.02,
        lambda x, rng: rng.exponential(size=len(x)) * (rng.random(len(x)) < 0.3),
        lambda x, rng: np.round(100 * x + rng.normal(size=len(x))),
    ],
    ids=["counts", "rare events", "mostly zero", "rounded"],
)
def test_rows_that_are_equal_by_chance_are_no_copies(rng, n_levels, respond):
    X = rng.integers(n_levels, size=(2000, 2)).astype(float)
    assert not copies(X, respond(X[:, 0], rng).astype(float)).any()


def test_a_grid_without_noise_has_no_copies(rng):
    labels, grid = np.arange(400.0)[:, None] % 40, rng.integers(5, size=(1000, 3)) / 2
    assert not copies(labels, np.sin(labels[:, 0])).any()
    assert not copies(grid, np.sin(grid @ [1, 5, 25])).any()


@pytest.mark.parametrize("values", [[1e6], [-1e300], [999_999] * 8, [1e4, -1e6]])
def test_gross_outliers_are_named_and_harm_no_other_row(model, rng, values):
    X, weights = rng.normal(size=(2000, 3)), np.arange(2000) > 2
    y = X[:, 0] + 0.3 * rng.normal(size=2000)
    y[17 : 17 + len(values)] = values
    with pytest.warns(UserWarning, match=f"in {len(values)} of 1,997 rows .* row 17"):
        model.fit(X, y, weights)
    assert rmse(model.predict(X), X[:, 0]) < 0.1


def test_an_outlier_that_is_kept_does_little_harm(model, rng):
    X = rng.normal(size=(2000, 3))
    y = X[:, 0] + 0.3 * rng.normal(size=2000)
    y[0] = 55
    assert np.median(np.abs(model.fit(X, y).predict(X) - X[:, 0])) < 0.1


def test_huge_values_that_a_column_explains_are_no_outliers(rng):
    X = np.column_stack([rng.normal(size=2000), np.arange(2000) < 4])
    everything = np.ones(2000, bool)
    assert not outliers(X, X[:, 0] + 1e4 * X[:, 1], everything).any()
    assert not outliers(X, X[:, 0] + 1e4 * (X[:, 0] > 2.5), everything).any()
    assert not outliers(X[:, :1], 1e4 * X[:, 1], everything).any()


@pytest.mark.parametrize("kind", ["log-normal", "mostly zero"])
def test_the_prediction_is_the_mean_of_a_skewed_y(model, rng, kind):
    X = rng.uniform(-1, 1, (5000, 2))
    if kind == "log-normal":
        y, f = np.exp(X[:, 0] + rng.normal(size=5000)), np.exp(X[:, 0] + 0.5)
    else:
        y, f = 2.0 * (rng.random(5000) < 0.3 + X[:, 0] / 4), 0.6 + X[:, 0] / 2
    with warnings.catch_warnings(action="error"):
        predicted = model.fit(X, y).predict(X)
    for half in X[:, 0] < 0, X[:, 0] > 0:
        assert predicted[half].mean() == pytest.approx(y[half].mean(), rel=0.05)
    assert rmse(predicted, f) < 0.2 * f.mean()


def test_rare_amounts_keep_their_mean(model, rng):
    X = rng.uniform(-1, 1, (2000, 3))
    y = (rng.random(2000) < 0.03 * np.exp(X[:, 0])) * rng.lognormal(0, 0.5, 2000)
    assert model.fit(X, y).predict(X).mean() == pytest.approx(y.mean(), rel=0.05)


def test_skewed_counts_do_not_lose_to_a_constant(model, rng):
    ratios = []
    for _ in range(4):
        X = rng.normal(size=(6000, 10))
        y = rng.poisson(np.exp(0.2 * X[:, 0]) * rng.gamma(0.08, 10, 6000))
        predicted = model.fit(X[:3000], y[:3000]).predict(X[3000:])
        ratios.append(rmse(predicted, y[3000:]) / rmse(y[:3000].mean(), y[3000:]))
    assert np.mean(ratios) < 1.01


@pytest.mark.parametrize("n_rows", [6, 12])
def test_intervals_cover_on_a_few_rows(n_rows):
    covered = []
    for seed in range(36):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(n_rows + 100, 1 + seed % 3))
        y = X[:, 0] + rng.choice([0.3, 1]) * rng.normal(size=len(X))
        model = BARTRegressor(n_chains=2, random_state=seed).fit(X[:n_rows], y[:n_rows])
        for kind, truth in ("mean", X[n_rows:, 0]), ("observation", y[n_rows:]):
            low, high = model.predict_interval(X[n_rows:], kind=kind)
            covered.append(np.mean((low < truth) & (truth < high)))
    assert min(np.mean(covered[0::2]), np.mean(covered[1::2])) >= 0.9, (
        np.mean(covered[0::2]),
        np.mean(covered[1::2]),
    )


def test_classes_are_sent_to_the_classifier(model, rng):
    X, name = rng.normal(size=(20, 1)), " " + type(model).__name__.replace("Regressor", "Classifier")
    for y in [0, 1] * 10, [True, False] * 10:
        with pytest.warns(UserWarning, match=name):
            model.fit(X, y)
    for y in ["a", "b"] * 10, pd.Series(["a", "b"] * 10, dtype="category"):
        with pytest.raises(ValueError, match=name):
            model.fit(X, y)
