"""What a job asks of a queue: its expected needs with a margin, and twice as much after each failure."""

import math
from collections.abc import Callable
from typing import Any

MEMORY_MARGIN = 1.5
TIME_MARGIN = 3
# Any job may be the first on its kind of node: it then reads the libraries from a cold disk, and compiles.
START_SECONDS = 300

Expected = float | Callable[[Any], float]


def needs(seconds: Expected, megabytes: Expected, per_input_megabyte: float = 0) -> dict[str, Any]:
    """A rule's resources, as in `resources: **needs(seconds=5, megabytes=300)`.

    Each amount is a number or a function of the wildcards. `per_input_megabyte` adds memory for the inputs.
    """

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        loaded = per_input_megabyte * input.size_mb if per_input_megabyte else 0
        return math.ceil(MEMORY_MARGIN * (_amount(megabytes, wildcards) + loaded)) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        minutes = (START_SECONDS + TIME_MARGIN * _amount(seconds, wildcards)) / 60
        return math.ceil(minutes) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def _amount(expected: Expected, wildcards: Any) -> float:
    return expected(wildcards) if callable(expected) else expected
