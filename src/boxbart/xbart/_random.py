"""Random numbers for kernels: xoshiro256++ (Blackman and Vigna), whose state is four words in an array.

A stream can be copied, so that threads repeat each other's draws, and compiles far faster than NumPy's.
"""

import math
from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from boxbart._jit import subroutine


def new_stream(seed: int | np.random.SeedSequence | None) -> np.ndarray:
    """The state that the other functions advance in place."""
    sequence = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    return sequence.generate_state(4, np.uint64)


def part_seeds(seed: np.random.SeedSequence) -> tuple[np.random.Generator, Iterator[np.random.SeedSequence]]:
    """A generator for a chain's likelihood, and seeds for its forests, the first of which has the chain's own."""
    keys = count(2**31)  # Far from those that `seed.spawn` gives.
    children = (np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, key)) for key in keys)
    return np.random.default_rng(next(children)), chain([seed], children)


@subroutine
def random_word(stream: np.ndarray) -> np.uint64:
    a, b, c, d = stream[0], stream[1], stream[2], stream[3]
    total = a + d
    c ^= a
    d ^= b
    stream[0] = a ^ d
    stream[1] = b ^ c
    stream[2] = c ^ (b << np.uint64(17))
    stream[3] = (d << np.uint64(45)) | (d >> np.uint64(19))
    return ((total << np.uint64(23)) | (total >> np.uint64(41))) + a


@subroutine
def uniform(stream: np.ndarray) -> float:
    """Uniform between 0 and 1, and never either."""
    return (np.int64(random_word(stream) >> np.uint64(12)) + 0.5) * 2.0**-52


@subroutine
def below(stream: np.ndarray, bound: int) -> int:
    """Uniform on 0, ..., bound − 1."""
    return int(uniform(stream) * bound)


@subroutine
def normal(stream: np.ndarray) -> float:
    """Standard normal, by Marsaglia's polar method."""
    while True:
        u, v = 2.0 * uniform(stream) - 1.0, 2.0 * uniform(stream) - 1.0
        radius = u * u + v * v
        if radius < 1.0:
            return u * math.sqrt(-2.0 * math.log(radius) / radius)


@subroutine
def gamma(stream: np.ndarray, shape: float) -> float:
    """Gamma with scale 1 and a shape of at least 1, by the method of Marsaglia and Tsang.

    `scale / gamma(stream, shape)` is inverse gamma.
    """
    d = shape - 1.0 / 3.0
    while True:
        z = normal(stream)
        root = 1.0 + z / math.sqrt(9.0 * d)
        cube = root * root * root
        if cube > 0.0 and math.log(uniform(stream)) < 0.5 * z * z + d * (1.0 - cube + math.log(cube)):
            return d * cube
