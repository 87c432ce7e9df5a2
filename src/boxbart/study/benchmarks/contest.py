"""Run one entrant on one contest, here or in a process of its own."""

from pkgutil import resolve_name
from typing import Any

from boxbart.study.benchmarks import cells
from boxbart.study.benchmarks.fresh import with_warm_cache
from boxbart.study.benchmarks.timing import Row

_FEATURES = {"haswell": "+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt", "generic": ""}


def generate(settings: dict[str, Any], seed: int) -> Row:
    """The seed goes with the problem, so that runs that differ only in threads or processor are comparable."""
    return settings | {"seed": seed % (2**31 - 1) + 1}  # The peers take a positive C int.


def run(cell: cells.Contest, recipe: Row, seed: int) -> list[Row]:
    """An entrant that is missing leaves one row without measurements."""
    if cell.version is None:
        rows: list[Row] = [{}]
    elif cell.fresh or cell.processor != "native":
        rows = _run_apart(cell, recipe)
    else:
        rows = list(resolve_name(cell.function_name())(cell, recipe))
    return [dict.fromkeys(cells.RESULTS) | {"step": cell.work} | row for row in rows]


def _run_apart(cell: cells.Contest, recipe: Row) -> list[Row]:
    held = {}
    if cell.processor != "native":
        held = {"NUMBA_CPU_NAME": cell.processor, "NUMBA_CPU_FEATURES": _FEATURES[cell.processor]}
    settings = cell.model_dump(mode="json")
    outcome = with_warm_cache(f"{__name__}:_child", type(cell).__name__, settings, recipe, environment=held)
    return [row | {"megabytes": outcome.megabytes} for row in outcome.value]


def _child(kind: str, settings: Row, recipe: Row) -> list[Row]:
    cell = getattr(cells, kind).model_construct(**settings)
    return list(resolve_name(cell.function_name())(cell, recipe))
