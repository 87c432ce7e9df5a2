"""What both estimators share: validation, scaling and everything done with the draws."""

from abc import ABCMeta, abstractmethod
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from boxbart.xbart._predict import predict_draws
from boxbart.xbart._training import Posterior, TrainingSet


class ForestRegressor(RegressorMixin, BaseEstimator, metaclass=ABCMeta):
    """A regressor whose fit is a set of draws of a sum of trees."""

    n_jobs: int | None
    random_state: Any
    progress: bool

    @abstractmethod
    def _sample(self, training: TrainingSet, seed: np.random.SeedSequence) -> Posterior:
        """Draw forests and σ."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = np.asarray(X, float), np.asarray(y, float)
        weights = None if sample_weight is None else np.asarray(sample_weight) / np.mean(sample_weight)
        self.n_features_in_ = X.shape[1]
        self.y_offset_, self.y_scale_ = y.mean(), y.std()
        y = (y - self.y_offset_) / (self.y_scale_ or 1)
        training = TrainingSet(X, np.zeros(X.shape[1], np.int64), y, weights)
        self.forest_, sigma = self._sample(training, np.random.SeedSequence(self.random_state))
        self.sigma_draws_ = sigma * self.y_scale_
        self.n_trees_ = self.forest_.n_trees
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_draws(X).mean(axis=1)

    def predict_draws(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.y_offset_ + self.y_scale_ * predict_draws(self.forest_, np.asarray(X, float))

    @property
    def feature_importances_(self) -> np.ndarray:
        counts = self.forest_.split_counts(self.n_features_in_)
        return counts / (counts.sum() or 1)

    def _n_threads(self) -> int:
        return effective_n_jobs(self.n_jobs)

    def _progress_bar(self, total: int, unit: str) -> tqdm:
        return tqdm(total=total, unit=unit, desc=type(self).__name__, disable=not self.progress)
