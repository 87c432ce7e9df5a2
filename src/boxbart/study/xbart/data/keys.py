"""The config's keys for a user's table."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from boxbart.study.schema import Strict


class UserTable(Strict):
    path: Path
    target: str = Field(coerce_numbers_to_str=True)
    drop: list[str] = Field(default=[])
    categorical: list[str] = Field(default=[])
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
