"""EDAspy's BOA. It pins old libraries, so it runs under an interpreter of its own, which lacks boxbart."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np


def generation(cell: Any, recipe: dict[str, Any]) -> Iterator[dict[str, Any]]:
    from boxbart.study.benchmarks.fresh import in_fresh_process

    settings = cell.K, cell.length, cell.population, cell.pressure / 100, cell.generations, recipe["seed"]
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
    seconds = in_fresh_process(
        f"{__name__}:_run", *settings, python=cell.program, environment=one_thread
    ).value
    yield {"seconds": seconds / cell.generations, "timings": 1}


def _run(k: int, length: int, population: int, kept: float, generations: int, seed: int) -> float:
    from EDAspy.optimization import BOA

    def cost(letters: np.ndarray) -> int:
        ones = (letters == "1").reshape(-1, k).sum(axis=1)
        return -np.where(ones == k, k, k - 1 - ones).sum()

    np.random.seed(seed)  # noqa: NPY002 (EDAspy draws from the global state)
    letters, chances = np.array([["0", "1"]] * length, object), np.full((length, 2), 0.5)
    iterations = generations + 1  # It counts the first population.
    optimizer = BOA(population, iterations, iterations, length, letters, chances, alpha=kept, disp=False)
    started = time.perf_counter()
    optimizer.minimize(cost, output_runtime=False)
    return time.perf_counter() - started
