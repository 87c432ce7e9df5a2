"""A job's log file and what reaches the terminal."""

import gc
import logging
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boxbart.study.errors import StudyError


@contextmanager
def logged(file: str) -> Iterator[None]:
    """Run a job's whole work. Progress and failures go to the log and the terminal, details to the log alone.

    Only unexpected failures get a traceback.
    """
    log = _open(file)
    # A third of a short job's time would go to looking for garbage among its imports, and again at exit.
    gc.set_threshold(100_000)
    started, cpu_started = time.perf_counter(), time.process_time()
    try:
        yield
    except StudyError as error:
        log.error("\n".join([str(error), *getattr(error, "__notes__", [])]))
        sys.exit(1)
    except Exception:
        log.exception("The job failed.")
        sys.exit(1)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    log.debug("Used %.2f s, %.2f s of CPU time and %d MB.", seconds, cpu_seconds, _peak_megabytes())
    gc.freeze()


def _open(file: str) -> logging.Logger:
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    log = logging.getLogger("boxbart")
    log.setLevel(logging.DEBUG)
    log.propagate = False
    log.handlers = [terminal, logging.FileHandler(file, "w", encoding="utf-8")]
    logging.raiseExceptions = False  # On a full disk, the log's own failure would bury the job's message.
    return log


def _peak_megabytes() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage counts the process that started this one.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
