"""±J spin glasses on a square torus."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boxbart.boa import Problem

MAX_SIDE = 10


def instance(length: int, seed: int) -> "Problem":
    from boxbart import boa

    return boa.SpinGlass.random(math.isqrt(length), seed)


def check(length: int) -> None:
    if length not in [side**2 for side in range(3, MAX_SIDE + 1)]:
        raise ValueError(f"it must be the square of a side from 3 to {MAX_SIDE}")
