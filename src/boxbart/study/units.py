"""A unit: one replicate of one cell. Its key covers all that its result depends on."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from boxbart._sources import source_digest
from boxbart.study.experiment import Cell, Cost, Experiment
from boxbart.study.seeds import derive_seed, digest

UNIT_FILE = "data/work/units/{unit}.parquet"


@dataclass(frozen=True)
class Problem:
    generate: str
    settings: dict[str, Any]
    seed: int
    key: str


@dataclass(frozen=True)
class Unit:
    experiment: str
    cell: Cell
    replicate: int
    seed: int
    problem: Problem
    code: str
    cost: Cost
    key: str

    def __str__(self) -> str:
        settings = self.cell.model_dump_json(exclude_none=True)
        return f"{self.experiment} {settings}, replicate {self.replicate}, seed {self.seed}"


def replicate_cell(experiment: Experiment, cell: Cell, replicates: int, study_seed: int) -> list[Unit]:
    """The cell's first units. Each is the same whatever else the study holds."""
    generator_code = _code(experiment.generate)
    code = code_of(experiment, cell)
    seeded_by = cell.seed_settings()
    identity = digest(experiment.name, cell.columns(), code, list(experiment.results))
    settings, cost = cell.problem_settings(), experiment.cost(cell)
    units = []
    for replicate in range(replicates):
        problem_seed = derive_seed(study_seed, settings, replicate)
        problem = Problem(experiment.generate, settings, problem_seed, digest(generator_code, problem_seed))
        seed = derive_seed(study_seed, "run", seeded_by, replicate)
        key = digest(identity, seed, problem.key)
        units.append(Unit(experiment.name, cell, replicate, seed, problem, code, cost, key))
    return units


def code_of(experiment: Experiment, cell: Cell) -> str:
    """A fingerprint of all our code that the cell's results depend on."""
    return _code(experiment.generate, experiment.run, *cell.late_modules())


@cache
def _code(*names: str) -> str:
    return source_digest(*(name.partition(":")[0] for name in names if name.startswith("boxbart.")))
