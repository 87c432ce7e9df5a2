"""A cell's selection scheme and penalty, as the library takes them."""

from statistics import NormalDist
from typing import Any

import numpy as np

from boxbart import boa
from boxbart.boa.custom import as_selection
from boxbart.boa.selection import Selection
from boxbart.study.boa.cells import SchemeCell, SelectionCell
from boxbart.study.boa.keys import is_factor
from boxbart.study.boa.named_code import Code

_POPULATION, _POOLS = 2000, 50
# Far enough above zero for a scheme that needs a positive fitness.
_MEAN_FITNESS = 10


def our_selection(cell: SelectionCell) -> Selection:
    if cell.selection == "truncation":
        return boa.Truncation(cell.pressure / 100)
    return boa.Tournament(cell.pressure, replacement=cell.selection == "tournament_with_replacement")


def selection(cell: SchemeCell) -> Selection:
    if (code := cell.selection_entry) is None:
        return our_selection(cell)
    varies = code.takes(f"selections.{cell.selection}", "pressure")
    return as_selection(code.load(pressure=cell.pressure) if varies else code.load())


def penalty(name: str, entry: Code | None) -> Any:
    if entry is not None:
        return entry.load()
    return float(name) if is_factor(name) else name


def measured_intensity(scheme: Selection) -> float:
    """By how many standard deviations selection raises the mean of a normal fitness."""
    rng = np.random.default_rng(0)
    quantiles = [NormalDist().inv_cdf((rank + 0.5) / _POPULATION) for rank in range(_POPULATION)]
    populations = (rng.permutation(quantiles) for _ in range(_POOLS))
    return float(np.mean([one[scheme.select(_MEAN_FITNESS + one, rng)].mean() for one in populations]))
