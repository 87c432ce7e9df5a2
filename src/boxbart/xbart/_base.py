"""What both estimators share: validation, scaling and everything done with the draws."""

from abc import ABCMeta, abstractmethod
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from boxbart._cores import thread_count
from boxbart._memory import require_memory
from boxbart.xbart._columns import (
    Column,
    as_table,
    column_names,
    encode,
    is_frame,
    learn_columns,
    select_by_name,
)
from boxbart.xbart._forest import Forest
from boxbart.xbart._limits import require_size
from boxbart.xbart._predict import predict_draws, predict_mean
from boxbart.xbart._saving import read_model, write_model
from boxbart.xbart._target import as_numbers, as_weights, standardise
from boxbart.xbart._training import Posterior, TrainingSet

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


class ForestRegressor(RegressorMixin, BaseEstimator, metaclass=ABCMeta):
    """A regressor whose fit is a set of draws of a sum of trees."""

    n_jobs: int | None
    random_state: Any
    progress: bool

    @abstractmethod
    def _sample(self, training: TrainingSet, seed: np.random.SeedSequence) -> Posterior:
        """Draw forests and σ."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to an array or a data frame, which may have missing values.

        A row's noise variance is inversely proportional to its weight, and weight 0 leaves it out.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table = as_table(X, self)
        require_size(*table.shape)
        y = as_numbers(y, "y", len(table))
        weights = None
        if sample_weight is not None:
            weights = as_weights(sample_weight, len(y))
            if not (kept := weights > 0).all():
                table, y, weights = table[kept], y[kept], weights[kept]
            weights = None if weights.min() == 1 else weights / weights.mean()
        columns = learn_columns(table, column_names(table))
        n_categories = np.array([column.n_categories for column in columns], np.int64)
        y, offset, scale = standardise(y, weights)
        seed = np.random.SeedSequence(np.random.default_rng(self.random_state).integers(2**63))
        forest, sigma = self._sample(TrainingSet(encode(table, columns), n_categories, y, weights), seed)
        self._set_fit(
            columns, _has_names(X, table), offset, scale, forest.with_distinct_rules(), sigma * scale
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The posterior mean of f for each row."""
        X = self._encode(X)
        return self._in_units_of_y(predict_mean(self.forest_, X, self._n_threads()))

    def predict_draws(self, X: Any) -> np.ndarray:
        """Draws of f, of shape (rows, draws), one chain after another."""
        X = self._encode(X)
        n_draws = self.forest_.n_draws
        require_memory(8 * len(X) * n_draws, f"Returning {n_draws:,} draws for each of {len(X):,} rows")
        return self._in_units_of_y(predict_draws(self.forest_, X, self._n_threads()))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each variable's share of the splits, over all draws."""
        check_is_fitted(self)
        counts = self.forest_.split_counts(self.n_features_in_)
        return counts / (counts.sum() or 1)

    def trees_to_frame(self, draws: Any = None) -> "pd.DataFrame":
        """One row per node of all draws, or of those that an index, a list or a slice picks.

        Start at `node` 0 of a `draw` and `tree`. Go to the node `left` if the `variable` is among `categories`
        or at most `threshold`, or is missing and `missing_left` is set; otherwise go to `right`.
        A draw of f is the sum of the `value`s reached.
        """
        from boxbart.xbart._export import trees_frame

        check_is_fitted(self)
        picked = np.unique(np.arange(self.forest_.n_draws)[slice(None) if draws is None else draws])
        frame = trees_frame(self.forest_, self.columns_, picked)
        return frame.assign(value=frame["value"] * self.y_scale_ + self.y_offset_ / self.n_trees_)

    def to_arviz(self, X: Any = None) -> "xr.DataTree":
        """The draws for ArviZ: a `posterior` group with `sigma` and, for the rows of X, `f`."""
        from arviz_base import dict_to_dataset
        from xarray import DataTree

        check_is_fitted(self)
        draws = {"sigma": self.sigma_draws_.copy()}
        if X is not None:
            draws["f"] = self.predict_draws(X).T.reshape(*self.sigma_draws_.shape, -1)
        posterior = dict_to_dataset(
            draws, sample_dims=["chain", "draw"], dims={"f": ["row"]}, check_conventions=False
        )
        return DataTree.from_dict({"posterior": posterior})

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a versioned file that holds data only, unlike a pickle."""
        check_is_fitted(self)
        header = {
            "estimator": type(self).__name__,
            "parameters": {name: _plain(value) for name, value in self.get_params().items()},
            "columns": [column._asdict() for column in self.columns_],
            "by_name": self._by_name,
            "y_offset": self.y_offset_,
            "y_scale": self.y_scale_,
        }
        write_model(path, header, self.forest_, self.sigma_draws_)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a file that `save` wrote."""
        header, forest, sigma = read_model(path)
        if header["estimator"] != cls.__name__:
            raise ValueError(f"{path} was saved by {header['estimator']}, so use {header['estimator']}.load.")
        columns = [
            Column(entry["name"], entry["kind"], tuple(entry["labels"])) for entry in header["columns"]
        ]
        model = cls(**header["parameters"])
        model._set_fit(columns, header["by_name"], header["y_offset"], header["y_scale"], forest, sigma)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _set_fit(
        self,
        columns: list[Column],
        by_name: bool,
        offset: float,
        scale: float,
        forest: Forest,
        sigma: np.ndarray,
    ) -> None:
        """All at once and last, so that a failed or interrupted fit leaves the previous one whole."""
        self.columns_, self.n_features_in_, self._by_name = columns, len(columns), by_name
        self.y_offset_, self.y_scale_ = offset, scale
        self.forest_, self.n_trees_, self.sigma_draws_ = forest, forest.n_trees, sigma

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The columns' names, after a fit to a data frame."""
        if not getattr(self, "_by_name", False):
            raise AttributeError("feature_names_in_ exists only after a fit to a data frame.")
        return np.array([column.name for column in self.columns_], object)

    def _encode(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = as_table(X, self)
        if self._by_name and _has_names(X, table):
            table = select_by_name(table, self.columns_)
        elif table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return encode(table, self.columns_)

    def _in_units_of_y(self, standardised: np.ndarray) -> np.ndarray:
        """In place."""
        standardised *= self.y_scale_
        standardised += self.y_offset_
        return standardised

    def _n_threads(self) -> int:
        return thread_count(self.n_jobs)

    def _progress_bar(self, total: int, unit: str) -> tqdm:
        return tqdm(total=total, unit=unit, desc=type(self).__name__, disable=not self.progress)


def _has_names(X: Any, table: Any) -> bool:
    """Some arrays are read as frames too, but their columns are known only by position."""
    return is_frame(table) and not isinstance(X, np.ndarray)


def _plain(parameter: Any) -> Any:
    """A parameter as JSON holds it. A generator given as `random_state` becomes None."""
    parameter = parameter.item() if isinstance(parameter, np.generic) else parameter
    if isinstance(parameter, dict):
        return {name: _plain(value) for name, value in parameter.items()}
    return parameter if isinstance(parameter, int | float | str) else None
