"""The three steps from a plan to results: generate problems, run batches, collect a design's rows."""

import gc
import json
import logging
import shlex
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pyarrow as pa

from boxbart.study import store
from boxbart.study.changes import save_changes
from boxbart.study.errors import StudyError
from boxbart.study.machine import describe_machine
from boxbart.study.plan import Batch
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.units import UNIT_FILE, Problem, Unit, code_of

PROBLEM_COLUMNS = {"problem": str, "settings": str, "seed": int, "recipe": str}
PROGRESS_SECONDS = 15

log = logging.getLogger(__name__)


def generate_problems(problems: Sequence[Problem], output: str) -> None:
    rows = [
        {
            "problem": problem.key,
            "settings": json.dumps(problem.settings),
            "seed": problem.seed,
            "recipe": json.dumps(_generate(problem)),
        }
        for problem in problems
    ]
    store.write(pa.Table.from_pylist(rows, store.declare("problems", PROBLEM_COLUMNS)), output)


def run_batch(batch: Batch, problems_file: str, output: str, config: Mapping[str, Any]) -> None:
    """Run the units that are not stored yet. Each is stored as it ends, so an interruption loses only one."""
    recipes = {row["problem"]: row["recipe"] for row in store.read(problems_file, "problems").to_pylist()}
    schema = store.result_schema(EXPERIMENTS[batch.units[0].experiment])
    config_file = save_changes(config)
    tables, last_notice = [], time.monotonic()
    for done, unit in enumerate(batch.units):
        file = UNIT_FILE.format(unit=unit.key)
        if not Path(file).exists():
            if unit.problem.key not in recipes:
                raise StudyError(f"{problems_file} lacks a problem. Delete it and run again.")
            if time.monotonic() - last_notice + unit.cost.seconds > PROGRESS_SECONDS:
                log.info("%s: %d of %d runs done", batch.name, done, len(batch.units))
                last_notice = time.monotonic()
            rows = _run_or_explain(unit, json.loads(recipes[unit.problem.key]), config_file)
            store.write(pa.Table.from_pylist(rows, schema), file)
            gc.collect(1)  # Cycles that hold a run's data must not pile up.
        tables.append(store.read(file, unit.experiment))
    store.write(pa.concat_tables(tables), output)


def collect(experiment: str, keys: Sequence[str], batch_files: Sequence[str], outputs: Sequence[str]) -> None:
    """Write the rows of these units, in this order whatever the batching, and never with one missing."""
    rows_of = dict(pair for file in batch_files for pair in _by_unit(store.read(file, experiment)))
    if missing := set(keys) - rows_of.keys():
        raise StudyError(f"{len(missing)} runs are missing from {', '.join(batch_files)}. Delete these.")
    none = pa.Table.from_batches([], store.result_schema(EXPERIMENTS[experiment]))
    rows = pa.concat_tables([none, *(rows_of[key] for key in keys)]).combine_chunks()
    for output in outputs:
        store.write(rows, output)


def _generate(problem: Problem) -> Any:
    try:
        return resolve_name(problem.generate)(problem.settings, problem.seed)
    except Exception as error:
        error.add_note(f"Failed: the problem {json.dumps(problem.settings)}, seed {problem.seed}")
        raise


def _run_or_explain(unit: Unit, recipe: Any, config_file: str) -> list[dict[str, Any]]:
    target = UNIT_FILE.format(unit=unit.key)
    command = shlex.join([sys.executable, "-m", "boxbart", "reproduce", target, "--configfile", config_file])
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
    if code_of(experiment, unit.cell) != unit.code:
        raise StudyError("The code was edited after this run was planned. Run again.")
    started = time.perf_counter()
    results = list(run(unit.cell, recipe, unit.seed))
    if not results or any(row.keys() != experiment.results.keys() for row in results):
        raise ValueError(f"a run must give one or more rows, with the columns {list(experiment.results)}")
    common = unit.cell.columns() | {
        "replicate": unit.replicate,
        "seed": unit.seed,
        "unit": unit.key,
        "code": unit.code,
        "machine": describe_machine(),
        "unit_seconds": time.perf_counter() - started,
    }
    return [common | row for row in results]


def _by_unit(rows: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    start = 0
    for key, run in groupby(rows["unit"].to_pylist()):
        length = len(list(run))
        yield key, rows.slice(start, length)
        start += length
