"""An optimizer on a family of problems, as the setting of an experiment."""

import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from boxbart.study.boa.named_code import Code
from boxbart.study.experiment import Cell
from boxbart.study.freshness.modules import is_missing
from boxbart.study.programs import find_program

TRAP_ORDER, STEP_TRAP_ORDER, STEP, NK_NEIGHBOURS = 5, 7, 2, 4
# Repeats are free, so an optimizer that is stuck must be stopped by something else.
CALLS_PER_EVALUATION = 10
IN_GOLDMANS_PROGRAM = ("trap", "step_trap", "hiff", "nk", "spin_glass", "max_sat")

_PACKAGE = "boxbart.study.boa.comparison"
_LENGTHS = {
    "trap": range(10, 1001, TRAP_ORDER),
    "step_trap": range(14, 1001, STEP_TRAP_ORDER),
    "hierarchical_trap": [3**levels for levels in range(2, 7)],
    "hiff": [2**levels for levels in range(3, 10)],
    "spin_glass": [side**2 for side in range(3, 21)],
    # The lattices need a square, and the stated optimum of ConcatenatedTrap a multiple of five.
    "pbo": [25, 100, 225, 400, 625],
}


class ComparisonCell(Cell):
    family: Literal[
        "trap",
        "step_trap",
        "hierarchical_trap",
        "hiff",
        "nk",
        "spin_glass",
        "max_sat",
        "max_cut",
        "knapsack",
        "pbo",
    ]
    number: int | None = Field(default=None, ge=1, le=25)
    """Which of IOHexperimenter's problems, in the family `pbo`."""
    length: int = Field(ge=8, le=1000)
    optimizer: Literal["boa", "gomea", "p3", "hill_climber", "annealer"]
    max_evaluations: int = Field(ge=1, le=10**7)
    version: str | None = None
    """That of P3's program, looked up."""
    program: Path | None = Field(default=None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _find_program(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if settings.get("optimizer") != "p3":
            return settings
        return settings | find_program("hboa_binary", getattr(info.context, "hboa_binary", None))

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if (self.family == "pbo") != (self.number is not None):
            raise ValueError("the family 'pbo' needs a number, and no other takes one")
        if self.length not in (lengths := _LENGTHS.get(self.family, [self.length])):
            nearest = min(lengths, key=lambda length: abs(math.log(length / self.length)))
            raise ValueError(f"length {self.length} does not suit {self.family!r}; the nearest is {nearest}")
        if self.optimizer == "p3" and self.family not in IN_GOLDMANS_PROGRAM:
            raise ValueError(f"P3's program has no {self.family}, only {', '.join(IN_GOLDMANS_PROGRAM)}")
        return self

    @property
    def problem_code(self) -> Code:
        parameters = {} if self.number is None else {"number": self.number}
        return Code(function=f"{_PACKAGE}.families:{self.family}", parameters=parameters)

    @property
    def runner(self) -> str:
        module = {"boa": "ours", "p3": "p3"}.get(self.optimizer, "peers")
        return f"{_PACKAGE}.{module}:run"

    @property
    def search(self) -> Code:
        return Code(function=f"boxbart.study.boa.optimizers.{self.optimizer}:search")

    def late_modules(self) -> tuple[str, ...]:
        search = () if self.optimizer in ("boa", "p3") else (self.search.function,)
        return (self.problem_code.function, self.runner, *search)

    def missing_library(self) -> str | None:
        if self.optimizer == "p3" and self.program is None:
            return "Goldman's program"
        needed = ["ioh"] * (self.family == "pbo") + ["gomea"] * (self.optimizer == "gomea")
        return next(filter(is_missing, needed), None)

    def seed_settings(self) -> dict[str, Any]:
        return {name: value for name, value in super().seed_settings().items() if name != "version"}

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"family", "number", "length"})
