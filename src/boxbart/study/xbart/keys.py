"""The config's keys for the XBART experiments."""

from pathlib import Path
from typing import Any

from pydantic import Field

from boxbart.study.schema import ReadsFiles, Strict
from boxbart.study.xbart.data.keys import UserTable


class Method(ReadsFiles):
    """A named preset of a regression method."""

    label: str
    estimator: str
    parameters: dict[str, Any] = Field(default={})
    pinned: dict[str, Any] = Field(default={})
    """Parameters that only hold an estimator to the papers' model, whatever its defaults. They enter no seed."""
    grid: dict[str, list[Any]] = Field(default={})


class XbartKeys(Strict):
    uci: bool
    uci_folder: Path | None = None
    methods: dict[str, Method] = Field(default={})
    tables: dict[str, UserTable] = Field(default={})
