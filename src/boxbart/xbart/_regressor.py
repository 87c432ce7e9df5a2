"""What both regressors share: y is a number, and the forest named MEAN is its standardised mean."""

import math
import warnings
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin

from boxbart._memory import require_memory
from boxbart.xbart._base import ForestEstimator, Target
from boxbart.xbart._forest import LAST_CODE, Forest
from boxbart.xbart._gaussian import MEAN
from boxbart.xbart._posterior import Posterior
from boxbart.xbart._predict import mean_of_draws
from boxbart.xbart._screening import screened
from boxbart.xbart._target import as_numbers, standardise
from boxbart.xbart._training import TrainingSet


class ForestRegressor(RegressorMixin, ForestEstimator):
    _classifier: ClassVar[str]  # The name of its counterpart.

    def predict(self, X: Any) -> np.ndarray:
        """The posterior mean of f for each row."""
        X = self._encode(X)
        return self._evaluate(mean_of_draws(self.posterior_.forests[MEAN]), X).ravel()

    def predict_draws(self, X: Any) -> np.ndarray:
        """Draws of f, of shape (rows, draws), one chain after another."""
        X = self._encode(X)
        self._require_memory_for_draws(len(X))
        return self._evaluate(self.posterior_.forests[MEAN], X)

    @property
    def sigma_draws_(self) -> np.ndarray:
        return self.posterior_.parameters["sigma"]

    def _read_y(self, y: Any, n_rows: int) -> np.ndarray:
        advice = f"To predict a class and its probability, use {self._classifier}."
        try:
            numbers = as_numbers(y, "y", n_rows)
        except ValueError as error:
            if "one real number" not in str(error) or np.iscomplexobj(y):
                raise
            raise ValueError(f"{str(error).rstrip('.')}. {advice}") from None
        if 0 < np.count_nonzero(numbers) < n_rows and np.isin(numbers, [0, 1]).all():
            warnings.warn(
                f"y holds only zeros and ones, and predictions may leave [0, 1]. {advice}", stacklevel=3
            )
        return numbers

    @abstractmethod
    def _is_robust(self) -> bool:
        """Whether this is our model and not the papers'."""

    def _rows_to_fit(self, X: np.ndarray, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return screened(X, y, positions) if self._is_robust() else super()._rows_to_fit(X, y, positions)

    def _min_labels_for_effects(self) -> int:
        """The papers' model has no effects, so it gets them only where its trees cannot tell the labels apart."""
        return super()._min_labels_for_effects() if self._is_robust() else LAST_CODE + 2

    def _encode_y(self, y: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, Target]:
        y, offset, scale = standardise(y, weights)
        return y, {"offset": offset, "scale": scale}

    def _complete(self, posterior: Posterior, training: TrainingSet, target: Target) -> Posterior:
        sigma = posterior.parameters["sigma"] * target["scale"]
        return posterior._replace(parameters=posterior.parameters | {"sigma": sigma})

    def _check_saved(self, posterior: Posterior, target: Target) -> None:
        sigma = posterior.parameters["sigma"]
        if MEAN not in posterior.forests or sigma.ndim != 2 or (sigma < 0).any():
            raise ValueError("its draws are not those of a regression")
        if not (math.isfinite(target["offset"]) and 0 <= target["scale"] < math.inf):
            raise ValueError("its offset and scale of y are not sound")

    def _draws_by_row(self, X: Any) -> dict[str, np.ndarray]:
        return {"f": self.predict_draws(X)}

    def _precisions(self, X: np.ndarray) -> np.ndarray:
        scale = self.target_["scale"]
        return np.full((1, len(X)), 1 / np.mean((self.sigma_draws_ / scale) ** 2) if scale else 0.0)

    def _predicting_forests(self) -> dict[str, Forest]:
        return {MEAN: self.posterior_.forests[MEAN]}

    def _leaf_units(self, forest: str) -> tuple[float, float]:
        return (self.target_["offset"], self.target_["scale"]) if forest == MEAN else (0.0, 1.0)

    def _evaluate(self, forest: Forest, X: np.ndarray) -> np.ndarray:
        return self._in_units_of_y(self._reduce_draws([forest], X, lambda _, draws: draws, forest.n_draws))

    def _in_units_of_y(self, standardised: np.ndarray) -> np.ndarray:
        """In place."""
        standardised *= self.target_["scale"]
        standardised += self.target_["offset"]
        return standardised

    def _require_memory_for_draws(self, n_rows: int) -> None:
        n_draws = self.posterior_.n_draws
        require_memory(8 * n_rows * n_draws, f"Returning {n_draws:,} draws for each of {n_rows:,} rows")
