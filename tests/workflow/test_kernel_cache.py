import subprocess
import sys

import pytest
from workflow.harness import ToyStudy, edit, isolated

CALL = [sys.executable, "-c", "from boxbart.study.toy.kernel import weighted; print('got', weighted(3.0))"]


def test_eight_cold_processes_leave_a_cache_that_works(tmp_path):
    study = ToyStudy(tmp_path)
    racing = [
        subprocess.Popen(CALL, env=study.environment, stdout=subprocess.PIPE, text=True) for _ in range(8)
    ]
    assert [process.communicate()[0] for process in racing] == ["got 3.0\n"] * 8
    assert study.call(CALL) == "got 3.0\n"  # With no notice of compiling.


@pytest.mark.usefixtures("namespaces")
def test_a_read_only_install_caches_and_is_never_stale(tmp_path):
    study = ToyStudy(tmp_path)
    read_only = isolated("mount --bind -o ro src src", *CALL)
    assert "is compiling" in study.call(read_only)
    assert study.call(read_only) == "got 3.0\n"
    edit(study.source / "boxbart/study/toy/callee.py", "1.0", "2.0")
    assert study.call(read_only).endswith("got 6.0\n")


@pytest.mark.usefixtures("namespaces")
def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    study = ToyStudy(tmp_path)
    (tmp_path / "kernels").mkdir()
    no_cache = "mount -t tmpfs -o ro tmpfs kernels"
    assert study.call(isolated(no_cache, *CALL)).endswith("got 3.0\n")
    edit(study.source / "boxbart/study/toy/callee.py", "1.0", "2.0")
    assert study.call(isolated(no_cache, *CALL)).endswith("got 6.0\n")
    assert study.call(isolated(f"{no_cache}; mount --bind -o ro src src", *CALL)).endswith("got 6.0\n")
