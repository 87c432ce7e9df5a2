"""`BARTClassifier`."""

from typing import Any

import numpy as np

from boxbart.xbart._bart_sampling import BARTSampling
from boxbart.xbart._classifier import ForestClassifier
from boxbart.xbart._gibbs import Likelihood, NewForest
from boxbart.xbart._logistic import MAX_TAU, Logistic, logit_prior
from boxbart.xbart._mcmc.state import Predictors
from boxbart.xbart._parameters import check_between
from boxbart.xbart._prior import Prior
from boxbart.xbart._probabilities import softmax
from boxbart.xbart._training import TrainingSet
from boxbart.xbart._xbart_classifier import XBARTClassifier

_BETA = 0.8


class BARTClassifier(ForestClassifier, BARTSampling):
    """BART for two to 100 classes, with intervals for their probabilities.

    There is a forest for each class's logit, or one in all for two classes.
    The parameters are those of `BARTRegressor`, but for these.

    Parameters
    ----------
    n_trees : int, optional
        Trees in each forest: by default 50 with soft splits, and 100 or more with hard ones.
    beta : float, optional
        By default 0.8.
    xbart_parameters : dict, optional
        Parameters of `XBARTClassifier` for the runs that start the chains.
    tau, drop_copies
        As for `XBARTClassifier`, which also describes the attributes `classes_` and `spread_`.
    """

    _regressor = "BARTRegressor"

    def __init__(
        self,
        init: str = "xbart",
        n_trees: int | None = None,
        n_chains: int = 4,
        n_draws: int = 250,
        burn_in: int = 100,
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        splits: str = "soft",
        directions: bool = True,
        n_xbart_runs: int | None = None,
        xbart_parameters: dict[str, Any] | None = None,
        n_cutpoints: int | None = None,
        alpha: float = 0.95,
        beta: float | None = None,
        tau: float | None = None,
        drop_copies: bool = True,
        progress: bool = False,
    ) -> None:
        self.init = init
        self.n_trees = n_trees
        self.n_chains = n_chains
        self.n_draws = n_draws
        self.burn_in = burn_in
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.splits = splits
        self.directions = directions
        self.n_xbart_runs = n_xbart_runs
        self.xbart_parameters = xbart_parameters
        self.n_cutpoints = n_cutpoints
        self.alpha = alpha
        self.beta = beta
        self.tau = tau
        self.drop_copies = drop_copies
        self.progress = progress

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """Equal-tailed posterior intervals for the probabilities, `(low, high)`, each of shape (rows, classes)."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")

        def quantiles(rows: slice, logits: np.ndarray) -> np.ndarray:
            return np.concatenate(np.quantile(softmax(logits), [(1 - level) / 2, (1 + level) / 2], axis=2)).T

        low, high = np.hsplit(self._reduce_logits(self._encode(X), quantiles, 2 * self._n_classes), 2)
        return low.copy(), high.copy()

    def _xbart(self) -> XBARTClassifier:
        return XBARTClassifier(tau=self.tau)

    def _prior(self, training: TrainingSet, n_trees: int) -> Prior:
        return logit_prior(n_trees, self.alpha, _BETA if self.beta is None else self.beta, self.tau)

    def _likelihood(
        self,
        training: TrainingSet,
        predictors: Predictors,
        new_forest: NewForest,
        generator: np.random.Generator,
    ) -> Likelihood:
        return Logistic(training, new_forest, generator)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.tau is not None:
            check_between(self.tau, "tau", 1e-6, MAX_TAU)
