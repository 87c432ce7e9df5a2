"""`boa.optimize` with its defaults. It is told neither the optimum nor the linkage."""

import time
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from boxbart import boa
from boxbart.study.boa.black_box import RunOver
from boxbart.study.boa.comparison import families
from boxbart.study.boa.comparison.cells import ComparisonCell
from boxbart.study.boa.comparison.counter import Counter
from boxbart.study.boa.comparison.instance import Instance


def run(cell: ComparisonCell, instance: Instance, scrambled: Instance, seed: int) -> dict[str, Any]:
    _compile()
    return _measure(scrambled, cell.max_evaluations, seed)


@cache
def _compile() -> None:
    """Untimed runs, on a problem with a sparse form and on one without."""
    for instance in (families.nk(30, 0), families.hiff(64, 0)):
        _measure(instance.scrambled(0), 3000, 0)


def _measure(instance: Instance, cap: int, seed: int) -> dict[str, Any]:
    counter, in_fitness = Counter(instance, cap), 0.0

    def fitness(strings: np.ndarray) -> list[float]:
        nonlocal in_fitness
        entered = time.process_time()
        try:
            return [counter.score(string) for string in strings]
        finally:
            in_fitness += time.process_time() - entered

    started = time.process_time()
    problem = boa.Function(fitness, instance.length, batch=True)
    optimizer = boa.Optimizer(problem, max_evaluations=cap, seed=seed)
    with suppress(RunOver):
        optimizer.run()
    row = counter.outcome() | {"own_seconds": time.process_time() - started - in_fitness}
    if (truth := instance.linkage()) is None:
        return row
    try:
        linkage = boa.Linkage(optimizer.result.linkage.weights, truth)
    except RuntimeError:  # The run ended within its first batch.
        return row
    return row | {"linkage_precision": linkage.precision, "linkage_recall": linkage.recall}
