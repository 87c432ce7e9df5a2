"""Problem instances: generated once as a recipe, and rebuilt from it by each run."""

import math
from typing import Any

import numpy as np

from boxbart import boa


def generate(settings: dict[str, Any], seed: int) -> dict[str, Any]:
    length = settings["length"]
    match settings["problem"]:
        case "nk":
            return settings | {
                "tables": boa.NKLandscape.random(length, settings["k"], 1, seed).tables.tolist()
            }
        case "spin_glass":
            return settings | {"couplings": boa.SpinGlass.random(math.isqrt(length), seed).couplings.tolist()}
    return settings


def build(recipe: dict[str, Any]) -> boa.Problem:
    length = recipe["length"]
    match recipe["problem"]:
        case "trap":
            return boa.Trap(recipe["k"], length // recipe["k"])
        case "onemax":
            return boa.OneMax(length)
        case "hierarchical_trap":
            return boa.HierarchicalTrap(round(math.log(length, 3)))
        case "nk":
            return boa.NKLandscape(np.array(recipe["tables"]))
    return boa.SpinGlass(np.array(recipe["couplings"]))
