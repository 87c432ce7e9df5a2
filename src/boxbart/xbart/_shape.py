"""The shape of the noise: e = T(z) for a standard normal z, where T rises and is linear between knots.

T is learned from the residuals at a few levels of the prediction, and interpolated between them. So a count
can be skewed near zero and symmetric far from it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

KNOTS = np.arange(-8, 9) / 2  # Of z. Beyond them T goes straight on.
_MIDDLE = len(KNOTS) // 2
_MOST_LEVELS = 9
OPTIMISM = 7  # Residuals of n rows understate the errors on new ones by about this over n.
# A slope is shrunk as if this many rows spoke for the Gaussian, or at one level for the shape of all rows.
_PRIOR_ROWS, _PRIOR_ROWS_AT_A_LEVEL = 10, 20


class Shape(NamedTuple):
    levels: np.ndarray  # Predictions of the standardised y, rising.
    quantiles: np.ndarray  # (levels, knots): T, with mean 0.
    bounds: np.ndarray  # The least and the most that y can be, in its own units.

    @classmethod
    def among(cls, constants: dict[str, np.ndarray]) -> "Shape":
        return cls(*(constants[name] for name in cls._fields))

    def at(self, predictions: np.ndarray) -> np.ndarray:
        """T at the knots, for each row."""
        return np.column_stack([np.interp(predictions, self.levels, knot) for knot in self.quantiles.T])

    def is_sound(self) -> bool:
        return bool(
            self.levels.ndim == 1
            and len(self.levels) > 0
            and (self.quantiles.shape, self.bounds.shape) == ((len(self.levels), len(KNOTS)), (2,))
            and (np.diff(self.levels) >= 0).all()
            and (np.diff(self.quantiles) > 0).all()
            and self.bounds[0] <= self.bounds[1]
        )


UNBOUNDED = np.finfo(np.float64).max * np.array([-1, 1])
GAUSSIAN = Shape(np.zeros(1), KNOTS[None], UNBOUNDED)


def transform(quantiles: np.ndarray, z: np.ndarray) -> np.ndarray:
    """T(z), of shape (rows, draws). z has that shape too, or is one row for all."""
    piece = np.searchsorted(KNOTS[1:-1], z)
    rows = np.arange(len(quantiles))[:, None] if z.ndim == 2 else slice(None)
    return quantiles[rows, piece] + _slopes(quantiles)[rows, piece] * (z - KNOTS[piece])


def log_density(quantiles: np.ndarray, e: np.ndarray) -> np.ndarray:
    """log φ(z) − log T′(z) at z = T⁻¹(e), for e of shape (rows, draws)."""
    rows, piece = np.arange(len(e))[:, None], np.zeros(e.shape, np.int64)
    for knot in quantiles.T[1:-1]:
        piece += e > knot[:, None]
    slope = _slopes(quantiles)[rows, piece]
    z = KNOTS[piece] + (e - quantiles[rows, piece]) / slope
    return -(z * z + math.log(2 * math.pi)) / 2 - np.log(slope)


def even_normals(count: int) -> np.ndarray:
    """Evenly spaced normal quantiles in golden-ratio order: noise that is the same for every row and call."""
    ranks = np.argsort(np.argsort(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1))
    return ndtri((ranks + 0.5) / count)


def learn_shape(predictions: np.ndarray, residuals: np.ndarray, bounds: np.ndarray) -> Shape:
    """`residuals` are standardised, and of shape (rows, draws)."""
    n_rows, order = len(predictions), np.argsort(residuals, axis=None)
    ordered, owners = residuals.ravel()[order], order // residuals.shape[1]
    overall = _shrunk_quantiles(ordered, np.ones(len(ordered)), n_rows, KNOTS, _PRIOR_ROWS)
    n_levels = int(np.clip(round((n_rows / 25) ** 0.4) + 1, 2, _MOST_LEVELS))
    ranks = (np.argsort(np.argsort(predictions)) + 0.5) / n_rows
    levels, quantiles = [], []
    for centre in np.linspace(0, 1, n_levels):
        nearness = np.maximum(1 - np.abs(ranks - centre) * (n_levels - 1), 0)
        weights, effective_rows = nearness[owners], nearness.sum() ** 2 / np.square(nearness).sum()
        near = weights > 0
        levels.append(np.quantile(predictions, np.average(ranks, weights=nearness)))
        quantiles.append(
            _shrunk_quantiles(ordered[near], weights[near], effective_rows, overall, _PRIOR_ROWS_AT_A_LEVEL)
        )
    table = np.array(quantiles) * (1 + OPTIMISM / n_rows)
    return Shape(np.array(levels), table - transform(table, even_normals(4000)).mean(axis=1)[:, None], bounds)


def find_bounds(y: np.ndarray) -> np.ndarray:
    """An extreme that many rows share, such as a count's zero, is taken for a limit."""
    extremes = np.array([y.min(), y.max()])
    is_limit = (y == extremes[:, None]).sum(axis=1) >= max(5, len(y) / 100)
    return np.where(is_limit, extremes, UNBOUNDED)


def _shrunk_quantiles(
    ordered: np.ndarray, weights: np.ndarray, n_rows: float, prior: np.ndarray, prior_rows: float
) -> np.ndarray:
    """Each piece stretches the prior's by a factor, which is shrunk toward that of its inner neighbour.

    So a tail without rows goes on as it began.
    """
    probabilities, cumulative = ndtr(KNOTS), np.cumsum(weights)
    seen = np.diff(np.interp(probabilities, (cumulative - weights / 2) / cumulative[-1], ordered))
    counts, widths = np.maximum(n_rows * np.diff(probabilities) - 0.5, 0), np.diff(prior)
    overall = (n_rows * (counts @ seen) / (counts @ widths) + prior_rows) / (n_rows + prior_rows)
    for side in range(_MIDDLE, len(widths)), range(_MIDDLE - 1, -1, -1):
        factor = overall
        for piece in side:
            factor = (counts[piece] * seen[piece] / widths[piece] + prior_rows * factor) / (
                counts[piece] + prior_rows
            )
            widths[piece] *= factor
    return np.concatenate([[0], np.cumsum(widths)])


def _slopes(quantiles: np.ndarray) -> np.ndarray:
    return np.diff(quantiles) / np.diff(KNOTS)
