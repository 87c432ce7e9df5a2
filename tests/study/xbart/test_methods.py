from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from boxbart.study.errors import StudyError
from boxbart.study.xbart import methods, real, simulated
from boxbart.study.xbart.accuracy import measure
from boxbart.study.xbart.data import bundled, prepared
from boxbart.study.xbart.simulation import FUNCTIONS, simulate


def preset(estimator, grid=None, **parameters):
    return SimpleNamespace(estimator=estimator, pinned={}, parameters=parameters, grid=grid or {})


QUICK = [
    preset("xbart", n_trees="rule"),
    preset("bart", n_trees=20, n_chains=2),
    preset("xgboost", {"max_depth": [1, 3]}, folds=1, gamma=0.1),
    preset("lightgbm", folds=1),
    preset("random_forest", n_estimators=10),
    preset("neural_network", hidden_layer_sizes=[16], learning_rate_init=0.05),
    preset("histogram_boosting", max_iter=40),
    preset("catboost", iterations=60),
    preset("catboost_uncertainty", iterations=60, learning_rate=0.2),
    preset("lightgbm_conformal", min_data_in_leaf=5),
    preset("stochtree_variance", variance_trees=2, num_mcmc=10),
    preset("authors_xbart", n_sweeps=10, burn_in=4, break_ties=True),
    preset("stochtree", n_sweeps=10, burn_in=4),
]
RECIPE = {"function": "max", "n": 400, "p": 5, "kappa": 0.5, "seed": 1}


def test_the_contract_covers_every_estimator():
    assert {quick.estimator for quick in QUICK} == {
        name for name in methods.names() if "classifier" not in name
    }


@pytest.mark.filterwarnings("ignore:Covariate")  # stochtree, on ties.
@pytest.mark.parametrize("quick", QUICK, ids=lambda quick: quick.estimator)
def test_every_method_learns_from_categories_and_gaps_and_repeats_itself(quick, monkeypatch):
    if library := methods.missing_library(quick.estimator):
        pytest.skip(f"needs {library}")
    rng = np.random.default_rng(0)
    x, group = pd.Series(rng.normal(size=300)), pd.Series(rng.choice([*"abc", None], 300))
    y = 1e-3 * (x + 3 * (group == "b"))
    split = real.random_split(prepared.assemble(y, [x.mask(x.index % 50 == 0), group]), seed=0)
    first = measure(quick, split, seed=2**62)
    assert first["rmse"] < 0.35 * y.std()
    monkeypatch.setattr(methods, "job_threads", lambda: 2)
    again = measure(quick, split, seed=2**62)
    assert (again["rmse"], again["threads"]) == (first["rmse"], 2)


def test_tuning_finds_the_depth_that_an_interaction_needs():
    x = np.random.default_rng(0).normal(size=(500, 2))
    model = methods.build(preset("xgboost", {"max_depth": [1, 4]}, folds=2, n_estimators=30), 500, seed=0)
    assert model.fit(x, x[:, 0] * x[:, 1]).chosen_["max_depth"] == 4


def test_the_rule_for_trees_gives_the_published_counts():
    rule = preset("bart", n_trees="rule")
    counts = [
        methods.build(rule, rows, seed=0, warm_up=False).n_trees for rows in (300, 10_000, 50_000, 250_000)
    ]
    assert counts == [30, 34, 72, 143]


def test_a_split_holds_each_row_once():
    split = real.random_split(prepared.assemble(pd.Series(range(60)), [pd.Series(range(60))]), seed=3)
    assert len(split.y_test) == 10
    assert sorted([*split.y_train, *split.y_test]) == list(range(60))
    np.testing.assert_array_equal(split.x_test[:, 0], split.y_test)


def test_the_folds_test_each_row_once_and_keep_the_order():
    table = prepared.assemble(pd.Series(range(62)), [pd.Series(range(62))])
    folds = [real.fold(table, seed=3, number=number) for number in range(5)]
    assert sorted(np.concatenate([fold.y_test for fold in folds])) == list(range(62))
    assert all(list(fold.y_train) == sorted(set(range(62)) - set(fold.y_test)) for fold in folds)


def test_a_cross_validation_gives_the_root_of_the_mean_squared_error():
    cell = preset("sklearn.dummy:DummyRegressor", strategy="constant", constant=0)
    cell.folds = 5
    (row,) = real.accuracy(cell, {"source": "bundled", "data": "engel", "seed": 1}, seed=0)
    assert row["rmse"] == pytest.approx(np.sqrt(np.mean(bundled.load("engel")["y"] ** 2)))


def test_the_script_draws_uniform_predictors_and_its_own_number_of_test_rows():
    x, _, x_test, _ = simulate("max", 10_000, 3, 1, 0, predictors="uniform", test_rows=5000)
    assert len(x_test) == 5000
    assert (x.min(), x.max(), x.var()) == pytest.approx((-2, 2, 4 / 3), abs=0.02)


@pytest.mark.parametrize("name", bundled.SETS)
def test_bundled_sets_have_their_declared_shapes(name):
    table, declared = bundled.load(name), bundled.SETS[name]
    assert table.shape == (declared.rows, 1 + declared.predictors)


@pytest.mark.parametrize("noise", ["gaussian", "t3"])
def test_noise_has_kappa_times_the_spread_of_f_and_test_rows_have_none(noise):
    x, y, x_test, y_test = simulate("max", 100_000, 5, 2, 0, noise=noise)
    f = FUNCTIONS["max"](x)
    assert (y - f).std() == pytest.approx(2 * f.std(), rel=0.05)
    np.testing.assert_array_equal(y_test, FUNCTIONS["max"](x_test))


def test_factor_predictors_are_correlated_in_blocks_of_five():
    covariance = np.cov(simulate("max", 20_000, 10, 1, 0, predictors="factor").x_train.T)
    blocks = np.kron(np.eye(2), np.ones((5, 5)))
    np.testing.assert_allclose(covariance, (blocks + 0.02 * np.eye(10)) / 1.02, atol=0.04)


def test_coverage_counts_the_true_values_inside_the_intervals():
    (row,) = simulated.intervals(QUICK[1], RECIPE, seed=5)
    x, y, x_test, f = simulate(**RECIPE)
    low, high = np.quantile(
        methods.build(QUICK[1], 400, 5).fit(x, y).predict_draws(x_test), [0.025, 0.975], 1
    )
    assert row["coverage"] == np.mean((low <= f) & (f <= high))
    assert row["interval_length"] == pytest.approx(np.mean(high - low))


def test_rhat_notices_chains_that_disagree_and_a_lone_chain_that_drifts():
    noise = np.random.default_rng(0).normal(size=(4, 401))
    assert max(simulated._rhat(noise), simulated._rhat(noise[:1])) < 1.02
    assert simulated._rhat(noise + np.arange(4)[:, None]) > 1.3
    assert simulated._rhat(noise[:1] + np.linspace(0, 4, 401)) > 1.3


def test_a_prepared_table_comes_back_whole_and_a_foreign_one_is_refused(tmp_path):
    table = prepared.assemble(pd.Series([1, 2, 3]), [pd.Series([0.5, None, 2]), pd.Series(["a", None, "b"])])
    prepared.write(table, tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(prepared.read(tmp_path / "table.parquet"), table)
    table.head(2).to_parquet(tmp_path / "table.parquet")
    with pytest.raises(StudyError, match=r"table\.parquet is not a boxbart"):
        prepared.read(tmp_path / "table.parquet")
