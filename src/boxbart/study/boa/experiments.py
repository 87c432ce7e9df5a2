"""The BOA experiments, and what their cells are expected to cost."""

import math

from boxbart.study.boa import columns
from boxbart.study.boa.cells import AidedCell, BisectionCell, NoiseCell
from boxbart.study.boa.comparison.cells import ComparisonCell
from boxbart.study.boa.user_cells import UserProblemCell
from boxbart.study.experiment import Cost, Experiment

_PACKAGE = "boxbart.study.boa"


def _bisection_cost(cell: BisectionCell) -> Cost:
    size = (cell.length / 50) ** 3.3
    if cell.selection == "truncation":
        pressure = math.exp(cell.pressure / 25) / 2
    elif cell.penalty == "standard":
        # Overfitting makes the population grow exponentially with the pressure, until the cap stops it.
        rate = 1.0 if cell.problem == "onemax" else 0.5 if cell.metric == "k2" else 0.9
        pressure = min(2 + math.exp(rate * cell.pressure) / 8, cell.max_population / 2000)
    else:
        pressure = 1 + 16 / cell.pressure**2
    python = 30 if cell.problem_entry else 1  # A user's fitness may be called string by string.
    return Cost(seconds=0.03 * cell.runs * size * pressure * python, megabytes=600 + 2 * cell.length)


def _progress_cost(cell: UserProblemCell) -> Cost:
    in_batches = cell.penalty not in (None, "default") and (cell.batch or cell.problem_entry is None)
    seconds = cell.max_evaluations * (2e-6 if in_batches else 3e-5)
    return Cost(seconds, megabytes=1000 + 48e-6 * cell.length**2)  # A model has tables over pairs of bits.


def _aided_cost(cell: AidedCell) -> Cost:
    plain = _bisection_cost(cell)
    return plain._replace(seconds=plain.seconds * (1 if cell.aid == "none" else 3))


def _comparison_cost(cell: ComparisonCell) -> Cost:
    seconds = cell.max_evaluations * (3e-5 if cell.optimizer == "boa" else 3e-6)
    return Cost(seconds, megabytes=1000 + 1e-6 * cell.max_evaluations * (cell.length + 150))


def _bisections(name: str, function: str, results: dict[str, type]) -> Experiment:
    generate, run = f"{_PACKAGE}.problems:generate", f"{_PACKAGE}.bisections:{function}"
    return Experiment(name, BisectionCell, generate, run, results, _bisection_cost)


EXPERIMENTS = (
    _bisections("boa_runs", "runs", columns.RUNS),
    _bisections("boa_generations", "generations", columns.GENERATIONS),
    _bisections("boa_edges", "last_edges", columns.EDGES),
    _bisections("boa_steps", "steps", columns.STEPS),
    Experiment(
        "boa_noise",
        NoiseCell,
        f"{_PACKAGE}.noise:generate",
        f"{_PACKAGE}.noise:run",
        columns.NOISE,
        lambda cell: Cost(seconds=cell.population * cell.length * 2e-8, megabytes=600),
    ),
    Experiment(
        "boa_progress",
        UserProblemCell,
        f"{_PACKAGE}.problems:generate",
        f"{_PACKAGE}.user_problems:run",
        columns.PROGRESS,
        _progress_cost,
    ),
    Experiment(
        "boa_aided",
        AidedCell,
        f"{_PACKAGE}.problems:generate",
        f"{_PACKAGE}.aided:run",
        columns.AIDED,
        _aided_cost,
    ),
    Experiment(
        "boa_comparison",
        ComparisonCell,
        f"{_PACKAGE}.problems:generate",
        f"{_PACKAGE}.comparison.runs:run",
        columns.COMPARISON,
        _comparison_cost,
    ),
)
