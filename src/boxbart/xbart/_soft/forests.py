"""The soft forests of one fit: their settings, what they share, and how each is put together."""

import math

import numpy as np

from boxbart.xbart._binning import Binned
from boxbart.xbart._gibbs import ForestSampler
from boxbart.xbart._posterior import Posterior
from boxbart.xbart._prior import Prior
from boxbart.xbart._soft.deep import WithDeepTrees
from boxbart.xbart._soft.sampler import SoftSampler
from boxbart.xbart._soft.schedule import Schedule, plain_phases, quick_phases
from boxbart.xbart._soft.state import Rules
from boxbart.xbart._soft.table import Table
from boxbart.xbart._training import TrainingSet

N_TREES, BURN_IN, BETA = 50, 120, 1.25

_SOFTNESS_PRIOR = 3 * np.array([0.2, 0.05, 0.08, 0.1, 0.14, 0.16, 0.16, 0.11])
_MOVES_PER_VISIT = 3
# A few trees may be far larger than the rest, unless y is mostly noise: there they would chase its outliers.
_TREE_NU, _NOISY_TREE_NU, _NOISY_SIGMA2 = 2.5, 50.0, 0.65
# Runs differ on purpose. Their mean is then the more accurate, and their spread covers more of its error.
_HARD_PHASES = 2, 6
_IS_SPARSE = True, True, True, True, False
_LEAST_ROWS_FOR_DEEP_TREES, _BURN_IN_BEFORE_DEEP_TREES = 1000, 0.65
_ROWS_FOR_ALL_RUNS, _LEAST_RUNS = 15_000, 4


def default_runs(n_chains: int, n_rows: int) -> int:
    """A run for each chain, but on large data fewer, since a run's burn-in is most of the cost."""
    return min(max(round(n_chains * math.sqrt(_ROWS_FOR_ALL_RUNS / n_rows)), _LEAST_RUNS), n_chains)


class SoftForests:
    """`pilot` is a short XBART run. Without it a run is a plain chain of soft trees."""

    def __init__(
        self,
        training: TrainingSet,
        binned: Binned,
        pilot: Posterior | None,
        n_trees: int,
        burn_in: int,
        draws_per_sweep: int,
    ) -> None:
        self.table, self.binned, self.pilot = Table.of(training.X, training.n_categories), binned, pilot
        self.n_trees, self.burn_in, self.draws_per_sweep = n_trees, burn_in, draws_per_sweep

    def new(
        self,
        run: int,
        name: str,
        response: np.ndarray,
        weights: np.ndarray | None,
        prior: Prior,
        seed: np.random.SeedSequence,
        generator: np.random.Generator,
    ) -> ForestSampler:
        is_sparse, n_hard = _IS_SPARSE[run % len(_IS_SPARSE)], _HARD_PHASES[run % len(_HARD_PHASES)]
        sigma = self.pilot.parameters.get("sigma") if self.pilot else None
        is_noisy = (prior.sigma2 if sigma is None else sigma.min() ** 2) > _NOISY_SIGMA2
        tree_nu = _NOISY_TREE_NU if is_noisy else _TREE_NU
        rules = Rules(_SOFTNESS_PRIOR, self._hints(name), _MOVES_PER_VISIT, tree_nu, is_sparse)
        phases = (
            quick_phases(self.burn_in, len(response), n_hard) if self.pilot else plain_phases(self.burn_in)
        )
        schedule, n_spare = Schedule(tuple(phases), self.draws_per_sweep), self.n_trees // 2
        soft = SoftSampler(self.table, response, weights, self.n_trees, prior, rules, schedule, seed)
        if self.pilot and n_spare and len(response) >= _LEAST_ROWS_FOR_DEEP_TREES and len(self.table.varying):
            patience = int(_BURN_IN_BEFORE_DEEP_TREES * self.burn_in)
            return WithDeepTrees(soft, n_spare, patience, self.binned, generator)
        return soft

    def _hints(self, name: str) -> np.ndarray:
        """Half for all variables alike, and half by the pilot's splits."""
        hints, varying = np.zeros(len(self.table.values)), self.table.varying
        counts = (
            self.pilot.forests[name].split_counts(len(hints))[varying]
            if self.pilot
            else np.zeros(len(varying))
        )
        hints[varying] = counts + (counts.mean() if counts.any() else 1)
        return hints / (hints.sum() or 1)
