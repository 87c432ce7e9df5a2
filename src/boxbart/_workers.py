"""Processes that each hold a copy of one function. It imports little, so that they start quickly."""

import os
import pickle
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

from boxbart._limits import available_cores

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_held: dict[str, Any] = {}  # in a worker


class Workers:
    """Unlike `joblib.Parallel`, this sends the function and the data that it closes over only once."""

    def __init__(self, function: Callable[[np.ndarray], Any], count: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor
        from joblib.externals.loky.backend.reduction import dumps

        try:
            pickled = bytes(dumps(function))
        except Exception as error:
            raise TypeError(
                f"n_jobs sends the function to other processes, and it cannot be pickled: {error}. "
                "Open files and connections inside it, or use Optimizer.ask and tell"
            ) from error
        threads = str(max(1, available_cores() // count))
        limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
        self._executor = ProcessPoolExecutor(count, initializer=_hold, initargs=(pickled,), env=limits)

    def submit(self, bits: np.ndarray, batch: bool) -> "Future[tuple[Any, np.ndarray | None, float]]":
        """The function's values for the rows; the rows as it left them, if it changed any; and its seconds."""
        return self._executor.submit(_call, bits, batch)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _hold(pickled: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends its workers.
    _held["pickled"] = pickled


def _call(bits: np.ndarray, batch: bool) -> tuple[Any, np.ndarray | None, float]:
    if "function" not in _held:  # Here and not at the start, so that an error reaches the caller.
        _held["function"] = pickle.loads(_held["pickled"])
    function, strings, started = _held["function"], bits.astype(np.int64), time.perf_counter()
    values = function(strings) if batch else [function(string) for string in strings]
    return values, None if np.array_equal(strings, bits) else strings, time.perf_counter() - started
