"""What the boosting libraries share: rounds chosen by early stopping, at each point of a grid."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request, configured, grid_points, number
from boxbart.study.xbart.methods._tuning import FOLDS, splits, without_folds


class Validated:
    """Boosting whose rounds and grid point are chosen on folds of the training rows, then refitted on all."""

    def __init__(self, model: Any, stop_early: Any, request: Request, folds: int, patience: int) -> None:
        self.model, self.stop_early, self.request = model, stop_early, request
        self.folds, self.patience = folds, patience

    def fit(self, x: Any, y: np.ndarray) -> Self:
        from sklearn.base import clone, is_classifier
        from sklearn.model_selection import ParameterGrid

        if not is_classifier(self.model):
            # Penalties such as gamma are in squared units of y, so a grid suits only one scale.
            self.offset_, self.scale_ = y.mean(), y.std() or 1
            y = (y - self.offset_) / self.scale_

        def validate(point: dict[str, Any]) -> np.ndarray:
            outcomes = []
            for training, validation in splits(x, y, self.folds, self.request.seed):
                candidate = clone(self.model).set_params(**point)
                outcomes.append(self.stop_early(candidate, training, validation, self.patience))
            return np.mean(outcomes, axis=0)

        points = list(ParameterGrid(self.request.grid))
        with ThreadPoolExecutor(self.request.threads) as pool:
            errors, rounds = np.transpose(list(pool.map(validate, points)))
        best = errors.argmin()
        self.chosen_ = points[best] | {"n_estimators": round(rounds[best])}
        self.model.set_params(**self.chosen_).fit(x, y)
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.offset_ + self.scale_ * self.model.predict(x).astype(float)

    def predict_proba(self, x: Any) -> np.ndarray:
        return self.model.predict_proba(x)


def boosting(model: Any, stop_early: Any, request: Request) -> Any:
    """Each booster has one thread, because more would change its sums. Threads share out the grid."""
    request, folds = without_folds(request)
    patience = request.parameters.pop("patience", 20)
    # Both libraries take any keyword, and would pass over a misspelt one.
    if unknown := sorted({*request.parameters, *request.grid} - set(model.get_params())):
        raise ValueError(f"Invalid parameter {unknown[0]!r}. Valid ones are: {sorted(model.get_params())}.")
    model = configured(model, request).set_params(n_jobs=1)
    return Validated(model, stop_early, request, folds, patience) if folds else model


def boosting_cost(n: int, p: int, preset: Preset, seconds_per_round: float) -> tuple[float, float]:
    folds = number(preset, "folds", FOLDS if preset.grid else 0)
    rounds = min(number(preset, "n_estimators", 100), 0.8 * math.sqrt(n) if folds else math.inf)
    return (1 + folds * grid_points(preset)) * rounds * seconds_per_round, 100 + 30e-6 * n * p
