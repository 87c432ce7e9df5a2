"""LightGBM."""

from functools import partial
from typing import Any

from boxbart.study.xbart.methods import Preset, Request
from boxbart.study.xbart.methods._boosting import boosting, boosting_cost

LIBRARY = "lightgbm"
TUNES_ITSELF = True


def build(request: Request) -> Any:
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(verbose=-1, force_col_wise=True)
    return boosting(model, partial(stop_early, loss={"metric": "l2"}), request)


def stop_early(
    model: Any, training: tuple, validation: tuple, patience: int, loss: dict[str, Any]
) -> tuple[float, int]:
    from lightgbm import Dataset, early_stopping, train

    settings = {name: value for name, value in model.get_params().items() if value is not None}
    rounds, stop = settings.pop("n_estimators"), early_stopping(patience, verbose=False)
    data = Dataset(*training)
    booster = train(settings | loss, data, rounds, [data.create_valid(*validation)], callbacks=[stop])
    (error,) = booster.best_score["valid_0"].values()
    return error, booster.best_iteration


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return boosting_cost(n, p, preset, seconds_per_round=5e-9 * n * p + 1.6e-5 * p)
