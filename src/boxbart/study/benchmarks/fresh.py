"""The one way to run a function in a new process."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

# It loads the function from its file, so that it also runs under an interpreter that lacks boxbart.
_CHILD = """
import json, pathlib, resource, runpy, sys
file, function, arguments, answer = sys.argv[1:]
value = runpy.run_path(file)[function](*json.loads(arguments))
pathlib.Path(answer).write_text(json.dumps([value, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))
"""
# On Linux a process inherits its parent's peak memory. With a shell in between, that is next to nothing.
_SHELL = ["/bin/sh", "-c", '"$@"; exit $?', "sh"]
_BYTES_PER_UNIT_OF_RSS = 1 if sys.platform == "darwin" else 1024


class Outcome(NamedTuple):
    value: Any
    seconds: float
    """From the start of the process to its end."""
    megabytes: float
    """Its peak resident memory."""
    said_compiling: bool


def in_fresh_process(
    function: str, *arguments: Any, environment: Mapping[str, str] = {}, python: str | Path = sys.executable
) -> Outcome:
    """Call `module:function`. Its arguments and value travel as JSON."""
    module, name = function.split(":")
    file = find_spec(module).origin  # type: ignore[union-attr]
    with TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        command = [*_SHELL, python, "-c", _CHILD, str(file), name, json.dumps(arguments), answer]
        started = time.perf_counter()
        child = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if child.returncode:
            raise RuntimeError(f"{function} ended with status {child.returncode}:\n{child.stderr[-4000:]}")
        value, peak = json.loads(answer.read_text())
    return Outcome(value, seconds, peak * _BYTES_PER_UNIT_OF_RSS / 1e6, "is compiling" in child.stderr)


def with_warm_cache(function: str, *arguments: Any, environment: Mapping[str, str] = {}) -> Outcome:
    """The same, but a process that had to compile does not count: its time and memory are the compiler's."""
    outcome = in_fresh_process(function, *arguments, environment=environment)
    return (
        in_fresh_process(function, *arguments, environment=environment) if outcome.said_compiling else outcome
    )
