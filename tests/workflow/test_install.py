import hashlib
import runpy
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from workflow.harness import CHECKOUT, Study, append, assert_same_results, outputs_of


def test_the_wheel_runs_the_workflow_with_no_checkout_beside_it(slice_run, tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "site packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    study = Study(
        tmp_path / "any folder", installed, designs={"slice_boa": slice_run.config["designs"]["slice_boa"]}
    )
    printed = study.run(*study.targets, "reports/smoke/tables/boa-table1.csv")
    assert f"input: {installed}/boxbart/_workflow/data/published/boa_table1.csv" in printed
    assert outputs_of(printed, "write_table")
    assert_same_results(study, slice_run)


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)


@pytest.fixture
def bootstrap(tmp_path):
    """run.py, with a uv and an environment that only say how they were called."""
    for name in ("run.py", "pyproject.toml", "uv.lock"):
        shutil.copy(CHECKOUT / name, tmp_path)
    script(tmp_path / ".tools/bin/uv", 'echo uv "$@"')
    script(tmp_path / ".venv/bin/python", 'echo python "$@"')
    return lambda *arguments: subprocess.check_output(
        [sys.executable, tmp_path / "run.py", *arguments], text=True
    )


def test_run_py_installs_only_when_something_is_missing(bootstrap, tmp_path):
    assert bootstrap().startswith("uv sync --frozen")
    assert bootstrap("boa", "-n") == "python -m boxbart reproduce boa -n\n"
    assert bootstrap("compare") == "python -m boxbart compare\n"
    assert "--extra=slurm" in bootstrap("--profile", "profiles/slurm")
    assert "uv" not in bootstrap("--profile", "profiles/slurm") + bootstrap()
    append(tmp_path / "uv.lock", "\n")
    assert bootstrap().startswith("uv sync --frozen")


def test_without_pip_run_py_fetches_the_locked_one_and_checks_it(bootstrap, tmp_path, monkeypatch):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bare/bin/python"))
    served = tmp_path / "served.whl"
    with zipfile.ZipFile(served, "w") as wheel:
        wheel.writestr("pip/__main__.py", "print('the locked pip')")
    checksum = hashlib.sha256(served.read_bytes()).hexdigest()
    (tmp_path / "uv.lock").write_text(
        f'[[package]]\nname = "pip"\nwheels = [{{url = "{served.as_uri()}", hash = "sha256:{checksum}"}}]'
    )
    pip_command = runpy.run_path(tmp_path / "run.py")["pip_command"]
    assert subprocess.check_output(pip_command(), text=True) == "the locked pip\n"
    served.write_bytes(b"something else")
    with pytest.raises(SystemExit, match="does not match its hash"):
        pip_command()
