"""IOHexperimenter's pseudo-Boolean problems, which keep the score themselves."""

from collections.abc import Callable
from typing import Any

from boxbart.study.benchmarks.cells import SuiteContest
from boxbart.study.benchmarks.timing import Row


def attempt(cell: SuiteContest, optimize: Callable[[Any], object]) -> Row:
    import ioh

    problem = ioh.get_problem(cell.number, 1, cell.length, ioh.ProblemClass.PBO)
    optimize(problem)
    state = problem.state
    return {
        "step": problem.meta_data.name,
        "evaluations": state.evaluations,
        "solved": state.current_best.y >= problem.optimum.y,
        "best": state.current_best.y,
    }
