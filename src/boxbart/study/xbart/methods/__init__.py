"""The one interface to all methods of regression and classification.

A method is a module of this package, found by its name, so that editing one reruns no other. It has

- `LIBRARY`, the package without which it is left out of the plan;
- `build(request)`, which imports that library and returns an unfitted model with `fit` and `predict`;
- `cost(n, p, preset)`, the seconds and megabytes that a fit is expected to need.

A classifier's name ends in `_classifier`, and its model has `predict_proba`. Its cost is that of two classes.

A preset's grid is searched by cross-validation, unless the module sets `TUNES_ITSELF` and does that in `build`.
An estimator that is named by its import path goes through `_imported`.
"""

import math
import os
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from boxbart.study.freshness import modules


class Preset(Protocol):
    estimator: str
    pinned: dict[str, Any]
    parameters: dict[str, Any]
    grid: dict[str, list[Any]]


class Request(NamedTuple):
    """What a method's `build` turns into a model."""

    estimator: str
    parameters: dict[str, Any]
    grid: dict[str, list[Any]]
    rows: int
    seed: int
    threads: int
    warm_up: bool
    """Whether to compile now, so that no timing includes it."""


@cache
def names() -> tuple[str, ...]:
    return tuple(module.name for module in iter_modules(__path__) if not module.name.startswith("_"))


def import_path(estimator: str) -> str | None:
    """`module:name`, if the estimator is given so or as `module.name`."""
    module, _, name = estimator.rpartition(":" if ":" in estimator else ".")
    return f"{module}:{name}" if all(map(str.isidentifier, f"{module}.{name}".split("."))) else None


def module_of(estimator: str) -> ModuleType:
    return import_module(f"{__name__}.{'_imported' if import_path(estimator) else estimator}")


def loaded_code(estimator: str) -> tuple[str, ...]:
    path = import_path(estimator)
    return (f"{module_of(estimator).__name__}:build", *([path] if path else []))


def missing_library(estimator: str) -> str | None:
    """The package that the estimator needs, if it is not installed. Nothing is imported to find out."""
    if path := import_path(estimator):
        package = path.replace(":", ".").partition(".")[0]
        return None if find_spec(package) else package
    library = module_of(estimator).LIBRARY
    return library if modules.is_missing(library) else None


def build(preset: Preset, rows: int, seed: int, warm_up: bool = True) -> Any:
    """A model for that many training rows, with its library loaded."""
    parameters = preset.pinned | preset.parameters
    request = Request(preset.estimator, parameters, preset.grid, rows, seed % 2**31, job_threads(), warm_up)
    method = module_of(preset.estimator)
    if preset.grid and not tunes_itself(preset.estimator):
        from boxbart.study.xbart.methods._tuning import Tuned

        return Tuned(method.build, request)
    return method.build(request)


def classifies(estimator: str) -> bool:
    return estimator in names() and estimator.endswith("_classifier")


def tunes_itself(estimator: str) -> bool:
    return getattr(module_of(estimator), "TUNES_ITSELF", False)


def configured(model: Any, request: Request) -> Any:
    return model.set_params(**request.parameters).set_params(random_state=request.seed)


def number(preset: Preset, name: str, default: float) -> float:
    value = preset.parameters.get(name)
    return value if isinstance(value, int | float) else default


def grid_points(preset: Preset) -> int:
    return max(math.prod(map(len, preset.grid.values())), 1)


def job_threads() -> int:
    """Snakemake tells a job through this variable how many threads it was granted."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def timed(work: Callable[[], Any]) -> tuple[Any, dict[str, float]]:
    wall, processor = time.perf_counter(), time.process_time()
    outcome = work()
    return outcome, {
        "seconds": time.perf_counter() - wall,
        "cpu_seconds": time.process_time() - processor,
        "threads": job_threads(),
    }
