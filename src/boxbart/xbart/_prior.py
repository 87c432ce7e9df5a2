"""A forest's prior, and the conjugate formulas that both samplers use.

A node's `weight` is the sum of its rows' weights, and its `total` that of weight × partial residual. The
equations are those of Chipman, George and McCulloch (2010), whose naive forms are in the `*_exact` tests.
"""

import math
from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart.xbart._random import gamma, normal

_LEAST_SIGMA2 = 1e-12  # Below this, the residuals' own rounding would pass for signal.


class Prior(NamedTuple):
    """y is f(x) + N(0, σ²/w), and f is a sum of trees whose leaf values are N(0, τ)."""

    # A node at depth d splits with probability α(1 + d)^−β.
    alpha: float
    beta: float
    # σ² starts at `sigma2` and is νλ / χ²(ν). An infinite ν holds it where it is.
    sigma2: float
    nu: float
    lambda_: float
    # τ starts at `tau` and is `tau_squares` / χ²(`tau_nu`). An infinite `tau_nu` holds it where it is.
    tau: float
    tau_nu: float = math.inf
    tau_squares: float = 0.0
    # If this is finite, λ is gamma with this shape and the mean `lambda_`, and so σ² can be of any smallness.
    lambda_shape: float = math.inf
    min_rows: float = 1.0  # Of a leaf, in a Markov chain.

    def as_floats(self) -> "Prior":
        """Kernels take one signature."""
        return Prior(*map(float, self))


@subroutine(forceinline=True)
def split_probability(prior: Prior, depth: int) -> float:
    return prior.alpha * (1.0 + depth) ** -prior.beta


@subroutine
def log_marginal(weight: float, total: float, tau: float, sigma2: float) -> float:
    """ℓ = ½[log(σ²/(σ² + τm)) + τs²/(σ²(σ² + τm))]. `_grow.criterion` has it for many cuts at once."""
    spread = sigma2 + tau * weight
    return (math.log(sigma2 / spread) + tau * total * total / (sigma2 * spread)) / 2


@subroutine(forceinline=True)
def draw_leaf(weight: float, total: float, tau: float, sigma2: float, stream: np.ndarray) -> float:
    """N(vs/σ², v), with v = 1/(1/τ + m/σ²)."""
    variance = 1 / (1 / tau + weight / sigma2)
    return variance * total / sigma2 + math.sqrt(variance) * normal(stream)


@subroutine
def draw_sigma2(squares: float, n_rows: int, sigma2: float, prior: Prior, stream: np.ndarray) -> float:
    """(νλ + Σwe²) / χ²(ν + n), for the errors e of the whole forest."""
    if prior.nu == math.inf:
        return sigma2
    lambda_ = prior.lambda_
    if prior.lambda_shape < math.inf:
        rate = prior.lambda_shape / lambda_ + prior.nu / (2 * max(sigma2, _LEAST_SIGMA2))
        lambda_ = gamma(stream, prior.lambda_shape + prior.nu / 2) / rate
        squares = max(squares, n_rows * _LEAST_SIGMA2)
    return (prior.nu * lambda_ + squares) / 2 / gamma(stream, (prior.nu + n_rows) / 2)


def draw_tau(squares: float, n_leaves: int, prior: Prior, generator: np.random.Generator) -> float:
    """`squares` is the sum of the squared leaf values."""
    return float((squares + prior.tau_squares) / generator.chisquare(n_leaves + prior.tau_nu))
