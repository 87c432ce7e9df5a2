"""The distribution of a new y, given a regression's draws."""

from typing import NamedTuple

import numpy as np

from boxbart.xbart._forest import Forest
from boxbart.xbart._gaussian import MEAN
from boxbart.xbart._learned import SPREAD
from boxbart.xbart._mcmc.priors import FEW_ROWS
from boxbart.xbart._posterior import Posterior
from boxbart.xbart._predict import predict_draws
from boxbart.xbart._shape import GAUSSIAN, OPTIMISM, Shape, learn_shape, log_density, transform
from boxbart.xbart._training import TrainingSet

_MOST_ROWS_FOR_SHAPE = 20_000
_RESIDUALS_FOR_SHAPE = 100_000


class Observations(NamedTuple):
    """y = f(x) + σ s(x) T(z) / √weight, for the standardised y. With Gaussian noise, s is 1 and T(z) is z.

    The methods take a slice of the rows, and for those the draws of each of `forests`.
    """

    forests: list[Forest]
    sigma: np.ndarray  # Per draw.
    shape: Shape | None
    weights: np.ndarray | None  # Per row, relative to the training rows' mean.

    @classmethod
    def of(cls, posterior: Posterior, scale: float, weights: np.ndarray | None) -> "Observations":
        sigma = posterior.parameters["sigma"].ravel() / (scale or 1)
        if SPREAD not in posterior.forests:
            return cls([posterior.forests[MEAN]], sigma, None, weights)
        return cls(
            [posterior.forests[MEAN], posterior.forests[SPREAD]],
            sigma,
            Shape.among(posterior.constants),
            weights,
        )

    def draw(
        self, z: np.ndarray, rows: slice, f: np.ndarray, log_spread: np.ndarray | None = None
    ) -> np.ndarray:
        e = z if self.shape is None else transform(self.shape.at(f.mean(axis=1)), z)
        return f + self._scales(rows, log_spread) * e

    def log_likelihood(
        self, y: np.ndarray, rows: slice, f: np.ndarray, log_spread: np.ndarray | None = None
    ) -> np.ndarray:
        scales, quantiles = self._scales(rows, log_spread), (self.shape or GAUSSIAN).at(f.mean(axis=1))
        return log_density(quantiles, (y[rows, None] - f) / scales) - np.log(scales)

    def _scales(self, rows: slice, log_spread: np.ndarray | None) -> np.ndarray:
        scales = self.sigma if log_spread is None else self.sigma * np.exp(log_spread)
        return scales if self.weights is None else scales / np.sqrt(self.weights[rows, None])


def shape_of_residuals(
    posterior: Posterior, training: TrainingSet, bounds: np.ndarray, n_threads: int
) -> Shape:
    """From evenly spaced draws, and on large data some of the rows. σ is still that of the standardised y."""
    n_rows = len(training.y)
    if n_rows < FEW_ROWS:
        # With fewer rows, σ's prior takes over more of the allowance.
        widening = 1 + OPTIMISM * n_rows / FEW_ROWS**2
        return Shape(GAUSSIAN.levels, GAUSSIAN.quantiles * widening, bounds)
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_ROWS_FOR_SHAPE), replace=False)
    count = int(np.clip(_RESIDUALS_FOR_SHAPE // len(rows), 25, 100))
    draws = np.unique(np.linspace(0, posterior.n_draws - 1, count).astype(int))
    f, log_spread = (
        predict_draws(posterior.forests[name].thinned(draws), training.unpooled(rows), n_threads)
        for name in (MEAN, SPREAD)
    )
    residuals = (training.y[rows, None] - f) / (
        posterior.parameters["sigma"].ravel()[draws] * np.exp(log_spread)
    )
    if training.weights is not None:
        residuals *= np.sqrt(training.weights[rows, None])
    return learn_shape(f.mean(axis=1), residuals, bounds)
