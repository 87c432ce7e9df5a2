"""The authors' own package, `xbart` on PyPI. It cannot redraw τ."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._encoding import Encoded
from boxbart.study.xbart.methods._papers import OtherXbart, rule_trees

LIBRARY = "xbart"


def build(request: Request) -> Any:
    from xbart import XBART

    return Encoded(AuthorsXbart(sampler=XBART, seed=request.seed, **request.parameters))


@dataclass(kw_only=True)
class AuthorsXbart(OtherXbart):
    sampler: Any
    tau: float = 1.0
    mtry: int | str | None = None
    standardise: bool = True
    """The package's prior for σ is in the units of y."""
    average_burn_in: bool = False
    """Whether the prediction averages all sweeps."""
    break_ties: bool = False
    """Whether to order tied values at random, by lowering each a little. The package scores cuts between them."""

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        n, p = x.shape
        self.offset_ = float(y.mean()) if self.standardise else 0.0
        self.scale_ = float(y.std() or 1) if self.standardise else 1.0
        y = (y - self.offset_) / self.scale_
        self.rng_, self.jitter_ = np.random.default_rng(self.seed), 1e-9 * x.std(axis=0) * self.break_ties
        self.model_ = self.sampler(
            num_trees=self.trees_for(n),
            num_sweeps=self.n_sweeps,
            burnin=self.burn_in,
            alpha=self.alpha,
            beta=self.beta,
            tau=self.tau * (y.var() or 1) / self.trees_for(n),
            mtry=round(math.sqrt(p)) if self.mtry == "sqrt" else self.mtry or p,
            num_cutpoints=self.cutpoints_for(n),
            no_split_penality=1.0,  # A factor on the papers' weight.
            seed=self.seed,
        ).fit(self._jittered(x), y)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        sweeps = self.model_.predict(self._jittered(x), return_mean=False)
        return self.offset_ + self.scale_ * sweeps[:, 0 if self.average_burn_in else self.burn_in :].mean(
            axis=1
        )

    def _jittered(self, x: np.ndarray) -> np.ndarray:
        return x - self.jitter_ * self.rng_.random(x.shape)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees = number(preset, "n_trees", rule_trees(n))
    return trees * number(preset, "n_sweeps", 40) * (1.8e-8 * n + 1.2e-5) * p, 1e-6 * n * (
        20 * trees + 100 * p
    )
