"""The choice of a grid's point by cross-validation on the training rows."""

import itertools
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Request

FOLDS = 5


def without_folds(request: Request) -> tuple[Request, int]:
    """`folds` is the study's parameter, not the model's: on how many fifths of the rows to validate."""
    parameters = dict(request.parameters)
    folds = parameters.pop("folds", FOLDS if request.grid else 0)
    if folds not in range(bool(request.grid), FOLDS + 1):
        raise ValueError(f"folds must be from 1 to {FOLDS}, not {folds!r}.")
    return request._replace(parameters=parameters), folds


def splits(x: Any, y: np.ndarray, folds: int, seed: int) -> Any:
    """The training and the validation pair of each fold."""
    from sklearn.model_selection import KFold

    for fold in itertools.islice(KFold(FOLDS, shuffle=True, random_state=seed).split(y), folds):
        yield tuple((x.take(rows, axis=0), y[rows]) for rows in fold)


def predictions(model: Any, x: Any) -> np.ndarray:
    """One finite number for each row. A column of them would broadcast against y, and give a wrong error."""
    predicted = np.ravel(model.predict(x))
    if len(predicted) != len(x) or not np.isfinite(predicted).all():
        finite = np.isfinite(predicted).sum()
        raise ValueError(f"predict gave {len(predicted)} values for {len(x)} rows, {finite} of them finite.")
    return predicted


class Tuned:
    """The grid's point with the least squared error over the folds, refitted on all training rows."""

    def __init__(self, build: Callable[[Request], Any], request: Request) -> None:
        from sklearn.model_selection import ParameterGrid

        self.build, (self.request, self.folds) = build, without_folds(request)
        self.points = list(ParameterGrid(request.grid))
        self.model = self._at(self.points[0], request.warm_up)  # Loads the library before the timing starts.

    def _at(self, point: dict[str, Any], warm_up: bool = False) -> Any:
        parameters = self.request.parameters | point
        return self.build(self.request._replace(parameters=parameters, grid={}, warm_up=warm_up))

    def fit(self, x: Any, y: np.ndarray) -> Self:
        def error(point: dict[str, Any]) -> float:
            total = 0.0
            for training, (x_held, y_held) in splits(x, y, self.folds, self.request.seed):
                model = self._at(point)
                model.fit(*training)
                total += np.sum((predictions(model, x_held) - y_held) ** 2)
            return total

        self.chosen_ = min(self.points, key=error)
        self.model = self._at(self.chosen_)
        self.model.fit(x, y)
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.model.predict(x)
