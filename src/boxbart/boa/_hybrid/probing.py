"""Learning the surrogate's terms from strings that it predicts wrongly.

A *probe* is a set of flips from the base string. If the surrogate mispredicts it, it holds an unknown term, which
bisection isolates in about log2(length) evaluations for each variable. Terms that resemble known ones are guessed
instead, at one evaluation each, for as long as that kind of guess pays.
"""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.polynomial import MAX_ORDER, Polynomial
from boxbart.boa._hybrid.strings import Task, members, side_by_side

_LANES = 4
_GUESSES_PER_BATCH = 8
# A kind of guess may miss this often for each hit: about what bisection would have cost.
_MISSES_PER_HIT = 8
_HIGH_ORDER, _LARGEST_BLOCK = 6, 10

Kind = tuple[str, int]


class Prober:
    def __init__(self, archive: Archive, base: int, base_score: float) -> None:
        self._archive, self._rng, self._length = archive, archive.rng, archive.length
        self.base, self._base_score = base, base_score
        self.polynomial = Polynomial(self._length)
        self.swept = 0  # variables whose terms with the earlier ones have been looked for
        self.changes = 0  # to the polynomial
        self.failures = 0  # probes that were infeasible, or held a term of too high an order
        self.high_terms: set[int] = set()
        self.tangled_terms: set[int] = (
            set()
        )  # high ones that overlap others, so that their number may explode
        self.tolerance = 0.0
        self._order = self._rng.sample(range(self._length), self._length)
        self._places = {variable: place for place, variable in enumerate(self._order)}
        self._prefixes = list(accumulate((1 << variable for variable in self._order), initial=0))
        self._measured: dict[int, float] = {}  # the score of each term's own probe
        self._guesses: list[tuple[int, int, Kind]] = []
        self._guessed: set[int] = set()
        self._hits: Counter[Kind] = Counter()
        self._misses: Counter[Kind] = Counter()

    def measure_singles(self) -> Task[None]:
        singles = [1 << variable for variable in range(self._length)]
        scores = yield [self.base ^ single for single in singles]
        self.tolerance = _rounding_error(np.array([self._base_score, *scores]))
        for single, score in zip(singles, scores, strict=True):
            if self._error(single, score):
                self._record(single, score)

    def sweep(self) -> Task[None]:
        """Take the variables in turn, and explain each one's flip on top of all the earlier ones."""

        def visit(place: int) -> Task[None]:
            yield from self._visit(place)
            self.swept += 1

        yield from self.in_lanes(map(visit, range(self._length)))

    def _visit(self, place: int) -> Task[bool]:
        return self.explain(self._prefixes[place + 1], 1 << self._order[place], place + 1)

    def in_lanes(self, tasks: Iterator[Task[object]]) -> Task[None]:
        """Run the tasks side by side. They wait while there are guesses, which may save them the trouble."""
        lanes = side_by_side(tasks, lambda: min(_LANES + self._length // 64, 32))
        try:
            batch = next(lanes)
            while True:
                batch = lanes.send((yield batch))
                yield from self._try_guesses()
        except StopIteration:
            yield from self._try_guesses()

    def explain(self, probe: int, suspect: int = 0, reach: int = 0, most: int = 1 << 30) -> Task[bool]:
        """Add terms until the probe is predicted. Returns whether it was predicted from the start."""
        start = 0 if suspect else self._rng.randrange(self._length)
        found = 0
        while found < most and (yield from self._is_wrong(probe)):
            failures = self.failures
            term = yield from self._isolate(probe, suspect, start, reach or self._length)
            yield from self._settle(term)
            found += 1
            if self.failures > failures:
                break
            if self._guesses:
                yield []  # lets them go first
            if term and not suspect:
                # If the sweep missed this term because another cancelled it, that one shows now.
                yield from self._visit(max(self._places[variable] for variable in members(term)))
        return not found

    def _error(self, probe: int, score: float) -> float:
        """The score less the prediction, or 0 if that is only rounding or cannot be known."""
        error = score - self._base_score - self.polynomial(probe)
        if not math.isfinite(error):
            self.failures += 1
            return 0.0
        return error if abs(error) > self.tolerance else 0.0

    def _is_wrong(self, probe: int) -> Task[bool]:
        if (score := self._archive.scores.get(self._archive.key(self.base ^ probe))) is None:
            (score,) = yield [self.base ^ probe]
        return bool(self._error(probe, score))

    def _window(self, start: int, count: int) -> int:
        """`count` variables of the random order from place `start` on, wrapping around."""
        prefixes, stop = self._prefixes, start + count
        if stop <= self._length:
            return prefixes[stop] ^ prefixes[start]
        return prefixes[-1] ^ prefixes[start] | prefixes[stop - self._length]

    def _isolate(self, probe: int, needed: int, start: int, reach: int) -> Task[int]:
        """Shrink a mispredicted probe. The shortest mispredicted prefix of the rest ends in a needed variable."""
        rest = probe & ~needed
        while rest and needed.bit_count() <= MAX_ORDER:
            if needed and (yield from self._is_wrong(needed)):
                break
            if needed.bit_count() > 1 and self._pays(kind := ("nearby", 0)):
                nearby = rest & self._linked_to_any(needed)
                if nearby and nearby != rest:
                    hit = yield from self._is_wrong(needed | nearby)
                    self._hits[kind] += hit
                    self._misses[kind] += 3 * (not hit)
                    rest = nearby if hit else rest
            if not (yield from self._is_wrong(needed | rest)):
                return 0  # another lane has explained it
            low, high, right = 0, reach, 0
            while high - low > 1:
                middle = (low + high) // 2
                part = rest & self._window(start, middle)
                if part == rest or (part != right and (yield from self._is_wrong(needed | part))):
                    high, rest = middle, part
                else:
                    low, right = middle, part
            needed, rest = needed | rest ^ right, right
        return needed

    def _settle(self, probe: int) -> Task[None]:
        """Make a small probe a term, unless terms inside it account for its error."""
        if probe.bit_count() > MAX_ORDER:
            self.failures += 1
            return
        if probe.bit_count() > 2:
            faces = [probe ^ 1 << variable for variable in members(probe)]
            faces = [face for face in faces if face not in self._measured]
            for face, score in zip(faces, (yield [self.base ^ face for face in faces]), strict=True):
                if self._error(face, score):
                    yield from self._settle(face)
        (score,) = yield [self.base ^ probe]
        if probe and self._error(probe, score):
            self._record(probe, score)

    def _record(self, term: int, score: float) -> None:
        """Make the polynomial exact at this term, and again at the terms that contain it."""
        polynomial = self.polynomial
        self._measured[term] = score
        self.changes += 1
        for changed in (term, *polynomial.supersets(term)):
            if error := self._error(changed, self._measured[changed]):
                coefficient = polynomial.coefficients.get(changed, 0.0) + error
                if abs(coefficient) <= self.tolerance:
                    coefficient = 0.0
                    del self._measured[changed]
                    self.high_terms.discard(changed)
                    self.tangled_terms.discard(changed)
                polynomial.set(changed, coefficient)
        if term.bit_count() >= _HIGH_ORDER and term in self._measured:
            self.high_terms.add(term)
            if (term | self._linked_to_any(term)).bit_count() > _LARGEST_BLOCK:
                self.tangled_terms.add(term)
        if term.bit_count() > 1:
            for kind, guess in self._lookalikes(term):
                if guess not in self._guessed and guess not in self._measured and self._pays(kind):
                    self._guessed.add(guess)
                    heapq.heappush(self._guesses, (guess.bit_count(), guess, kind))

    def _lookalikes(self, term: int) -> Iterator[tuple[Kind, int]]:
        """Terms that may exist since this one does, each with the kind of reason."""
        neighbours, variables = self.polynomial.neighbours, members(term)
        order = len(variables)
        if not term & 1:
            yield ("shifted", order), term >> 1
        if term.bit_length() < self._length:
            yield ("shifted", order), term << 1
        if order == 2 and (self._pays(("triangle", 1)) or self._pays(("triangle", 2))):
            for one, other in (variables, variables[::-1]):
                for third in members(neighbours[other] & ~neighbours[one] & ~term):
                    shared = (neighbours[one] & neighbours[third]).bit_count()
                    yield ("triangle", min(shared, 2)), 1 << one | 1 << third
        if order == MAX_ORDER:
            return
        linked_to_all = -1
        for variable in variables:
            linked_to_all &= neighbours[variable]
        if self._pays(("full clique", order)) or self._pays(("clique", order)):
            for extra in members(linked_to_all):
                guess = term | 1 << extra
                full = all(guess ^ 1 << variable in self._measured for variable in variables)
                yield ("full clique" if full else "clique", order), guess
        if self._pays(("union", order)):
            for extra in members(self._linked_to_any(term) & ~linked_to_all):
                guess = term | 1 << extra
                if any(guess ^ 1 << variable in self._measured for variable in variables) and order > 2:
                    yield ("union", order), guess

    def _linked_to_any(self, variables: int) -> int:
        linked = 0
        for variable in members(variables):
            linked |= self.polynomial.neighbours[variable]
        return linked & ~variables

    def _pays(self, kind: Kind) -> bool:
        worth = self._length.bit_length() - 3 if kind[0] in ("shifted", "triangle") else _MISSES_PER_HIT
        return self._misses[kind] < worth * (self._hits[kind] + 1) + 4 + self.changes // 128

    def _try_guesses(self) -> Task[None]:
        while self._guesses:
            order, batch = self._guesses[0][0], []
            while self._guesses and self._guesses[0][0] == order and len(batch) < _GUESSES_PER_BATCH:
                _, guess, kind = heapq.heappop(self._guesses)
                if not self._pays(kind):
                    self._guessed.remove(guess)
                elif guess not in self._measured:
                    batch.append((guess, kind))
            scores = yield [self.base ^ guess for guess, _ in batch]
            for (guess, kind), score in zip(batch, scores, strict=True):
                if self._error(guess, score):
                    if "clique" in kind[0]:
                        self._record(guess, score)
                    else:
                        yield from self._settle(guess)
                (self._hits if guess in self._measured else self._misses)[kind] += 1


def _rounding_error(scores: np.ndarray) -> float:
    """How far a prediction may be off through rounding alone, judged by scores near the base string."""
    scores = scores[np.isfinite(scores)]
    size, spread = np.abs(scores).max(), np.ptp(scores)
    with np.errstate(over="ignore"):
        single_precision = (scores.astype(np.float32) == scores).all() and (scores * 256 % 1).any()
    return float(max(1e-9 * spread, size * (1e-5 if single_precision else 1e-12)))
