"""GOMEA, as the study's other comparisons run it."""

from collections.abc import Iterator

import gomea

from boxbart.study.benchmarks.cells import SearchContest
from boxbart.study.benchmarks.timing import Row, timed
from boxbart.study.boa.optimizers.gomea import run


def solve(cell: SearchContest, recipe: Row) -> Iterator[Row]:
    """Its own compiled trap, as a black box."""
    output, timing = timed(
        lambda: run(
            gomea.fitness.DeceptiveTrapFunctionBBO(cell.length, cell.K),
            cell.length,
            cell.budget,
            recipe["seed"],
        )
    )
    yield timing | {
        "evaluations": int(output["evaluations"][-1]),
        "solved": output["best_obj_val"][-1] == cell.length,
    }
