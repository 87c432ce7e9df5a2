"""Peers that are programs, which a key of the config names."""

import hashlib
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

_QUIET_SINGLE_RUN = {
    "experiment": "singlerun",
    "verbosity": 0,
    "dat_file": "progress",
    "cfg_file": "settings",
    "solution_file": "solutions",
    "disable_solution_outfile": 1,
    "disable_metadata": 1,
}


@cache
def find_program(key: str, path: Path | None) -> dict[str, Any]:
    """A cell's `program` and `version`."""
    if path is None:
        return {"version": None}
    path = path.expanduser().absolute()  # Not resolved: a virtual environment's interpreter is a link.
    if not path.is_file():
        raise ValueError(f"{key} names {path}, which is not a file")
    return {"program": path, "version": f"build {hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"}


def run_goldman(program: Path | None, options: dict[str, Any], folder: str | Path) -> None:
    """One run of github.com/brianwgoldman/FastEfficientP3, which writes its files in the folder."""
    settings = _QUIET_SINGLE_RUN | options
    arguments = [text for name, value in settings.items() for text in (f"-{name}", str(value))]
    subprocess.run([str(program), *arguments], cwd=folder, check=True)
