"""Size a population by bisection, and record its successful runs in more or less detail."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from boxbart import boa
from boxbart.study.boa import columns, problems, schemes
from boxbart.study.boa.cells import BisectionCell
from boxbart.study.boa.named_code import seed_global_generators

Row = dict[str, Any]


def runs(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    def summary(result: boa.Result) -> list[Row]:
        return [
            {
                "generations": result.generations,
                "evaluations": result.evaluations,
                "msa": result.msa,
                "recall": result.recall,
                "linkage_precision": result.linkage.precision,
                "linkage_recall": result.linkage.recall,
            }
        ]

    rows = list(_bisect(cell, recipe, seed, columns.RUNS, summary))
    seed_global_generators(0)
    intensity = cell.selection_entry and schemes.measured_intensity(schemes.selection(cell))
    return (row | {"selection_intensity": intensity} for row in rows)


def generations(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    return _bisect(cell, recipe, seed, columns.GENERATIONS, lambda result: result.history.to_dict("records"))


def last_edges(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    def edges(result: boa.Result) -> list[Row]:
        return [{"parent": parent, "child": child} for parent, child in result.network.edges.tolist()]

    return _bisect(cell, recipe, seed, columns.EDGES, edges)


def steps(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    def replay(result: boa.Result) -> list[Row]:
        recorded = boa.optimize(
            result.problem,
            population=result.population,
            seed=result.seed,
            record_steps=True,
            **settings(cell),
        )
        return recorded.steps.dropna(axis="columns").to_dict("records")  # `correct` needs a known linkage.

    return _bisect(cell, recipe, seed, columns.STEPS, replay, kept_runs=1)


def settings(cell: BisectionCell) -> dict[str, Any]:
    return {
        "selection": schemes.selection(cell),
        "metric": cell.metric,
        "penalty": schemes.penalty(cell.penalty, cell.penalty_entry),
        "replacement": cell.replacement,
    }


def problem_with_optimum(cell: BisectionCell, recipe: Row) -> boa.Problem:
    problem = problems.build(cell.family, cell.length, cell.k, recipe["seed"])
    if problem.optimum is None:
        raise ValueError(
            f"bisection needs an optimum, and {cell.family.function} states none. "
            f"Give it one, or add skip: [{{problem: {cell.problem}}}] to this design"
        )
    return problem


def _bisect(
    cell: BisectionCell,
    recipe: Row,
    seed: int,
    names: Iterable[str],
    describe: Callable[[boa.Result], list[Row]],
    kept_runs: int | None = None,
) -> Iterator[Row]:
    """A censored bisection, and a run with nothing to describe, each leave one row of empty values."""
    problem = problem_with_optimum(cell, recipe)
    seed_global_generators(seed)
    sizing = boa.bisect(
        problem,
        runs=cell.runs,
        seed=seed,
        max_population=cell.max_population,
        **settings(cell),
    )
    outcome = {"censored": sizing.censored, "population": sizing.population}
    if sizing.censored:
        yield dict.fromkeys(names) | outcome
        return
    for run, result in enumerate(sizing.results[:kept_runs]):
        for row in describe(result) or [{}]:
            yield {name: row.get(name) for name in names} | outcome | {"run": run}
