"""A user's own penalty and selection scheme: what they are given, and the checks of what they return."""

import inspect
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxbart.boa._checks import MAX_POPULATION
from boxbart.boa.selection import Selection, Tournament, Truncation

Scheme = Callable[[np.ndarray, np.random.Generator], ArrayLike]


@dataclass(frozen=True, eq=False)
class Pool:
    """A generation's mating pool, as a penalty sees it. Its arrays are copies, made when first read."""

    length: int
    generation: int  # from 1
    selection: Selection
    design_effect: float
    _rows: np.ndarray = field(repr=False)
    _scores: np.ndarray = field(repr=False)
    _members: np.ndarray = field(repr=False)
    _key: int = field(repr=False)

    @property
    def size(self) -> int:
        """How many members it has, copies included."""
        return len(self._members)

    def __len__(self) -> int:
        return self.size

    @property
    def population(self) -> int:
        """How many individuals it was selected from."""
        return len(self._scores)

    @cached_property
    def indices(self) -> np.ndarray:
        """Each member's place in the population."""
        return self._members.astype(np.int64)

    @cached_property
    def copies(self) -> np.ndarray:
        """For each individual of the population, how often it was selected."""
        return np.bincount(self._members, minlength=self.population)

    @cached_property
    def fitness(self) -> np.ndarray:
        """Of each member. Higher is better: it is negated when minimising."""
        return self._scores[self._members]

    @cached_property
    def bits(self) -> np.ndarray:
        """A row of zeros and ones for each member."""
        packed = self._rows[self._members].view(np.uint8)
        return np.unpackbits(packed, axis=1, count=self.length, bitorder="little").astype(np.int64)

    @cached_property
    def rng(self) -> np.random.Generator:
        """Seeded by the run's seed and the generation."""
        return _generator(self._key)


Penalty = Callable[[Pool], float]


@dataclass(frozen=True, repr=False)
class CustomSelection(Selection):
    """`function(fitness, rng)` as a selection scheme."""

    function: Scheme

    def __post_init__(self) -> None:
        require_arguments("selection", self.function, "fitness", "rng")

    def __repr__(self) -> str:
        return f"the selection {name_of(self.function)}"

    @property
    def min_population(self) -> int:
        owner = getattr(self.function, "__self__", self.function)
        return getattr(owner, "min_population", 2)

    def select_with_key(self, fitness: np.ndarray, key: int) -> np.ndarray:
        count = len(fitness)
        try:
            returned = self.function(fitness.copy(), _generator(key))
        except Exception as error:
            error.add_note(f"Raised by {self}, on a population of {count:,}")
            raise
        members = np.asarray(returned)
        if members.ndim != 1 or not 1 <= len(members) <= MAX_POPULATION:
            got = f"an array of shape {members.shape}" if members.ndim else repr(returned)
            raise ValueError(
                f"{self} must return a list of 1 to {MAX_POPULATION:,} indices, "
                f"but from a population of {count:,} it returned {got}"
            )
        if members.dtype.kind not in "iu":
            hint = "; np.flatnonzero turns a mask into indices" if members.dtype == bool else ""
            raise TypeError(f"{self} must return indices, which are integers, not {members.dtype}{hint}")
        if len(outside := members[(members < 0) | (members >= count)]):
            raise ValueError(f"{self} must return indices from 0 to {count - 1:,}, not {outside[0]}")
        return members.astype(np.uint32)


def as_selection(selection: Any) -> Selection:
    """Ours as they are; anything else through its `select` method, or else as a function."""
    is_ours = isinstance(selection, Tournament | Truncation) and type(selection).select is Selection.select
    if is_ours or isinstance(selection, CustomSelection):
        return selection
    function = getattr(selection, "select", selection)
    if isinstance(selection, type) or not callable(function):
        raise TypeError(
            "selection must be Tournament(size), Truncation(fraction) or a function of (fitness, rng), "
            f"not {selection!r}"
        )
    return CustomSelection(function)


def checked_factor(penalty: Penalty, pool: Pool) -> float:
    try:
        factor = penalty(pool)
    except Exception as error:
        error.add_note(f"Raised by the penalty {name_of(penalty)}, in generation {pool.generation}")
        raise
    is_number = isinstance(factor, numbers.Real) and not isinstance(factor, bool)
    if not is_number or not 0 <= factor < math.inf:
        raise (ValueError if is_number else TypeError)(
            f"the penalty {name_of(penalty)} must return one finite number from 0 up, "
            f"but in generation {pool.generation} it returned {factor!r}"
        )
    return float(factor)


def require_arguments(role: str, function: Callable[..., Any], *names: str) -> None:
    """Refuse a wrong signature now, and not after a first generation of costly evaluations."""
    try:
        inspect.signature(function).bind(*names)
    except TypeError as error:
        raise TypeError(f"the {role} {name_of(function)} must take ({', '.join(names)}): {error}") from None
    except ValueError:
        pass  # Some compiled functions have no signature.


def name_of(function: Any) -> str:
    if isinstance(function, partial):
        return name_of(function.func)
    if inspect.ismethod(function):
        return f"{name_of(function.__self__)}.{function.__name__}"
    return getattr(function, "__name__", type(function).__name__)


def _generator(key: int) -> np.random.Generator:
    return np.random.default_rng(key % 2**64)
