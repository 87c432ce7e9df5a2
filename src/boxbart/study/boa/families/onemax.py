"""The number of ones."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boxbart.boa import Problem


def instance(length: int, seed: int) -> "Problem":
    from boxbart import boa

    return boa.OneMax(length)
