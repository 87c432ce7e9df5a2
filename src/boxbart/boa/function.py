"""Problems that users bring: a Python function, or a problem of IOHexperimenter."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxbart.boa._bits import row_words, unpack_bytes
from boxbart.boa._checks import EditWatch, fitness_values
from boxbart.boa.problems import Problem, Scrambled

_BITS_PER_BATCH = 2**22
# Evaluations are handed over this often, so that a time budget holds and an interruption loses little.
SECONDS_PER_PIECE = 0.05
# For some sizes and instances of these, ioh 0.4 states an optimum that many strings beat.
_MISSTATED_OPTIMA = ("MIS", "ConcatenatedTrap")


class Function(Problem):
    """Maximise `function`, which takes one array of zeros and ones, or with `batch=True` a matrix of them.

    A run stops as solved once it reaches `optimum`. `linkage` serves only to measure the model's accuracy.
    """

    def __init__(
        self,
        function: Callable[[np.ndarray], Any],
        length: int,
        *,
        batch: bool = False,
        minimize: bool = False,
        optimum: float | None = None,
        linkage: ArrayLike | None = None,
    ) -> None:
        if not callable(function):
            raise TypeError(f"function must be callable, not {function!r}")
        super().__init__(length, minimize=minimize, optimum=optimum, linkage=linkage)
        self.function, self.batch = function, batch
        self.name = getattr(function, "__name__", type(function).__name__)
        self.edits = EditWatch()
        self.is_named_exactly = False  # so that a checkpoint need not test it

    def __repr__(self) -> str:
        return f"Function({self.name}, {self.length}, minimize={self.minimize})"

    def evaluate_columns(self, columns: np.ndarray, start: int, stop: int) -> Iterator[np.ndarray]:
        size = _BITS_PER_BATCH // self.length
        for first in range(start, stop, size):
            yield from self.evaluate_strings(unpack_bytes(columns, first, min(first + size, stop)))

    def evaluate_strings(self, bits: np.ndarray) -> Iterator[np.ndarray]:
        """The fitness of each row, in pieces. The function gets int64, so that its arithmetic cannot overflow."""
        function, strings = self.function, bits.astype(np.int64)
        if self.batch:
            values = function(strings)
            self.edits.check(bits, strings)
            yield self._checked(values, len(bits))
            return
        clock, start = time.monotonic, 0
        while start < len(bits):
            values, due = [], clock() + SECONDS_PER_PIECE
            for string in strings[start:]:
                values.append(function(string))
                if clock() >= due:
                    break
            piece, start = slice(start, start + len(values)), start + len(values)
            self.edits.check(bits[piece], strings[piece])
            yield self._checked(values, len(values))

    def _checked(self, values: Any, count: int) -> np.ndarray:
        return fitness_values(values, count, self.optimum)

    def _evaluate_one(self, ones: np.ndarray) -> float:
        string = ones.astype(np.int64)
        if self.batch:
            return float(fitness_values(self.function(string[None]), 1)[0])
        value = self.function(string)
        is_plain = isinstance(value, float | int | np.integer) and not math.isnan(value)
        return float(value if is_plain else fitness_values([value], 1)[0])


def evaluate_strings(problem: Problem, bits: np.ndarray) -> Iterator[np.ndarray]:
    """The fitness of each row of a small matrix of bytes, in pieces."""
    if isinstance(problem, Function):
        return problem.evaluate_strings(bits)
    columns = np.zeros((problem.length, 8 * row_words(len(bits))), np.uint8)
    columns[:, : -(-len(bits) // 8)] = np.packbits(bits, axis=0, bitorder="little").T
    return problem.evaluate_columns(columns.view(np.uint64), 0, len(bits))


def is_rounding(first: float, second: float, others: np.ndarray) -> bool:
    """Whether two values of one string differ by no more than arithmetic in another order would make them.

    Single precision is allowed for, but only where that is tiny beside the spread of the `others`' values.
    """
    if first == second or not (math.isfinite(first) and math.isfinite(second)):
        return first == second
    typical = float(np.median(others)) if len(others) else first
    size, spread = max(abs(first), abs(typical)), float(np.ptp(others)) if len(others) else 0.0
    return abs(first - second) <= max(1e-13 * size, min(1e-6 * size, 1e-5 * spread))


def users_function(problem: Problem) -> Function | None:
    """The function behind a problem, unless it is built in or has none."""
    while isinstance(problem, Scrambled):
        problem = problem.problem
    return problem if isinstance(problem, Function) else None


def has_proven_optimum(problem: Problem) -> bool:
    """A built-in problem's optimum is certainly there to be found. A user's may be out of reach."""
    return problem.optimum is not None and type(problem) is not Problem and users_function(problem) is None


def as_problem(problem: Any) -> Problem:
    if isinstance(problem, Problem):
        return problem
    ioh = sys.modules.get("ioh")
    if ioh and isinstance(problem, ioh.problem.IntegerSingleObjective):
        return _from_ioh(problem)
    raise TypeError(
        f"{problem!r} is not a problem; wrap a fitness function as boa.Function(function, length)"
    )


def _from_ioh(problem: Any) -> Function:
    about = problem.meta_data
    if set(problem.bounds.lb) != {0} or set(problem.bounds.ub) != {1}:
        raise ValueError(f"the variables of {about.name} must have the bounds 0 and 1")
    known = math.isfinite(problem.optimum.y) and about.name not in _MISSTATED_OPTIMA
    function = Function(
        problem,
        about.n_variables,
        batch=True,
        minimize=about.optimization_type.name == "MIN",
        optimum=problem.optimum.y if known else None,
    )
    function.name = f"{about.name} {about.instance}"
    function.is_named_exactly = True
    return function
