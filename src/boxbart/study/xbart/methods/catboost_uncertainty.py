"""CatBoost with the loss RMSEWithUncertainty, which learns the mean and the variance of a normal y."""

from statistics import NormalDist
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Request
from boxbart.study.xbart.methods._catboost import boosting_cost, pool, quiet
from boxbart.study.xbart.methods._holding_out import hold_out

LIBRARY = "catboost"
HELD_OUT = 0.2
PATIENCE = 50
cost = boosting_cost


def build(request: Request) -> Any:
    from catboost import CatBoostRegressor

    model = quiet(CatBoostRegressor, request).set_params(loss_function="RMSEWithUncertainty")
    return StoppedEarly(model, request.seed)


class StoppedEarly:
    """The variance shrinks with every round, so the rounds are chosen on held-out rows before a fit to all."""

    def __init__(self, model: Any, seed: int) -> None:
        self.model, self.seed = model, seed

    def fit(self, x: Any, y: np.ndarray) -> Self:
        training, held_out = hold_out(x, y, HELD_OUT, self.seed)
        trial = self.model.copy()
        trial.fit(pool(*training), eval_set=pool(*held_out), early_stopping_rounds=PATIENCE)
        chosen = {"iterations": trial.tree_count_, "learning_rate": trial.learning_rate_}
        self.fitted_ = self.model.copy().set_params(**chosen).fit(pool(x, y))
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.fitted_.predict(pool(x), thread_count=1)[:, 0]

    def predict_interval(self, x: Any, level: float, kind: str) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = self.fitted_.predict(pool(x), thread_count=1).T
        half_width = NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(variance)
        return mean - half_width, mean + half_width
