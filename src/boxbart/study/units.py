"""A unit: one replicate of one cell. Its key covers its settings, its seeds and its code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boxbart.study.experiment import Cell, Cost, Experiment
from boxbart.study.freshness import reads
from boxbart.study.freshness.fingerprint import Fingerprint, fingerprint
from boxbart.study.seeds import derive_seed, digest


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
    code: Fingerprint
    user_files: tuple[Path, ...]
    cost: Cost
    key: str

    def __str__(self) -> str:
        settings = self.cell.model_dump_json(exclude_none=True)
        return f"{self.experiment} {settings}, replicate {self.replicate}, seed {self.seed}"

    def stamp(self) -> str:
        """The key, and what the user's files hold now. A stored run with this stamp is current.

        The files are not in the key itself, because a rule of the user's may make them after planning.
        """
        return f"{self.key}-{reads.content(self.user_files)}" if self.user_files else self.key


def replicate_cell(experiment: Experiment, cell: Cell, replicates: int, study_seed: int) -> list[Unit]:
    """The cell's first units. Each is the same whatever else the study holds."""
    generator, code = fingerprint(experiment.generate).digest, code_of(experiment, cell)
    declared = {file.expanduser() for file in cell.user_files()}
    files = tuple(sorted(declared | reads.read_on_import(code, cell.late_modules())))
    identity = digest(
        experiment.name, cell.columns(), code.digest, list(experiment.results), *map(str, files)
    )
    seeded_by, settings, cost = cell.seed_settings(), cell.problem_settings(), experiment.cost(cell)
    units = []
    for replicate in range(replicates):
        problem_seed = derive_seed(study_seed, settings, replicate)
        problem = Problem(experiment.generate, settings, problem_seed, digest(generator, problem_seed))
        seed = derive_seed(study_seed, "run", seeded_by, replicate)
        key = digest(identity, seed, problem.key)
        units.append(Unit(experiment.name, cell, replicate, seed, problem, code, files, cost, key))
    return units


def code_of(experiment: Experiment, cell: Cell) -> Fingerprint:
    return fingerprint(experiment.generate, experiment.run, *cell.late_modules(), argument=type(cell))
