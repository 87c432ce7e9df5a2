import re
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from workflow.harness import Study, announced_jobs, assert_same_results, isolated

from boxbart.study.resources import EXECUTOR_MEGABYTES

QUICK_POLLING = {
    # There is no accounting to ask, either.
    "slurm": [
        "--slurm-status-command=squeue",
        "--slurm-init-seconds-before-status-checks=2",
        "--slurm-no-account",
    ],
    "cluster-generic": [],
}
# The generic executor keeps one Snakemake process where Slurm's keeps two.
SHARE_OF_EXECUTOR_MEMORY = {"slurm": 1, "cluster-generic": 0.5}


def megabytes_used(log):
    return int(re.search(r"Used .* (\d+) MB", log.read_text(encoding="utf-8"))[1])


def in_slurm(state, command):
    """The command in a cluster of its own, and then the list of the jobs that it ran."""
    script = f"""
        unset SLURM_CONF
        sh {shlex.quote(str(Path(__file__).with_name("slurm.sh")))} {shlex.quote(str(state))}
        trap 'squeue --noheader --states=all --format="queued: %T %C %m %l"' EXIT
    """
    return isolated(script, *command, namespaces=("--mount", "--net", "--uts"))


@pytest.mark.usefixtures("namespaces")
@pytest.mark.parametrize("profile", QUICK_POLLING)
def test_a_cluster_gives_the_local_results(profile, require, slice_run, tmp_path):
    programs = ("slurmctld", "slurmd", "sbatch", "munged", "ip")
    require(all(map(shutil.which, programs)), "slurmctld, slurmd, slurm-client, munge and iproute2")
    require(find_spec(f"snakemake_executor_plugin_{profile.replace('-', '_')}"), f"the {profile} extra")
    study = Study(tmp_path / "shared disk", **slice_run.config)
    options = ["--profile", profile, "--seconds-between-status-checks=2", *QUICK_POLLING[profile]]
    printed = study.call(in_slurm(tmp_path / "slurm", study.command(*study.targets, *options)))

    assert_same_results(study, slice_run)
    declared = [(job.threads, job.mem_mb, job.runtime) for job in announced_jobs(printed) if not job.local]
    queued = [tuple(map(int, job)) for job in re.findall(r"queued: COMPLETED (\d+) (\d+)M (\d+):00", printed)]
    assert len(declared) >= len(study.targets)
    assert sorted(queued) == sorted(declared)

    jobs = list(announced_jobs(printed))
    without_executors = min(megabytes_used(study.folder / job.log) for job in jobs if job.local)
    least = without_executors + 0.75 * SHARE_OF_EXECUTOR_MEMORY[profile] * EXECUTOR_MEGABYTES
    for job in jobs:
        assert job.local or least < megabytes_used(study.folder / job.log) <= job.mem_mb, job
