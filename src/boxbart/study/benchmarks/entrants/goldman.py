"""The hBOA in Goldman's C++ library (github.com/brianwgoldman/FastEfficientP3), unmodified."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from boxbart.study.benchmarks.cells import SearchContest
from boxbart.study.benchmarks.timing import Row, per, timed
from boxbart.study.programs import run_goldman


def generation(cell: SearchContest, recipe: Row) -> Iterator[Row]:
    """A run without generations gives the start-up to subtract: the process and the first population."""
    _, start_up = timed(lambda: _run(cell, recipe["seed"], 0))
    _, timing = timed(lambda: _run(cell, recipe["seed"], cell.generations))
    # The processor time of a child is not ours to read.
    yield per(cell.generations, timing | {"seconds": timing["seconds"] - start_up["seconds"]}) | {
        "cpu_seconds": None
    }


def _run(cell: SearchContest, seed: int, generations: int) -> None:
    options = {
        "optimizer": "HBOA",
        "hill_climber": "no_action",
        "problem": "DeceptiveTrap",
        "trap_size": cell.K,
        "length": cell.length,
        "precision": 2**16,
        "pop_size": cell.population,
        "eval_limit": (generations + 1) * (cell.population or 0),
        "fitness_limit": 2,  # Above the optimum of 1, so that every generation is run.
        "seed": seed,
    }
    with TemporaryDirectory() as folder:
        run_goldman(cell.program, options, folder)
