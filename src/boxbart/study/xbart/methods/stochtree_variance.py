"""stochtree's BART with a second forest for the variance."""

from typing import Any, Self

import numpy as np

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._encoding import indicators

LIBRARY = "stochtree"
_NOISE_DRAWS = 20  # For each posterior draw.


def build(request: Request) -> Any:
    from sklearn.impute import SimpleImputer
    from stochtree import BARTModel

    encoder = indicators(SimpleImputer(strategy="median", add_indicator=True))
    return VarianceForest(BARTModel(), encoder, request.seed, **request.parameters)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return number(preset, "num_mcmc", 100) * (1e-3 + 1.3e-5 * n), 200 + 0.02 * n


class VarianceForest:
    def __init__(
        self, model: Any, encoder: Any, seed: int, variance_trees: int = 50, **sampling: Any
    ) -> None:
        self.model, self.encoder = model, encoder
        self.seed, self.variance_trees, self.sampling = seed, variance_trees, sampling

    def fit(self, x: Any, y: np.ndarray) -> Self:
        self.model.sample(
            self.encoder.fit_transform(x),
            y,
            general_params={"random_seed": self.seed, "num_threads": 1, "sample_sigma2_global": False},
            variance_forest_params={"num_trees": self.variance_trees},
            **self.sampling,
        )
        return self

    def predict(self, x: Any) -> np.ndarray:
        return self.model.predict(self.encoder.transform(x), type="mean", terms="y_hat")

    def predict_interval(self, x: Any, level: float, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The package's own predictive draws cannot be seeded."""
        draws = self.model.predict(self.encoder.transform(x), terms=["y_hat", "variance_forest"])
        mean, spread = draws["y_hat"], np.sqrt(draws["variance_forest_predictions"])
        noise = np.random.default_rng(self.seed).normal(size=(_NOISE_DRAWS, 1, mean.shape[1]))
        low, high = np.quantile(mean + spread * noise, [(1 - level) / 2, (1 + level) / 2], axis=(0, 2))
        return low, high
