"""The self-growing population: when one is spent, a fresh one of twice the size takes its place."""

import math

import numpy as np

from boxbart.boa._state import State

FIRST_POPULATION = 50
# With no optimum and no budget to go by, the run ends after this many populations that find nothing better.
PATIENCE = 5


def renew_if_spent(state: State, length: int) -> State:
    """Call after each generation."""
    assert state.scores is not None
    best = float(state.scores.max())
    if best > state.peak:
        state = state._replace(peak=best, stalled=0)
    else:
        state = state._replace(stalled=state.stalled + 1)
    level = state.age > 0 and np.all(state.scores == best)
    if not level and state.stalled < 5 + math.isqrt(length):
        return state
    return state._replace(
        size=2 * state.size, rows=None, scores=None, age=0, peak=-math.inf, stalled=0, futile=state.futile + 1
    )
