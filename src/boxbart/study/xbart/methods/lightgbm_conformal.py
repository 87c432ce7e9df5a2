"""Conformalised quantile regression (Romano, Patterson and Candès 2019) with LightGBM."""

import math
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request
from boxbart.study.xbart.methods._holding_out import hold_out

LIBRARY = "lightgbm"
HELD_OUT = 0.25
PATIENCE = 50


def build(request: Request) -> Any:
    import lightgbm

    fixed = {"verbose": -1, "force_col_wise": True, "num_threads": 1, "seed": request.seed}
    return ConformalQuantiles(lightgbm, request.parameters | fixed)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return 0.05 + 4e-6 * n * p, 100 + 30e-6 * n * p


class ConformalQuantiles:
    """The held-out rows stop each booster, and then move both quantiles out until they cover those rows."""

    def __init__(self, library: Any, parameters: dict[str, Any]) -> None:
        self.library, self.parameters = library, parameters

    def fit(self, x: Any, y: np.ndarray) -> Self:
        self.training_, self.held_out_ = hold_out(x, y, HELD_OUT, self.parameters["seed"])
        self.mean_ = self._booster(objective="l2")
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.mean_.predict(x, num_threads=1)

    def predict_interval(self, x: Any, level: float, kind: str) -> tuple[np.ndarray, np.ndarray]:
        boosters = [self._booster(objective="quantile", alpha=(1 + side * level) / 2) for side in (-1, 1)]

        def quantiles(rows: Any) -> np.ndarray:
            return np.sort([booster.predict(rows, num_threads=1) for booster in boosters], axis=0)

        x_held, y_held = self.held_out_
        low, high = quantiles(x_held)
        misses = np.sort(np.maximum(low - y_held, y_held - high))
        margin = misses[min(math.ceil(level * (len(misses) + 1)), len(misses)) - 1]
        low, high = quantiles(x)
        middle = (low + high) / 2  # A negative margin must not turn an interval inside out.
        return np.minimum(low - margin, middle), np.maximum(high + margin, middle)

    def _booster(self, **loss: Any) -> Any:
        data = self.library.Dataset(*self.training_)
        held_out = [data.create_valid(*self.held_out_)]
        stop = self.library.early_stopping(PATIENCE, verbose=False)
        return self.library.train(self.parameters | loss, data, valid_sets=held_out, callbacks=[stop])
