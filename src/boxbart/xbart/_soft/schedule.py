"""How a chain of soft trees spends its burn-in. None of this changes the distribution that it then samples."""

import math
import sys
from typing import NamedTuple

import numpy as np

from boxbart.xbart._soft.state import WIDTHS, Rules

_ONLY_HARD = np.where(WIDTHS == 0, 1.0, 1e-30)
# Phases are counted in twentieths of the burn-in.
_FIRST_TREES = 1, 4, 16  # A large effect is then drawn once, and not as a sum of parts that nearly cancel.
_DENSE_PHASES, _PAIRS_AFTER = 3, (4, 9)
_STAGES, _PHASES_PER_STAGE = 3, 4
_FIRST_ROWS, _MOST_REPEATS = 1250, 8


class Phase(NamedTuple):
    """By default, that of the posterior itself."""

    until: int = sys.maxsize  # The sweep at which it ends.
    n_trees: int = sys.maxsize
    n_rows: int = sys.maxsize
    repeats: int = 1  # With few trees or rows, so many sweeps count as one.
    is_sparse: bool = True
    is_hard: bool = False
    ends_with_pairs: bool = False

    def applied_to(self, rules: Rules) -> Rules:
        softness_prior = _ONLY_HARD if self.is_hard else rules.softness_prior
        return rules._replace(softness_prior=softness_prior, is_sparse=rules.is_sparse and self.is_sparse)


class Schedule(NamedTuple):
    phases: tuple[Phase, ...] = ()
    draws_per_sweep: int = 1

    def at(self, sweep: float) -> Phase | None:
        return next((phase for phase in self.phases if sweep < phase.until), None)


def plain_phases(burn_in: int) -> list[Phase]:
    """Whole sweeps over all rows. The sparsity prior waits until the variables have had their chance."""
    return [
        Phase(
            (step + 1) * burn_in // 20, is_sparse=step >= _DENSE_PHASES, ends_with_pairs=step in _PAIRS_AFTER
        )
        for step in range(_STAGES * _PHASES_PER_STAGE)
    ]


def quick_phases(burn_in: int, n_rows: int, n_hard: int) -> list[Phase]:
    """From a few hard trees and a few rows to all of them. The first `n_hard` phases have no soft rule."""
    phases = []
    for step, phase in enumerate(plain_phases(burn_in)):
        rows = round(_FIRST_ROWS * (n_rows / _FIRST_ROWS) ** (step // _PHASES_PER_STAGE / _STAGES))
        rows = rows if n_rows > 2 * _FIRST_ROWS else n_rows
        n_trees = _FIRST_TREES[step] if step < len(_FIRST_TREES) else phase.n_trees
        repeats = min(round(1.4 * math.sqrt(n_rows / rows)), _MOST_REPEATS) * max(
            _FIRST_TREES[-1] // n_trees, 1
        )
        phases.append(phase._replace(n_trees=n_trees, n_rows=rows, repeats=repeats, is_hard=step < n_hard))
    return phases
