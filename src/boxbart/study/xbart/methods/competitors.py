"""The competitors: each is the real library, and sees only the training rows."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, ParameterGrid
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from boxbart.study.xbart.methods import Request

FOLDS = 5


def xgboost(request: Request) -> Any:
    from xgboost import XGBRegressor

    def stop_early(model: Any, training: tuple, validation: tuple, patience: int) -> tuple[float, int]:
        model.set_params(early_stopping_rounds=patience, eval_metric="rmse")
        model.fit(*training, eval_set=[validation], verbose=False)
        return model.best_score**2, model.best_iteration + 1

    return _boosting(XGBRegressor(enable_categorical=True), stop_early, request)


def lightgbm(request: Request) -> Any:
    from lightgbm import Dataset, LGBMRegressor, early_stopping, train

    def stop_early(model: Any, training: tuple, validation: tuple, patience: int) -> tuple[float, int]:
        settings = {name: value for name, value in model.get_params().items() if value is not None}
        rounds, stop = settings.pop("n_estimators"), early_stopping(patience, verbose=False)
        data = Dataset(*training)
        held_out = [data.create_valid(*validation)]
        booster = train(settings | {"metric": "l2"}, data, rounds, held_out, callbacks=[stop])
        return booster.best_score["valid_0"]["l2"], booster.best_iteration

    return _boosting(LGBMRegressor(verbose=-1, force_col_wise=True), stop_early, request)


def random_forest(request: Request) -> Any:
    return make_pipeline(_indicators("passthrough"), _configured(ensemble.RandomForestRegressor(), request))


def neural_network(request: Request) -> Any:
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    network = make_pipeline(_indicators(numbers), _configured(MLPRegressor(), request))
    return TransformedTargetRegressor(network, transformer=StandardScaler())


def histogram_boosting(request: Request) -> Any:
    return _configured(ensemble.HistGradientBoostingRegressor(), request)


class Validated:
    """Boosting whose rounds and grid point are chosen on folds of the training rows, then refitted on all."""

    def __init__(self, model: Any, stop_early: Any, request: Request, folds: int, patience: int) -> None:
        self.model, self.stop_early, self.request = model, stop_early, request
        self.folds, self.patience = folds, patience

    def fit(self, x: Any, y: np.ndarray) -> Self:
        # Penalties such as gamma are in squared units of y, so a grid suits only one scale.
        self.offset_, self.scale_ = y.mean(), y.std() or 1
        y = (y - self.offset_) / self.scale_
        splits = KFold(FOLDS, shuffle=True, random_state=self.request.seed).split(y)
        folds = list(itertools.islice(splits, self.folds))

        def validate(point: dict[str, Any]) -> np.ndarray:
            outcomes = []
            for fold in folds:
                training, validation = ((x.take(rows, axis=0), y[rows]) for rows in fold)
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


def _boosting(model: Any, stop_early: Any, request: Request) -> Any:
    """Each booster has one thread, because more would change its sums. Threads share out the grid."""
    parameters = dict(request.parameters)
    folds, patience = parameters.pop("folds", FOLDS if request.grid else 0), parameters.pop("patience", 20)
    if folds not in range(bool(request.grid), FOLDS + 1):
        raise ValueError(f"folds must be from 1 to {FOLDS}, not {folds!r}.")
    # Both libraries take any keyword, and would pass over a misspelt one.
    if unknown := sorted({*parameters, *request.grid} - set(model.get_params())):
        raise ValueError(f"Invalid parameter {unknown[0]!r}. Valid ones are: {sorted(model.get_params())}.")
    model = _configured(model, request._replace(parameters=parameters)).set_params(n_jobs=1)
    return Validated(model, stop_early, request, folds, patience) if folds else model


def _configured(model: Any, request: Request) -> Any:
    return model.set_params(**request.parameters).set_params(random_state=request.seed)


def _indicators(numbers: Any) -> ColumnTransformer:
    """One column for each category, for the methods that cannot split by subset."""

    def categories(x: Any) -> list[str]:
        return make_column_selector(dtype_include="category")(x) if hasattr(x, "columns") else []

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("categories", encoder, categories)], remainder=numbers)
