import os
import shutil
import subprocess

import pytest
from filelock import FileLock
from workflow.harness import SLICE, Study, ToyStudy, isolated


def _once(tmp_path_factory, name, build):
    """A folder that is built once in a session, however many workers ask for it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            build(folder)
            folder.with_suffix(".built").touch()
    assert folder.with_suffix(".built").exists(), f"{name} failed for another test"
    return folder


@pytest.fixture(scope="session")
def smoke_run(tmp_path_factory):
    """The working folder of one whole run at smoke scale. Tests that change anything work on a copy."""
    return _once(tmp_path_factory, "smoke run", lambda folder: Study(folder).run(timeout=1800))


@pytest.fixture(scope="session")
def slice_run(tmp_path_factory):
    """A few runs of both algorithms, made here on two cores, to compare with other ways of making them."""
    folder = _once(tmp_path_factory, "slice", lambda folder: Study(folder, designs=SLICE).build())
    return Study(folder, designs=SLICE)


@pytest.fixture(scope="session")
def toy_run(tmp_path_factory):
    return Study(_once(tmp_path_factory, "toy", lambda folder: ToyStudy(folder).build()))


@pytest.fixture
def finished_toy(toy_run, tmp_path):
    """A finished toy study, moved to a path with a space."""
    study = ToyStudy(tmp_path / "moved here")
    for name in ("data", ".snakemake"):
        shutil.copytree(toy_run.folder / name, study.folder / name, dirs_exist_ok=True)
    return study


@pytest.fixture(scope="session")
def require():
    """Skip a test that the machine cannot run. In CI nothing may be missing."""

    def require(available, what):
        if not available:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")

    return require


@pytest.fixture(scope="session")
def namespaces(require):
    probe = isolated("", "true", namespaces=("--mount", "--net", "--uts"))
    works = shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0
    require(works, "Linux namespaces, and root to make them")
