"""What one fit is expected to need. The constants are rough fits to measured runs."""

import math
from typing import Any

from boxbart.study.experiment import Cost
from boxbart.study.xbart.cells import RealCell, SimulatedCell

LONG_SECONDS = 900
MAX_THREADS = 16
_START_MEGABYTES = 400


def cost(cell: SimulatedCell | RealCell) -> Cost:
    n, p = cell.shape
    seconds, megabytes = _MODELS[cell.estimator](n, p, cell)
    # Only a grid's points run side by side, so only they keep threads busy.
    threads = min(math.ceil(seconds / LONG_SECONDS), _points(cell), MAX_THREADS)
    return Cost(0.02 + seconds / threads, _START_MEGABYTES + 30e-6 * n * p + threads * megabytes, threads)


def _number(cell: Any, name: str, default: float) -> float:
    value = cell.parameters.get(name)
    return value if isinstance(value, int | float) else default


def _points(cell: Any) -> int:
    return max(math.prod(map(len, cell.grid.values())), 1)


def _rule_trees(n: int) -> float:
    return max(34 * (n / 10_000) ** 0.45, 30)


def _xbart(n: int, p: int, cell: Any) -> tuple[float, float]:
    trees = _number(cell, "n_trees", _rule_trees(n))
    per_tree = 2.5e-9 * n * p if cell.parameters.get("cutpoints") == "adaptive" else 1.5e-10 * n * p
    seconds = trees * _number(cell, "n_sweeps", 40) * (per_tree + 7e-7 * p)
    return seconds, 1e-6 * n * (trees + 16 * p)


def _bart(n: int, p: int, cell: Any) -> tuple[float, float]:
    trees = _rule_trees(n) if cell.parameters.get("n_trees") == "rule" else _number(cell, "n_trees", 200)
    chains, draws = _number(cell, "n_chains", 25), _number(cell, "n_draws", 100)
    iterations = chains * (_number(cell, "burn_in", 0) + draws)
    start = 0 if cell.parameters.get("init") == "cold" else 40 * (1.5e-10 * n * p + 7e-7 * p)
    return trees * (start + iterations * (1.2e-10 * n + 5e-7)), 1e-6 * trees * (2 * n + 100 * chains * draws)


def _boosting(n: int, p: int, cell: Any) -> tuple[float, float]:
    folds = _number(cell, "folds", 5 if cell.grid else 0)
    rounds = min(_number(cell, "n_estimators", 100), 0.8 * math.sqrt(n) if folds else math.inf)
    if cell.estimator == "xgboost":
        per_round = 1e-8 * n * p + 4.5e-5 * p
    else:
        per_round, rounds = 2.5e-9 * n * p + 8e-6 * p, 2 * rounds
    return (1 + folds * _points(cell)) * rounds * per_round, 100 + 30e-6 * n * p


def _forest(n: int, p: int, cell: Any) -> tuple[float, float]:
    trees = _number(cell, "n_estimators", 100)
    return trees * (6e-4 + 1.6e-8 * n * p * math.log(n)), 1.6e-5 * n * trees


def _network(n: int, p: int, cell: Any) -> tuple[float, float]:
    epochs = min(_number(cell, "max_iter", 200), 2.3 * _number(cell, "n_iter_no_change", 10))
    return epochs * 4.5e-8 * n * (p + 256), 20e-6 * n * p + 1e-3 * n


def _histograms(n: int, p: int, cell: Any) -> tuple[float, float]:
    return 0.05 + 6e-7 * n * p, 10e-6 * n * p


_MODELS = {
    "xbart": _xbart,
    "bart": _bart,
    "xgboost": _boosting,
    "lightgbm": _boosting,
    "random_forest": _forest,
    "neural_network": _network,
    "histogram_boosting": _histograms,
}
