"""A ternary tree of traps."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boxbart.boa import Problem


def instance(length: int, seed: int) -> "Problem":
    from boxbart import boa

    return boa.HierarchicalTrap(round(math.log(length, 3)))


def check(length: int) -> None:
    if 3 ** round(math.log(length, 3)) != length:
        raise ValueError("it must be a power of 3")
