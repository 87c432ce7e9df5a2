"""The limits of size, and checks of what users pass in."""

import numbers
from collections.abc import Collection
from typing import Any

import numpy as np

MAX_LENGTH = 10_000
MAX_POPULATION = 2**24


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    is_whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or value < low or (high is not None and value > high):
        span = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def fitness_values(values: Any, count: int) -> np.ndarray:
    """A fresh array of one real number for each of `count` strings."""
    given = np.asarray(values)
    if given.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"fitness must be one number for each of {count} strings, not of shape {given.shape}"
        )
    if given.dtype.kind not in "biuf":
        for value in given.ravel().tolist():
            if not isinstance(value, numbers.Real):
                raise TypeError(f"fitness must be a real number, not {value!r}")
    fitness = given.astype(np.float64).ravel()
    missing = np.flatnonzero(np.isnan(fitness))
    if len(missing):
        raise ValueError(
            f"fitness is NaN for {len(missing)} of {count} strings, first for string {missing[0]}"
        )
    return fitness
