"""The soft forests of one fit: what they share, and how each is put together."""

import numpy as np

from boxbart.xbart._binning import Binned
from boxbart.xbart._forest import Forest
from boxbart.xbart._gibbs import ForestSampler
from boxbart.xbart._prior import Prior
from boxbart.xbart._soft.deep import WithDeepTrees
from boxbart.xbart._soft.plan import K
from boxbart.xbart._soft.sampler import SoftSampler
from boxbart.xbart._soft.state import Rules
from boxbart.xbart._soft.table import Table
from boxbart.xbart._training import TrainingSet

_LEAST_ROWS_FOR_DEEP_TREES = 500


class SoftForests:
    """`pilot` has the forests of a short XBART run, by name. Without it there are no hints and no deep trees."""

    def __init__(
        self,
        training: TrainingSet,
        binned: Binned,
        pilot: dict[str, Forest],
        n_trees: int,
        burn_in: int,
        draws_per_sweep: int,
    ) -> None:
        self.table, self.binned, self.pilot = Table.of(training.X, training.n_categories), binned, pilot
        self.n_trees, self.burn_in, self.draws_per_sweep = n_trees, burn_in, draws_per_sweep

    def new(
        self,
        name: str,
        response: np.ndarray,
        weights: np.ndarray | None,
        prior: Prior,
        seed: np.random.SeedSequence,
        generator: np.random.Generator,
    ) -> ForestSampler:
        rules = Rules(
            K["A"] * np.array(K["g"]), self._hints(name), np.array(K["mv"]), K["moves"], float(K["tnu"])
        )
        dense_sweeps = int(K["dense"] * self.burn_in)
        soft = SoftSampler(
            self.table,
            response,
            weights,
            self.n_trees,
            prior,
            rules,
            seed,
            dense_sweeps,
            self.draws_per_sweep,
        )
        n_spare = self.n_trees // 3
        if (
            self.pilot
            and n_spare
            and len(response) >= _LEAST_ROWS_FOR_DEEP_TREES
            and len(self.table.varying)
            and K["deep"]
        ):
            return WithDeepTrees(soft, n_spare, int(K["pat"] * self.burn_in), self.binned, generator)
        return soft

    def _hints(self, name: str) -> np.ndarray:
        """Half for all variables alike, and half by the pilot's splits."""
        hints, varying = np.zeros(len(self.table.values)), self.table.varying
        counts = self.pilot[name].split_counts(len(hints))[varying] if self.pilot else np.zeros(len(varying))
        hints[varying] = counts + (counts.mean() if counts.any() else 1)
        return hints / (hints.sum() or 1)
