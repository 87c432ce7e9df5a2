"""The settings of the BOA experiments.

A setting that names a user's entry has that entry beside it, in a field that ends in `_entry`.
"""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from boxbart._boa_names import TOURNAMENT_PENALTIES
from boxbart.study.boa import lookup
from boxbart.study.boa.keys import BoaKeys
from boxbart.study.boa.named_code import Code
from boxbart.study.experiment import Cell


def config_of(info: ValidationInfo) -> BoaKeys:
    return info.context or BoaKeys()


class NamesCode(Cell):
    """A cell whose runs load code by name."""

    def loaded(self) -> list[Code]:
        return [value for _, value in self if isinstance(value, Code)]

    def late_modules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(code.function for code in self.loaded()))

    def user_files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(file for code in self.loaded() for file in code.inputs))

    def seed_settings(self) -> dict[str, Any]:
        """An entry enters by its name alone, so that moving or editing its code changes no seed."""
        return {name: value for name, value in super().seed_settings().items() if not name.endswith("_entry")}


class SelectionCell(Cell):
    length: int = Field(ge=2, le=2000)
    selection: str
    pressure: int = Field(ge=1, le=100)
    """The tournament size, the percentage that truncation keeps, or what a user's scheme makes of it."""


class SchemeCell(NamesCode, SelectionCell):
    """The selection may be a user's."""

    selection_entry: Code | None = None

    @model_validator(mode="before")
    @classmethod
    def _find_selection(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        return settings | lookup.selection(config_of(info), settings.get("selection"))


class BisectionCell(SchemeCell):
    problem: str
    k: int | None = Field(default=None, ge=2, le=10)
    metric: Literal["k2", "bic"]
    penalty: str = Field(coerce_numbers_to_str=True)
    replacement: Literal["full", "rtr"] = "full"
    runs: int = Field(default=10, ge=1)
    max_population: int = Field(default=2**20, ge=1024, le=2**24)
    problem_entry: Code | None = None
    penalty_entry: Code | None = None

    @model_validator(mode="before")
    @classmethod
    def _find_entries(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        config = config_of(info)
        family = lookup.family(config, settings.get("problem"))
        return family | settings | lookup.penalty(config, settings.get("penalty"))

    @model_validator(mode="after")
    def _possible(self, info: ValidationInfo) -> Self:
        if self.penalty in TOURNAMENT_PENALTIES and (self.selection == "truncation" or self.selection_entry):
            raise ValueError(
                f"penalty {self.penalty!r} needs a tournament size, and {self.selection} has none"
            )
        lookup.check_instance(config_of(info), self.problem, self.family, self.length, self.k)
        return self

    @property
    def family(self) -> Code:
        return self.problem_entry or our_family(self.problem)

    def loaded(self) -> list[Code]:
        return [self.family, *super().loaded()]

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"problem", "length", "k"})


class AidedCell(BisectionCell):
    """The network also serves to save evaluations."""

    aid: Literal["none", "local_search", "surrogate"]


class NoiseCell(SchemeCell):
    """Selection on a fitness that has nothing to do with the bits."""

    population: int = Field(ge=100, le=2**20)

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"length", "population"})


def our_family(name: str) -> Code:
    return Code(function=f"boxbart.study.boa.families.{name}:instance")
