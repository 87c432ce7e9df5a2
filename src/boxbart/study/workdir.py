"""The working folder: one run at a time, and nothing left over from a run that was killed."""

import os
from pathlib import Path

from filelock import FileLock, Timeout

from boxbart._files import PARTIAL_PREFIX, whole_path
from boxbart.study.errors import StudyError

# Unlike Snakemake's own lock, this one ends with the process, however that ends.
_LOCK = FileLock(".snakemake/boxbart.lock", blocking=False, thread_local=False)


def claim() -> None:
    """Hold the working folder until this process ends."""
    try:
        _LOCK.acquire()
    except Timeout:
        raise StudyError(f"Another run is under way in {Path.cwd()}. Wait for it, or stop it.") from None
    for folder in ("data", "reports"):
        for leftover in Path(folder).rglob(f"{PARTIAL_PREFIX}*"):
            leftover.unlink(missing_ok=True)


def undated_copy(script: Path) -> str:
    """A copy that is older than any output.

    Snakemake repeats a job whose script is newer than its output. The scripts behind the runs only call the
    package, whose edits are fingerprinted, and a reinstall that renews them must not cost hours.
    """
    copy = Path(".snakemake/undated", script.name).absolute()
    if not copy.exists() or copy.read_bytes() != script.read_bytes() or copy.stat().st_mtime:
        copy.parent.mkdir(parents=True, exist_ok=True)
        with whole_path(copy) as partial:
            partial.write_bytes(script.read_bytes())
            os.utime(partial, (0, 0))
    return str(copy)


def records_marker() -> str:
    """A file as old as Snakemake's records.

    Without its records, Snakemake takes any output for current. Rules that depend on them to notice a change
    take this file as an input, so that deleting `.snakemake/` makes them run again.
    """
    marker = Path(".snakemake/records-began")
    if not marker.exists():
        marker.parent.mkdir(exist_ok=True)
        marker.touch()
    return str(marker)
