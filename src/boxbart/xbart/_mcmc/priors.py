"""BART's priors, calibrated on the data as Chipman, George and McCulloch (2010) advise."""

from functools import cache

import numpy as np
from scipy.special import chdtri
from threadpoolctl import ThreadpoolController

from boxbart.xbart._prior import Prior
from boxbart.xbart._training import TrainingSet

FEW_ROWS = 40  # Below this, residuals say little about the noise.
_LEAST_RANGE = 6.0  # In standard deviations. A small sample understates the range.
_ROWS_FOR_LEAST_SQUARES = 2000
_MIN_NOISE_VARIANCE = 1e-6  # An exactly linear y must not pin σ to zero.


def papers_prior(
    training: TrainingSet, n_trees: int, alpha: float, beta: float, k: float, nu: float, q: float
) -> Prior:
    variance = rough_noise_variance(training)
    return Prior(
        alpha, beta, variance, nu, noise_scale(variance, nu, q), leaf_variance(training.y, k, n_trees)
    )


def adaptive_prior(
    training: TrainingSet, n_trees: int, alpha: float, beta: float, k: float, nu: float, q: float
) -> Prior:
    """The papers' τ and λ become guesses that the data can overrule."""
    prior = papers_prior(training, n_trees, alpha, beta, k, nu, q)
    least_tau, tau_nu = leaf_variance(np.array([0, _LEAST_RANGE]), k, n_trees), 20.0
    prior = prior._replace(tau=least_tau, tau_nu=tau_nu, tau_squares=tau_nu * max(prior.tau, least_tau))
    if len(training.y) >= FEW_ROWS:
        return prior._replace(lambda_shape=1.0)
    # Trees can pass through a few rows, but miss what lies between and beyond them. σ has to allow for that.
    return prior._replace(lambda_=prior.lambda_ + 2.5 * (1 - len(training.y) / FEW_ROWS) ** 3)


def soft_prior(
    training: TrainingSet, n_trees: int, alpha: float, beta: float, k: float, nu: float, q: float
) -> Prior:
    """τ is a vaguer guess still: the leaves of a wide gate lie far beyond the values that it gives."""
    tau, tau_nu = (2 / k) ** 2 / n_trees, 3.0
    prior = adaptive_prior(training, n_trees, alpha, beta, k, nu, q)
    return prior._replace(tau=tau, tau_nu=tau_nu, tau_squares=tau_nu * tau)


def leaf_variance(y: np.ndarray, k: float, n_trees: int) -> float:
    """τ, such that k prior standard deviations of the sum of trees are half the range of y."""
    return float((np.ptp(y) or 1) / (2 * k)) ** 2 / n_trees


def noise_scale(rough_variance: float, nu: float, q: float) -> float:
    """λ, such that σ² is below the rough estimate with prior probability q."""
    return float(rough_variance * chdtri(nu, q) / nu)


def rough_noise_variance(training: TrainingSet) -> float:
    """That of a linear fit to the numeric columns on evenly spaced rows, or of y if the rows are too few."""
    rows = slice(None, None, max(len(training.y) // _ROWS_FOR_LEAST_SQUARES, 1))
    y, numeric = training.y[rows], training.n_categories == 0
    if 2 * (numeric.sum() + 1) > len(y):
        return 1.0
    X = training.X[rows][:, numeric].astype(np.float64)
    present = ~np.isnan(X)
    X[~present] = 0
    X = _scaled(present * (_scaled(X) - _scaled(X).sum(axis=0) / np.maximum(present.sum(axis=0), 1)))
    roots = np.ones(len(y)) if training.weights is None else np.sqrt(training.weights[rows])
    design, y = np.column_stack([np.ones(len(y)), X]) * roots[:, None], y * roots
    with _thread_pools().limit(limits=1):
        coefficients, _, rank, _ = np.linalg.lstsq(design, y)
        errors = y - design @ coefficients
    return max(float(np.square(errors).sum() / (len(y) - rank)), _MIN_NOISE_VARIANCE)


def _scaled(X: np.ndarray) -> np.ndarray:
    largest = np.abs(X).max(axis=0)
    return X / np.where(largest > 0, largest, 1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
