"""The config's keys for the BOA experiments: what a user adds, each entry under the name that the report shows."""

from typing import Self

from pydantic import Field, model_validator

from boxbart._boa_names import PENALTIES
from boxbart.study.boa import families, optimizers
from boxbart.study.boa.named_code import Code, modules_of
from boxbart.study.schema import Strict

SELECTIONS = ("tournament", "tournament_with_replacement", "truncation")
FAMILIES, OPTIMIZERS = modules_of(families), modules_of(optimizers)
# What BOA may run with on a user's problem, besides the library's penalties.
VARIANTS = ("default", "no_model")
YARDSTICK = "trap-5 (built in)"
BUDGET = 200_000


class UserProblem(Code):
    length: int = Field(ge=1)
    batch: bool = False
    minimize: bool = False
    optimum: float | None = None
    max_evaluations: int = Field(default=BUDGET, ge=1)


class Family(Code):
    length: int = Field(ge=2)
    """For the grids that give none."""
    max_evaluations: int = Field(default=BUDGET, ge=1)
    check: str | None = None
    """A function of what `function` takes, less the seed, that raises ValueError for an impossible length."""


class BoaKeys(Strict):
    penalties: dict[str, Code] = Field(default={})
    selections: dict[str, Code] = Field(default={})
    families: dict[str, Family] = Field(default={})
    optimizers: dict[str, Code] = Field(default={})
    problems: dict[str, UserProblem] = Field(default={})

    @model_validator(mode="after")
    def _names_are_free(self) -> Self:
        taken = {
            "penalties": (*PENALTIES, *VARIANTS, *filter(is_factor, self.penalties)),
            "selections": SELECTIONS,
            "families": (*FAMILIES, YARDSTICK, *self.problems),
            "optimizers": OPTIMIZERS,
            "problems": (YARDSTICK,),
        }
        for key, names in taken.items():
            for name in getattr(self, key).keys() & set(names):
                raise ValueError(f"{key}.{name}: this name already has a meaning in a grid; choose another")
        return self


def is_factor(penalty: str) -> bool:
    """Whether a penalty is a number of 0 or more, and not a name."""
    return penalty.replace(".", "", 1).isdecimal()
