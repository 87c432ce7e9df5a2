"""A first-improvement hill climber, restarted from a random string at each local optimum."""

from collections.abc import Callable
from itertools import cycle

import numpy as np


def search(fitness: Callable[[np.ndarray], float], length: int, budget: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    while True:
        bits = rng.integers(2, size=length)
        current, untried = fitness(bits), length
        positions = cycle(rng.permutation(length).tolist())
        while untried:
            position = next(positions)
            bits[position] ^= 1
            if (candidate := fitness(bits)) > current:
                current, untried = candidate, length - 1  # Flipping this bit back is known to be worse.
            else:
                bits[position] ^= 1
                untried -= 1
