"""Run independent tasks in threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_in_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_threads: int, abandoned: Event | None = None
) -> list[Result]:
    """The results, in order. After an error or Ctrl-C no task starts, and long ones can see `abandoned` set."""
    if min(n_threads, len(tasks)) <= 1:
        return [work(task) for task in tasks]
    with ThreadPoolExecutor(n_threads) as pool:
        try:
            return list(pool.map(work, tasks))
        except BaseException:
            if abandoned:
                abandoned.set()
            pool.shutdown(cancel_futures=True)
            raise
