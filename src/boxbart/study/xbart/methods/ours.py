"""XBART and BART as methods of the study."""

import math
from functools import cache
from typing import Any

import numpy as np

from boxbart.study.xbart.methods import Request
from boxbart.xbart import BARTRegressor, XBARTRegressor

# The papers' rule was made for 10,000 rows or more, and gives 5 trees at 300.
FEWEST_TREES = 30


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


def papers_trees(rows: int) -> int:
    """⌊¼ (ln n)^(ln ln n)⌋, which a preset asks for with `n_trees: rule`."""
    return max(int(math.log(rows) ** math.log(math.log(rows)) / 4), FEWEST_TREES)


def _configured(model: Any, request: Request) -> Any:
    model.set_params(**request.parameters).set_params(random_state=request.seed, n_jobs=request.threads)
    return model.set_params(n_trees=papers_trees(request.rows)) if model.n_trees == "rule" else model


@cache
def _compile(estimator: Any, **parameters: Any) -> None:
    x = np.random.default_rng(0).random((20, 2))
    model = estimator(n_trees=2, random_state=0, **parameters).fit(x, x[:, 0])
    model.predict(x)
    model.predict_draws(x)
