"""A user's fitness function as the setting of an experiment."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from pydantic import ValidationInfo, model_validator

from boxbart.study.experiment import Cell

YARDSTICK = "trap-5 (built in)"


class UserProblemCell(Cell):
    """`problem` names an entry of the config's `problems`, which gives the settings from `function` on."""

    problem: str = YARDSTICK
    penalty: Literal["default", "standard", "sqrt_s", "s", "s_log2_s", "design_effect", "no_model"]
    function: str | None = None
    source: str | None = None
    length: int = 50
    batch: bool = False
    minimize: bool = False
    optimum: float | None = None
    max_evaluations: int = 200_000

    @model_validator(mode="before")
    @classmethod
    def _from_config(cls, settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if "problem" not in settings or info.context is None:
            return settings
        name, problems = settings["problem"], info.context.problems
        if name not in problems:
            raise ValueError(f"{name!r} is not among the config's problems")
        try:
            source = _source_digest(problems[name].function)
        except Exception as error:
            raise ValueError(
                f"problems.{name}.function: cannot load {problems[name].function!r}: {error!r}"
            ) from None
        return problems[name].model_dump(exclude={"inputs"}) | {"source": source} | settings

    def problem_settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"penalty"})


def load_function(name: str) -> Callable[..., Any]:
    """Import `module:function`, looking in the working directory too."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)
    function = resolve_name(name)
    if ":" not in name or not callable(function):
        raise TypeError("it is not a function; write module:function")
    return function


@cache
def _source_digest(name: str) -> str:
    """Covers the function's file, and what that imports from the working directory."""
    load_function(name)
    module = name.partition(":")[0]
    finder = ModuleFinder([str(Path.cwd())])
    with suppress(ImportError):  # An installed module is not in the working directory.
        finder.import_hook(module)
    files = {getattr(found, "__file__", None) for found in (sys.modules[module], *finder.modules.values())}
    return hashlib.sha256(b"".join(sorted(Path(file).read_bytes() for file in files if file))).hexdigest()[
        :12
    ]
