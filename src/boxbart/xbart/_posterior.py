"""The draws of a fit: named forests and named parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boxbart.xbart._forest import Forest


class Posterior(NamedTuple):
    forests: dict[str, Forest]  # All have the same draws, one chain after another.
    parameters: dict[str, np.ndarray]  # Each of shape (chains, draws per chain, ...).
    constants: dict[str, np.ndarray]  # What a fit learns once, for all draws.
    n_chains: int = 1

    @property
    def n_draws(self) -> int:
        """Of all chains together."""
        return next(iter(self.forests.values())).n_draws

    @classmethod
    def joined(cls, chains: Sequence["Posterior"]) -> "Posterior":
        first = chains[0]
        return cls(
            {name: Forest.joined([chain.forests[name] for chain in chains]) for name in first.forests},
            {name: np.concatenate([chain.parameters[name] for chain in chains]) for name in first.parameters},
            first.constants,
            sum(chain.n_chains for chain in chains),
        )

    def with_distinct_rules(self) -> "Posterior":
        return self._replace(
            forests={name: forest.with_distinct_rules() for name, forest in self.forests.items()}
        )
