"""What CatBoost's methods share."""

from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request, number


def quiet(estimator: Any, request: Request) -> Any:
    """One thread, and no output."""
    fixed = {"verbose": False, "allow_writing_files": False, "thread_count": 1, "random_seed": request.seed}
    return estimator(**request.parameters | fixed)


def pool(x: Any, y: np.ndarray | None = None) -> Any:
    """CatBoost must be told the categories, and takes no missing one, so they go by their codes."""
    from catboost import Pool

    if isinstance(x, np.ndarray):
        return Pool(x, y, thread_count=1)
    codes = {name: values.cat.codes for name, values in x.select_dtypes("category").items()}
    return Pool(x.assign(**codes), y, cat_features=list(codes), thread_count=1)


def boosting_cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return number(preset, "iterations", 1000) * (5e-4 + 8e-5 * p + 4e-8 * n * p), 200 + 30e-6 * n * p


class OnPools:
    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, x: Any, y: np.ndarray) -> Self:
        self.model.fit(pool(x, y))
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.model.predict(pool(x), thread_count=1)

    def predict_proba(self, x: Any) -> np.ndarray:
        return self.model.predict_proba(pool(x), thread_count=1)
