"""One method's error and time on one split."""

import json
from typing import Any

import numpy as np

from boxbart.study.xbart import methods
from boxbart.study.xbart.methods._tuning import predictions
from boxbart.study.xbart.simulation import Split


def generate(settings: dict[str, Any], seed: int) -> dict[str, Any]:
    """The recipe of a split, simulated or real."""
    return settings | {"seed": seed}


def measure(preset: methods.Preset, split: Split, seed: int) -> dict[str, Any]:
    """The time covers tuning, fitting and predicting."""
    model = methods.build(preset, len(split.y_train), seed)

    def fit_and_predict() -> np.ndarray:
        model.fit(split.x_train, split.y_train)
        return predictions(model, split.x_test)

    predicted, times = methods.timed(fit_and_predict)
    chosen = json.dumps(model.chosen_) if hasattr(model, "chosen_") else None
    return {"rmse": rmse(predicted, split.y_test), "chosen": chosen, **times}


def rmse(predicted: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))
