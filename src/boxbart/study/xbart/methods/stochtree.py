"""stochtree's grow-from-root sampler. Its nodes look at all variables, since it cannot weight them by use."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._encoding import Encoded
from boxbart.study.xbart.methods._papers import OtherXbart, rule_trees

LIBRARY = "stochtree"


def build(request: Request) -> Any:
    from stochtree import BARTModel

    return Encoded(Stochtree(model_=BARTModel(), seed=request.seed, **request.parameters))


@dataclass(kw_only=True)
class Stochtree(OtherXbart):
    model_: Any
    tau: float | None = None

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        trees = self.trees_for(len(y))
        fixed_tau = {"sample_sigma2_leaf": False, "sigma2_leaf_init": self.tau / trees} if self.tau else {}
        self.model_.sample(
            x,
            y,
            num_gfr=self.n_sweeps,
            num_mcmc=0,
            general_params={
                "num_threads": 1,
                "random_seed": self.seed,
                "cutpoint_grid_size": self.cutpoints_for(len(y)),
            },
            mean_forest_params={
                "num_trees": trees,
                "alpha": self.alpha,
                "beta": self.beta,
                "max_depth": -1,
                "min_samples_leaf": 1,
                **fixed_tau,
            },
        )
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.model_.predict(x, terms="y_hat")[:, self.burn_in :].mean(axis=1)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees = number(preset, "n_trees", rule_trees(n))
    return trees * number(preset, "n_sweeps", 40) * (2e-8 * n + 3.5e-5) * p, 1e-6 * n * (20 * trees + 100 * p)
