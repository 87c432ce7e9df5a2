"""The one interface to all regression methods. Each is loaded by name, so editing one reruns no other."""

import os
import time
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

ESTIMATORS = {
    "xbart": f"{__name__}.ours:xbart",
    "bart": f"{__name__}.ours:bart",
    "xgboost": f"{__name__}.competitors:xgboost",
    "lightgbm": f"{__name__}.competitors:lightgbm",
    "random_forest": f"{__name__}.competitors:random_forest",
    "neural_network": f"{__name__}.competitors:neural_network",
    "histogram_boosting": f"{__name__}.competitors:histogram_boosting",
}
TUNABLE = ("xgboost", "lightgbm")


class Preset(Protocol):
    estimator: str
    pinned: dict[str, Any]
    parameters: dict[str, Any]
    grid: dict[str, list[Any]]


class Request(NamedTuple):
    """What each function of `ESTIMATORS` turns into an unfitted model with `fit` and `predict`."""

    parameters: dict[str, Any]
    grid: dict[str, list[Any]]
    rows: int
    seed: int
    threads: int
    warm_up: bool
    """Whether to compile now, so that no timing includes it."""


def build(preset: Preset, rows: int, seed: int, warm_up: bool = True) -> Any:
    """A model for that many training rows, with its library loaded."""
    request = Request(
        preset.pinned | preset.parameters, preset.grid, rows, seed % 2**31, job_threads(), warm_up
    )
    return resolve_name(ESTIMATORS[preset.estimator])(request)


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
