"""Optimize a user's function within its budget, and record the best fitness as it goes."""

from typing import Any

from boxbart import boa
from boxbart.study.boa.user_cells import UserProblemCell, load_function

# No split can pay a penalty this large.
_PENALTIES = {"default": None, "no_model": 1e12}


def generate(settings: dict[str, Any], seed: int) -> dict[str, Any]:
    return settings


def run(cell: UserProblemCell, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    problem: boa.Problem = boa.Trap(5, cell.length // 5)
    if cell.function is not None:
        function = load_function(cell.function)
        problem = boa.Function(
            function, cell.length, batch=cell.batch, minimize=cell.minimize, optimum=cell.optimum
        )
    rows = []

    def record(result: boa.Result) -> None:
        rows.append({"evaluations": result.evaluations, "best": result.fitness, "solved": result.solved})

    penalty = _PENALTIES.get(cell.penalty, cell.penalty)
    boa.optimize(problem, penalty=penalty, seed=seed, max_evaluations=cell.max_evaluations, callback=record)
    return rows
