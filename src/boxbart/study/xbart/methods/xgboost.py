"""XGBoost."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request
from boxbart.study.xbart.methods._boosting import boosting, boosting_cost

LIBRARY = "xgboost"
TUNES_ITSELF = True


def build(request: Request) -> Any:
    from xgboost import XGBRegressor

    def stop_early(model: Any, training: tuple, validation: tuple, patience: int) -> tuple[float, int]:
        model.set_params(early_stopping_rounds=patience, eval_metric="rmse")
        model.fit(*training, eval_set=[validation], verbose=False)
        return model.best_score**2, model.best_iteration + 1

    return boosting(XGBRegressor(enable_categorical=True), stop_early, request)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return boosting_cost(n, p, preset, seconds_per_round=1e-8 * n * p + 4.5e-5 * p)
