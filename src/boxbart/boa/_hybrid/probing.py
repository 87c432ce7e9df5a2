"""Learning the surrogate's terms from strings that it predicts wrongly.

A *probe* is a set of flips from the base string. If the surrogate mispredicts it, it holds an unknown term, which
bisection isolates in about log2(length) evaluations for each of its variables.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from boxbart.boa._hybrid.archive import HUGE, Archive
from boxbart.boa._hybrid.guessing import Guesser
from boxbart.boa._hybrid.polynomial import MAX_ORDER, Polynomial
from boxbart.boa._hybrid.precision import Precision, measure_precision
from boxbart.boa._hybrid.strings import Task, members, side_by_side

_MIN_LANES, _MAX_LANES = 8, 32
_GUESSES_PER_BATCH = 16
_HIGH_ORDER = 6
# By order, how many variables a term and its neighbours may be before the term counts as wide.
_NARROW = {2: 24, 3: 13, 4: 13, 5: 13, _HIGH_ORDER: 10}
# Which of the wide terms of each order prompt a test for a high order. The first may be a passing mistake.
_TESTED = (2, 24)
_NEARBY = ("nearby", 0)


class Prober:
    def __init__(self, archive: Archive, base: int, base_score: float) -> None:
        self._archive, self._rng, self._length = archive, archive.rng, archive.length
        self.base, self._base_score = base, base_score
        self.polynomial, self.precision = Polynomial(self._length), Precision()
        self.swept = 0  # variables whose terms with the earlier ones have been looked for
        self.linked = 0  # the set of variables that have been in a term with another
        self.changes = 0  # to the polynomial
        self.high_terms = 0  # that have been found
        self.failures = 0  # probes that were infeasible, or held a term beyond the highest order
        self.tangled = False  # terms are both wide and of a high order, so there may be too many to learn
        self._wide_terms: Counter[int] = Counter()  # by order
        self._untested = 0  # a wide term that awaits the test
        self._guesser = Guesser(self.polynomial)
        self._lanes = min(_MIN_LANES + self._length // 64, _MAX_LANES)
        self._order = self._rng.sample(range(self._length), self._length)
        self._places = {variable: place for place, variable in enumerate(self._order)}
        self._prefixes = list(accumulate((1 << variable for variable in self._order), initial=0))

    def sweep(self) -> Task[None]:
        """Measure each flip alone. Then, a group at a time, explain each on top of all the earlier groups."""
        singles = yield [self.base ^ 1 << variable for variable in range(self._length)]
        self.precision = yield from measure_precision(self._archive, self.base, self._base_score, singles)
        for variable, score in enumerate(singles):
            if self._error(1 << variable, score):
                self._record(1 << variable)
        while self.swept < self._length:
            start, stop = self.swept, min(self.swept + self._lanes, self._length)
            yield from self.in_lanes(map(self._visit, range(start, stop)))
            for probe in (self._prefixes[stop] ^ self._prefixes[start], self._prefixes[stop]):
                yield from self.in_lanes(iter([self.explain(probe)]))
            self.swept = stop

    def in_lanes(self, tasks: Iterator[Task[None]]) -> Task[None]:
        """Run the tasks side by side. They wait while there are guesses, which may save them the trouble."""
        lanes = side_by_side(tasks, lambda: self._lanes)
        try:
            batch = next(lanes)
            while True:
                batch = lanes.send((yield batch))
                yield from self._follow_up()
        except StopIteration:
            yield from self._follow_up()

    def explain(self, probe: int, most: float = math.inf, needed: int = 0, reach: int = 0) -> Task[None]:
        """Add terms until the probe is predicted. It stops after `most` of them.

        If given, `needed` is in every unknown term, and the rest lie in the first `reach` places of the order.
        """
        # Lanes that start at different places find different terms.
        start = 0 if needed else self._rng.randrange(self._length)
        found, failures = 0, self.failures
        while found < most and self.failures == failures and (yield from self.is_wrong(probe)):
            term = yield from self._isolate(probe, needed, start, reach or self._length)
            yield from self._settle(term)
            found += 1
            if self._guesser:
                yield []  # lets the guesses go first
            if term and not needed:
                # If the sweep missed this term because another cancelled it, that one shows now.
                yield from self._visit(max(self._places[variable] for variable in members(term)))

    def _visit(self, place: int) -> Task[None]:
        earlier, single = place - place % self._lanes, 1 << self._order[place]
        return self.explain(self._prefixes[earlier] | single, needed=single, reach=earlier)

    def _error(self, probe: int, score: float) -> float:
        """The score less the prediction, or 0 if that is within the precision or cannot be known."""
        error = score - self._base_score - self.polynomial(probe)
        if not abs(error) < HUGE:
            self.failures += 1
            return 0.0
        return error if abs(error) > self.precision.tolerance(probe.bit_count(), score) else 0.0

    def is_wrong(self, probe: int) -> Task[bool]:
        if (score := self._archive.score_of(self.base ^ probe)) is None:
            (score,) = yield [self.base ^ probe]
        return bool(self._error(probe, score))

    def _isolate(self, probe: int, needed: int, start: int, reach: int) -> Task[int]:
        """Shrink a mispredicted probe. The shortest mispredicted prefix of the rest ends in a needed variable."""
        rest = probe & ~needed
        while rest and needed.bit_count() <= MAX_ORDER:
            if needed and (yield from self.is_wrong(needed)):
                break
            nearby = rest & self.polynomial.linked_to(needed) if needed.bit_count() > 1 else 0
            if nearby not in (0, rest) and self._guesser.pays(_NEARBY):
                hit = yield from self.is_wrong(needed | nearby)
                self._guesser.score(_NEARBY, hit, weight=3)  # A hit saves only a few steps.
                rest = nearby if hit else rest
            if not (yield from self.is_wrong(needed | rest)):
                return 0  # Another lane has explained it.
            low, high, predicted = 0, reach, 0
            while high - low > 1:
                middle = (low + high) // 2
                part = rest & self._window(start, middle)
                if part == rest or (part != predicted and (yield from self.is_wrong(needed | part))):
                    high, rest = middle, part
                else:
                    low, predicted = middle, part
            needed, rest = needed | rest ^ predicted, predicted
        return needed

    def _window(self, start: int, count: int) -> int:
        """`count` variables of the order from place `start` on, wrapping around."""
        prefixes, stop = self._prefixes, start + count
        if stop <= self._length:
            return prefixes[stop] ^ prefixes[start]
        return prefixes[-1] ^ prefixes[start] | prefixes[stop - self._length]

    def _settle(self, probe: int) -> Task[None]:
        """Make a small probe a term, unless terms inside it account for its error."""
        if probe.bit_count() > MAX_ORDER:
            self.failures += 1
            return
        if probe.bit_count() > 2:
            faces = [probe ^ 1 << variable for variable in members(probe)]
            faces = [face for face in faces if face not in self.polynomial.coefficients]
            for face, score in zip(faces, (yield [self.base ^ face for face in faces]), strict=True):
                if self._error(face, score):
                    yield from self._settle(face)
        if probe and (yield from self.is_wrong(probe)):
            self._record(probe)

    def _record(self, term: int) -> None:
        """Make the polynomial exact at a term that has been probed, and again at the terms that contain it."""
        polynomial = self.polynomial
        for changed in (term, *polynomial.supersets(term)):
            score = self._archive.score_of(self.base ^ changed)
            assert score is not None
            if error := self._error(changed, score):
                coefficient = polynomial.coefficients.get(changed, 0.0) + error
                polynomial.set(
                    changed, coefficient if abs(coefficient) > self.precision.smallest_term else 0.0
                )
        self.changes += 1
        if (order := min(term.bit_count(), _HIGH_ORDER)) > 1:
            self._guesser.add(term)
            self.linked |= term
            self.high_terms += order == _HIGH_ORDER
            if not self.tangled and (term | polynomial.linked_to(term)).bit_count() > _NARROW[order]:
                self._wide_terms[order] += 1
                self._untested = term if self._wide_terms[order] in _TESTED else self._untested

    def _follow_up(self) -> Task[None]:
        """Make the tests and guesses that new terms call for."""
        while self._untested or self._guesser:
            if self._untested:
                term, self._untested = self._untested, 0
                self.tangled = self._wide_terms[_HIGH_ORDER] >= _TESTED[-1] or (
                    yield from self._is_high(term)
                )
                continue
            guesses = list(self._guesser.next_guesses(_GUESSES_PER_BATCH).items())
            for first in range(0, len(guesses), _GUESSES_PER_BATCH):
                yield from self._try(guesses[first : first + _GUESSES_PER_BATCH])

    def _try(self, guesses: list[tuple[int, tuple[str, int]]]) -> Task[None]:
        guesser, archive = self._guesser, self._archive
        guesses = [
            (g, kind) for g, kind in guesses if guesser.pays(kind) and archive.score_of(self.base ^ g) is None
        ]
        scores = (yield [self.base ^ guess for guess, _ in guesses]) if guesses else []
        for (guess, kind), score in zip(guesses, scores, strict=True):
            if self._error(guess, score):
                if kind[0].endswith("clique"):
                    self._record(guess)  # Its subsets were guessed before it.
                else:
                    yield from self._settle(guess)
            guesser.score(kind, guess in self.polynomial.coefficients)

    def _is_high(self, term: int) -> Task[bool]:
        """Deal all variables into six groups, parting the term's. Only a term in all six has a sixth difference."""
        groups = [0] * _HIGH_ORDER
        for place, variable in enumerate(members(term)):
            groups[place % _HIGH_ORDER] |= 1 << variable
        for variable in members(self._prefixes[-1] ^ term):
            groups[self._rng.randrange(_HIGH_ORDER)] |= 1 << variable
        probes, signs = [0], [1]
        for group in groups:
            probes, signs = probes + [probe | group for probe in probes], signs + [-sign for sign in signs]
        scores = yield [self.base ^ probe for probe in probes]
        difference = sum(sign * score for sign, score in zip(signs, scores, strict=True))
        return not abs(difference) <= 8 * self.precision.tolerance(0, max(map(abs, scores)))
