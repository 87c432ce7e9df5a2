"""What an experiment declares, so that the workflow can plan, run and store it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict


class Cell(BaseModel):
    """One experimental setting. Its fields become columns. Validators get the `Config` as their context."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    def problem_settings(self) -> dict[str, Any]:
        """What identifies the problem. Cells that agree on it see the same instance in each replicate."""
        raise NotImplementedError

    def input_files(self) -> tuple[str, ...]:
        """Files that a run reads, and that the workflow makes."""
        return ()

    def user_files(self) -> tuple[Path, ...]:
        """Files that the user's code reads, as the config declares them."""
        return ()

    def missing_library(self) -> str | None:
        """A library that a run needs and that is not installed. Such a cell is left out of the plan."""
        return None

    def seed_settings(self) -> dict[str, Any]:
        """What a run's seed is hashed from. Without the defaults, a setting added later changes no seed."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def late_modules(self) -> tuple[str, ...]:
        """Code that a run loads by name, as `module:name`: ours, the user's or a library's."""
        return ()

    def columns(self) -> dict[str, Any]:
        """The settings as they are stored: nested ones as JSON text."""
        return {
            name: json.dumps(value, sort_keys=True) if isinstance(value, dict | list) else value
            for name, value in self.model_dump(mode="json").items()
        }


class Cost(NamedTuple):
    """What one replicate of a cell is expected to need."""

    seconds: float
    megabytes: float
    threads: int = 1


@dataclass(frozen=True)
class Experiment:
    """Functions are named as `module:function`, so that planning imports no algorithm."""

    name: str
    cell: type[Cell]
    generate: str
    """(problem settings, seed) -> a JSON-like recipe that makes the instance again."""
    run: str
    """(cell, recipe, seed) -> rows, each a dict with the keys of `results`."""
    results: Mapping[str, type]
    """The measured columns: int, float, bool or str. Any may be None."""
    cost: Callable[[Any], Cost]

    @property
    def stage(self) -> str:
        """Which of the rules `boa_runs`, `xbart_runs` and `benchmark_runs` runs it."""
        package = self.run.split(".")[2]
        return {"boa": "boa", "benchmarks": "benchmark"}.get(package, "xbart")
