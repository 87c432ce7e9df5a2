"""Pólya-Gamma draws, which make a logistic likelihood Gaussian (Polson, Scott and Windle 2013).

PG(1, c) is J / 4, where J's density is proportional to exp(−z²x / 2) Σ (−1)ⁿ aₙ(x) for z = |c| / 2. Devroye's (2009)
method proposes from the first term, and accepts as soon as the alternating partial sums decide.
"""

import math

import numpy as np

from boxbart._jit import subroutine
from boxbart.xbart._random import normal, uniform

_JOIN = 0.64  # aₙ has one form below this and another above, and falls with n in both.
_SURELY_ACCEPTED = 0.994  # Below 1 − a₁ / a₀ everywhere.


@subroutine
def polya_gamma(stream: np.ndarray, tilt: float) -> float:
    """An exact draw of PG(1, tilt)."""
    z = abs(tilt) / 2
    rate = math.pi**2 / 8 + z * z / 2
    # The lower piece is a whole inverse Gaussian, refused above the join: its mass then needs no normal integral.
    odds_of_upper = math.pi / 4 * math.exp(z - rate * _JOIN) / rate
    while True:
        if uniform(stream) * (1 + odds_of_upper) < odds_of_upper:
            x = _JOIN - math.log(uniform(stream)) / rate
        else:
            x = _inverse_gaussian(stream, z)
            if x > _JOIN:
                continue
        if _is_under_series(uniform(stream), x):
            return x / 4


@subroutine
def _inverse_gaussian(stream: np.ndarray, z: float) -> float:
    """With mean 1 / z and shape 1 (Michael, Schucany and Haas 1976), in a form that holds at z = 0."""
    half_square = normal(stream) ** 2 / 2
    x = 1 / (z + half_square + math.sqrt(half_square * (half_square + 2 * z)))
    return x if uniform(stream) * (1 + z * x) <= 1 else 1 / (z * z * x)


@subroutine
def _is_under_series(height: float, x: float) -> bool:
    """Whether height < Σ (−1)ⁿ aₙ(x) / a₀(x), whose terms are (2n + 1) exp(−n(n + 1) decay)."""
    if height < _SURELY_ACCEPTED:
        return True
    decay = 2 / x if x <= _JOIN else math.pi**2 * x / 2
    partial_sum, n = 1.0, 0
    while True:
        n += 1
        partial_sum -= (2 * n + 1) * math.exp(-n * (n + 1) * decay)
        if height <= partial_sum:
            return True
        n += 1
        partial_sum += (2 * n + 1) * math.exp(-n * (n + 1) * decay)
        if height > partial_sum:
            return False
