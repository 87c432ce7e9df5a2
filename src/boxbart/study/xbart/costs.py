"""What one run is expected to need. Each method gives the cost of a fit, roughly fitted to measured runs."""

import math

from boxbart.study.experiment import Cost
from boxbart.study.xbart import methods
from boxbart.study.xbart.cells import RealCell, SimulatedCell

LONG_SECONDS = 900
MAX_THREADS = 16
_START_MEGABYTES = 400


def cost(cell: SimulatedCell | RealCell) -> Cost:
    n, p = cell.shape
    seconds, megabytes = methods.module_of(cell.estimator).cost(n, p, cell)
    threads = 1
    if methods.tunes_itself(cell.estimator):
        # Only a booster's grid points run side by side, so only they keep threads busy.
        threads = min(math.ceil(seconds / LONG_SECONDS), methods.grid_points(cell), MAX_THREADS)
    elif cell.grid:
        seconds *= 1 + methods.number(cell, "folds", 5) * methods.grid_points(cell)
    if (classes := getattr(cell, "n_classes", 0)) > 2:
        seconds, megabytes = classes * seconds, classes * megabytes
    seconds *= getattr(cell, "folds", None) or 1
    return Cost(0.02 + seconds / threads, _START_MEGABYTES + 30e-6 * n * p + threads * megabytes, threads)
