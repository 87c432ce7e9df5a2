"""Simulated annealing by single flips, with geometric cooling. Each restart cools half as fast as the last.

The temperatures come from the problem, so that the scale of its fitness does not matter.
"""

from collections.abc import Callable, Iterator

import numpy as np

Fitness = Callable[[np.ndarray], float]

_FIRST_SWEEPS = 10
_WALK = 100
# At a tenth of the smallest change, such a step down is taken once in e¹⁰ tries.
_FROZEN = 0.1
_STEPS_PER_DRAW = 4096


def search(fitness: Fitness, length: int, budget: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    hot, cold = _temperatures(fitness, length, rng)
    left, steps = budget - _WALK, _FIRST_SWEEPS * length
    while True:
        if left <= 0:  # Where repeated strings are free, the run outlasts its budget.
            left, steps = budget, _FIRST_SWEEPS * length
        if left < 3 * steps:  # The next could not cool within the budget, so this one takes all that is left.
            steps = left
        bits = rng.integers(2, size=length)
        current = fitness(bits)
        for position, allowed_loss in _moves(length, steps, hot, cold, rng):
            bits[position] ^= 1
            if (candidate := fitness(bits)) >= current - allowed_loss:
                current = candidate
            else:
                bits[position] ^= 1
        left, steps = left - steps - 1, 2 * steps


def _temperatures(fitness: Fitness, length: int, rng: np.random.Generator) -> tuple[float, float]:
    """From the mean change along a random walk to a fraction of the smallest."""
    bits, values = rng.integers(2, size=length), np.empty(_WALK)
    for step, position in enumerate(rng.integers(length, size=_WALK)):
        bits[position] ^= 1
        values[step] = fitness(bits)
    changes = np.abs(np.diff(values[np.isfinite(values)]))
    changes = changes[changes > 0] if changes.any() else np.ones(1)
    return changes.mean(), _FROZEN * changes.min()


def _moves(
    length: int, steps: int, hot: float, cold: float, rng: np.random.Generator
) -> Iterator[tuple[int, float]]:
    """Each step's bit, and the loss that Metropolis's rule accepts there: an exponential variate of mean T."""
    for first in range(0, steps, _STEPS_PER_DRAW):
        elapsed = np.arange(first, min(first + _STEPS_PER_DRAW, steps)) / steps
        losses = rng.exponential(hot * (cold / hot) ** elapsed)
        yield from zip(rng.integers(length, size=len(losses)).tolist(), losses.tolist(), strict=True)
