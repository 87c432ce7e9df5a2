"""What both classifiers share: y is a label, and the forests are the classes' logits."""

import json
from collections.abc import Callable
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from boxbart._memory import require_memory
from boxbart.xbart._arviz import data_tree
from boxbart.xbart._base import ForestEstimator, Target
from boxbart.xbart._classes import (
    as_labels,
    classes_from_json,
    classes_to_json,
    find_classes,
    positions_among,
    refuse_quantity,
    without_copies,
)
from boxbart.xbart._logistic import LOGITS_PER_UNIT, class_offsets, effective_counts, forest_names
from boxbart.xbart._posterior import Posterior
from boxbart.xbart._predict import reduce_draws
from boxbart.xbart._probabilities import (
    SPREADS,
    choose_spread,
    left_out_losses,
    log_likelihoods,
    mean_probabilities,
    softmax,
)
from boxbart.xbart._training import TrainingSet

if TYPE_CHECKING:
    import xarray as xr

_MOST_DIRECTIONS = 10

Reduce = Callable[[slice, np.ndarray], np.ndarray]


class ForestClassifier(ClassifierMixin, ForestEstimator):
    drop_copies: bool
    _regressor: str  # The name of the estimator that a quantity needs instead.

    @property
    def classes_(self) -> np.ndarray:
        """The labels, sorted."""
        return classes_from_json(self.target_)

    @property
    def spread_(self) -> float:
        """The share of the logits' spread that `predict_proba` averages over."""
        return float(self.posterior_.constants["spread"])

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, of shape (rows, classes): their posterior mean, sharpened if `spread_` is below 1."""
        X = self._encode(X)

        def probabilities(rows: slice, logits: np.ndarray) -> np.ndarray:
            # With stand-ins the draws differ for a good reason, and keep all their spread.
            has_stand_ins = np.isinf(X[rows]).any(axis=1, keepdims=True)
            return mean_probabilities(logits, np.where(has_stand_ins, 1, self.spread_))

        return self._reduce_logits(X, probabilities, self._n_classes)

    def predict_draws(self, X: Any) -> np.ndarray:
        """Draws of the probabilities, of shape (rows, draws, classes), one chain after another."""
        X = self._encode(X)
        shape = len(X), self.posterior_.n_draws, self._n_classes
        width = shape[1] * shape[2]
        self._require_memory(len(X), width)
        return self._reduce_logits(
            X, lambda _, logits: np.moveaxis(softmax(logits), 0, 2).reshape(-1, width), width
        ).reshape(shape)

    def log_likelihood(self, X: Any, y: Any) -> np.ndarray:
        """The log probability of each row's label under each draw, of shape (rows, draws)."""
        X = self._encode(X)
        self._require_memory(len(X), self.posterior_.n_draws)
        codes = positions_among(self.classes_, y, len(X))
        return self._reduce_logits(
            X, lambda rows, logits: log_likelihoods(logits, codes[rows]), self.posterior_.n_draws
        )

    def to_arviz(self, X: Any = None, y: Any = None) -> "xr.DataTree":
        """The draws for ArviZ: the `log_loss` on the fitted rows and, for the rows of X, each class's `probability`.

        With the rows' labels y too, a `log_likelihood` group has what `arviz.loo` needs.
        """
        if X is None and y is not None:
            raise ValueError("The log likelihood of y needs X too.")
        check_is_fitted(self)
        by_row = {} if X is None else {"posterior": self._draws_by_row(X)}
        if y is not None:
            by_row["log_likelihood"] = {"y": self.log_likelihood(X, y)}
        return data_tree(self.posterior_, by_row, self.classes_)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted model to a versioned file that holds data only, unlike a pickle."""
        check_is_fitted(self)
        try:
            json.dumps(self.target_)
        except TypeError as error:
            raise ValueError(f"These classes cannot be saved; fit to text instead. {error}.") from None
        super().save(path)

    @property
    def _n_classes(self) -> int:
        return len(self.target_["classes"])

    def _reduce_logits(self, X: np.ndarray, reduce: Reduce, width: int) -> np.ndarray:
        """`reduce(rows, logits)` gets batches of shape (classes, rows, draws), and returns (rows, width)."""
        forests = list(self.posterior_.forests.values())
        return self._reduce_draws(forests, X, _on_logits(reduce, self.target_), width)

    def _require_memory(self, n_rows: int, width: int) -> None:
        require_memory(8 * n_rows * width, f"Returning {width:,} probabilities for each of {n_rows:,} rows")

    def _read_y(self, y: Any, n_rows: int) -> np.ndarray:
        labels = as_labels(y, n_rows)
        refuse_quantity(labels, y, self._regressor)
        return labels

    def _rows_to_fit(self, X: np.ndarray, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
        if not self.drop_copies:
            return super()._rows_to_fit(X, y, positions)
        return without_copies(X, find_classes(y)[1], positions)

    def _encode_y(self, y: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, Target]:
        classes, codes = find_classes(y)
        return codes, classes_to_json(classes) | {"offsets": class_offsets(codes, weights).tolist()}

    def _direction_responses(self, y: np.ndarray) -> np.ndarray:
        """Indicators of the commonest classes, or of one of two."""
        counts = np.bincount(y)
        classes = [1] if len(counts) == 2 else np.argsort(-counts, kind="stable")[:_MOST_DIRECTIONS]
        return (y[:, None] == classes).astype(np.float64)

    def _n_forests(self, training: TrainingSet) -> int:
        return len(forest_names(int(training.y.max()) + 1))

    def _complete(self, posterior: Posterior, training: TrainingSet, target: Target) -> Posterior:
        counts = effective_counts(training.weights, len(training.y))
        X = training.unpooled()
        left_out = _on_logits(
            lambda rows, logits: left_out_losses(logits, training.y[rows], counts[rows]), target
        )
        losses = reduce_draws(list(posterior.forests.values()), X, left_out, len(SPREADS), self._n_threads())
        spread = np.array(choose_spread(losses, counts))
        return posterior._replace(constants=posterior.constants | {"spread": spread})

    def _check_saved(self, posterior: Posterior, target: Target) -> None:
        classes, offsets = classes_from_json(target), np.array(target["offsets"], np.float64)
        if len(set(classes)) != len(classes) or len(classes) < 2:
            raise ValueError("its classes are not two or more different labels")
        if offsets.shape != classes.shape or not np.isfinite(offsets).all():
            raise ValueError("its offsets are not one number for each class")
        if list(posterior.forests) != list(forest_names(len(classes))):
            raise ValueError("its forests are not those of its classes")
        if not 0 <= float(posterior.constants["spread"]) <= 1:
            raise ValueError("its spread is not between 0 and 1")

    def _draws_by_row(self, X: Any) -> dict[str, np.ndarray]:
        return {"probability": self.predict_draws(X)}

    def _precisions(self, X: np.ndarray) -> np.ndarray:
        shares = self._reduce_logits(X, lambda _, logits: mean_probabilities(logits, 1), self._n_classes)
        return LOGITS_PER_UNIT**2 * (shares * (1 - shares)).T[-len(self.posterior_.forests) :]

    def _leaf_units(self, forest: str) -> tuple[float, float]:
        return self.target_["offsets"][forest_names(self._n_classes)[forest]], LOGITS_PER_UNIT


def _on_logits(reduce: Reduce, target: Target) -> Callable[..., np.ndarray]:
    """The same function, of the forests' sums."""
    offsets = np.array(target["offsets"])

    def on_sums(rows: slice, *sums: np.ndarray) -> np.ndarray:
        logits = np.zeros((len(offsets), *sums[0].shape))
        for own, units in zip(logits[-len(sums) :], sums, strict=True):
            np.multiply(units, LOGITS_PER_UNIT, out=own)
        logits += offsets[:, None, None]
        return reduce(rows, logits)

    return on_sums
