"""A linear objective under one linear constraint, whose breach is penalised: a knapsack.

Such a function is no sparse polynomial, but it is linear on each side of the constraint. Single flips from a very
bad string measure the penalised side, and point to a string deep on the other, where they measure the objective.
"""

import math
from collections.abc import Callable

import numpy as np

from boxbart.boa._hybrid.archive import HUGE, Archive
from boxbart.boa._hybrid.strings import Task, set_of

_DRAWS = 12
_CORES = (8, 32, 128)
_MAX_FRONT = 20_000


def pack(archive: Archive) -> Task[None]:
    """Evaluate the best strings that the two slopes allow, or return soon if the function has no such form."""
    length = archive.length
    drawn = [archive.rng.getrandbits(length) for _ in range(_DRAWS)]
    worst_score, worst = min(zip((yield drawn), drawn, strict=True))
    if not abs(worst_score) < HUGE:
        return
    outside = yield from _gains(worst, worst_score, length)
    removed = outside > 0
    empty = worst ^ set_of(np.flatnonzero(removed).tolist())
    (empty_score,) = yield [empty]
    values = yield from _gains(empty, empty_score, length)
    items = np.flatnonzero(values > 0).tolist()
    if len(items) < 2 or not (np.abs([values, outside]) < HUGE).all():
        return

    def fits(chosen: list[int]) -> Task[bool]:
        (score,) = yield [empty ^ set_of(chosen)]
        archive.keep(empty ^ set_of(chosen), score)
        return math.isclose(score - empty_score, math.fsum(values[chosen]), rel_tol=1e-6)

    if not (yield from fits(items[:2])):
        return
    # A string that crossed the constraint when a flip unpacked it shows nothing, so go further out.
    full = empty ^ set_of(items)
    penalties = yield from _gains(full, (yield [full])[0], length)
    # The penalty either replaces the objective or is subtracted from it.
    if (np.abs(penalties) < HUGE).all():
        for weights in (penalties, penalties + values):
            yield from _fill(items, values, np.maximum(weights, 1e-9 * values.max()), fits)


def _gains(string: int, score: float, length: int) -> Task[np.ndarray]:
    flipped = yield [string ^ 1 << variable for variable in range(length)]
    return np.array([other - score for other in flipped])


def _fill(
    items: list[int], values: np.ndarray, weights: np.ndarray, fits: Callable[[list[int]], Task[bool]]
) -> Task[None]:
    """Pack by value for weight until no more fits, then choose exactly among the items near that break."""
    ranked = sorted(items, key=lambda item: float(weights[item]) / float(values[item]))
    taken = yield from _last_that_fits(len(ranked) + 1, lambda count: ranked[:count], fits)
    for size in _CORES:
        first = max(0, taken - size // 2)
        sure, core = ranked[:first], np.array(ranked[first : first + size])
        front = ParetoFront(values[core], weights[core])
        yield from _last_that_fits(len(front), lambda k, s=sure, c=core, f=front: s + c[f[k]].tolist(), fits)  # type: ignore[misc]


def _last_that_fits(
    count: int, choice: Callable[[int], list[int]], fits: Callable[[list[int]], Task[bool]]
) -> Task[int]:
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if (yield from fits(choice(middle))) else (low, middle)
    return low


class ParetoFront:
    """The subsets that no lighter one is worth as much as, lightest first (Nemhauser and Ullmann)."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        worth, load = np.zeros(1), np.zeros(1)
        self._steps: list[tuple[int, np.ndarray]] = []
        for value, weight in zip(values, weights, strict=True):
            before = len(worth)
            worth, load = np.concatenate([worth, worth + value]), np.concatenate([load, load + weight])
            order = np.lexsort((-worth, load))
            kept = order[np.diff(np.maximum.accumulate(worth[order]), prepend=-np.inf) > 0]
            kept = kept[:: 1 + len(kept) // _MAX_FRONT]
            worth, load = worth[kept], load[kept]
            self._steps.append((before, kept))

    def __len__(self) -> int:
        return len(self._steps[-1][1])

    def __getitem__(self, place: int) -> np.ndarray:
        """Which items the subset holds."""
        chosen = []
        for before, kept in reversed(self._steps):
            taken, place = divmod(int(kept[place]), before)
            chosen.append(taken)
        return np.array(chosen[::-1], bool)
