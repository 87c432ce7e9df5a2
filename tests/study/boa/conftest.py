import json
import sys
from pathlib import Path
from pkgutil import resolve_name

import pyarrow as pa
import pytest

from boxbart.report.items import Results
from boxbart.study import store
from boxbart.study.config import load_config
from boxbart.study.designs import replicated_cells
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.units import replicate_cell

CONFIG = Path(__file__).parents[3] / "config"


class FollowUp:
    """A working folder with the user's `mine.py`, whose designs are planned and run without Snakemake."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, code):
        (self.folder / "mine.py").write_text(f"import numpy as np\nfrom boxbart import boa\n{code}")

    def units(self, design, **changes):
        config = load_config(CONFIG, {"scale": "smoke"} | changes)
        experiment = EXPERIMENTS[config.designs[design].experiment]
        return [
            unit
            for cell, replicates in replicated_cells(config, design)
            for unit in replicate_cell(experiment, cell, replicates, config.seed)
        ]

    def run(self, design, **changes):
        rows = []
        for unit in self.units(design, **changes):
            experiment = EXPERIMENTS[unit.experiment]
            recipe = json.dumps(resolve_name(experiment.generate)(unit.problem.settings, unit.problem.seed))
            common = unit.cell.columns() | {"replicate": unit.replicate, "seed": unit.seed, "unit": unit.key}
            results = resolve_name(experiment.run)(unit.cell, json.loads(recipe), unit.seed)
            rows += [common | row for row in results]
        file = self.folder / f"{design}.parquet"
        store.write(pa.Table.from_pylist(rows, store.result_schema(experiment)), file)
        return Results({design: (str(file), experiment.name)})


@pytest.fixture
def follow_up(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield FollowUp(tmp_path)
    sys.modules.pop("mine", None)
