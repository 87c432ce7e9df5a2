"""The cores and memory that this process may use: the machine's, within its container's or batch job's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_MEMBERSHIPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
# The limit, the usage, and the prefix of the statistics that include subgroups: in cgroup v2, then v1.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def available_cores() -> int:
    from joblib import cpu_count  # It follows the affinity.

    slurm = filter(None, map(_slurm, ("CPUS_PER_TASK", "CPUS_ON_NODE")))
    return min([cpu_count(), *_cgroup_cores(), *slurm])


def available_memory() -> int:
    """In bytes."""
    import psutil

    amounts = [psutil.virtual_memory().available, *_cgroup_memory()]
    # Slurm can enforce its limit without a cgroup, by ending the job.
    if megabytes := _slurm("MEM_PER_NODE") or _slurm("MEM_PER_CPU") * _slurm("CPUS_ON_NODE"):
        amounts.append(megabytes * 2**20 - psutil.Process().memory_info().rss)
    return max(min(amounts), 0)


def _slurm(name: str) -> int:
    """0 where there is no such limit."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


@cache
def _cgroup_cores() -> list[int]:
    """Each quota of processor time. joblib sees only the topmost group's."""
    cores = []
    for folder in _cgroups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # No such file, or "max".
                quota, period = (int(word) for file in files for word in (folder / file).read_text().split())
                if quota > 0:
                    cores.append(math.ceil(quota / period))
    return cores


def _cgroup_memory() -> Iterator[int]:
    """What each limit leaves. Cached files count as used, but the kernel gives them up on demand."""
    for folder in _cgroups("memory"):
        for limit, usage, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):
                free = int((folder / limit).read_text()) - int((folder / usage).read_text())
                statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield free + sum(
                    int(statistics.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive")
                )


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, any of which can set a limit."""
    with suppress(OSError):  # Only Linux has them.
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                mount, group = _CGROUPS / (controller if controllers else ""), PurePosixPath(path.lstrip("/"))
                yield from (mount / above for above in (group, *group.parents))
