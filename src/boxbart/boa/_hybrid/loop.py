"""The loop: climb once, then share the evaluations among the parts of the search by how well each is doing."""

import math

from boxbart.boa._hybrid.annealing import Annealing
from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.climbing import Climber
from boxbart.boa._hybrid.mixing import Pyramid
from boxbart.boa._hybrid.sampling import Generations
from boxbart.boa._hybrid.strings import Task
from boxbart.boa._hybrid.surrogate import Surrogate

_TURN = 16
_REPEAT_COST = 0.05


class Part:
    def __init__(self, name, task: Task[None]) -> None:
        self.name, self._task = name, task
        self._batch = None
        self.spent = 0.0
        self.due = 0.0
        self.last_success = -math.inf
        self.successes = 0
        self.best = -math.inf

    def take_turn(self, archive: Archive) -> Task[float]:
        if self._batch is None:
            self._batch = next(self._task)
        start = self.spent
        while self.spent < start + _TURN:
            evaluations, best_score = archive.evaluations, archive.best_score
            scores = yield self._batch
            self.spent += archive.evaluations - evaluations + _REPEAT_COST * (1 + len(scores))
            if archive.best_score > best_score:
                self.last_success = self.spent
                self.successes += 1
            self._batch = self._task.send(scores)
        return self.spent - start


class Loop:
    def __init__(self, archive: Archive, initial: list[int], noisy: bool) -> None:
        self._archive, self._initial, self._noisy = archive, initial, noisy
        self.surrogate: Surrogate | None = None
        self.generations = Generations(archive)
        self.parts = []

    def run(self) -> Task[None]:
        archive = self._archive
        yield from self._find_feasible()
        if self._noisy:
            yield from self.generations.run()
        climber = Climber(archive)
        yield from climber.open()
        self.opening = archive.evaluations
        self.surrogate = Surrogate(archive)
        parts = self.parts = [
            Part("climb", climber.run()),
            Part("model", self.surrogate.run()),
            Part("mix", Pyramid(archive).run()),
            Part("anneal", Annealing(archive).run()),
            Part("boa", self.generations.run()),
        ]
        while True:
            weights = self._weights()
            for part, weight in zip(parts, weights, strict=True):
                part.due += _TURN * weight / max(weights)
                if part.due >= _TURN:
                    part.due -= yield from part.take_turn(archive)

    def _weights(self) -> list[float]:
        length = self._archive.length
        climb, model, mix, anneal, boa = self.parts
        surrogate = self.surrogate
        swept = surrogate.prober.swept
        allowance = 100 + 2 * length + 100 * swept + 0.6 * swept**2
        promising = model.spent < allowance and surrogate.streak < 300 + model.spent / 4
        leader = max((mix, anneal, boa), key=lambda p: 2 ** (8 * p.last_success / (p.spent + 1)))
        return [
            30 if climb.spent - climb.last_success < 3 * length else 0.5 if climb.spent < length else 0.05,
            0 if surrogate.hopeless else 20 if promising else 0.05,
            1.0 if leader is mix else 0.3,
            1.0 if leader is anneal else 0.3,
            0 if promising and not surrogate.hopeless else 1.0 if leader is boa else 0.1,
        ]

    def _find_feasible(self) -> Task[None]:
        """Evaluate the initial strings. Until one is feasible, draw strings with ever fewer ones, or zeros."""
        archive = self._archive
        length, rng = archive.length, archive.rng
        starts = self._initial or [rng.getrandbits(length)]
        for string, score in zip(starts, (yield starts), strict=True):
            archive.keep(string, score)
        while archive.best_score == -math.inf:
            sparse = rng.getrandbits(length)
            while archive.best_score == -math.inf and sparse:
                yield [sparse, sparse ^ (1 << length) - 1]
                if not (sparse := sparse & rng.getrandbits(length)):
                    yield [0, (1 << length) - 1]
            yield []
