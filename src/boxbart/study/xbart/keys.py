"""The config's keys for the XBART experiments."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from boxbart.study.errors import suggest
from boxbart.study.schema import ReadsFiles, Strict
from boxbart.study.xbart import methods
from boxbart.study.xbart.data.keys import UserTable


class Method(ReadsFiles):
    """A named preset of a method."""

    label: str
    """Its name in the report; by default its key."""
    estimator: str
    """A module of `methods`, or the import path of a regressor's class or factory."""
    parameters: dict[str, Any] = Field(default={})
    pinned: dict[str, Any] = Field(default={})
    """Parameters that only hold an estimator to the papers' model, whatever its defaults. They enter no seed."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})

    @field_validator("estimator")
    @classmethod
    def _known(cls, estimator: str) -> str:
        if estimator not in methods.names() and not methods.import_path(estimator):
            raise ValueError(
                f"{estimator!r} is neither an import path such as sklearn.svm:SVR nor one of "
                f"{', '.join(methods.names())}{suggest(estimator, methods.names())}"
            )
        return estimator


class XbartKeys(Strict):
    uci: bool
    uci_folder: Path | None = None
    methods: dict[str, Method] = Field(default={})
    regressors: dict[str, Method] = Field(default={})
    """Presets that join every comparison of methods."""
    tables: dict[str, UserTable] = Field(default={})

    @property
    def presets(self) -> dict[str, Method]:
        return self.methods | self.regressors

    @property
    def class_tables(self) -> dict[str, UserTable]:
        """Those whose target is a class. Finding out reads each table once."""
        from boxbart.study.xbart.data.user import summarise

        return {name: table for name, table in self.tables.items() if summarise(name, table).classes}

    @property
    def number_tables(self) -> dict[str, UserTable]:
        others = self.class_tables
        return {name: table for name, table in self.tables.items() if name not in others}

    @field_validator("methods", "regressors", mode="before")
    @classmethod
    def _labelled(cls, presets: Any) -> Any:
        if not isinstance(presets, dict):
            return presets
        return {
            name: {"label": name} | one if isinstance(one, dict) else one for name, one in presets.items()
        }

    @model_validator(mode="after")
    def _told_apart(self) -> Self:
        """The report knows a method by its label, and would pool two that share one."""
        for name in self.regressors.keys() & self.methods.keys():
            raise ValueError(f"regressors.{name}: a preset under methods has this name; choose another")
        first_with: dict[str, str] = {}
        for name, preset in self.presets.items():
            if (other := first_with.setdefault(preset.label, name)) != name:
                raise ValueError(f"the methods {other} and {name} share the label {preset.label!r}")
        return self
