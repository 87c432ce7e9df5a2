import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from workflow.harness import CHECKOUT

from boxbart.study import store
from boxbart.study.errors import StudyError
from boxbart.study.registry import EXPERIMENTS

SAMPLES = Path(__file__).parent / "samples"
SCHEMAS = {name: store.result_schema(experiment) for name, experiment in EXPERIMENTS.items()}
SCHEMAS["problems"] = store.declare("problems", store.PROBLEM_COLUMNS)
MANUAL = "\n".join(file.read_text(encoding="utf-8") for file in CHECKOUT.glob("docs/formats*.md"))


def types(schema):
    return {field.name: str(field.type) for field in schema}


def documented(table):
    columns = {}
    for heading, body in re.findall(r"^#+ (.*)\n([^#]*)", MANUAL, re.MULTILINE):
        if f"`{table}`" in heading or (heading == "Every result table" and table in EXPERIMENTS):
            for names, kind in re.findall(r"^\| (`.*?`) \| (\w+) \| \S", body, re.MULTILINE):
                columns |= dict.fromkeys(re.findall(r"`(\w+)`", names), kind)
    return columns


@pytest.mark.parametrize("table", SCHEMAS)
def test_the_manual_gives_each_column_and_its_type(table):
    assert documented(table) == types(SCHEMAS[table])


def test_the_manual_gives_the_format_version():
    assert f"The format version is **{store.FORMAT_VERSION}**" in MANUAL


@pytest.mark.parametrize("table", SCHEMAS)
def test_no_stored_column_changes_within_a_format_version(table):
    file = SAMPLES / f"format-{store.FORMAT_VERSION}/{table}.parquet"
    assert file.exists(), "Add a sample: python tests/workflow/add_samples.py"
    assert types(store.read(file, table).schema).items() <= types(SCHEMAS[table]).items()


def test_the_samples_of_every_format_open():
    files = list(SAMPLES.glob("*/*.parquet"))
    assert files
    for file in files:
        assert store.read(file, file.stem).num_rows == len(pd.read_parquet(file)) > 0


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(store, "FORMAT_VERSION", store.FORMAT_VERSION + 1)
        store.write(pa.table({"n": [1]}, store.declare("numbers", {"n": int})), tmp_path / "new.parquet")
    with pytest.raises(StudyError, match="Upgrade boxbart"):
        store.read(tmp_path / "new.parquet", "numbers")
