"""What the parts of the typed config are built from."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ReadsFiles(Strict):
    """An entry that may name a user's code."""

    inputs: list[Path] = Field(default=[])
    """The files that the code reads."""
