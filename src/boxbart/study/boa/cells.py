"""The settings of the BOA experiments."""

import math
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from boxbart.study.experiment import Cell

PENALTIES = ("standard", "sqrt_s", "s", "s_log2_s", "design_effect")
MAX_SPIN_GLASS_SIDE = 10


class SelectionCell(Cell):
    length: int = Field(ge=2, le=2000)
    selection: Literal["tournament", "tournament_with_replacement", "truncation"]
    pressure: int = Field(ge=1, le=100)
    """The tournament size, or the percentage that truncation keeps."""


class BisectionCell(SelectionCell):
    problem: Literal["trap", "onemax", "hierarchical_trap", "nk", "spin_glass"]
    k: int | None = Field(default=None, ge=2, le=10)
    metric: Literal["k2", "bic"]
    penalty: str = Field(coerce_numbers_to_str=True)
    replacement: Literal["full", "rtr"] = "full"
    runs: int = Field(default=10, ge=1)
    max_population: int = Field(default=2**20, ge=1024, le=2**24)

    @field_validator("penalty")
    @classmethod
    def _named_or_a_number(cls, penalty: str) -> str:
        if penalty not in PENALTIES and not penalty.replace(".", "", 1).isdecimal():
            raise ValueError(
                f"{penalty!r} is neither a number of 0 or more nor one of {', '.join(PENALTIES)}"
            )
        return penalty

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.selection == "truncation" and self.penalty in ("sqrt_s", "s", "s_log2_s"):
            raise ValueError(f"penalty {self.penalty!r} needs a tournament size, and truncation has none")
        if (self.k is None) == (self.problem in ("trap", "nk")):
            raise ValueError(f"problem {self.problem!r} {'needs' if self.k is None else 'takes no'} k")
        if need := self._unmet_need_of_length():
            raise ValueError(
                f"length {self.length} does not suit problem {self.problem!r}: it must be {need}"
            )
        return self

    def _unmet_need_of_length(self) -> str | None:
        length, k = self.length, self.k or 1
        met, need = {
            "onemax": (True, ""),
            "trap": (length % k == 0, f"a multiple of k = {k}"),
            "nk": (length > k, f"above k = {k}"),
            "hierarchical_trap": (3 ** round(math.log(length, 3)) == length, "a power of 3"),
            "spin_glass": (
                length in [side**2 for side in range(3, MAX_SPIN_GLASS_SIDE + 1)],
                f"the square of a side from 3 to {MAX_SPIN_GLASS_SIDE}",
            ),
        }[self.problem]
        return None if met else need

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"problem", "length", "k"})


class NoiseCell(SelectionCell):
    """Selection on a fitness that has nothing to do with the bits."""

    population: int = Field(ge=100, le=2**20)

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"length", "population"})
