"""What `n_jobs` means."""

from numbers import Integral
from typing import Any

from boxbart._limits import available_cores


def thread_count(n_jobs: Any) -> int:
    """None is one thread, -1 one for each core that this process may use, -2 one fewer, and so on."""
    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a whole number other than 0, or None, not {n_jobs!r}.")
    if int(n_jobs) > 0:
        return int(n_jobs)
    return max(available_cores() + 1 + int(n_jobs), 1)
