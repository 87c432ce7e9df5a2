"""One optimizer on one instance."""

from pkgutil import resolve_name
from typing import Any

from boxbart.study.boa import columns
from boxbart.study.boa.comparison.cells import ComparisonCell


def run(cell: ComparisonCell, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    instance = cell.problem_code.load()(cell.length, recipe["seed"])
    outcome = resolve_name(cell.runner)(cell, instance, instance.scrambled(recipe["seed"]), seed)
    return [dict.fromkeys(columns.COMPARISON) | outcome | {"optimum": instance.optimum}]
