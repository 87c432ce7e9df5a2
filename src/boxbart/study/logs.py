"""A job's log file and what reaches the terminal."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from boxbart.study.errors import StudyError


@contextmanager
def logged(file: str) -> Iterator[None]:
    """Send progress and failures to the log and to the terminal. Only unexpected ones get a traceback."""
    log = logging.getLogger("boxbart")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.handlers = [logging.FileHandler(file, "w", encoding="utf-8"), logging.StreamHandler()]
    try:
        yield
    except StudyError as error:
        log.error("\n".join([str(error), *getattr(error, "__notes__", [])]))
        sys.exit(1)
    except Exception:
        log.exception("The job failed.")
        sys.exit(1)
