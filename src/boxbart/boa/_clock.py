"""The two things that break into a run from outside: its time budget, and Ctrl-C."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple


class OutOfTime(Exception):
    """Abandons a long step. A resumed run takes the same step again."""


class Deadline(NamedTuple):
    at: float  # on the monotonic clock

    def has_passed(self) -> bool:
        return time.monotonic() >= self.at

    def check(self) -> None:
        if self.has_passed():
            raise OutOfTime


NEVER = Deadline(math.inf)


class Update:
    """Marks a block that changes a run in place. While `listening`, a first Ctrl-C waits for the block's end."""

    def __init__(self) -> None:
        self.is_worth_finishing = True
        self.is_torn = False  # a block was left half done
        self._is_open = False
        self._interrupt: Callable[[], Any] | None = None

    def __enter__(self) -> None:
        self.require_whole()
        self._is_open = True

    def __exit__(self, error: type[BaseException] | None, *_: Any) -> None:
        self.is_torn, self._is_open = error is not None, False
        if interrupt := self._interrupt:
            self._interrupt = None
            interrupt()

    def require_whole(self) -> None:
        if self.is_torn:
            raise RuntimeError("the search was broken off in mid-step: resume from its last checkpoint")

    @contextmanager
    def listening(self) -> Iterator[None]:
        can_listen = self.is_worth_finishing and threading.current_thread() is threading.main_thread()
        usual: Any = signal.getsignal(signal.SIGINT) if can_listen else None
        if not callable(usual):
            yield
            return

        def handle(*arguments: Any) -> None:
            if self._is_open and self._interrupt is None:
                self._interrupt = partial(usual, *arguments)
            else:
                self._interrupt = None
                usual(*arguments)

        signal.signal(signal.SIGINT, handle)
        try:
            yield
        finally:
            # A callback may have put in a handler of its own.
            if signal.getsignal(signal.SIGINT) is handle:
                signal.signal(signal.SIGINT, usual)
