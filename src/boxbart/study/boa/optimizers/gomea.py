"""GOMEA with a learned linkage tree, and its own scheme of growing populations."""

from collections.abc import Callable
from typing import Any

LIBRARY = "gomea"
_LARGEST_INT = 2**31 - 1


def search(fitness: Callable[[Any], float], length: int, budget: int, seed: int) -> None:
    """`fitness` keeps the budget, since it may count fewer evaluations than gomea does."""
    import gomea

    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, objective: int, bits: Any) -> float:
            return fitness(bits)

    run(Fitness(length), length, _LARGEST_INT, seed)


def run(fitness: Any, length: int, budget: int, seed: int) -> Any:
    import gomea

    # Named, because the optimizer keeps no reference to it. With a tree of under three bits it never returns.
    linkage = gomea.linkage.LinkageTree() if length >= 3 else gomea.linkage.Univariate()
    return gomea.DiscreteGOMEA(
        fitness=fitness,
        linkage_model=linkage,
        max_number_of_evaluations=min(budget, _LARGEST_INT),
        random_seed=seed % _LARGEST_INT or _LARGEST_INT,
    ).run()
