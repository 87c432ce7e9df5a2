"""What the optimizer's loop needs of a method: BOA by generations (`_generational`), or the search (`_adaptive`)."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from boxbart.boa._clock import Deadline
from boxbart.boa._state import Generation
from boxbart.boa.problems import Problem

# With no budget, a built-in problem's run waits this many times as long, since its optimum is known to exist.
PROVEN_OPTIMUM_PATIENCE = 64
# A user's optimum and fitness may be the same sum, added in another order.
_ROUNDING = 1e-13


def target_score(problem: Problem) -> float | None:
    """The lowest score that rounding could make of the optimum. Whole numbers that differ never pass for equal."""
    if (optimum := problem.optimum) is None:
        return None
    return (-optimum if problem.minimize else optimum) - min(_ROUNDING * abs(optimum), 0.25)


class Scored(NamedTuple):
    """Strings, eight bits to a byte, and their scores."""

    packed: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, bits: np.ndarray, scores: Any) -> "Scored":
        return cls(np.packbits(bits, axis=1, bitorder="little"), np.array(scores, np.float64))

    @classmethod
    def joined(cls, length: int, *parts: "Scored") -> "Scored":
        packed = np.concatenate([part.packed[:, : -(-length // 8)] for part in parts])
        return cls(packed, np.concatenate([part.scores for part in parts]))

    def take(self, places: Any) -> "Scored":
        return Scored(self.packed[places], self.scores[places])

    def bits(self, length: int) -> np.ndarray:
        return np.unpackbits(self.packed, axis=1, count=length, bitorder="little")


class Findings(NamedTuple):
    """A snapshot, which later steps leave alone."""

    best: np.ndarray
    score: float
    population_size: int
    population: Scored
    leaders: tuple[Scored, ...]  # where to look for the next best strings
    history: tuple[Generation, ...]
    score_error: float = 0.0
    noisy: bool = False
    exhausted: bool = False


class Saved(NamedTuple):
    """A method's state, as a checkpoint holds it."""

    numbers: dict[str, Any]
    arrays: dict[str, Any]
    history: tuple[Generation, ...]


class Method(Protocol):
    """Makes strings a batch at a time, and takes their scores in order. No budget alters its choices."""

    @property
    def evaluations(self) -> int: ...

    @property
    def generations(self) -> int:
        """How many are complete."""

    @property
    def rounds(self) -> int:
        """The generations, and any batches without a model that are worth a call of the callback."""

    @property
    def waiting(self) -> int:
        """How many strings of the batch await their scores."""

    @property
    def best_score(self) -> float: ...

    @property
    def solved(self) -> bool: ...

    def stop_reason(self) -> str | None:
        """Its own reason to stop, if it has one between batches."""

    def prepare(self, deadline: Deadline) -> None:
        """Take a step toward the next batch. It may raise `OutOfTime`."""

    def strings(self, count: int) -> np.ndarray:
        """The first `count` that are waiting, as bytes."""

    def evaluate(self, problem: Problem, count: int) -> Iterator[np.ndarray]:
        """The problem's fitness for the same strings, in pieces."""

    def accept(self, scores: np.ndarray, deadline: Deadline) -> None: ...

    def findings(self) -> Findings: ...

    def witnesses(self) -> Scored:
        """A variety of evaluated strings, the best first, by which to recognise the function again."""

    def save(self) -> Saved: ...

    def restore(self, saved: Saved) -> None: ...
