"""An optimizer on a problem, within a budget, as the setting of an experiment."""

from importlib import import_module
from typing import Any, Self

from pydantic import Field, ValidationInfo, model_validator

from boxbart.study.boa import lookup
from boxbart.study.boa.cells import NamesCode, config_of, our_family
from boxbart.study.boa.keys import BUDGET, FAMILIES, VARIANTS, YARDSTICK, BoaKeys
from boxbart.study.boa.named_code import Code
from boxbart.study.errors import suggest
from boxbart.study.freshness.modules import is_missing

_YARDSTICK_ORDER = 5


class UserProblemCell(NamesCode):
    """`problem` names a family, or an entry of `problems`, which gives the settings from `function` on."""

    problem: str = YARDSTICK
    k: int | None = Field(default=None, ge=2, le=10)
    optimizer: str = "boa"
    penalty: str | None = Field(default=None, coerce_numbers_to_str=True)
    """BOA's. For another optimizer it is dropped, so that one grid can list both."""
    function: str | None = None
    source: str | None = None
    """No longer filled: a run's `code` covers the user's."""
    length: int = Field(default=50, ge=1, le=10_000)
    batch: bool = False
    minimize: bool = False
    optimum: float | None = None
    max_evaluations: int = Field(default=BUDGET, ge=1)
    problem_entry: Code | None = None
    optimizer_entry: Code | None = None
    penalty_entry: Code | None = None

    @model_validator(mode="before")
    @classmethod
    def _find_entries(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        config, optimizer = config_of(info), settings.get("optimizer", "boa")
        settings = _problem(config, settings) | settings | lookup.optimizer(config, optimizer)
        if optimizer != "boa":
            return settings | {"penalty": None}
        penalty = "default" if settings.get("penalty") is None else settings["penalty"]
        return settings | {"penalty": penalty} | lookup.penalty(config, penalty, VARIANTS)

    @model_validator(mode="after")
    def _possible(self, info: ValidationInfo) -> Self:
        if self.function is None:
            name = "trap" if self.problem == YARDSTICK else self.problem
            lookup.check_instance(config_of(info), name, self.problem_code, self.length, self.order)
        elif self.k is not None:
            raise ValueError(f"problem {self.problem!r} takes no k")
        else:
            self.problem_code.check_call(f"problems.{self.problem}", "bits")
        return self

    @property
    def order(self) -> int | None:
        return _YARDSTICK_ORDER if self.problem == YARDSTICK else self.k

    @property
    def problem_code(self) -> Code:
        """The fitness function if `function` is set, and otherwise the family."""
        return self.problem_entry or our_family("trap" if self.problem == YARDSTICK else self.problem)

    @property
    def search(self) -> Code:
        return self.optimizer_entry or Code(function=f"boxbart.study.boa.optimizers.{self.optimizer}:search")

    def loaded(self) -> list[Code]:
        return [self.problem_code, self.search, *super().loaded()]

    def missing_library(self) -> str | None:
        if self.optimizer_entry is not None:
            return None
        library = getattr(import_module(self.search.function.partition(":")[0]), "LIBRARY", None)
        return library if library and is_missing(library) else None

    def seed_settings(self) -> dict[str, Any]:
        return {name: value for name, value in super().seed_settings().items() if name != "function"}

    def problem_settings(self) -> dict[str, Any]:
        """As for a bisection, which therefore sees the same instances of a family."""
        return self.model_dump(include={"problem", "length", "k"})


def _problem(config: BoaKeys, settings: dict[str, Any]) -> dict[str, Any]:
    """What the problem's entry gives for the settings that the grid leaves out."""
    name = settings.get("problem", YARDSTICK)
    if name not in (known := [*config.problems, *config.families, *FAMILIES, YARDSTICK]):
        raise ValueError(f"{name!r} is not among the config's problems or families{suggest(name, known)}")
    if (entry := config.problems.get(name)) is not None:
        entry = entry.model_copy(update={"function": str(settings.get("function", entry.function))})
        return entry.model_dump(exclude={"parameters", "inputs"}) | {"problem_entry": lookup.as_code(entry)}
    for key in settings.keys() & {"function", "batch", "minimize", "optimum"} if name != YARDSTICK else ():
        raise ValueError(f"{key}: the family {name!r} decides this itself")
    if name in config.families:
        return lookup.family(config, name) | {"max_evaluations": config.families[name].max_evaluations}
    return {"problem_entry": Code(function=settings["function"])} if settings.get("function") else {}
