"""The papers' settings of XBART, under our names, for any implementation of it."""

import math
from dataclasses import dataclass
from typing import Any


def rule_trees(n: int) -> int:
    """The 2019 paper's ⌊¼ (ln n)^(ln ln n)⌋, and at least 30."""
    return max(int(math.log(n) ** math.log(math.log(n)) / 4), 30)


@dataclass(kw_only=True)
class OtherXbart:
    """Another library's XBART. The settings mean what they do in `XBARTRegressor`."""

    seed: int
    n_trees: Any = "rule"
    n_sweeps: int = 40
    burn_in: int = 15
    alpha: float = 0.95
    beta: float = 1.25
    n_cutpoints: Any = 100

    def trees_for(self, n: int) -> int:
        return rule_trees(n) if self.n_trees == "rule" else self.n_trees

    def cutpoints_for(self, n: int) -> int:
        return max(math.isqrt(n), 100) if self.n_cutpoints == "sqrt" else self.n_cutpoints
