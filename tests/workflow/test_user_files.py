"""A fitness function that reads a file never gives the result of the file's old contents."""

import os
import sys
from pathlib import Path

import pytest
from workflow.harness import CHECKOUT, Study

from boxbart.study.errors import StudyError
from boxbart.study.freshness import reads
from boxbart.study.freshness.fingerprint import Fingerprint

READ_WHEN_CALLED = (
    "def fitness(bits):\n    return float(open('weights' + '.txt').read()) * sum(map(int, bits))\n"
)
READ_ON_IMPORT = (
    "WEIGHT = float(open('weights.txt').read())\ndef fitness(bits):\n    return WEIGHT * bits.sum()\n"
)


def study_of(folder, source, **entry):
    (folder / "weighted.py").write_text(source)
    problem = {"function": "weighted:fitness", "length": 4, "max_evaluations": 200} | entry
    grids = [{"problem": "weighted", "optimizer": "hill_climber"}]
    return Study(
        folder, problems={"weighted": problem}, designs={"user_problems": {"replicates": 1, "grids": grids}}
    )


def best(study):
    return study.rows("user_problems")["best"].max()


@pytest.mark.parametrize(
    ("source", "entry"), [(READ_WHEN_CALLED, {"inputs": ["weights.txt"]}), (READ_ON_IMPORT, {})]
)
def test_a_changed_file_gives_the_new_result_even_if_it_is_the_older(source, entry, tmp_path):
    study, weights = study_of(tmp_path, source, **entry), tmp_path / "weights.txt"
    weights.write_text("5")
    study.build()
    assert best(study) == 20
    weights.write_text("25")
    os.utime(weights, (0, 0))
    study.build()
    assert best(study) == 100


def test_an_undeclared_file_is_refused_by_name(tmp_path):
    (tmp_path / "weights.txt").write_text("5")
    study = study_of(tmp_path, READ_WHEN_CALLED)
    assert "as in `inputs: [weights.txt]`" in study.build(fails=True)
    assert not study.stored_units()


def test_a_rule_of_the_users_may_make_the_file(tmp_path):
    study = study_of(tmp_path, READ_WHEN_CALLED, inputs=["weights.txt"])
    (tmp_path / "Snakefile").write_text(
        f"module boxbart:\n    snakefile: {str(CHECKOUT / 'Snakefile')!r}\n"
        f"    config: {study.config | {'scale': 'smoke'}!r}\n"
        "use rule * from boxbart\n"
        "rule weights:\n    output: 'weights.txt'\n    shell: 'echo 25 > {output}'\n"
    )
    command = [sys.executable, "-m", "snakemake", *study.targets, "--cores", "1"]
    study.call(command)
    assert best(study) == 100
    assert "Nothing to be done" in study.call(command)


def test_a_file_that_the_code_names_counts_as_read_unless_the_run_writes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, log = Path("table.h5"), Path("calls.log")
    table.touch()
    log.touch()
    code = Fingerprint("", (), ("mine",), (str(table), str(log), "not a file", "\0"))
    with pytest.raises(StudyError, match=r"reads table\.h5"), reads.only_from([], code):
        log.write_text(log.read_text() + "called")
    with reads.only_from([table], code):
        log.write_text(log.read_text() + "called")
