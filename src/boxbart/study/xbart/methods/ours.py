"""XBART and BART as methods of the study."""

from functools import cache
from typing import Any

import numpy as np

from boxbart.study.xbart.methods import Request
from boxbart.xbart import BARTRegressor, XBARTRegressor, default_n_trees


def xbart(request: Request) -> XBARTRegressor:
    model = _configured(XBARTRegressor(), request)
    if request.warm_up:
        _compile(XBARTRegressor, cutpoints=model.cutpoints, n_sweeps=2, burn_in=1)
    return model


def bart(request: Request) -> BARTRegressor:
    model = _configured(BARTRegressor(), request)
    if request.warm_up:
        _compile(BARTRegressor, init=model.init, n_chains=1, n_draws=2, burn_in=1)
    return model


def _configured(model: Any, request: Request) -> Any:
    model.set_params(**request.parameters).set_params(random_state=request.seed, n_jobs=request.threads)
    return model.set_params(n_trees=default_n_trees(request.rows)) if model.n_trees == "rule" else model


@cache
def _compile(estimator: Any, **parameters: Any) -> None:
    x = np.random.default_rng(0).random((20, 2))
    model = estimator(n_trees=2, random_state=0, **parameters).fit(x, x[:, 0])
    model.predict(x)
    model.predict_draws(x)
