"""Restricted tournament replacement (RTR), which makes BOA hBOA."""

from typing import Any

import numpy as np

from boxbart._lanes import load, popcount, to_bits
from boxbart._memory import aligned_empty
from boxbart.boa._bits import FULL, ONE
from boxbart.boa._clock import NEVER, Deadline
from boxbart.boa._random import SPARE, fill_below, start_stream
from boxbart.boa._simd import (
    COUNT_LANES,
    LANES,
    choose,
    entry,
    gather,
    inline,
    lane_min,
    lane_numbers,
    minimum,
    no_counts,
    spread,
)

# Words that one call of the kernel may compare, so that Ctrl-C and the clock are heard between calls.
_WORDS_PER_CALL = 2**26
_DRAWS_AT_ONCE = 2048
_HIGH = FULL << np.uint64(32)


def window_size(length: int, population: int) -> int:
    return max(1, min(length, population // 20))


def replace_nearest(
    rows: np.ndarray,
    fitness: np.ndarray,
    offspring: np.ndarray,
    their_fitness: np.ndarray,
    window: int,
    key: int,
    deadline: Deadline = NEVER,
) -> tuple[np.ndarray, np.ndarray]:
    """Each offspring in turn meets the nearest of `window` random members, and replaces it if fitter.

    Members are drawn independently, and the first drawn wins a tie. Returns the new rows and fitness.
    """
    rows, fitness = rows.copy(), fitness.copy()
    draws = aligned_empty((max(window, _DRAWS_AT_ONCE) + 64 + SPARE,), np.uint32)
    step = 1 + _WORDS_PER_CALL // (window * rows.shape[1])
    for start in range(0, len(offspring), step):
        if start:
            deadline.check()
        part = slice(start, start + step)
        _replace(rows, fitness, offspring[part], their_fitness[part], window, key ^ start, draws)
    return rows, fitness


@entry
def _replace(
    rows: np.ndarray,
    fitness: np.ndarray,
    offspring: np.ndarray,
    their_fitness: np.ndarray,
    window: int,
    key: int,
    draws: np.ndarray,
) -> None:
    stream, width = start_stream(key), np.uint64(rows.shape[1])
    batch = max(1, _DRAWS_AT_ONCE // window)
    # Each contest is settled only after the next search, so that no search waits for the one before it.
    # If the settling changed a member of that search's window, the search is repeated.
    challenger, rival, challenge = np.uint64(0), np.uint32(0), -np.inf
    for first in range(0, len(offspring), batch):
        stream = fill_below(stream, draws, batch * window + LANES, len(rows), np.int64(0))
        child, start = np.uint64(first), 0
        while child < np.uint64(min(first + batch, len(offspring))):
            rivals = draws[start : start + window]
            # A constant width lets the compiler unroll the distance.
            if width == 1:
                nearest = _nearest(rows, rivals, offspring[child], np.uint64(1))
            elif width == 2:
                nearest = _nearest(rows, rivals, offspring[child], np.uint64(2))
            else:
                nearest = _nearest(rows, rivals, offspring[child], width)
            replaced = _settle(rows, fitness, rival, offspring[challenger], challenge)
            if not (_may_hold(rivals, rival) and replaced):
                challenger, rival, challenge = child, nearest, their_fitness[child]
                child, start = child + ONE, start + window
    _settle(rows, fitness, rival, offspring[challenger], challenge)


@inline
def _settle(
    rows: np.ndarray, fitness: np.ndarray, rival: int, challenger: np.ndarray, challenge: float
) -> bool:
    fitter = challenge > fitness[rival]
    fitness[rival] = challenge if fitter else fitness[rival]
    for word in range(np.uint64(len(challenger))):
        rows[rival, word] = choose(fitter, challenger[word], rows[rival, word])
    return fitter


@inline
def _may_hold(rivals: np.ndarray, member: int) -> bool:
    """Reads up to 63 draws too far, which can only cause a needless search."""
    found = np.uint64(0)
    for start in range(0, len(rivals), 64):
        found |= to_bits(load(rivals, start, COUNT_LANES) ^ member < no_counts() + 1)
    return found != 0


@inline
def _nearest(rows: np.ndarray, rivals: np.ndarray, child: np.ndarray, width: Any) -> int:
    best = spread(FULL)
    for start in range(0, len(rivals), LANES):
        distances, places = spread(0), lane_numbers() + start
        for word in range(width):
            distances += popcount(gather(rows[0, word:], rivals, start, width) ^ child[word])
        past_the_end = (spread(len(rivals) - 1) - places) & _HIGH
        best = minimum(best, (distances << 32) | places | past_the_end)
    return rivals[lane_min(best) & ~_HIGH]
