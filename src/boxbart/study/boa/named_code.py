"""A function that the config names, ours or a user's: checked when the study is planned, and loaded in the run."""

import inspect
import random
from collections.abc import Callable
from functools import partial
from pkgutil import iter_modules, resolve_name
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from boxbart.study.schema import ReadsFiles


class Code(ReadsFiles):
    function: str
    """`module:name`."""
    parameters: dict[str, Any] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _function_alone(cls, entry: Any) -> Any:
        return {"function": entry} if isinstance(entry, str) else entry

    def load(self, **settings: Any) -> Callable[..., Any]:
        """The function, with its parameters and these settings filled in."""
        function, keywords = resolve_name(self.function), self.parameters | settings
        if not keywords:
            return function
        filled = partial(function, **keywords)
        if hasattr(function, "min_population"):  # Of a selection scheme.
            vars(filled).update(min_population=function.min_population)
        return filled

    def takes(self, key: str, setting: str) -> bool:
        """Whether the function has an argument of this name that the parameters leave open."""
        signature = self._signature(key)
        return signature is not None and setting in signature.parameters.keys() - self.parameters.keys()

    def check_call(self, key: str, *arguments: str, by_name: tuple[str, ...] = ()) -> None:
        """Refuse a function that cannot be loaded, or called so. `key` is its entry's place in the config."""
        for name in self.parameters.keys() & set(by_name):
            raise ValueError(f"{key}.parameters.{name}: the study passes this argument itself")
        if (signature := self._signature(key)) is None:
            return
        try:
            signature.bind(*arguments, **dict.fromkeys(by_name), **self.parameters)
        except TypeError as error:
            call = ", ".join([*arguments, *(f"{name}=..." for name in (*by_name, *self.parameters))])
            raise ValueError(f"{key}: {self.function} cannot be called with ({call}): {error}") from None

    def _signature(self, key: str) -> inspect.Signature | None:
        if ":" not in self.function:
            raise ValueError(f"{key}: write the function as module:name, not {self.function!r}")
        try:
            function = resolve_name(self.function)
        except (Exception, SystemExit) as error:
            raise ValueError(f"{key}: cannot load {self.function!r}: {error!r}") from None
        if not callable(function):
            raise ValueError(f"{key}: {self.function} is not a function")
        try:
            return inspect.signature(function)
        except ValueError:
            return None  # Some compiled functions have none.


def modules_of(package: ModuleType) -> tuple[str, ...]:
    return tuple(module.name for module in iter_modules(package.__path__))


def seed_global_generators(seed: int) -> None:
    """A user's code that draws from `random` or `np.random` then gives the same result in any job."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
