"""The committed reference: still readable by today's code, and still what its config describes."""

import json

import pandas as pd
import yaml
from workflow.harness import CHECKOUT

from boxbart.report.reference import OUTLINE_FILE, redraw
from boxbart.study.config import load_config
from boxbart.study.designs import all_cells

REFERENCE = CHECKOUT / "reports/reference"
OUTLINE = json.loads((REFERENCE / OUTLINE_FILE).read_text(encoding="utf-8"))


def test_its_rows_still_give_its_verdicts(tmp_path):
    redraw(REFERENCE, CHECKOUT / "data/published", tmp_path)
    for name in ("scorecard.csv", "tables/boa-claims.csv", "tables/xbart-claims.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), pd.read_csv(REFERENCE / name))


def test_it_holds_the_runs_of_its_config():
    changes = yaml.safe_load((CHECKOUT / "config/reference.yaml").read_text(encoding="utf-8"))
    config = load_config(CHECKOUT / "config", changes)
    for name in (design["name"] for design in OUTLINE["designs"]):
        stored = pd.read_parquet(REFERENCE / f"data/{name}.parquet", columns=["unit"])
        assert stored["unit"].nunique() == sum(replicates for _, replicates in all_cells(config, name)), name


def test_it_is_small_and_names_a_clean_commit():
    assert sum(file.stat().st_size for file in REFERENCE.rglob("*") if file.is_file()) < 15e6
    assert OUTLINE["commit"].isalnum()
