"""The config's keys for a user's table. They are the arguments of `boxbart.tables.read_table`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from boxbart.study.schema import Strict

Name = Annotated[str, Field(coerce_numbers_to_str=True)]


class UserTable(Strict):
    path: Path
    target: Name
    drop: list[Name] = Field(default=[])
    keep: list[Name] = Field(default=[])
    categorical: list[Name] = Field(default=[])
    sheet: Name | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    footer: int | None = Field(default=None, ge=0)
