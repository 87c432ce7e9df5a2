"""What is particular to `XBARTRegressor`: its settings, and that it learns."""

import numpy as np
import pandas as pd
import pytest

from boxbart.xbart import XBARTRegressor, default_n_trees
from boxbart.xbart._training import TrainingSet

both_schemes = pytest.mark.parametrize("cutpoints", ["binned", "adaptive"])


def simulate(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 18))
    f = 2 * np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 17]
    return X, f + rng.normal(size=n) / 2, f


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@both_schemes
@pytest.mark.parametrize("settings", [{}, {"tau": 0.3, "mtry": "sqrt", "n_cutpoints": "sqrt"}])
def test_it_finds_the_function_its_variables_and_the_noise(cutpoints, settings):
    (X, y, _), (X_new, _, f_new) = simulate(3000), simulate(1000, seed=1)
    model = XBARTRegressor(cutpoints=cutpoints, random_state=0, **settings).fit(X, y)

    assert rmse(model.predict(X_new), f_new) < 0.25 * f_new.std()
    assert set(np.argsort(model.feature_importances_)[-3:]) == {0, 1, 17}
    assert model.sigma_draws_.mean() == pytest.approx(0.5, rel=0.15)


def test_mtry_applies_after_the_given_number_of_sweeps():
    X, y, _ = simulate(300)
    every, few = (
        XBARTRegressor(n_sweeps=3, burn_in=0, robust=False, mtry=mtry, mtry_after=1, random_state=0)
        .fit(X, y)
        .predict_draws(X)
        for mtry in (None, 2)
    )
    assert (every == few).all(axis=0).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("shape", "expected"), [((10_000, 30), (100, 6)), ((500, 500), (30, 500)), ((250_000, 1), (143, 1))]
)
def test_the_automatic_settings_follow_the_tables_shape(shape, expected):
    settings = XBARTRegressor()._settings(TrainingSet(np.empty(shape), None, None, None))
    assert (settings.n_trees, settings.mtry) == expected


def test_the_defaults_beat_the_2019_settings_and_keep_an_interaction():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(12_000, 30))
        f = 5 * np.sin(3 * X[:, 0]) + 2 * X[:, 1] ** 2 + 3 * X[:, 2] * X[:, 3]
        y = f[:10_000] + f.std() * rng.normal(size=10_000)
        ours, papers = (
            rmse(
                XBARTRegressor(random_state=0, **settings).fit(X[:10_000], y).predict(X[10_000:]), f[10_000:]
            )
            for settings in ({}, {"n_trees": None, "tau": 0.3, "mtry": "sqrt", "robust": False})
        )
        assert ours < min(papers, 1.2)  # The interaction alone has a standard deviation of 3.


def test_the_default_number_of_trees_is_the_papers_above_a_floor():
    assert [default_n_trees(n) for n in (1, 500, 10_000, 50_000, 250_000)] == [30, 30, 34, 72, 143]


@both_schemes
def test_noiseless_steps_are_recovered_closely(cutpoints):
    X = np.random.default_rng(0).integers(0, 5, (2000, 3))
    y = (X[:, 0] > 1) + 3.0 * (X[:, 1] == 2)
    model = XBARTRegressor(cutpoints=cutpoints, random_state=0).fit(X, y)
    assert rmse(model.predict(X), y) < 1e-3


@both_schemes
def test_many_categories_that_mean_nothing_are_not_used(cutpoints):
    X, y, _ = simulate(2000)
    frame = pd.DataFrame({"x": X[:, 0], "label": pd.Categorical(np.arange(2000) % 250)})
    model = XBARTRegressor(cutpoints=cutpoints, random_state=0).fit(frame, y)
    assert model.feature_importances_[1] < 0.05


@both_schemes
def test_an_outlier_of_next_to_no_weight_does_not_spoil_the_fit(cutpoints):
    X, y, f = simulate(2000)
    weights = np.ones(2000)
    y[0], weights[0] = 1e12, 1e-30
    model = XBARTRegressor(cutpoints=cutpoints, robust=False, random_state=0).fit(X, y, sample_weight=weights)
    assert rmse(model.predict(X), f) < 0.25 * f.std()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cutpoints", "exact"),
        ("n_trees", 0),
        ("n_trees", 2.5),
        ("n_sweeps", 0),
        ("burn_in", 40),
        ("alpha", 1),
        ("alpha", np.nan),
        ("beta", -1),
        ("tau", 0),
        ("mtry", "log"),
        ("n_trees", "many"),
        ("robust", "no"),
        ("mtry_after", -1),
        ("no_split_weight", 0),
        ("n_cutpoints", 0),
        ("max_bins", 256),
    ],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        XBARTRegressor(**{name: value}).fit(*simulate(20)[:2])


@both_schemes
def test_a_fit_too_large_for_memory_is_refused(cutpoints):
    with pytest.raises(MemoryError, match="trees on 20 rows"):
        XBARTRegressor(n_sweeps=10**12, cutpoints=cutpoints).fit(*simulate(20)[:2])


def test_one_huge_weight_fits_up_to_the_limit_and_is_refused_past_it():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(3000, 3)), np.ones(3000)
    f = np.sin(2 * X[:, 0]) + X[:, 1]
    y, weights[0] = f + 0.3 * rng.normal(size=3000), 9e6
    assert XBARTRegressor(random_state=0).fit(X, y, weights).score(X, f) > 0.97
    weights[0] = 1e9
    with pytest.raises(ValueError, match="10,000,000 times that of all but 1 of 3,000 rows"):
        XBARTRegressor().fit(X, y, weights)
