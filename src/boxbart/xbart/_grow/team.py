"""Threads that grow the same trees in step, each on its own share of the rows.

Every thread makes the same draws from its own copy of the random stream. They exchange nothing but sums
over rows, which do not depend on who added what, so the number of threads never changes a result.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from boxbart._jit import subroutine
from boxbart._memory import aligned_zeros
from boxbart.xbart._grow.machine import WORD, observe, publish, yield_processor

STRETCH = 16 * WORD  # Rows are shared out, and floats summed, in stretches of this many.
_SPACING = 16  # Keeps the threads' counters in separate cache lines.
_SPINS_BEFORE_YIELDING = 2000

Together = Callable[[Sequence[Callable[[], int]]], int]


class Member(NamedTuple):
    rank: int
    size: int
    first_row: int
    stop_row: int
    meetings: np.ndarray  # Shared: how many meetings each member has reached.


def new_team(size: int, n_rows: int) -> list[Member]:
    stretches = -(-n_rows // STRETCH)
    bounds = [min(stretches * rank // size * STRETCH, n_rows) for rank in range(size + 1)]
    meetings = aligned_zeros((size * _SPACING,), np.int64)
    return [Member(rank, size, bounds[rank], bounds[rank + 1], meetings) for rank in range(size)]


@subroutine
def turn(member: Member) -> int:
    """Which of two shared buffers to fill for the next meeting: the others may still read the last one."""
    return member.meetings[member.rank * _SPACING] & 1


@subroutine
def meet(member: Member) -> None:
    """Wait until every member has come this far."""
    if member.size == 1:
        return
    meeting = member.meetings[member.rank * _SPACING] + 1
    publish(member.meetings, member.rank * _SPACING, meeting)
    for other in range(member.size):
        spins = 0
        while observe(member.meetings, other * _SPACING) < meeting:
            spins += 1
            if spins > _SPINS_BEFORE_YIELDING:
                yield_processor()


@contextmanager
def in_step(size: int) -> Iterator[Together]:
    """Give a function that makes a call per member, all at once, and returns the first one's result."""
    if size == 1:
        yield lambda calls: calls[0]()
        return
    # The main thread only waits: Ctrl-C between two starts would leave a member waiting for ever.
    with ThreadPoolExecutor(size - 1) as followers, ThreadPoolExecutor(1) as leader:

        def lead(calls: Sequence[Callable[[], int]]) -> int:
            others = [followers.submit(call) for call in calls[1:]]
            result = calls[0]()
            wait(others)
            return result

        yield lambda calls: leader.submit(lead, calls).result()
