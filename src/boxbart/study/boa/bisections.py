"""Size a population by bisection, and record its successful runs in more or less detail."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from boxbart import boa
from boxbart.study.boa import columns, problems
from boxbart.study.boa.cells import PENALTIES, BisectionCell, SelectionCell

Row = dict[str, Any]


def selection(cell: SelectionCell) -> boa.Tournament | boa.Truncation:
    if cell.selection == "truncation":
        return boa.Truncation(cell.pressure / 100)
    return boa.Tournament(cell.pressure, replacement=cell.selection == "tournament_with_replacement")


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

    return _bisect(cell, recipe, seed, columns.RUNS, summary)


def generations(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    return _bisect(cell, recipe, seed, columns.GENERATIONS, lambda result: result.history.to_dict("records"))


def last_edges(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    def edges(result: boa.Result) -> list[Row]:
        return [{"parent": parent, "child": child} for parent, child in result.network.edges.tolist()]

    return _bisect(cell, recipe, seed, columns.EDGES, edges)


def steps(cell: BisectionCell, recipe: Row, seed: int) -> Iterator[Row]:
    def replay(result: boa.Result) -> list[Row]:
        recorded = boa.optimize(
            problems.build(recipe),
            population=result.population,
            seed=result.seed,
            record_steps=True,
            **_settings(cell),
        )
        return recorded.steps.to_dict("records")

    return _bisect(cell, recipe, seed, columns.STEPS, replay, kept_runs=1)


def _settings(cell: BisectionCell) -> dict[str, Any]:
    return {
        "selection": selection(cell),
        "metric": cell.metric,
        "penalty": cell.penalty if cell.penalty in PENALTIES else float(cell.penalty),
        "replacement": cell.replacement,
    }


def _bisect(
    cell: BisectionCell,
    recipe: Row,
    seed: int,
    names: Iterable[str],
    describe: Callable[[boa.Result], list[Row]],
    kept_runs: int | None = None,
) -> Iterator[Row]:
    """A censored bisection, and a run with nothing to describe, each leave one row of empty values."""
    sizing = boa.bisect(
        problems.build(recipe),
        runs=cell.runs,
        seed=seed,
        max_population=cell.max_population,
        **_settings(cell),
    )
    outcome = {"censored": sizing.censored, "population": sizing.population}
    if sizing.censored:
        yield dict.fromkeys(names) | outcome
        return
    for run, result in enumerate(sizing.results[:kept_runs]):
        for row in describe(result) or [{}]:
            yield {name: row.get(name) for name in names} | outcome | {"run": run}
