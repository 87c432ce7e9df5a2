"""How well a model does on one split. A time covers fitting and predicting."""

from typing import Any

import numpy as np
from sklearn.metrics import log_loss

from boxbart.study.xbart import methods
from boxbart.study.xbart.accuracy import rmse
from boxbart.study.xbart.simulation import Split

LEVEL = 0.9
THIRDS = ("coverage_lower", "coverage_middle", "coverage_upper")


def regression_scores(model: Any, split: Split) -> dict[str, Any]:
    """The scores of intervals are None for a model that has none."""

    def fit_and_predict() -> tuple[np.ndarray, Any]:
        predicted = model.fit(split.x_train, split.y_train).predict(split.x_test)
        if not hasattr(model, "predict_interval"):
            return predicted, None
        return predicted, model.predict_interval(split.x_test, level=LEVEL, kind="observation")

    (predicted, interval), times = methods.timed(fit_and_predict)
    scores = dict.fromkeys(["interval_score", "interval_length", "coverage", *THIRDS])
    if interval is not None:
        scores |= interval_scores(split.y_test, predicted, *interval)
    return {"rmse": rmse(predicted, split.y_test), **scores, **times}


def interval_scores(
    y: np.ndarray, predicted: np.ndarray, low: np.ndarray, high: np.ndarray
) -> dict[str, float]:
    """Gneiting and Raftery's (2007) interval score is the length, plus 2 / (1 − level) times the miss."""
    miss = np.maximum(low - y, 0) + np.maximum(y - high, 0)
    covered = (low <= y) & (y <= high)
    thirds = np.array_split(covered[np.argsort(predicted, kind="stable")], len(THIRDS))
    return {
        "interval_score": float(np.mean(high - low + 2 / (1 - LEVEL) * miss)),
        "interval_length": float(np.mean(high - low)),
        "coverage": float(covered.mean()),
        **{name: float(third.mean()) for name, third in zip(THIRDS, thirds, strict=True)},
    }


def classification_scores(model: Any, split: Split) -> dict[str, Any]:
    y_train, y_test = split.y_train.astype(int), split.y_test.astype(int)
    probabilities, times = methods.timed(
        lambda: model.fit(split.x_train, y_train).predict_proba(split.x_test)
    )
    classes = np.unique(y_train)
    return {
        "log_loss": float(log_loss(y_test, probabilities, labels=classes)),
        "error_rate": float(np.mean(classes[probabilities.argmax(axis=1)] != y_test)),
        **times,
    }
