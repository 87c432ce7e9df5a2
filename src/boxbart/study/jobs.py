"""The three steps from a plan to results: generate problems, run batches, collect a design's rows."""

import json
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from boxbart.study import store
from boxbart.study.errors import StudyError
from boxbart.study.machine import describe_machine
from boxbart.study.plan import Batch
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.units import UNIT_FILE, Problem, Unit

PROBLEM_COLUMNS = {"problem": str, "settings": str, "seed": int, "recipe": str}
PROGRESS_SECONDS = 15

log = logging.getLogger(__name__)


def generate_problems(problems: Sequence[Problem], output: str) -> None:
    rows = [
        {
            "problem": problem.key,
            "settings": json.dumps(problem.settings),
            "seed": problem.seed,
            "recipe": json.dumps(resolve_name(problem.generate)(problem.settings, problem.seed)),
        }
        for problem in problems
    ]
    store.write(pa.Table.from_pylist(rows, store.declare("problems", PROBLEM_COLUMNS)), output)


def run_batch(batch: Batch, problems_file: str, output: str) -> None:
    """Run the units that are not stored yet. Each is stored as it ends, so an interruption loses only one."""
    recipes = {row["problem"]: row["recipe"] for row in store.read(problems_file, "problems").to_pylist()}
    tables, last_notice = [], time.monotonic()
    for done, unit in enumerate(batch.units):
        file = UNIT_FILE.format(unit=unit.key)
        if not Path(file).exists():
            if unit.problem.key not in recipes:
                raise StudyError(
                    f"{problems_file} lacks a problem that it should hold. Delete it and run again."
                )
            if time.monotonic() - last_notice + unit.cost.seconds > PROGRESS_SECONDS:
                log.info("%s: %d of %d runs done", batch.name, done, len(batch.units))
                last_notice = time.monotonic()
            store.write(_run(unit, json.loads(recipes[unit.problem.key])), file)
        tables.append(_rows_of([unit.key], [file], unit.experiment))
    store.write(pa.concat_tables(tables), output)


def collect(experiment: str, keys: Sequence[str], batch_files: Sequence[str], outputs: Sequence[str]) -> None:
    rows = _rows_of(keys, batch_files, experiment).combine_chunks()
    for output in outputs:
        store.write(rows, output)


def _run(unit: Unit, recipe: Any) -> pa.Table:
    experiment = EXPERIMENTS[unit.experiment]
    run = resolve_name(experiment.run)
    started = time.perf_counter()
    try:
        results = list(run(unit.cell, recipe, unit.seed))
        if not results or any(row.keys() != experiment.results.keys() for row in results):
            raise ValueError(f"a run must give one or more rows, with the columns {list(experiment.results)}")
    except Exception as error:
        error.add_note(f"Failed: {unit}")
        error.add_note(
            f"To rerun it alone, with the same config: snakemake {UNIT_FILE.format(unit=unit.key)}"
        )
        raise
    common = unit.cell.columns() | {
        "replicate": unit.replicate,
        "seed": unit.seed,
        "unit": unit.key,
        "code": unit.code,
        "machine": describe_machine(),
        "unit_seconds": time.perf_counter() - started,
    }
    return pa.Table.from_pylist([common | row for row in results], store.result_schema(experiment))


def _rows_of(keys: Sequence[str], files: Sequence[str], experiment: str) -> pa.Table:
    """The rows of these units, in this order whatever the batching, and never with one missing."""
    if not files:
        return store.result_schema(EXPERIMENTS[experiment]).empty_table()
    rows = pa.concat_tables(store.read(file, experiment) for file in files)
    if missing := set(keys) - set(rows["unit"].unique().to_pylist()):
        raise StudyError(
            f"{len(missing)} runs are missing from {', '.join(files)}. Delete these and run again."
        )
    position = pc.index_in(rows["unit"], pa.array(keys))
    return rows.take(pc.sort_indices(position)[: len(position) - position.null_count])
