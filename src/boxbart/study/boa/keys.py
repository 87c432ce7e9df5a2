"""The config's keys for the BOA experiments."""

from pydantic import Field

from boxbart.study.schema import ReadsFiles, Strict


class UserProblem(ReadsFiles):
    function: str
    length: int = Field(ge=1)
    batch: bool = False
    minimize: bool = False
    optimum: float | None = None
    max_evaluations: int = Field(default=200_000, ge=1)


class BoaKeys(Strict):
    problems: dict[str, UserProblem] = Field(default={})
