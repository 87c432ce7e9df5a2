"""Run an optimizer on a problem within its budget, and record the best fitness as it goes."""

from contextlib import suppress
from typing import Any

from boxbart import boa
from boxbart.study.boa import problems, schemes
from boxbart.study.boa.black_box import BlackBox, RunOver
from boxbart.study.boa.named_code import seed_global_generators
from boxbart.study.boa.user_cells import UserProblemCell

# No split can pay a penalty this large.
_VARIANTS = {"default": None, "no_model": 1e12}


def run(cell: UserProblemCell, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    problem, options = _problem(cell, recipe["seed"]), {}
    if cell.penalty is not None:
        options["penalty"] = _VARIANTS.get(cell.penalty, schemes.penalty(cell.penalty, cell.penalty_entry))
    search, fitness = cell.search.load(**options), BlackBox(problem, cell.max_evaluations)
    seed_global_generators(seed)
    with suppress(RunOver):
        search(fitness=fitness, length=cell.length, budget=cell.max_evaluations, seed=seed)
    return [row | {"minimize": problem.minimize} for row in fitness.progress()]


def _problem(cell: UserProblemCell, seed: int) -> boa.Problem:
    if cell.function is None:
        return problems.build(cell.problem_code, cell.length, cell.order, seed)
    function = cell.problem_code.load()
    return boa.Function(function, cell.length, batch=cell.batch, minimize=cell.minimize, optimum=cell.optimum)
