"""The estimators with shap and ArviZ themselves, where those are installed."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

from boxbart.xbart import BARTClassifier, BARTRegressor

SMALL = {"n_trees": 10, "n_chains": 2, "n_draws": 50, "burn_in": 20, "random_state": 0}


@pytest.fixture(params=[BARTRegressor(**SMALL), BARTClassifier(**SMALL)], ids=["regressor", "classifier"])
def fitted(request):
    rng, model = np.random.default_rng(0), clone(request.param)
    frame = pd.DataFrame({"noise": rng.normal(size=200), "ward": rng.choice(["east", "west"], 200)})
    y = 3.0 * (frame["ward"] == "west") + rng.normal(size=200)
    y = y > 1.5 if is_classifier(model) else y
    return model.fit(frame, y), frame, y


def test_shap_explains_a_fit_to_a_frame(fitted):
    shap = pytest.importorskip("shap")
    model, frame, _ = fitted
    predict = model.predict_proba if is_classifier(model) else model.predict
    values = np.abs(shap.KernelExplainer(predict, frame[:20]).shap_values(frame[:5], silent=True))
    assert values[:, 1].sum() > 3 * values[:, 0].sum()


def test_the_installed_arviz_reads_the_draws(fitted):
    arviz = pytest.importorskip("arviz")
    model, frame, y = fitted
    summary = arviz.summary(model.to_arviz(frame[:2], y[:2]))
    name = "probability[1, True]" if is_classifier(model) else "f[1]"
    draws = model.predict_draws(frame[:2])[1]
    assert summary.loc[name, "mean"] == pytest.approx(draws.mean(axis=0).flat[-1], abs=0.06)
