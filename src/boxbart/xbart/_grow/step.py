"""What growing a tree shares with the cutpoint schemes, `binned` and `adaptive`."""

from typing import NamedTuple

import numpy as np

from boxbart.xbart._grow.layout import Layout
from boxbart.xbart._grow.residuals import Residuals
from boxbart.xbart._grow.team import Member


class Shared(NamedTuple):
    """What every step reads."""

    residuals: Residuals
    layout: Layout
    member: Member
    stream: np.ndarray


def count_slots(residuals: Residuals) -> int:
    """Nodes wait in numbered slots. A cut leaves the heavier child in its parent's slot and puts the lighter
    in the next, to be grown first, so each slot holds at most half the weight of the one before."""
    return residuals.total_weight.bit_length() + 1
