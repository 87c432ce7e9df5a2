"""The BOA paper's closed forms."""

import numpy as np
import scipy  # It loads a subpackage at first use, which spares every start of Snakemake half a second.
from numpy.typing import ArrayLike

# Table 1's settings: each tournament size, and the truncation percentage that the paper pairs with it.
PERCENT_AT_SIZE = {2: 66, 3: 47, 4: 36, 5: 30, 7: 22, 10: 15, 20: 8}


def _density(x: float) -> float:
    return np.exp(-x * x / 2) / np.sqrt(2 * np.pi)


def tournament_intensity(size: int) -> float:
    """The expected maximum of `size` standard normal values."""
    mean, _ = scipy.integrate.quad(
        lambda x: x * size * _density(x) * scipy.special.ndtr(x) ** (size - 1), -np.inf, np.inf
    )
    return mean


def truncation_intensity(fraction: float) -> float:
    """The mean of the top `fraction` of a standard normal distribution."""
    return _density(scipy.special.ndtri(fraction)) / fraction


def intensity(selection: str, pressure: int) -> float:
    return (
        truncation_intensity(pressure / 100) if selection == "truncation" else tournament_intensity(pressure)
    )


def matching_percent(size: int) -> float:
    """The percentage that truncation keeps at the intensity of a tournament of this size."""
    wanted = tournament_intensity(size)
    return 100 * scipy.optimize.brentq(
        lambda fraction: truncation_intensity(fraction) - wanted, 1e-9, 1 - 1e-9
    )


def expected_copies(size: int, population: int) -> np.ndarray:
    """Per rank from the worst, in tournaments without replacement."""
    return (
        size
        * scipy.special.comb(np.arange(population), size - 1)
        / scipy.special.comb(population - 1, size - 1)
    )


def top_share(size: ArrayLike, top: float) -> np.ndarray:
    """The share of the pool that the best fraction `top` of the population holds."""
    return 1 - np.power(1 - top, size)


def design_effect(size: np.ndarray, replacement: bool) -> np.ndarray:
    """Σc²/Σc over the copy counts c of a large population.

    The mean count at rank x is s·x^(s−1). Counts are binomial without replacement and Poisson with it.
    """
    return 1 + size * (size if replacement else size - 1) / (2 * size - 1)


def overfitting_gain(size: np.ndarray) -> np.ndarray:
    """Eq 23, in bits per individual."""
    d = _deviation(size)
    return (0.5 + 2 * d) * np.log2(0.25 + d) + (0.5 - 2 * d) * np.log2(0.25 - d) + 2


def approximate_overfitting_gain(size: np.ndarray) -> np.ndarray:
    """Eq 26, the paper's approximation of Eq 23."""
    d = _deviation(size)
    return 2 * (0.25 - d) * np.log2(0.25 - d) + 1


def _deviation(size: np.ndarray) -> np.ndarray:
    return 0.001 * (size - 1)
