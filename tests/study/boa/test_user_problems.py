import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
CONFIG = """
scale: smoke
problems:
  "<b>$cost$": {function: "mine:cost", length: 12, minimize: true, optimum: 0, max_evaluations: 2000}
designs:
  user_problems: {override: {max_evaluations: 2000}}
"""


def snakemake(folder, target="my_problems"):
    arguments = [target, "-s", ROOT / "Snakefile", "--cores", "1", "--configfile", "my.yaml"]
    return subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments], cwd=folder, capture_output=True, text=True
    )


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my.yaml").write_text(CONFIG)
    (tmp_path / "mine.py").write_text(
        "from offset import OFFSET\n\ndef cost(bits):\n    return bits.sum() + OFFSET\n"
    )
    (tmp_path / "offset.py").write_text("OFFSET = 0\n")
    return tmp_path


def best_found(folder):
    rows = pd.read_parquet(folder / "data/results/smoke/user_problems")
    return rows.loc[rows["function"].notna(), "best"].min()


def test_a_problem_is_reported_and_rerun_when_a_module_that_it_imports_changes(folder):
    assert (done := snakemake(folder)).returncode == 0, done.stderr
    page = (folder / "reports/smoke/my_problems.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;$cost$" in page
    assert "trap-5 (built in)" in page
    assert best_found(folder) == 0

    (folder / "offset.py").write_text("OFFSET = 100\n")
    assert snakemake(folder, "data/results/smoke/user_problems/rows.parquet").returncode == 0
    assert best_found(folder) == 100


def test_a_missing_function_is_refused_before_any_job(folder):
    (folder / "mine.py").write_text("")
    done = snakemake(folder)
    assert done.returncode != 0
    assert "cannot load 'mine:cost'" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (folder / "data").exists()
