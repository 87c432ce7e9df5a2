"""A peer that calls a Python function: one of the study's optimizers."""

from contextlib import suppress
from typing import Any

from boxbart.study.boa.black_box import RunOver
from boxbart.study.boa.comparison.cells import ComparisonCell
from boxbart.study.boa.comparison.counter import Counter
from boxbart.study.boa.comparison.instance import Instance


def run(cell: ComparisonCell, instance: Instance, scrambled: Instance, seed: int) -> dict[str, Any]:
    counter = Counter(scrambled, cell.max_evaluations)
    with suppress(RunOver):
        cell.search.load()(fitness=counter.score, length=cell.length, budget=cell.max_evaluations, seed=seed)
    return counter.outcome()
