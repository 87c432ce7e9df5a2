"""How much a pool's copies inflate the gain of splitting on an independent variable."""

import math
from typing import Any

import numpy as np

from boxbart import boa
from boxbart.study.boa.cells import NoiseCell
from boxbart.study.boa.named_code import seed_global_generators
from boxbart.study.boa.schemes import selection

# Without copies, 2 ln 2 times the gain in bits is a χ² variable of one degree of freedom, whose mean is 1.
_GAIN_WITHOUT_COPIES = 1 / (2 * math.log(2))


def generate(settings: dict[str, Any], seed: int) -> int:
    return seed


def run(cell: NoiseCell, bits_seed: int, seed: int) -> list[dict[str, float]]:
    bits = np.random.default_rng(bits_seed).integers(0, 2, (cell.population, cell.length), dtype=np.uint8)
    rng = np.random.default_rng(seed)
    seed_global_generators(seed)
    pool = selection(cell).select(rng.random(cell.population), rng)
    gains = boa.split_gains(bits[pool], "bic")[np.triu_indices(cell.length, 1)]
    return [{"design_effect": boa.design_effect(pool), "inflation": gains.mean() / _GAIN_WITHOUT_COPIES}]
