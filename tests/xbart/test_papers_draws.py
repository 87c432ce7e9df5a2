"""The papers' models draw what the first release drew, so that stored results stay theirs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart.xbart import BARTRegressor, XBARTRegressor

# Never regenerate it: the first release wrote it.
RECORDED = Path(__file__).parent / "samples" / "draws-v1.json"
MODELS = {
    "xbart_2019": XBARTRegressor(30, cutpoints="adaptive", tau=0.3, mtry="sqrt", n_cutpoints="sqrt"),
    "xbart_2023": XBARTRegressor(30, cutpoints="adaptive", tau=None, mtry=None),
    "xbart_binned": XBARTRegressor(),
    "bart_cold": BARTRegressor("cold", 200, n_chains=1, burn_in=100),
    "bart_cold_chains": BARTRegressor("cold", 30, n_chains=3, burn_in=40),
    "bart_warm": BARTRegressor("xbart", 30, n_draws=20, n_xbart_runs=1),
    "bart_own_runs": BARTRegressor(n_chains=3),
}


def last_draws(model, is_messy):
    """Every earlier draw has a say in these."""
    rng = np.random.RandomState(0)
    X = pd.DataFrame(rng.normal(size=(500, 18)))
    y, weights = X[0].abs() + X[1] * X[2] + rng.normal(size=500), None
    if is_messy:
        X[3], weights = pd.Categorical(rng.randint(9, size=500)), rng.uniform(0.2, 3, 500)
        X = X.mask(rng.uniform(size=X.shape) < 0.1)
    model.set_params(random_state=1).fit(X, y, weights)
    return [*model.predict_draws(X[:2])[:, -1], *model.predict(X[:2]), model.sigma_draws_[-1, -1]]


@pytest.mark.parametrize("is_messy", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_the_draws_are_those_of_the_first_release(name, is_messy):
    # The last digits depend on the linear algebra library behind σ's prior.
    recorded = json.loads(RECORDED.read_text())[name][is_messy]
    assert last_draws(MODELS[name], is_messy) == pytest.approx(recorded, rel=1e-9)
