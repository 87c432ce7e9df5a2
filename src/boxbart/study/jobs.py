"""A batch's two jobs: generate its problems, then run its units."""

import gc
import json
import logging
import shlex
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pyarrow as pa

from boxbart.study import store
from boxbart.study.batches import WAITING_FILE, Batch
from boxbart.study.changes import save_changes
from boxbart.study.errors import StudyError
from boxbart.study.freshness import modules, reads
from boxbart.study.machine import describe_machine
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.units import Unit, code_of

PROGRESS_SECONDS = 15

log = logging.getLogger(__name__)


def generate_problems(batch: Batch, output: str) -> None:
    """Write each unit's problem. Units that are compared share theirs."""
    modules.allow_imports_from_working_folder()
    first_with = {unit.problem.key: unit for unit in reversed(batch.units)}
    problems = {key: _generate(unit) for key, unit in first_with.items()}
    rows = [problems[unit.problem.key] | {"unit": unit.key} for unit in batch.units]
    store.write(
        pa.Table.from_pylist(rows, store.declare("batch", store.PROBLEM_COLUMNS | {"unit": str})), output
    )


def run_batch(
    batch: Batch, problems_file: str, outputs: Mapping[str, str], config: Mapping[str, Any]
) -> None:
    """A unit that is run alone has no named `outputs`."""
    waiting = _run_units(batch, problems_file, config)
    if outputs:
        rows = pa.concat_tables(store.read(file, batch.units[0].experiment) for file in waiting)
        store.write(rows, outputs["rows"])
        with store.whole(outputs["stamps"]) as partial:
            partial.write_text("".join(f"{file.stem}\n" for file in waiting), encoding="utf-8")


def _run_units(batch: Batch, problems_file: str, config: Mapping[str, Any]) -> list[Path]:
    """Store each unit as it ends, in the file where it waits for the rest of its batch."""
    modules.allow_imports_from_working_folder()
    recipes = {row["unit"]: row["recipe"] for row in store.read(problems_file, "batch").to_pylist()}
    schema = store.result_schema(EXPERIMENTS[batch.units[0].experiment])
    config_file, last_notice = save_changes(config), time.monotonic()
    files = [Path(WAITING_FILE.format(unit=unit.stamp())) for unit in batch.units]
    for done, (unit, file) in enumerate(zip(batch.units, files, strict=True)):
        if file.exists():
            log.debug("Reused from an unfinished job: %s", unit)
            continue
        if unit.key not in recipes:
            raise StudyError(f"{problems_file} lacks a problem. Delete it and run again.")
        if time.monotonic() - last_notice + unit.cost.seconds > PROGRESS_SECONDS:
            log.info("%s: %d of %d runs done", batch.name, done, len(batch.units))
            last_notice = time.monotonic()
        command = [sys.executable, "-m", "boxbart", "reproduce", str(file), "--configfile", config_file]
        rows = _run_or_explain(unit, json.loads(recipes[unit.key]), shlex.join(command))
        if unit.stamp() != file.stem:
            raise StudyError(f"{' or '.join(batch.user_files)} changed during the run. Run again.")
        store.write(pa.Table.from_pylist(rows, schema), file)
        gc.collect(1)  # Cycles that hold a run's data must not pile up.
    return files


def _generate(unit: Unit) -> dict[str, Any]:
    problem = unit.problem
    settings = json.dumps(problem.settings)
    try:
        with reads.only_from(unit.user_files, unit.code):
            recipe = resolve_name(problem.generate)(problem.settings, problem.seed)
        _refuse_edited_code(unit)
    except Exception as error:
        error.add_note(f"Failed: the problem {settings}, seed {problem.seed}")
        raise
    return {"problem": problem.key, "settings": settings, "seed": problem.seed, "recipe": json.dumps(recipe)}


def _run_or_explain(unit: Unit, recipe: Any, command: str) -> list[dict[str, Any]]:
    description = f"{unit}\nTo rerun it alone: {command}"
    log.debug("Running: %s", description)  # A job that is killed for its memory or time gets no last word.
    try:
        return _run(unit, recipe)
    except Exception as error:
        error.add_note(f"Failed: {description}")
        raise


def _run(unit: Unit, recipe: Any) -> list[dict[str, Any]]:
    experiment = EXPERIMENTS[unit.experiment]
    run = resolve_name(experiment.run)
    _refuse_edited_code(unit)
    started = time.perf_counter()
    with reads.only_from([*unit.user_files, *map(Path, unit.cell.input_files())], unit.code):
        results = list(run(unit.cell, recipe, unit.seed))
    if not results or any(row.keys() != experiment.results.keys() for row in results):
        raise ValueError(f"a run must give one or more rows, with the columns {list(experiment.results)}")
    common = unit.cell.columns() | {
        "replicate": unit.replicate,
        "seed": unit.seed,
        "unit": unit.key,
        "code": unit.code.digest,
        "machine": describe_machine(),
        "unit_seconds": time.perf_counter() - started,
    }
    return [common | row for row in results]


def _refuse_edited_code(unit: Unit) -> None:
    if (
        not unit.code.is_untouched()
        and code_of(EXPERIMENTS[unit.experiment], unit.cell).digest != unit.code.digest
    ):
        raise StudyError("The code was edited after this run was planned. Run again.")
