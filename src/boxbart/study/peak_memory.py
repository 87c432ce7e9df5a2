"""The most memory that a job held, in all of its processes."""

import resource
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

_SECONDS_BETWEEN_LOOKS = 0.5


class PeakMemory:
    """Counts this process, those that it starts, and the Snakemake processes that a queue runs for it alone."""

    megabytes = 0.0

    def __enter__(self) -> Self:
        self._with_children = 0
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._watcher.join()
        self.megabytes = (max(_own_peak(), self._with_children) + _resident(_executors())) / 2**20

    def _watch(self) -> None:
        """The kernel keeps no peak for a tree of processes."""
        job = psutil.Process()
        while not self._done.wait(_SECONDS_BETWEEN_LOOKS):
            self._with_children = max(self._with_children, _resident([job, *job.children(recursive=True)]))


def _own_peak() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage counts the process that started this one.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 2**10


def _executors() -> list[psutil.Process]:
    """They are found by their target, since Slurm's batch script is no ancestor of the step that it starts."""
    ours = next(filter(None, map(_target, psutil.Process().parents())), None)
    return [process for process in psutil.process_iter() if _target(process) == ours] if ours else []


def _target(process: psutil.Process) -> tuple[str, str] | None:
    """The job that a Snakemake process was started for, and its folder."""
    with suppress(psutil.Error, ValueError, IndexError):
        arguments = process.cmdline()
        return arguments[arguments.index("--target-jobs") + 1], process.cwd()
    return None


def _resident(processes: Iterable[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):  # It has ended.
            total += process.memory_info().rss
    return total
