"""The XBART experiments."""

from boxbart.study.experiment import Experiment
from boxbart.study.xbart.cells import ClassesCell, PosteriorCell, RealCell, SimulatedCell
from boxbart.study.xbart.costs import cost

_PACKAGE = "boxbart.study.xbart"
_TIMES = {"seconds": float, "cpu_seconds": float, "threads": int}
_ACCURACY = {"rmse": float, **_TIMES, "chosen": str}
_INTERVALS = {
    "coverage": float,
    "interval_length": float,
    "rmse": float,
    "trees": int,
    **_TIMES,
    "xbart_seconds": float,
}
_SHAPE = {"rows": int, "predictors": int}
CLASSIFICATION = {"classes": int, "log_loss": float, "error_rate": float} | _TIMES
_TRACES = {"chain": int, "draw": int, "sigma": float, "rmse": float, "rhat_sigma": float, "rhat_f": float}

EXPERIMENTS = tuple(
    Experiment(name, cell, f"{_PACKAGE}.accuracy:generate", f"{_PACKAGE}.{run}", results, cost)
    for name, cell, run, results in (
        ("xbart_simulated", SimulatedCell, "simulated:accuracy", _ACCURACY),
        ("xbart_intervals", PosteriorCell, "simulated:intervals", _INTERVALS),
        ("xbart_traces", PosteriorCell, "simulated:traces", _TRACES),
        ("xbart_real", RealCell, "real:accuracy", _ACCURACY | _SHAPE),
        ("xbart_classes", ClassesCell, "classes:accuracy", CLASSIFICATION | _SHAPE),
    )
)
