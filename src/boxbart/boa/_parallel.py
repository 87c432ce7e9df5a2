"""A user's function, evaluated in several processes. Values come back in order, so no result depends on it."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from boxbart._workers import Workers
from boxbart.boa.function import SECONDS_PER_PIECE, Function

# So many tasks for each process are under way, which keeps all busy while one slow task holds up the answers.
_TASKS_AHEAD = 4


class ParallelFunction(Function):
    def __init__(self, problem: Function, processes: int) -> None:
        vars(self).update(vars(problem))
        self._processes, self._workers = processes, Workers(problem.function, processes)
        self._strings_per_task = 1

    def close(self) -> None:
        self._workers.close()

    def evaluate_strings(self, bits: np.ndarray) -> Iterator[np.ndarray]:
        tasks: deque[tuple[np.ndarray, Any]] = deque()
        even_part, start = -(-len(bits) // self._processes), 0
        while start < len(bits) or tasks:
            while start < len(bits) and len(tasks) < _TASKS_AHEAD * self._processes:
                size = even_part if self.batch else min(even_part, self._strings_per_task)
                part, start = bits[start : start + size], start + size
                tasks.append((part, self._workers.submit(part, self.batch)))
            part, task = tasks.popleft()
            values, edited, seconds = task.result()
            self._strings_per_task = max(1, int(SECONDS_PER_PIECE * len(part) / max(seconds, 1e-6)))
            if edited is not None:
                self.edits.check(part, edited)
            yield self._checked(values, len(part))
