"""The choices that define a run, their defaults and the penalties."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

from boxbart._boa_names import PENALTIES, TOURNAMENT_PENALTIES
from boxbart.boa._checks import one_of
from boxbart.boa._scores import METRICS, standard_penalty
from boxbart.boa.custom import CustomSelection, Penalty, as_selection, require_arguments
from boxbart.boa.selection import Selection, Tournament

REPLACEMENTS = ("full", "rtr")

_PAPER: dict[str, Any] = {
    "selection": Tournament(2),
    "metric": "k2",
    "penalty": "standard",
    "replacement": "full",
}
_TUNED: dict[str, Any] = {
    "selection": Tournament(2),
    "metric": "bic",
    "penalty": "log_length",
    "replacement": "rtr",
}


@dataclass(frozen=True)
class Settings:
    population: int | None  # None if it grows by itself
    selection: Selection
    metric: str
    penalty: str | float | Penalty
    replacement: str

    @classmethod
    def with_defaults(cls, population: int | None, **chosen: Any) -> "Settings":
        """A fixed population defaults to the paper's plain BOA, and a growing one to what worked best."""
        given = {name: value for name, value in chosen.items() if value is not None}
        return cls(population, **(_TUNED if population is None else _PAPER) | given)

    def __post_init__(self) -> None:
        object.__setattr__(self, "selection", as_selection(self.selection))
        if self.population is not None:
            self.selection.check_population(self.population)
            object.__setattr__(self, "population", int(self.population))
        one_of("metric", self.metric, METRICS)
        one_of("replacement", self.replacement, REPLACEMENTS)
        if callable(self.penalty):
            require_arguments("penalty", self.penalty, "pool")
        elif isinstance(self.penalty, numbers.Real) and 0 <= float(self.penalty) < math.inf:
            object.__setattr__(self, "penalty", float(self.penalty))
        else:
            one_of(
                "penalty, unless it is a number from 0 up or a function of the pool,", self.penalty, PENALTIES
            )
        if self.penalty in TOURNAMENT_PENALTIES and not isinstance(self.selection, Tournament):
            raise ValueError(
                f"penalty={self.penalty!r} needs a tournament size, and {self.selection} has none"
            )

    @property
    def has_custom_code(self) -> bool:
        return callable(self.penalty) or isinstance(self.selection, CustomSelection)

    def penalty_factor(self, design_effect: float, pool_size: int, length: int) -> float:
        """c, where a split costs c/2 · log2(pool size) bits, for a penalty that is a name or a number."""
        assert not callable(self.penalty)
        match self.penalty, self.selection:
            case "standard", _:
                return 1.0
            case "design_effect", _:
                return design_effect
            case "log_length", _:
                # Each split pays for naming its variable, since the best of many looks good by chance.
                return design_effect * math.log2(length) / standard_penalty(max(2, pool_size))
            case "sqrt_s", Tournament(size):
                return math.sqrt(size)
            case "s", Tournament(size):
                return float(size)
            case "s_log2_s", Tournament(size):
                return size * math.log2(size)
        return float(self.penalty)
