"""`boa.optimize`: its default search or, given a penalty, plain BOA with a population that grows by itself."""

from collections.abc import Callable
from typing import Any


def search(fitness: Callable[[Any], Any], length: int, budget: int, seed: int, **options: Any) -> None:
    from boxbart import boa

    boa.optimize(boa.Function(fitness, length, batch=True), max_evaluations=budget, seed=seed, **options)
