"""Drives the loop in batches that hold no string twice, and saves and restores it.

The loop depends on nothing but its seed, its initial strings and the scores that it was given. Those are its state,
and restoring replays them. An *epoch* ends when the archive is full; the next starts afresh from the population.
"""

import math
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
_MAX_EMPTY_STEPS = 16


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
        self._archive = Archive(self.length, random.Random(f"{self._seed} {epoch}"))
        self._log, self._checksum = array("d"), 0
        self._store(initial[: len(scores)], scores)
        self._loop = Loop(self._archive, initial, self.noisy)
        self._batches = self._new_strings(self._loop.run())
        self._pending, self._answer = next(self._batches), []

    def _store(self, strings: list[int], scores: list[float]) -> None:
        archive = self._archive
        for string, score in zip(strings, scores, strict=True):
            key = archive.key(string)
            self._checksum = zlib.crc32(key, self._checksum)
            if not self.noisy:
                archive.scores[key] = score
            if score > archive.best_score:
                archive.best, archive.best_score = string, score

    def _new_strings(self, loop: Task[None]) -> Task[None]:
        """The loop's batches, less what the archive can answer, in pieces of a bounded size."""
        archive, most = self._archive, max(1, _BATCH_BITS // self.length)
        known, key, idle = archive.scores, archive.key, 0
        yield []
        batch = next(loop)
        while True:
            keys = [key(string) for string in batch]
            new = (
                batch
                if self.noisy
                else list({k: s for k, s in zip(keys, batch, strict=True) if k not in known}.values())
            )
            scores = []
            for start in range(0, len(new), most):
                scores += yield new[start : start + most]
            idle = 0 if new else idle + 1
            if idle > _MAX_EMPTY_STEPS:
                idle = 0
                yield []
            if self.length < 22 and 2 * len(known) >= 1 << self.length:
                yield from self._the_rest()
            batch = loop.send(scores if self.noisy else [known[k] for k in keys])

    def _the_rest(self) -> Task[None]:
        """Once half of all strings are known, the search would mostly repeat itself. Nearest to the best first."""
        archive = self._archive
        rest = [string for string in range(1 << self.length) if archive.key(string) not in archive.scores]
        rest.sort(key=lambda string: (string ^ archive.best).bit_count())
        for start in range(0, len(rest), 16):
            yield rest[start : start + 16]
