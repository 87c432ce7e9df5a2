"""The best strings so far. Without noise their scores rank them; under noise they must race."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from boxbart.boa._method import Scored

_KEPT = 1000
_RUNNERS = 64
_DRAWS_PER_HEAT = 8
_STANDARD_ERRORS = 2.0
_SURE_DRAWS, _SURE_ERRORS = 10, 4.0


class Ranking:
    """The best `_KEPT` strings. Of equals, the earliest ranks highest."""

    def __init__(self, length: int) -> None:
        self._width = -(-length // 8)
        self._heap: list[tuple[float, int, bytes]] = []
        self._entered = 0

    def enter(self, bits: np.ndarray, scores: list[float]) -> None:
        heap = self._heap
        if len(heap) == _KEPT and max(scores) <= heap[0][0]:
            return
        packed, width = np.packbits(bits, axis=1, bitorder="little").tobytes(), self._width
        for place, score in enumerate(scores):
            entry = score, -self._entered - place, packed[place * width : (place + 1) * width]
            (heapq.heappush if len(heap) < _KEPT else heapq.heappushpop)(heap, entry)
        self._entered += len(scores)

    def ranked(self) -> Scored:
        entries = sorted(self._heap, reverse=True)
        packed = np.frombuffer(b"".join([entry[2] for entry in entries]), np.uint8)
        return Scored(packed.reshape(-1, self._width), np.array([entry[0] for entry in entries]))


class Race:
    """Evaluates promising strings again and again, so that the winner is good and its mean is honest.

    The draw that drew attention to a string was probably lucky, so only its later ones count. The winner has
    the highest lower confidence bound. Further draws go to it, and to the highest upper bounds.
    """

    ARRAYS = ("runners", "draws", "means", "scatter")

    def __init__(self, length: int) -> None:
        self.runners = np.empty((0, length), np.uint8)
        self.draws, self.means = np.empty(0), np.empty(0)
        self.scatter = np.zeros(2)  # squared deviations from the runners' means, and their degrees of freedom

    @property
    def winner(self) -> int:
        return int(self._bounds(-1).argmax())

    def errors(self) -> np.ndarray:
        """The standard error of each mean, from the pooled variance."""
        squares, freedom = self.scatter
        return np.sqrt(squares / max(freedom, 1) / np.maximum(self.draws, 1))

    def is_surely_above(self, score: float) -> bool:
        """This is asked after every heat, so it takes far more evidence than one test would."""
        if not len(self.runners) or self.draws[self.winner] < _SURE_DRAWS:
            return False
        return bool(self.means[self.winner] - _SURE_ERRORS * self.errors()[self.winner] >= score)

    def clearly_beats(self, string: np.ndarray) -> bool:
        """Whether the winner is better than this runner by more than chance explains."""
        if (other := self._place(string)) is None:
            return False
        errors, winner = self.errors(), self.winner
        margin = _STANDARD_ERRORS * math.hypot(errors[winner], errors[other])
        return bool(self.means[winner] > self.means[other] + margin)

    def next_heat(self, nominees: np.ndarray, newcomers: int, keep: np.ndarray) -> np.ndarray:
        """The strings to evaluate next, with the first few nominees that are not yet in the race."""
        self._thin_out(keep)
        entering = [string for _, string in zip(range(newcomers), self._unknown(nominees), strict=False)]
        if not len(self.runners):
            return np.array(entering * 2)
        places, planned = [self.winner] * 2, self.draws.copy()
        planned[self.winner] = math.inf
        spread = _STANDARD_ERRORS * self.errors() * np.sqrt(self.draws)
        while len(places) + len(entering) < _DRAWS_PER_HEAT:
            upper = np.where(planned < math.inf, self.means + spread / np.sqrt(planned), -math.inf)
            places.append(int(upper.argmax()))
            planned[places[-1]] += 1
        return np.array([*entering, *self.runners[places]])

    def record(self, bits: np.ndarray, scores: list[float]) -> None:
        for string, score in zip(bits, scores, strict=True):
            if (place := self._place(string)) is None:
                self.runners = np.vstack([self.runners, string])
                self.draws, self.means = np.append(self.draws, 1), np.append(self.means, score)
                continue
            self.draws[place] += 1
            mean = float(self.means[place])
            if math.isfinite(score - mean):
                self.means[place] += (score - mean) / self.draws[place]
                self.scatter += (score - mean) * (score - self.means[place]), 1
            else:  # An infinite draw makes the mean infinite, and an infeasible one outweighs all.
                self.means[place] = -math.inf if min(mean, score) == -math.inf else math.inf

    def ranked(self) -> Scored:
        order = np.argsort(-self._bounds(-1), kind="stable")
        return Scored.of(self.runners[order], self.means[order])

    def _bounds(self, side: int) -> np.ndarray:
        return self.means + side * _STANDARD_ERRORS * self.errors()

    def _place(self, string: np.ndarray) -> int | None:
        places = np.flatnonzero((self.runners == string).all(axis=1))
        return int(places[0]) if len(places) else None

    def _unknown(self, strings: np.ndarray) -> Iterator[np.ndarray]:
        known = {runner.tobytes() for runner in self.runners}
        for string in strings:
            if (key := string.tobytes()) not in known:
                known.add(key)
                yield string

    def _thin_out(self, keep: np.ndarray) -> None:
        if len(self.runners) > _RUNNERS:
            hopes = self._bounds(+1)
            hopes[self.winner] = hopes[(self.runners == keep).all(axis=1)] = math.inf
            staying = np.sort(np.argsort(-hopes, kind="stable")[:_RUNNERS])
            self.runners, self.draws, self.means = (
                self.runners[staying],
                self.draws[staying],
                self.means[staying],
            )
