"""Problems that users bring: a Python function, or a problem of IOHexperimenter."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxbart.boa._bits import unpack
from boxbart.boa._checks import fitness_values
from boxbart.boa.problems import Problem

_BITS_PER_BATCH = 2**22
# Evaluations are handed over this often, so that a time budget holds and an interruption loses little.
_SECONDS_PER_PIECE = 0.05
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

    def __repr__(self) -> str:
        return f"Function({self.name}, {self.length}, minimize={self.minimize})"

    def evaluate_columns(self, columns: np.ndarray, start: int, stop: int) -> Iterator[np.ndarray]:
        size = _BITS_PER_BATCH // self.length
        for first in range(start, stop, size):
            strings = unpack(columns, first, min(first + size, stop))
            if self.batch:
                yield fitness_values(self.function(strings), len(strings))
            else:
                yield from self._one_by_one(strings)

    def _evaluate_one(self, ones: np.ndarray) -> float:
        string = ones.astype(np.int64)
        if self.batch:
            return float(fitness_values(self.function(string[None]), 1)[0])
        value = self.function(string)
        is_plain = isinstance(value, float | int | np.integer) and not math.isnan(value)
        return float(value if is_plain else fitness_values([value], 1)[0])

    def _one_by_one(self, strings: np.ndarray) -> Iterator[np.ndarray]:
        function, clock = self.function, time.monotonic
        values, due = [], clock() + _SECONDS_PER_PIECE
        for string in strings:
            values.append(function(string))
            if clock() >= due:
                yield fitness_values(values, len(values))
                values, due = [], clock() + _SECONDS_PER_PIECE
        if values:
            yield fitness_values(values, len(values))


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
    return function
