"""The experiments on which the estimators' defaults are judged."""

from boxbart.study.defaults.cells import ClassificationCell, RegressionCell
from boxbart.study.experiment import Experiment
from boxbart.study.xbart.costs import cost
from boxbart.study.xbart.experiments import CLASSIFICATION

_TIMES = {"seconds": float, "cpu_seconds": float, "threads": int}
_INTERVALS = (
    "interval_score",
    "interval_length",
    "coverage",
    "coverage_lower",
    "coverage_middle",
    "coverage_upper",
)
_REGRESSION = dict.fromkeys(("rmse", *_INTERVALS), float) | _TIMES

EXPERIMENTS = tuple(
    Experiment(
        name, cell, "boxbart.study.xbart.accuracy:generate", "boxbart.study.defaults.runs:run", results, cost
    )
    for name, cell, results in (
        ("defaults_regression", RegressionCell, _REGRESSION),
        ("defaults_classification", ClassificationCell, CLASSIFICATION),
    )
)
