"""Drives the loop in batches that hold no string twice, and saves and restores it.

The loop depends on nothing but its seed, its initial strings and the scores that it was given. Those are its state,
and restoring replays them. An *epoch* ends when the archive is full; the next starts afresh from the population.
"""

import random
import zlib
from array import array
from collections.abc import Mapping

import numpy as np

from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.loop import Loop
from boxbart.boa._hybrid.strings import Task, from_matrix, to_matrix

EPOCH = 2**21  # evaluations
_BATCH_BITS = 2**21
_MAX_IDLE_STEPS = 64


class Search:
    """Call `propose`, evaluate the strings, give `observe` their scores, and repeat. Higher is better."""

    def __init__(
        self,
        length: int,
        seed: int,
        initial: np.ndarray | None = None,
        scores: np.ndarray | None = None,
        noisy: bool = False,
    ) -> None:
        """`initial` strings are evaluated first, except the leading ones whose `scores` are given."""
        self.length, self.noisy, self._seed = length, noisy, seed
        strings = [] if initial is None else from_matrix(np.asarray(initial))
        self._pending: list[int] = []
        self._answer: list[float] = []
        self._begin(0, strings, [] if scores is None else np.asarray(scores, float).tolist())

    def propose(self) -> np.ndarray:
        """The strings that await evaluation. None at all means that there was other work to do: call again."""
        if not self._pending and not self.exhausted:
            self._pending = self._batches.send(self._answer)
            self._answer = []
        return to_matrix(self._pending, self.length)

    def observe(self, scores: np.ndarray) -> None:
        if not self._pending:
            return
        self._answer = scores.tolist()
        self._log.extend(self._answer)
        self._archive.evaluations += len(scores)
        self._store(self._pending, self._answer)
        self._pending = []
        if len(self._log) >= EPOCH and not self.exhausted:
            population = self._archive.population()
            self._begin(self._epoch + 1, [string for string, _ in population], [s for _, s in population])

    @property
    def exhausted(self) -> bool:
        """Every string has been evaluated."""
        return len(self._archive.scores) >> self.length > 0

    @property
    def exact(self) -> bool:
        """The surrogate predicts new strings exactly, and its optimum has been evaluated."""
        return self._loop.surrogate is not None and self._loop.surrogate.exact

    @property
    def learning(self) -> bool:
        """The surrogate is well under way, so a best score that has not moved for long is no reason to stop."""
        surrogate = self._loop.surrogate
        if surrogate is None or surrogate.exact:
            return False
        return surrogate.promise(self._loop.parts["surrogate"].spent) > 1

    def population(self) -> tuple[np.ndarray, np.ndarray]:
        """Distinct strings at which the search came to rest, best first, and their scores."""
        population = self._archive.population()
        if self.noisy:
            population = list((dict(self._loop.generations.recommended) | dict(population)).items())
        bits = to_matrix([string for string, _ in population], self.length)
        return bits, np.array([score for _, score in population], float)

    def edges(self) -> np.ndarray:
        """The linked pairs. Each has the largest coefficient of a term that holds it, or the networks' evidence."""
        surrogate = self._loop.surrogate
        return self._loop.generations.links() if surrogate is None else surrogate.links()

    def state(self) -> dict[str, np.ndarray]:
        population, population_scores = self.population()
        return {
            "counters": np.array([self._epoch, self.noisy, self._checksum], np.int64),
            "initial": np.packbits(to_matrix(self._initial, self.length), axis=1),
            "initial_scores": np.array(self._initial_scores, float),
            "log": np.array(self._log, float),
            "population": np.packbits(population, axis=1),
            "population_scores": population_scores,
        }

    @classmethod
    def restore(cls, length: int, seed: int, arrays: Mapping[str, np.ndarray]) -> "Search":
        """Replay a state. If this code makes other choices than the one that saved it, keep its population."""

        def strings(name: str) -> list[int]:
            return from_matrix(np.unpackbits(arrays[name], axis=1, count=length))

        epoch, noisy, checksum = arrays["counters"].tolist()
        search, log = cls(length, seed, noisy=bool(noisy)), arrays["log"]
        search._begin(epoch, strings("initial"), arrays["initial_scores"].tolist())
        done = 0
        while done < len(log) and not search.exhausted:
            count = len(search.propose())
            if done + count > len(log):
                break
            search.observe(log[done : done + count])
            done += count
        if done != len(log) or search._checksum != checksum:
            search._begin(epoch + 1, strings("population"), arrays["population_scores"].tolist())
        return search

    def _begin(self, epoch: int, initial: list[int], scores: list[float]) -> None:
        self._epoch, self._initial, self._initial_scores = epoch, initial, scores
        self._archive = Archive(self.length, random.Random(f"{self._seed} {epoch}"), self.noisy)
        self._log, self._checksum = array("d"), 0
        self._store(initial[: len(scores)], scores)
        self._loop = Loop(self._archive, initial)
        self._batches = self._new_strings(self._loop.run())
        self._pending, self._answer = next(self._batches), []

    def _store(self, strings: list[int], scores: list[float]) -> None:
        for string, score in zip(strings, scores, strict=True):
            self._archive.record(string, score)
        if strings:
            self._checksum = zlib.crc32(self._archive.key(strings[-1]), self._checksum)

    def _new_strings(self, loop: Task[None]) -> Task[None]:
        """The loop's batches, less what the archive can answer."""
        archive, known, idle = self._archive, self._archive.scores, 0
        yield []
        batch = next(loop)
        while True:
            if archive.noisy:
                scores = yield from self._in_pieces(batch)
            else:
                keys = [archive.key(string) for string in batch]
                new = {key: string for key, string in zip(keys, batch, strict=True) if key not in known}
                yield from self._in_pieces(list(new.values()))
                scores = [known[key] for key in keys]
                idle = 0 if new else idle + 1
            if not batch or idle > _MAX_IDLE_STEPS:
                idle = 0
                yield []
            if 2 * len(known) >> self.length:
                yield from self._the_rest()
            batch = loop.send(scores)

    def _in_pieces(self, strings: list[int]) -> Task[list[float]]:
        scores, most = [], _BATCH_BITS // self.length
        for start in range(0, len(strings), most):
            scores += yield strings[start : start + most]
        return scores

    def _the_rest(self) -> Task[None]:
        """Once half of all strings are known, the search would mostly repeat itself. Nearest to the best first."""
        archive = self._archive
        rest = [string for string in range(1 << self.length) if archive.score_of(string) is None]
        rest.sort(key=lambda string: (string ^ archive.best).bit_count())
        for start in range(0, len(rest), 16):
            yield rest[start : start + 16]
