"""LightGBM."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request
from boxbart.study.xbart.methods._boosting import boosting, boosting_cost

LIBRARY = "lightgbm"
TUNES_ITSELF = True


def build(request: Request) -> Any:
    from lightgbm import Dataset, LGBMRegressor, early_stopping, train

    def stop_early(model: Any, training: tuple, validation: tuple, patience: int) -> tuple[float, int]:
        settings = {name: value for name, value in model.get_params().items() if value is not None}
        rounds, stop = settings.pop("n_estimators"), early_stopping(patience, verbose=False)
        data = Dataset(*training)
        held_out = [data.create_valid(*validation)]
        booster = train(settings | {"metric": "l2"}, data, rounds, held_out, callbacks=[stop])
        return booster.best_score["valid_0"]["l2"], booster.best_iteration

    return boosting(LGBMRegressor(verbose=-1, force_col_wise=True), stop_early, request)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return boosting_cost(n, p, preset, seconds_per_round=5e-9 * n * p + 1.6e-5 * p)
