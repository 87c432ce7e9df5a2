"""The experiments on which the estimators' defaults are judged."""

from boxbart.study.defaults.cells import ClassificationCell, MixingCell, RegressionCell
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
_DIAGNOSTICS = ("rhat_f", "rhat_f_upper", "rhat_sigma", "ess_f", "ess_sigma")
_MIXING = _REGRESSION | {"chains": int, "draws": int} | dict.fromkeys(_DIAGNOSTICS, float)

EXPERIMENTS = tuple(
    Experiment(
        name,
        cell,
        "boxbart.study.xbart.accuracy:generate",
        f"boxbart.study.defaults.runs:{run}",
        results,
        cost,
    )
    for name, cell, run, results in (
        ("defaults_regression", RegressionCell, "run", _REGRESSION),
        ("defaults_classification", ClassificationCell, "run", CLASSIFICATION),
        ("defaults_mixing", MixingCell, "mixing", _MIXING),
    )
)
