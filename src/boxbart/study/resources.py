"""What a job asks of a queue: its expected needs with a margin, and twice as much after each failure."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

MEMORY_MARGIN = 1.5
TIME_MARGIN = 3
# Any job may be the first on its kind of node: it then reads the libraries from a cold disk, and compiles.
START_SECONDS = 300
# Slurm's executor keeps two Snakemake processes in each allocation, and each holds the whole plan.
EXECUTOR_MEGABYTES = 2 * 300
# The threads of a job that must run alone. Snakemake grants it at most the cores that it has.
EVERY_CORE = 1024
# Threads alone do not keep other jobs out: Snakemake stops counting them if it has both --cores and --jobs, and
# --max-threads lowers them. So each job also takes one slot, and one that must run alone takes them all.
SLOTS = 1_000_000

Expected = float | Callable[[Any], float]


def needs_in(workflow: Any) -> Callable[..., dict[str, Any]]:
    """`needs` for the rules of this workflow, whose executor is known only once its jobs are planned."""
    workflow.register_resource("slots", SLOTS)
    return partial(needs, queued=lambda: not workflow.local_exec)


def needs(
    seconds: Expected,
    megabytes: Expected,
    per_input_megabyte: float = 0,
    threads: Expected = 1,
    queued: Callable[[], bool] = lambda: False,
) -> dict[str, Any]:
    """A rule's resources, as in `resources: **needs(seconds=5, megabytes=300)`.

    Each amount is a number or a function of the wildcards. `per_input_megabyte` adds memory for the inputs.
    """

    def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
        loaded = per_input_megabyte * input.size_mb if per_input_megabyte else 0
        expected = _amount(megabytes, wildcards) + loaded + (EXECUTOR_MEGABYTES if queued() else 0)
        return math.ceil(MEMORY_MARGIN * expected) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        minutes = (START_SECONDS + TIME_MARGIN * _amount(seconds, wildcards)) / 60
        return math.ceil(minutes) * 2 ** (attempt - 1)

    def slots(wildcards: Any) -> int:
        return SLOTS if _amount(threads, wildcards) >= EVERY_CORE else 1

    return {"mem_mb": mem_mb, "runtime": runtime, "slots": slots}


def _amount(expected: Expected, wildcards: Any) -> float:
    return expected(wildcards) if callable(expected) else expected
