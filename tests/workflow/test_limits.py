import os
import re
import subprocess
import sys

import psutil
import pytest
from workflow.harness import Study, announced_jobs

from boxbart import _limits, cli
from boxbart._cores import thread_count
from boxbart._memory import require_memory
from boxbart.study.resources import EXECUTOR_MEGABYTES, MEMORY_MARGIN, SLOTS

MB = 10**6


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    """A machine with 64 cores and 100 GB free, and a function that puts this process in control groups."""
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    free = psutil.virtual_memory()._replace(available=100_000 * MB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: free)
    monkeypatch.setattr(_limits, "_MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(_limits, "_CGROUPS", tmp_path)
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SLURM_CONF", os.devnull)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    _limits._cgroup_cores.cache_clear()
    yield write
    _limits._cgroup_cores.cache_clear()


def version_2(folder, quota=250_000, limit=1000 * MB):
    return {
        f"{folder}/cpu.max": f"{quota} 100000",
        f"{folder}/memory.max": limit,
        f"{folder}/memory.current": 700 * MB,
        f"{folder}/memory.stat": f"anon {500 * MB}\nactive_file {50 * MB}\ninactive_file {150 * MB}",
    }


def version_1(folder, quota=250_000, limit=1000 * MB):
    return {
        f"cpu/{folder}/cpu.cfs_quota_us": quota,
        f"cpu/{folder}/cpu.cfs_period_us": 100_000,
        f"memory/{folder}/memory.limit_in_bytes": limit,
        f"memory/{folder}/memory.usage_in_bytes": 700 * MB,
        f"memory/{folder}/memory.stat": f"inactive_file 0\ntotal_inactive_file {200 * MB}",
    }


IN_V2 = {"memberships": "0::/job/step"}
IN_V1 = {"memberships": "4:memory:/job/step\n2:cpu,cpuacct:/job/step\n1:name=systemd:/\n0::/"}
NO_LIMIT_V2 = IN_V2 | version_2("job/step", "max", "max")
NO_LIMIT_V1 = IN_V1 | version_1("job/step", -1, 2**63 - 4096)
LIMITED = {
    "a container, v2": {"memberships": "0::/"} | version_2("."),
    "a container that sees only its own group, v1": IN_V1 | version_1("."),
    "the group above, v2": NO_LIMIT_V2 | version_2("job"),
    "the group above, v1": NO_LIMIT_V1 | version_1("job"),
}


@pytest.mark.parametrize("files", LIMITED.values(), ids=LIMITED)
def test_threads_and_memory_stay_within_a_cgroup(files, cgroups):
    cgroups(files)
    assert [thread_count(n_jobs) for n_jobs in (-1, -2, 8)] == [3, 2, 8]
    require_memory(500 * MB, "This")
    with pytest.raises(MemoryError, match=r"0\.5 GB are available"):
        require_memory(501 * MB, "This")


@pytest.mark.parametrize("files", [{}, NO_LIMIT_V2, NO_LIMIT_V1], ids=["no cgroups", "v2", "v1"])
def test_without_a_limit_the_whole_machine_is_available(files, cgroups):
    cgroups(files)
    assert (_limits.available_cores(), _limits.available_memory()) == (64, 100_000 * MB)


@pytest.mark.parametrize(
    ("allocation", "cores", "mebibytes"),
    [
        ({"CPUS_ON_NODE": 8, "CPUS_PER_TASK": 4, "MEM_PER_NODE": 9000}, 4, 9000),
        ({"CPUS_ON_NODE": 8, "MEM_PER_CPU": 2000}, 8, 16_000),
        ({"CPUS_ON_NODE": 64, "MEM_PER_NODE": 0}, 64, None),
    ],
)
def test_a_slurm_allocation_counts_without_a_cgroup(allocation, cores, mebibytes, cgroups, monkeypatch):
    for name, value in allocation.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    left = mebibytes * 2**20 - psutil.Process().memory_info().rss if mebibytes else 100_000 * MB
    assert thread_count(-1) == cores
    assert _limits.available_memory() == pytest.approx(left, abs=20 * MB)


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_threads_stay_within_the_affinity():
    pinned = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    assert (
        python(f"{pinned}\nfrom boxbart._cores import thread_count; print(thread_count(-1))").stdout == "1\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cores", "jobs", "resources"),
    [
        ("", 3, None, {"mem_mb": 500}),
        ("-c 8", 8, None, {"mem_mb": 500}),
        *((jobs, None, 2, {"mem_mb": 500}) for jobs in ("-j 2", "-j2", "--jobs=2", "-kj2")),
        ("--resources licences=1", 3, None, {"mem_mb": 500, "licences": 1}),
        ("--resources mem_mb=9000", 3, None, {"mem_mb": 9000}),
        ("--profile quiet", 3, None, {"mem_mb": 500}),
        ("--workflow-profile modest", 1, None, {"mem_mb": 100}),
        ("--executor touch -j 50", None, 50, {}),
    ],
)
def test_the_command_fills_in_only_the_limits_that_are_not_given(
    arguments, cores, jobs, resources, cgroups, tmp_path, monkeypatch
):
    cgroups(LIMITED["a container, v2"])
    cgroups(
        {"quiet/config.yaml": "keep-going: true", "modest/config.yaml": "cores: 1\nresources: [mem_mb=100]"}
    )
    monkeypatch.chdir(tmp_path)
    given = []
    monkeypatch.setattr("snakemake.cli.args_to_api", lambda options, parser: given.append(options) or True)
    with pytest.raises(SystemExit, match="0"):
        cli.main(["reproduce", *arguments.split()])
    (options,) = given
    assert (options.cores, options.jobs) == (cores, jobs)
    assert {name: amount.value for name, amount in options.resources.items()} == resources


SNAKEFILE = """
from boxbart.study.resources import EVERY_CORE, needs_in

needs = needs_in(workflow)
threads_of = lambda wildcards: EVERY_CORE if wildcards.name.startswith("timed") else 1

rule all:
    input: expand("{name}.txt", name=["timed1", "timed2", "other"])

rule job:
    output: "{name}.txt"
    threads: threads_of
    resources: **needs(seconds=1, megabytes=1, threads=threads_of)
    shell: "echo start >> events; sleep 0.3; echo end >> events; touch {output}"
"""


@pytest.mark.parametrize("options", ["--cores 2 --jobs 3", "-j 3 --max-threads 1"])
def test_a_job_that_claims_every_core_runs_alone(options, tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    Study(tmp_path).call([sys.executable, "-m", "snakemake", "--scheduler=greedy", *options.split()])
    assert (tmp_path / "events").read_text().split() == ["start", "end"] * 3


def test_the_timed_benchmarks_take_every_slot_and_no_memory_for_a_queue(tmp_path):
    study = Study(tmp_path, designs={"bench_hboa": {"override": {"exclusive": True, "entrant": "boxbart"}}})
    printed = study.run(*study.targets, "--cores", 2, "-j", 2, "--dry-run", "--resources", "mem_mb=9000")
    slots = dict(
        re.findall(r"^(?:local)?rule (\w+):\n(?:    .*\n)*?    resources: .*slots=(\d+)", printed, re.M)
    )
    assert slots == {"generate_problems": "1", "benchmark_runs": str(SLOTS), "store_parquet": "1"}
    (problems,) = (job for job in announced_jobs(printed) if job.rule == "generate_problems")
    assert problems.mem_mb < MEMORY_MARGIN * EXECUTOR_MEGABYTES


def logged_megabytes(folder, work):
    python(f"from boxbart.study.logs import logged\nwith logged('log'):\n    {work}", cwd=folder, check=True)
    return int(re.search(r"(\d+) MB", (folder / "log").read_text())[1])


def test_a_log_counts_the_memory_of_the_processes_that_a_job_starts(tmp_path):
    child = "import time; held = b'x' * 300 * 2**20; time.sleep(1.5)"
    start = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert logged_megabytes(tmp_path, "pass") < 100
    assert 500 < logged_megabytes(tmp_path, f"held = b'x' * 200 * 2**20; {start}") < 600


@pytest.mark.skipif(sys.platform != "linux", reason="hides libgomp from Linux's loader")
def test_a_job_names_a_missing_openmp_library(tmp_path):
    (tmp_path / "libgomp.so.1").touch()
    job = "from boxbart.study.logs import logged\nwith logged('log'):\n    import lightgbm"
    failed = python(job, cwd=tmp_path, env=os.environ | {"LD_LIBRARY_PATH": str(tmp_path)})
    if not failed.returncode:
        pytest.skip("this Python brings its own libgomp")
    assert "apt install libgomp1" in failed.stderr
    assert "Traceback" not in failed.stderr
