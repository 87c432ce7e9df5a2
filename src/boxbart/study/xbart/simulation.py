"""The papers' simulated regression problems, and three more functions on which we judge our defaults."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

COLUMNS_PER_FACTOR = 5


def linear(x: np.ndarray) -> np.ndarray:
    return (x * np.linspace(-2, 2, x.shape[1])).sum(axis=1)


def single_index(x: np.ndarray) -> np.ndarray:
    index = ((x[:, :10] - (-1.5 + np.arange(10) / 3)) ** 2).sum(axis=1)
    return 10 * np.sqrt(index) + np.sin(5 * index)


def trig_poly(x: np.ndarray) -> np.ndarray:
    return 5 * np.sin(3 * x[:, 0]) + 2 * x[:, 1] ** 2 + 3 * x[:, 2] * x[:, 3]


def maximum(x: np.ndarray) -> np.ndarray:
    return x[:, :3].max(axis=1)


def friedman(x: np.ndarray) -> np.ndarray:
    """Friedman's first function, on predictors mapped to the unit interval."""
    from scipy.special import ndtr

    u = ndtr(x[:, :5])
    return 10 * np.sin(np.pi * u[:, 0] * u[:, 1]) + 20 * (u[:, 2] - 0.5) ** 2 + 10 * u[:, 3] + 5 * u[:, 4]


def steps(x: np.ndarray) -> np.ndarray:
    return 2.0 * (x[:, 0] > 0) + 3.0 * ((x[:, 1] > 0.5) & (x[:, 2] < 0)) + np.floor(x[:, 3])


def tanh_sum(x: np.ndarray) -> np.ndarray:
    """Eight variables act at once, along a direction that no split on one of them follows."""
    return np.tanh(x[:, :8].sum(axis=1))


FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": linear,
    "single_index": single_index,
    "trig_poly": trig_poly,
    "max": maximum,
    "friedman": friedman,
    "steps": steps,
    "tanh_sum": tanh_sum,
}


class Split(NamedTuple):
    """Training data, and test rows with what a prediction is scored against."""

    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray


def simulate(
    function: str,
    n: int,
    p: int,
    kappa: float,
    seed: int,
    predictors: str = "independent",
    noise: str = "gaussian",
    test_rows: int | None = None,
) -> Split:
    """Draw n training rows with noise of variance κ²·Var(f), and test rows with the true f: n/4 by default."""
    rng = np.random.default_rng(seed)
    x = _predictors(predictors, rng, n + (test_rows or n // 4), p)
    f = FUNCTIONS[function](x)
    errors = rng.standard_t(3, n) / np.sqrt(3) if noise == "t3" else rng.standard_normal(n)
    return Split(x[:n], f[:n] + kappa * f[:n].std() * errors, x[n:], f[n:])


def _predictors(kind: str, rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    if kind == "uniform":
        return rng.uniform(-2, 2, (rows, p))
    return _factor_model(rng, rows, p) if kind == "factor" else rng.standard_normal((rows, p))


def _factor_model(rng: np.random.Generator, rows: int, p: int) -> np.ndarray:
    factors = p // COLUMNS_PER_FACTOR
    noise_variance = 0.01 * factors
    x = np.repeat(rng.standard_normal((rows, factors)), COLUMNS_PER_FACTOR, axis=1)
    x += np.sqrt(noise_variance) * rng.standard_normal((rows, p))
    return x / np.sqrt(1 + noise_variance)
