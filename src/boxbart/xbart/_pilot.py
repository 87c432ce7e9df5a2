"""A small, quick forest, for choices that are made before sampling."""

import numpy as np

from boxbart.xbart._binning import bin_columns
from boxbart.xbart._gaussian import Gaussian
from boxbart.xbart._grow.sampler import Settings, grow
from boxbart.xbart._predict import predict_mean
from boxbart.xbart._prior import Prior
from boxbart.xbart._training import TrainingSet

_PILOT = Settings(20, Prior(0.95, 1.25, sigma2=1.0, nu=3.0, lambda_=0.1, tau=0.025), n_sweeps=10, burn_in=4)


def pilot_predictions(training: TrainingSet, X: np.ndarray, seed: int) -> np.ndarray:
    binned = bin_columns(training.X, training.n_categories)
    run = grow(
        lambda new_forest, _: Gaussian(training, new_forest), binned, _PILOT, np.random.SeedSequence(seed)
    )
    (forest,) = run.forests.values()
    return predict_mean(forest, X)
