"""The study as jobs: each design's units, packed into batches by expected cost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from boxbart.study import designs
from boxbart.study.config import Config, load_config
from boxbart.study.errors import StudyError
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.seeds import digest
from boxbart.study.units import Problem, Unit, replicate_cell


@dataclass(frozen=True)
class Batch:
    """The units of one job. It is named after them, so a changed setting or kernel makes a new job."""

    design: str
    units: tuple[Unit, ...]

    @cached_property
    def name(self) -> str:
        return f"{self.design}-{digest([unit.key for unit in self.units])}"

    @property
    def threads(self) -> int:
        return max(unit.cost.threads for unit in self.units)

    @property
    def seconds(self) -> float:
        return sum(unit.cost.seconds for unit in self.units)

    @property
    def megabytes(self) -> float:
        return max(unit.cost.megabytes for unit in self.units)

    @property
    def input_files(self) -> list[str]:
        return sorted({file for unit in self.units for file in unit.cell.input_files()})


class Fingerprinted(tuple[Any, ...]):
    """A job's parameter that Snakemake records, and prints when it changes, as a digest and not in full."""

    def __repr__(self) -> str:
        return digest(super().__repr__())


class Plan:
    def __init__(self, config: Config, protocol: Config) -> None:
        self.config = config
        self.protocol = protocol
        self.units = {design: self._units(design) for design in config.designs}
        self.batches: dict[str, Batch] = {}
        self._batch_of: dict[str, str] = {}
        for design, units in self.units.items():
            # A unit that several designs share is run by the first of them.
            for batch in _pack(
                design, [u for u in units if u.key not in self._batch_of], config.batch_seconds
            ):
                self.batches[batch.name] = batch
                self._batch_of |= {unit.key: batch.name for unit in batch.units}

    @classmethod
    def load(cls, folder: Path, changes: Mapping[str, Any]) -> "Plan":
        return cls(load_config(folder, changes), load_config(folder, {"scale": "paper"}))

    def batches_of(self, design: str) -> list[str]:
        return list(dict.fromkeys(self._batch_of[unit.key] for unit in self.units[design]))

    def alone(self, key: str) -> Batch:
        """One unit as a job of its own."""
        if key not in self._batch_of:
            raise StudyError(
                f"No run has the key {key}: the config or the code has changed since it was made."
            )
        batch = self.batches[self._batch_of[key]]
        return Batch(batch.design, tuple(unit for unit in batch.units if unit.key == key))

    def problems(self, design: str) -> list[Problem]:
        return list({unit.problem.key: unit.problem for unit in self.units[design]}.values())

    def departures(self, design: str) -> str:
        return designs.departures(self.config, self.protocol, design)

    def _units(self, name: str) -> list[Unit]:
        experiment = self.config.designs[name].experiment
        units = [
            unit
            for cell, replicates in designs.replicated_cells(self.config, name)
            for unit in replicate_cell(EXPERIMENTS[experiment], cell, replicates, self.config.seed)
        ]
        # Replicate by replicate, so that adding more leaves the earlier batches as they are.
        return sorted(units, key=lambda unit: unit.replicate)


def _pack(design: str, units: list[Unit], budget: float) -> Iterator[Batch]:
    kinds = defaultdict(list)
    for unit in units:
        kinds[unit.code, unit.cost.threads].append(unit)
    for alike in kinds.values():
        start, seconds = 0, 0.0
        for index, unit in enumerate(alike):
            if index > start and seconds + unit.cost.seconds > budget:
                yield Batch(design, tuple(alike[start:index]))
                start, seconds = index, 0.0
            seconds += unit.cost.seconds
        yield Batch(design, tuple(alike[start:]))
