"""stochtree, at the papers' settings."""

from collections.abc import Iterator
from typing import Any

from stochtree import BARTModel

from boxbart.study.benchmarks.cells import ALPHA, BETA, BURN_IN, SWEEPS, TreeContest
from boxbart.study.benchmarks.tables import load, rmse
from boxbart.study.benchmarks.timing import Row, timed
from boxbart.study.xbart.simulation import Split


def fit(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    data = load(recipe)
    model, timing = timed(lambda: _sample(cell, data, SWEEPS, 0, random_seed=recipe["seed"]))
    yield timing | rmse(model.predict(data.x_test, terms="y_hat")[:, BURN_IN:].mean(axis=1), data)


def warm_start(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    data, sweeps = load(recipe), BURN_IN + cell.chains
    model, timing = timed(
        lambda: _sample(cell, data, sweeps, cell.draws, random_seed=recipe["seed"], num_chains=cell.chains)
    )
    prediction, predicting = timed(lambda: model.predict(data.x_test, type="mean", terms="y_hat"))
    _, bounding = timed(lambda: model.compute_posterior_interval(data.x_test, terms="y_hat"))
    yield timing | rmse(prediction, data)
    yield predicting | {"step": "predict"}
    yield bounding | {"step": "predict_interval"}


def _sample(cell: TreeContest, data: Split, sweeps: int, draws: int, **general: Any) -> BARTModel:
    model = BARTModel()
    model.sample(
        data.x_train,
        data.y_train,
        num_gfr=sweeps,
        num_mcmc=draws,
        general_params={"num_threads": 1, **general},
        mean_forest_params={
            "num_trees": cell.n_trees,
            "alpha": ALPHA,
            "beta": BETA,
            "max_depth": -1,
            "min_samples_leaf": 1,
        },
    )
    return model
