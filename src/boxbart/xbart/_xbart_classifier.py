"""`XBARTClassifier`."""

from typing import Any

import numpy as np

from boxbart.xbart._binning import MAX_BINS
from boxbart.xbart._classifier import ForestClassifier
from boxbart.xbart._gibbs import Likelihood, NewForest
from boxbart.xbart._grow.sampler import Settings
from boxbart.xbart._logistic import MAX_TAU, Logistic, logit_prior
from boxbart.xbart._training import TrainingSet
from boxbart.xbart._xbart_sampling import XBARTSampling

_MIN_TREES = 60


class XBARTClassifier(ForestClassifier, XBARTSampling):
    """XBART for two to 100 classes: a forest for each class's logit, or one in all for two classes.

    The probabilities are the mean of the sweeps after burn-in. For intervals, use `BARTClassifier`.
    The parameters are those of `XBARTRegressor`, but for these.

    Parameters
    ----------
    n_trees : int, optional
        Trees in each forest: by default 60, or the regressor's number where that is larger.
    tau : float, optional
        Fixes the prior variance of a forest's sum, in logits. By default each forest learns its own.
    drop_copies : bool
        Whether to leave out, with a warning, rows that repeat others more than chance explains.

    Attributes
    ----------
    classes_ : array
        The labels, sorted. The columns of `predict_proba` are in this order.
    spread_ : float
        Below 1 if `predict_proba` is sharper than the mean of the draws. See docs/classifiers.md.
    """

    _regressor = "XBARTRegressor"
    _max_tau = MAX_TAU

    def __init__(
        self,
        n_trees: int | None = None,
        n_sweeps: int = 60,
        burn_in: int = 20,
        cutpoints: str = "binned",
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        alpha: float = 0.95,
        beta: float = 0.8,
        tau: float | None = None,
        mtry: int | str | None = None,
        mtry_after: int | None = None,
        no_split_weight: float = 1.0,
        n_cutpoints: int | str = 100,
        max_bins: int = MAX_BINS,
        drop_copies: bool = True,
        progress: bool = False,
    ) -> None:
        self.n_trees = n_trees
        self.n_sweeps = n_sweeps
        self.burn_in = burn_in
        self.cutpoints = cutpoints
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.alpha = alpha
        self.beta = beta
        self.tau = tau
        self.mtry = mtry
        self.mtry_after = mtry_after
        self.no_split_weight = no_split_weight
        self.n_cutpoints = n_cutpoints
        self.max_bins = max_bins
        self.drop_copies = drop_copies
        self.progress = progress

    def _settings(self, training: TrainingSet) -> Settings:
        settings = super()._settings(training)
        n_trees = settings.n_trees if self.n_trees else max(settings.n_trees, _MIN_TREES)
        return settings._replace(n_trees=n_trees, prior=logit_prior(n_trees, self.alpha, self.beta, self.tau))

    def _likelihood(
        self, training: TrainingSet, new_forest: NewForest, generator: np.random.Generator
    ) -> Likelihood:
        return Logistic(training, new_forest, generator)
