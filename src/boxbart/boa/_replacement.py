"""Restricted tournament replacement (RTR), which makes BOA hBOA."""

from typing import Any

import numpy as np

from boxbart.boa._bits import aligned
from boxbart.boa._random import SPARE, fill_below, start_stream
from boxbart.boa._simd import choose, entry, inline, popcount

# Words that one call of the kernel may compare, so that Ctrl-C is heard between calls.
_WORDS_PER_CALL = 2**26
_DRAWS_AT_ONCE = 2048


def window_size(length: int, population: int) -> int:
    return max(1, min(length, population // 20))


def replace_nearest(
    rows: np.ndarray,
    fitness: np.ndarray,
    offspring: np.ndarray,
    their_fitness: np.ndarray,
    window: int,
    key: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each offspring in turn meets the nearest of `window` random members, and replaces it if fitter.

    Members are drawn independently, and the first drawn wins a tie. Returns the new rows and fitness.
    """
    rows, fitness = rows.copy(), fitness.copy()
    draws = aligned(max(window, _DRAWS_AT_ONCE) + SPARE, dtype=np.uint32)
    step = 1 + _WORDS_PER_CALL // (window * rows.shape[1])
    for start in range(0, len(offspring), step):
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
    batch = (len(draws) - SPARE) // window
    for first in range(0, len(offspring), batch):
        stream = fill_below(stream, draws, batch * window, len(rows), np.int64(0))
        for child in range(first, min(first + batch, len(offspring))):
            rivals = draws[(child - first) * window :][:window]
            # A constant width lets the compiler unroll the distance.
            if width == 1:
                rival = _nearest(rows, rivals, offspring[child], np.uint64(1))
            elif width == 2:
                rival = _nearest(rows, rivals, offspring[child], np.uint64(2))
            else:
                rival = _nearest(rows, rivals, offspring[child], width)
            fitter = their_fitness[child] > fitness[rival]
            fitness[rival] = max(their_fitness[child], fitness[rival])
            for word in range(width):
                rows[rival, word] = choose(fitter, offspring[child, word], rows[rival, word])


@inline
def _nearest(rows: np.ndarray, rivals: np.ndarray, child: np.ndarray, width: Any) -> int:
    best = np.uint64(2**62)
    for place in range(np.uint64(len(rivals))):
        distance = np.uint64(0)
        for word in range(width):
            distance += popcount(rows[rivals[place], word] ^ child[word])
        best = min(best, (distance << 32) + place)
    return rivals[best & np.uint64(0xFFFFFFFF)]
