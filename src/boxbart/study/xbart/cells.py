"""The settings of the XBART experiments: a method's preset, on a simulated or a real problem."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from boxbart.study.config import Config
from boxbart.study.errors import suggest
from boxbart.study.experiment import Cell
from boxbart.study.xbart import methods
from boxbart.study.xbart.data import bundled, prepared, uci_sets

MAX_SIMULATED_VALUES = 10**9
MAX_TEST_ROWS = 100_000
_COLUMNS_USED = {
    "linear": 2,
    "single_index": 10,
    "trig_poly": 4,
    "max": 3,
    "friedman": 5,
    "steps": 4,
    "tanh_sum": 8,
}


class MethodCell(Cell):
    """A design names the `method`, and perhaps `changes` to its parameters. The rest is the preset's."""

    classifies: ClassVar[bool] = False
    method: str
    changes: dict[str, Any] = Field(default={})
    label: str
    estimator: str
    parameters: dict[str, Any]
    pinned: dict[str, Any] = Field(default={})
    grid: dict[str, list[Any]]
    inputs: list[Path] = Field(default=[], exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        config: Any = info.context
        preset = config.presets[_one_of(config.presets, settings.get("method"), "method")].model_dump()
        if isinstance(changes := settings.get("changes"), dict):
            preset["parameters"] |= changes
        return preset | settings

    @model_validator(mode="after")
    def _suits_the_target(self) -> Self:
        is_classifier = methods.classifies(self.estimator)
        if is_classifier and self.grid:
            raise ValueError(f"method {self.method!r} is a classifier, and only regressors take a grid")
        if is_classifier != self.classifies and type(self) is not MethodCell:  # Which is a preset alone.
            needed = "one of the shipped classifiers" if self.classifies else "a regressor"
            raise ValueError(f"method {self.method!r} is not {needed}")
        return self

    def seed_settings(self) -> dict[str, Any]:
        return {name: value for name, value in super().seed_settings().items() if name != "pinned"}

    def late_modules(self) -> tuple[str, ...]:
        return methods.loaded_code(self.estimator)

    def user_files(self) -> tuple[Path, ...]:
        return tuple(self.inputs)

    def missing_library(self) -> str | None:
        return methods.missing_library(self.estimator)


class SimulatedCell(MethodCell):
    function: str
    n: int = Field(ge=24)
    p: int
    kappa: float = Field(ge=0)
    predictors: Literal["independent", "factor", "uniform"] = "independent"
    noise: Literal["gaussian", "t3"] = "gaussian"

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.p < (needed := _COLUMNS_USED[_one_of(_COLUMNS_USED, self.function, "function")]):
            raise ValueError(f"function {self.function!r} needs p of at least {needed}, not {self.p}")
        if self.predictors == "factor" and self.p % 5:
            raise ValueError(f"factor predictors need p to be a multiple of 5, not {self.p}")
        if self.n * self.p > MAX_SIMULATED_VALUES:
            raise ValueError(f"n × p is {self.n * self.p:,}; the limit is {MAX_SIMULATED_VALUES:,}")
        return self

    @property
    def shape(self) -> tuple[int, int]:
        return self.n, self.p

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"function", "n", "p", "kappa", "predictors", "noise"})


class PosteriorCell(SimulatedCell):
    test_rows: int | None = Field(default=None, ge=1, le=MAX_TEST_ROWS)
    """By default n/4."""

    def problem_settings(self) -> dict[str, Any]:
        return super().problem_settings() | self.model_dump(include={"test_rows"}, exclude_none=True)

    @model_validator(mode="after")
    def _has_draws(self) -> Self:
        if self.estimator not in ("xbart", "bart"):
            raise ValueError(f"method {self.method!r} has no posterior draws")
        if self.grid:
            raise ValueError(f"method {self.method!r} has a grid, and only accuracy is measured after tuning")
        return self


class RealCell(MethodCell):
    """A design names the `source` and the `data`. The rest is looked up."""

    source: Literal["bundled", "uci", "user"]
    data: str
    content: str
    folds: int | None = Field(default=None, ge=1, le=5)
    """Test on this many folds of a five-fold cross-validation, and not on a random sixth."""
    shape: tuple[int, int] = Field(exclude=True)
    n_classes: int = Field(default=0, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _with_data(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        config: Any = info.context
        content, *shape, classes = _look_up(config, settings.get("source"), settings.get("data"))
        if bool(classes) != cls.classifies:
            kind, key = ("a class", "$class_tables") if classes else ("a number", "$number_tables")
            raise ValueError(f"the target of {settings['data']!r} is {kind}; {key} lists such tables")
        return settings | {"content": content, "shape": shape, "n_classes": classes}

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(include={"source", "data", "content"})

    def input_files(self) -> tuple[str, ...]:
        return () if self.source == "bundled" else (prepared.file(self.source, self.data, self.content),)

    def late_modules(self) -> tuple[str, ...]:
        reader = ("boxbart.study.xbart.data.uci",) if self.source == "uci" else ()
        return (*super().late_modules(), *reader)


class ClassesCell(RealCell):
    classifies = True
    folds: None = Field(default=None, exclude=True)


def _look_up(config: Config, source: object, name: object) -> tuple[str, int, int, int]:
    """A hash of the data, its rows, its predictors and its classes."""
    if source == "user":
        from boxbart.study.xbart.data.user import summarise

        name = _one_of(config.tables, name, "table")
        return summarise(name, config.tables[name])
    if source == "uci":
        name = _one_of(uci_sets.SETS, name, "UCI set")
        return (
            uci_sets.content(config.uci_folder, name),
            uci_sets.SETS[name].rows,
            uci_sets.SETS[name].predictors,
            0,
        )
    shipped = bundled.SETS[_one_of(bundled.SETS, name, "bundled data set")]
    return "", shipped.rows, shipped.predictors, 0


def _one_of(known: Iterable[str], name: object, what: str) -> str:
    if not isinstance(name, str) or name not in known:
        raise ValueError(f"no {what} {name!r}{suggest(name, known)}")
    return name
