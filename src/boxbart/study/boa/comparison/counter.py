"""The one stop rule, and the one way of counting: a string costs an evaluation the first time only."""

import math
from typing import Any

import numpy as np

from boxbart.study.boa.black_box import RunOver
from boxbart.study.boa.comparison.cells import CALLS_PER_EVALUATION
from boxbart.study.boa.comparison.instance import Instance


class Counter:
    """Ends the run at the first optimal string, at the cap, or when repeats have used up the calls."""

    def __init__(self, instance: Instance, cap: int) -> None:
        self._fitness, self._cap = instance.fitness, cap
        # A fitness may be the optimum, added in another order.
        self._target = math.inf if instance.optimum is None else instance.optimum - 1e-9
        self._known: dict[bytes, float] = {}
        self._calls, self._best = 0, -math.inf
        self._max_calls = CALLS_PER_EVALUATION * cap

    def score(self, string: np.ndarray) -> float:
        bits = string.astype(np.int8)
        key = bits.tobytes()
        self._calls += 1
        if (value := self._known.get(key)) is None:
            value = self._known[key] = self._fitness(bits)
            if value > self._best:
                self._best = value
            if value >= self._target or len(self._known) >= self._cap:
                raise RunOver
        if self._calls >= self._max_calls:
            raise RunOver
        return value

    def outcome(self) -> dict[str, Any]:
        return {
            "evaluations": len(self._known),
            "calls": self._calls,
            "best": self._best,
            "solved": self._best >= self._target,
        }
