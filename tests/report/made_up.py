"""Results held in memory: the reference's rows, or made-up ones for the cells of a config."""

import json
import typing
import zlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from boxbart.report.items import Results
from boxbart.study import designs
from boxbart.study.config import load_config
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.store import result_schema

ROOT = Path(__file__).parents[2]
PUBLISHED = [str(file) for file in (ROOT / "data/published").glob("*.csv")]
USERS_NAME = "mine $x_{1"

# The columns that tell the rows of one unit apart.
_INDEXES = {"run": [0], "generation": [1, 2], "chain": [0], "draw": [0, 1], "step": [1, 2, 3]}
_STEPS = {"warm_start": ["warm_start", "predict", "predict_interval"]}
_FIXED = {"censored": False, "rows": 100, "predictors": 3, "threads": 1, "new_edge": True, "solved": True}
_FIXED |= {"xbart_seconds": 0.1}  # A part of the whole time.


@dataclass(frozen=True)
class InMemory(Results):
    tables: dict = field(default_factory=dict)

    def stored(self, design):
        return self.tables[design].copy()

    def edited(self, design, edit):
        return replace(self, tables=self.tables | {design: edit(self.stored(design))})

    def with_copies(self, design, where=None, **settings):
        """Adds a user's cells: copies of some rows with other settings, and with other numbers."""
        rows = self.tables[design]
        copies = (rows if where is None else rows[where(rows)]).assign(**settings)
        copies["unit"] += str(settings)
        for name, kind in EXPERIMENTS[self.designs[design][1]].results.items():
            if name in copies and (kind is float or name in ("evaluations", "edges", "population")):
                copies[name] *= 0.7 if kind is float else 3
        added = replace(
            self, added=self.added | {design: [*self.added.get(design, ()), *copies["unit"].unique()]}
        )
        return added.edited(design, lambda rows: pd.concat([rows, copies], ignore_index=True))


@cache
def reference():
    folder = ROOT / "reports/reference"
    listed = json.loads((folder / "outline.json").read_text(encoding="utf-8"))["designs"]
    files = {d["name"]: (str(folder / f"data/{d['name']}.parquet"), d["experiment"]) for d in listed}
    stored = Results(files)
    return InMemory(files, PUBLISHED, tables={name: stored[name] for name in files if name.startswith("boa")})


@cache
def planned(scale):
    """Random numbers for each cell of the scale, with the UCI sets and a user's problem and table."""
    problems = {"mine": {"function": "math:fsum", "length": 8}}
    config = load_config(ROOT / "config", {"scale": scale, "uci": True, "problems": problems})
    experiments = {name: ("", design.experiment) for name, design in config.designs.items()}
    tables = {
        name: _rows(design.experiment, designs.cells(config, name)) for name, design in config.designs.items()
    }
    tables["xbart_user_tables"] = tables["xbart2023_real"].assign(source="user").query("data == 'engel'")
    of_wine = tables["defaults_classification_tuning"].query("data == 'wine'")
    tables["xbart_user_classes"] = of_wine.drop(columns="part").assign(source="user", content="", classes=3)
    return InMemory(experiments, PUBLISHED, tables=tables)


def _rows(name, cells):
    experiment = EXPERIMENTS[name]
    if not cells:
        return result_schema(experiment).empty_table().to_pandas()
    rows = pd.DataFrame([cell.columns() | {"unit": cell.model_dump_json()} for cell in cells])
    rows = rows.merge(pd.DataFrame({"replicate": [0, 1]}), how="cross")
    rows["unit"] = [
        f"{zlib.crc32(unit.encode())}-{n}" for unit, n in zip(rows["unit"], rows["replicate"], strict=True)
    ]
    if "entrant" in rows:
        rows = rows.assign(step=[_STEPS.get(work, [work]) for work in rows["work"]], version="1").explode(
            "step"
        )
    for column, values in _INDEXES.items():
        if column in experiment.results and column not in rows:
            rows = rows.merge(pd.DataFrame({column: values}), how="cross")
    random = np.random.default_rng(0)
    for column, kind in experiment.results.items():
        if column not in rows:
            largest = 8 if column in ("parent", "child") else 1000
            made = {
                float: random.uniform(0.5, 1, len(rows)),
                int: random.integers(1, largest, len(rows)),
                bool: random.random(len(rows)) < 0.5,
                str: "{}",
            }
            rows[column] = _FIXED.get(column, made[kind])
    return rows.assign(machine="a machine", seed=0, unit_seconds=1.0).reset_index(drop=True)


def another_value(results, design, name):
    """A value of the setting that none of the design's cells has. None if they have all that it can take."""
    experiment, used = EXPERIMENTS[results.designs[design][1]], results.tables[design][name].dropna()
    annotation = experiment.cell.model_fields[name].annotation
    kind = str(result_schema(experiment).field(name).type)
    if typing.get_origin(annotation) is typing.Literal or kind == "bool":
        levels = typing.get_args(annotation) or (True, False)
        return next((level for level in levels if level not in set(used)), None)
    if name in ("entrant", "work"):
        entrants = experiment.cell.ENTRANTS
        levels = entrants if name == "entrant" else entrants["boxbart"][1:]
        return next((level for level in levels if level not in set(used)), None)
    if kind == "string":
        return '{"mine": 1}' if used.astype(str).str.startswith("{").any() else USERS_NAME
    return 2 * used.max() + 1 if len(used) else 3
