"""GOMEA with a learned linkage tree, and its own scheme of growing populations."""

from collections.abc import Iterator
from typing import Any

import gomea

from boxbart.study.benchmarks.cells import SearchContest, SuiteContest
from boxbart.study.benchmarks.suite import attempt
from boxbart.study.benchmarks.timing import Row, timed


def solve(cell: SearchContest, recipe: Row) -> Iterator[Row]:
    """Its own compiled trap, as a black box."""
    output, timing = timed(
        lambda: _run(gomea.fitness.DeceptiveTrapFunctionBBO(cell.length, cell.K), cell.budget, recipe["seed"])
    )
    yield timing | {
        "evaluations": int(output["evaluations"][-1]),
        "solved": output["best_obj_val"][-1] == cell.length,
    }


def suite(cell: SuiteContest, recipe: Row) -> Iterator[Row]:
    def optimize(problem: Any) -> None:
        class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
            def objective_function(self, objective: int, bits: Any) -> float:
                return problem(bits)

        _run(Fitness(cell.length, value_to_reach=problem.optimum.y), cell.budget, recipe["seed"])

    yield attempt(cell, optimize)


def _run(fitness: Any, budget: int, seed: int) -> Any:
    linkage = gomea.linkage.LinkageTree()  # Named, because the optimizer keeps no reference to it.
    return gomea.DiscreteGOMEA(
        fitness=fitness, linkage_model=linkage, max_number_of_evaluations=budget, random_seed=seed
    ).run()
