"""Noise: noticing it with as few repeated evaluations as possible, and finding the best string in spite of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from boxbart.boa._method import Scored
from boxbart.boa._ranking import Ranking
from boxbart.boa.function import is_rounding

_FIRST_REPEAT, _SPACING, _AGREEMENTS = 50, 4, 2
_SPARE_STRINGS, _LONGEST_FITTED = 20, 200
_HUGE = 1e100  # Users mark infeasible strings with the lowest float, whose square would overflow.
_RUNNERS, _DRAWS_PER_HEAT = 64, 8
_STANDARD_ERRORS, _PROVEN_DRAWS = 2.0, 4
_SURE_DRAWS, _SURE_ERRORS = 10, 4.0


@dataclass
class NoiseWatch:
    """Says when to evaluate the best string again. Under noise its draw was lucky, so it would hardly recur.

    Two early repeats that agree end the suspicion. A later best is repeated only before the run would end,
    in case the noise is confined to the good strings.
    """

    is_on: bool
    due_at: int = _FIRST_REPEAT
    agreements: int = 0
    confirmed: int = 0  # the number of the evaluation that was last repeated

    def wants_repeat(self, ranking: Ranking, evaluations: int, found_at: int, is_ending: bool) -> bool:
        is_suspect = self.agreements < _AGREEMENTS
        is_due = is_suspect and evaluations >= self.due_at
        if not (is_due or (is_ending and (is_suspect or self.confirmed != found_at))):
            return False
        self.due_at, self.confirmed = _SPACING * evaluations, found_at
        if ranking.is_complete and _is_linear(ranking):
            self.agreements += _AGREEMENTS * is_ending
            return False
        return True

    def agrees(self, ranking: Ranking, first: float, again: float) -> bool:
        scores = ranking.ranked().scores
        scores = scores[np.isfinite(scores)]
        agrees = is_rounding(first, again, scores)
        self.agreements += agrees
        # Where values never tie, one agreement is no coincidence.
        self.is_on = agrees and not (_SPARE_STRINGS <= len(scores) == len(np.unique(scores)))
        return agrees


def _is_linear(ranking: Ranking) -> bool:
    """Whether a weighted sum of the bits gives every score, with so many to spare that there can be no noise."""
    ranked = ranking.ranked()
    if (count := len(ranked.scores)) < _SPARE_STRINGS or np.abs(ranked.scores).max() > _HUGE:
        return False
    scores = ranked.scores - ranked.scores[0]
    if not scores.any():
        return True
    if not ranking.length <= min(count - _SPARE_STRINGS, _LONGEST_FITTED):
        return False
    terms = np.column_stack([np.ones(count), ranked.bits(ranking.length)])
    misfit = terms @ np.linalg.lstsq(terms, scores)[0] - scores
    return bool(np.abs(misfit).max() <= 1e-12 * np.abs(scores).max())


class Race:
    """Evaluates promising strings again and again, so that the winner is good and its mean is honest.

    The draw that drew attention to a string was probably lucky, so only its later ones count. The winner has
    the highest lower confidence bound. Further draws go to it, and to the highest upper bounds.
    """

    _FOR_EACH_RUNNER = ("runners", "entered_at", "draws", "failures", "means")
    ARRAYS = (*_FOR_EACH_RUNNER, "scatter")

    def __init__(self, length: int) -> None:
        self.runners = np.empty((0, length), np.uint8)
        self.entered_at = np.empty(0, int)  # the run's evaluations
        self.draws, self.failures, self.means = np.empty((3, 0))  # A failure is an infeasible draw.
        self.scatter = np.zeros(2)  # squared deviations from the runners' means, and their degrees of freedom

    @property
    def winner(self) -> int:
        return int(self._order()[0])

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

    def record(self, bits: np.ndarray, scores: list[float], evaluations: int) -> None:
        for string, score in zip(bits, scores, strict=True):
            if (place := self._place(string)) is None:
                for name, value in zip(
                    self._FOR_EACH_RUNNER, (string, evaluations, 1, 0, score), strict=True
                ):
                    setattr(self, name, np.concatenate([getattr(self, name), [value]]))
            elif score == -math.inf:
                self.failures[place] += 1
                if self.failures[place] > 2 + self.draws[place] / 3:
                    self.means[place] = score
            elif math.isfinite(deviation := score - float(self.means[place])):
                self.draws[place] += 1
                self.means[place] += deviation / self.draws[place]
                self.add_scatter(deviation, 1 - 1 / self.draws[place])
            elif self.draws[place] == 1 or score == math.inf:  # The first draw was infinite, or this one is.
                self.means[place] = score

    def add_scatter(self, deviation: float, weight: float) -> None:
        self.scatter += weight * min(abs(deviation), _HUGE) ** 2, 1

    def ranked(self) -> Scored:
        order = self._order()
        return Scored.of(self.runners[order], self.means[order])

    def _order(self) -> np.ndarray:
        """By lower bound. Of many newcomers one is always lucky, so those with few draws come last."""
        is_new = (self.draws < _PROVEN_DRAWS) | (self.means == -math.inf)
        return np.lexsort([-self._bounds(-1), is_new])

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
            for name in self._FOR_EACH_RUNNER:
                setattr(self, name, getattr(self, name)[staying])
