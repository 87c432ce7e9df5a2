"""Take runs over from a reference report instead of repeating them. A run is known there by its seed."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from boxbart.study import store
from boxbart.study.designs import matches
from boxbart.study.errors import StudyError
from boxbart.study.plan import Plan
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.units import Unit

OUTLINE_FILE = "outline.json"


def carried_files(plan: Plan) -> dict[str, str]:
    """The file that holds each unit that the config carries, by the unit's key."""
    if (carry := plan.config.carry) is None:
        return {}
    if not (carry.reference / OUTLINE_FILE).is_file():
        raise StudyError(f"config: carry.reference: {carry.reference} has no {OUTLINE_FILE}.")
    holders: dict[tuple[str, int], str] = {}
    for design in _outline(carry.reference)["designs"]:
        file, experiment = carry.reference / "data" / f"{design['name']}.parquet", design["experiment"]
        holders |= {
            (experiment, seed): str(file)
            for seed in store.read(file, experiment)["seed"].unique().to_pylist()
        }
    return {
        unit.key: holders[unit.experiment, unit.seed]
        for units in plan.units.values()
        for unit in units
        if (unit.experiment, unit.seed) in holders
        and not unit.code.user_modules
        and not any(matches(plan.config, dict(unit.cell), rule) for rule in carry.rerun)
    }


def carried_rows(units: Sequence[Unit], file: Path) -> dict[str, pa.Table]:
    """The rows of those units that the file holds, with today's columns and the commit that made them."""
    if not units:
        return {}
    schema = store.result_schema(EXPERIMENTS[units[0].experiment])
    commit = _outline(file.parents[1])["commit"]
    by_seed = defaultdict(list)
    for row in store.read(file, units[0].experiment).to_pylist():
        by_seed[row["seed"]].append(row | {"carried_from": row.get("carried_from") or commit})

    def rows_of(unit: Unit) -> pa.Table:
        settings = unit.cell.columns() | {"unit": unit.key}
        return pa.Table.from_pylist([row | settings for row in by_seed[unit.seed]], schema)

    return {unit.key: rows_of(unit) for unit in units if unit.seed in by_seed}


def _outline(reference: Path) -> dict:
    return json.loads((reference / OUTLINE_FILE).read_text(encoding="utf-8"))
