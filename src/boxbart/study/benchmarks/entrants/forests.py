"""Our tree samplers."""

import hashlib
from collections.abc import Iterator
from typing import Any

from sklearn.base import clone

from boxbart.study.benchmarks.cells import ALPHA, BETA, BURN_IN, SWEEPS, TreeContest
from boxbart.study.benchmarks.tables import given_as, load, rmse
from boxbart.study.benchmarks.timing import Row, per, timed
from boxbart.study.xbart.simulation import Split
from boxbart.xbart import BARTRegressor, XBARTRegressor

_WARM_UP_ROWS = 100


def fit(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    model = XBARTRegressor(
        None, SWEEPS, BURN_IN, cell.cutpoints, robust=False, alpha=ALPHA, beta=BETA, mtry=None
    )
    yield _fit(model, cell, given_as(cell.given_as, load(recipe), recipe["seed"]), recipe["seed"])


def iteration(cell: TreeContest, recipe: Row, splits: str = "hard") -> Iterator[Row]:
    model = BARTRegressor(
        "cold",
        n_chains=cell.chains,
        n_draws=cell.draws,
        burn_in=cell.draws,
        splits=splits,
        noise="gaussian",
        directions=False,
    )
    yield per(2 * cell.draws * cell.chains, _fit(model, cell, load(recipe), recipe["seed"]))


def soft_iteration(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    return iteration(cell, recipe, splits="soft")


def soft_fit(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    """The default model, with all that it learns."""
    model = BARTRegressor(n_chains=cell.chains, n_draws=cell.draws)
    yield _fit(model, cell, load(recipe), recipe["seed"])


def warm_start(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    data = load(recipe)
    model = BARTRegressor(
        n_chains=cell.chains,
        n_draws=cell.draws,
        splits="hard",
        noise="gaussian",
        n_xbart_runs=1,
        alpha=ALPHA,
        beta=BETA,
    )
    yield _fit(model, cell, data, recipe["seed"])
    for step in (model.predict, model.predict_interval):
        _, timing = timed(lambda: step(data.x_test), warm_up=lambda: step(data.x_test[:1]))  # noqa: B023
        yield timing | {"step": step.__name__}


def _fit(model: Any, cell: TreeContest, data: Split, seed: int) -> Row:
    model.set_params(n_trees=cell.n_trees, n_jobs=cell.threads, random_state=seed)
    _, timing = timed(
        lambda: model.fit(data.x_train, data.y_train),
        warm_up=lambda: clone(model).fit(data.x_train[:_WARM_UP_ROWS], data.y_train[:_WARM_UP_ROWS]),
    )
    prediction = model.predict(data.x_test)
    return timing | rmse(prediction, data) | {"fingerprint": hashlib.sha256(prediction).hexdigest()[:16]}
