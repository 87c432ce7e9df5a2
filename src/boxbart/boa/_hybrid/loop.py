"""The loop: climb once, then let the parts of the search take turns, each as often as its record deserves."""

import bisect
import math
import statistics

from boxbart.boa._hybrid.annealing import anneal
from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.climbing import Climber
from boxbart.boa._hybrid.mixing import Pyramid
from boxbart.boa._hybrid.packing import pack
from boxbart.boa._hybrid.sampling import Generations
from boxbart.boa._hybrid.strings import Task
from boxbart.boa._hybrid.surrogate import Surrogate

_TURN = 16  # evaluations
# What a string that the archive answers counts for, so that a part which only repeats itself gives way.
_REPEAT_COST = 0.1
# BOA's tables over pairs of variables take 48 bytes each.
_LONGEST_FOR_BOA = 2000
_NOISE_DRAWS = 8


class Part:
    """One way of searching, with its record."""

    def __init__(self, name: str, task: Task[None]) -> None:
        self.name, self._task = name, task
        self._batch: list[int] | None = None
        self.finished = False
        self.credit = 0.0  # evaluations that it may spend
        self.spent = 0.0
        self.successes = 0  # turns in which it raised the best score of all
        self.last_success = 0.0  # what it had spent by then
        self._record = [(0.0, -math.inf)]  # what it had spent at each new best score of its own

    def best_within(self, spent: float) -> float:
        return self._record[bisect.bisect(self._record, (spent, math.inf)) - 1][1]

    def take_turn(self, archive: Archive) -> Task[None]:
        start, best_score = self.spent, archive.best_score
        try:
            self._batch = next(self._task) if self._batch is None else self._batch
            while self.spent < start + _TURN:
                evaluations = archive.evaluations
                scores = yield self._batch
                self.spent += max(archive.evaluations - evaluations, _REPEAT_COST * (1 + len(scores)))
                if scores and max(scores) > self._record[-1][1]:
                    self._record.append((self.spent, max(scores)))
                self._batch = self._task.send(scores)
        except StopIteration:
            self.finished = True
        self.credit -= self.spent - start
        if archive.best_score > best_score:
            self.successes, self.last_success = self.successes + 1, self.spent


class Loop:
    def __init__(self, archive: Archive, initial: list[int], noisy: bool) -> None:
        self._archive, self._initial, self._noisy = archive, initial, noisy
        self.surrogate: Surrogate | None = None
        self.generations = Generations(archive)
        self.parts: dict[str, Part] = {}

    def run(self) -> Task[None]:
        archive = self._archive
        yield from self._start()
        if self._noisy and (yield from self._noise_hides_flips()):
            yield from self.generations.run()  # Only a population can average the noise out.

        climber = Climber(archive)
        yield from climber.open()
        tasks = {"climb": climber.run(), "mix": Pyramid(archive).run(), "anneal": anneal(archive)}
        if archive.length <= _LONGEST_FOR_BOA:
            tasks["boa"] = self.generations.run()
        if not self._noisy and archive.best_score < math.inf:
            self.surrogate = Surrogate(archive)
            tasks |= {"surrogate": self.surrogate.run(), "pack": pack(archive)}
        self.parts = {name: Part(name, task) for name, task in tasks.items()}

        while True:
            shares = {part: self._share(part) for part in self.parts.values() if not part.finished}
            largest = max(shares.values())
            for part, share in shares.items():
                part.credit += _TURN * share / largest
                if part.credit >= _TURN:
                    yield from part.take_turn(archive)

    def _share(self, part: Part) -> float:
        """The part's claim on the next evaluations, beside the others' claims."""
        length, surrogate = self._archive.length, self.surrogate
        promise = 0.0 if surrogate is None else surrogate.promise(self.parts["surrogate"].spent)
        match part.name:
            case "surrogate":
                assert surrogate is not None
                return 0 if surrogate.hopeless else promise or 0.08 / (1 + part.spent / (200 * length))
            case "climb":
                idle = (part.spent - part.last_success) / length
                return (
                    0.07 + min((1 + part.successes) ** 2 / 16, 3) / (1 + idle / (1 + part.successes / 4)) ** 2
                )
            case "pack":
                return 0 if promise else 2 if part.successes else 0.1
            case "boa":
                return 0 if promise else 0.02 + self._lead(part)
            case "anneal":
                return 0.12 + self._lead(part)
        return 0.12 + max(self._lead(part), 1 - part.spent / (50 * length))

    def _lead(self, part: Part) -> float:
        """Half for the best score among the parts that restart, and half for the best at equal evaluations."""
        rivals = [self.parts[name] for name in ("mix", "anneal", "boa") if name in self.parts]
        rivals.remove(part)
        leads = all(part.best_within(math.inf) > rival.best_within(math.inf) for rival in rivals)
        quicker = all(part.best_within(rival.spent) > rival.best_within(part.spent) for rival in rivals)
        return (leads + quicker) / 2

    def _start(self) -> Task[None]:
        """Evaluate the initial strings. Until one is feasible, draw strings with ever fewer ones, or zeros."""
        archive = self._archive
        length, rng, ones = archive.length, archive.rng, (1 << archive.length) - 1
        starts = self._initial or [rng.getrandbits(length)]
        for score, string in sorted(zip((yield starts), starts, strict=True)):
            archive.keep(string, score, share=bool(self._initial))
        sparse = 0
        while archive.best_score == -math.inf:
            sparse = (sparse or ones) & rng.getrandbits(length)
            yield [sparse, sparse ^ ones]

    def _noise_hides_flips(self) -> Task[bool]:
        archive = self._archive
        string = archive.best
        flips = [1 << archive.rng.randrange(archive.length) for _ in range(_NOISE_DRAWS)]
        again = yield [string] * _NOISE_DRAWS
        flipped = yield [string ^ flip for flip in flips]
        effect = statistics.median(abs(one - other) for one, other in zip(again, flipped, strict=True))
        return not effect > 3 * (max(again) - min(again))
