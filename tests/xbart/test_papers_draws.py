"""The papers' models draw what the first release drew, so that stored results stay theirs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from boxbart.xbart import BARTRegressor, XBARTRegressor

# Never regenerate it: the first release wrote it.
RECORDED = Path(__file__).parent / "samples" / "draws-v1.json"
PAPERS_BART = {"splits": "hard", "noise": "gaussian"}
MODELS = {
    "xbart_2019": XBARTRegressor(30, cutpoints="adaptive", tau=0.3, mtry="sqrt", n_cutpoints="sqrt"),
    "xbart_2023": XBARTRegressor(30, cutpoints="adaptive", tau=None, mtry=None),
    "xbart_binned": XBARTRegressor(None, mtry=None),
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
    pinned = {"robust": False} if isinstance(model, XBARTRegressor) else PAPERS_BART
    model.set_params(random_state=1, **pinned).fit(X, y, weights)
    return [*model.predict_draws(X[:2])[:, -1], *model.predict(X[:2]), model.sigma_draws_[-1, -1]]


@pytest.mark.parametrize("is_messy", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_the_draws_are_those_of_the_first_release(name, is_messy):
    # The last digits depend on the linear algebra library behind σ's prior.
    recorded = json.loads(RECORDED.read_text())[name][is_messy]
    assert last_draws(MODELS[name], is_messy) == pytest.approx(recorded, rel=1e-9)


def test_every_preset_of_ours_but_the_defaults_pins_the_papers_model():
    presets = {}
    for path in (Path(__file__).parents[2] / "config").glob("*/paper.yaml"):
        presets |= yaml.safe_load(path.read_text(encoding="utf-8")).get("methods", {})
    ours = {name: preset for name, preset in presets.items() if preset.get("estimator") in ("xbart", "bart")}
    assert set(ours) > {"xbart_default", "bart_default", "xbart_2019"}
    for name in set(ours) - {"xbart_default", "bart_default"}:
        given = ours[name].get("pinned", {}) | ours[name].get("parameters", {})
        if ours[name]["estimator"] == "bart":
            assert PAPERS_BART.items() <= given.items(), name
        else:
            assert given["robust"] is False, name
            assert "auto" not in (given["n_trees"], given["mtry"]), name
