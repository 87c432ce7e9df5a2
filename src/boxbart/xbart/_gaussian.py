"""The papers' likelihood."""

import sys

import numpy as np

from boxbart.xbart._gibbs import Likelihood, NewForest
from boxbart.xbart._training import TrainingSet

MEAN = "mean"  # The name of a regression's forest for f.


class Gaussian(Likelihood):
    """y = f(x) + N(0, σ² / weight)."""

    stride = sys.maxsize  # Nothing happens between sweeps.

    def __init__(self, training: TrainingSet, new_forest: NewForest) -> None:
        self.mean = new_forest(MEAN, training.y, training.weights)
        self.forests = {MEAN: self.mean}

    def parameters(self) -> dict[str, np.ndarray]:
        return {"sigma": self.mean.sigma_draws()}
