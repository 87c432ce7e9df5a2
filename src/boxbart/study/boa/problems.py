"""Problem instances: a recipe is a family's settings and a seed, from which each run makes the instance."""

from typing import TYPE_CHECKING, Any

from boxbart.study.boa.named_code import Code, seed_global_generators

if TYPE_CHECKING:
    from boxbart.boa import Problem


def generate(settings: dict[str, Any], seed: int) -> dict[str, Any]:
    return settings | {"seed": seed}


def build(family: Code, length: int, k: int | None, seed: int) -> "Problem":
    from boxbart.boa.function import as_problem

    seed_global_generators(seed)
    made = family.load()(length=length, seed=seed, **({} if k is None else {"k": k}))
    try:
        problem = as_problem(made)
    except TypeError as error:
        raise TypeError(f"{family.function} must return a problem: {error}") from None
    if problem.length != length:
        raise ValueError(
            f"{family.function} was asked for {length} bits, and its problem has {problem.length}"
        )
    return problem
