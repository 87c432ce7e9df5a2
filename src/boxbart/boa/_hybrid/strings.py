"""Strings and sets of variables as Python integers, and the generators that ask for their scores.

Bit i of an integer is variable i, so `string ^ flips` is a move and costs a few dozen nanoseconds.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
# A piece of the search. It yields batches of strings, is sent their scores, and may return something.
Task = Generator[list[int], list[float], T]


def each_member(variables: int) -> Iterator[int]:
    """The variables of a set, in falling order."""
    while variables:
        yield (highest := variables.bit_length() - 1)
        variables ^= 1 << highest


def members(variables: int) -> list[int]:
    """The variables of a set, in rising order."""
    return [*each_member(variables)][::-1]


def set_of(variables: Iterable[int]) -> int:
    return sum(1 << variable for variable in variables)


def to_matrix(strings: Sequence[int], length: int) -> np.ndarray:
    size = (length + 7) // 8
    packed = np.frombuffer(b"".join([string.to_bytes(size, "little") for string in strings]), np.uint8)
    return np.unpackbits(packed.reshape(len(strings), size), axis=1, count=length, bitorder="little")


def from_matrix(bits: np.ndarray) -> list[int]:
    packed = np.packbits(bits != 0, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def side_by_side(tasks: Iterator[Task[Any]], width: Callable[[], int]) -> Task[None]:
    """Run `width()` of the tasks at a time and join their batches, so that more can be evaluated at once."""
    running: list[tuple[Task[Any], list[int]]] = []
    while True:
        while len(running) < width() and (task := next(tasks, None)) is not None:
            if (batch := next(task, None)) is not None:
                running.append((task, batch))
        if not running:
            return
        scores = yield [string for _, batch in running for string in batch]
        answered, running, start = running, [], 0
        for task, batch in answered:
            try:
                running.append((task, task.send(scores[start : start + len(batch)])))
            except StopIteration:
                continue
            finally:
                start += len(batch)
