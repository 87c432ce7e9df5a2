"""LightGBM's classifier."""

from typing import Any

from boxbart.study.xbart.methods import Request, lightgbm
from boxbart.study.xbart.methods._boosting import boosting

LIBRARY = "lightgbm"
cost = lightgbm.cost


def build(request: Request) -> Any:
    from lightgbm import LGBMClassifier

    def stop_early(model: Any, training: tuple, validation: tuple, patience: int) -> tuple[float, int]:
        classes = int(max(training[1].max(), validation[1].max())) + 1
        loss = {"objective": "multiclass", "num_class": classes} if classes > 2 else {"objective": "binary"}
        return lightgbm.stop_early(model, training, validation, patience, loss)

    return boosting(LGBMClassifier(verbose=-1, force_col_wise=True), stop_early, request)
