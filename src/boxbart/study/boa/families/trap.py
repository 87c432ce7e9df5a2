"""Concatenated traps of order k."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boxbart.boa import Problem


def instance(length: int, seed: int, k: int) -> "Problem":
    from boxbart import boa

    return boa.Trap(k, length // k)


def check(length: int, k: int) -> None:
    if length % k:
        raise ValueError(f"it must be a multiple of k = {k}")
