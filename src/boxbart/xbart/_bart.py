"""`BARTRegressor`."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from boxbart.xbart._bart_sampling import BARTSampling
from boxbart.xbart._gaussian import MEAN, Gaussian
from boxbart.xbart._gibbs import Likelihood, NewForest
from boxbart.xbart._mcmc.priors import leaf_variance, noise_scale, rough_noise_variance
from boxbart.xbart._mcmc.state import Predictors
from boxbart.xbart._parameters import check_between
from boxbart.xbart._prior import Prior
from boxbart.xbart._regressor import ForestRegressor
from boxbart.xbart._training import TrainingSet
from boxbart.xbart._xbart import XBARTRegressor


class BARTRegressor(ForestRegressor, BARTSampling):
    """Bayesian additive regression trees (Chipman, George and McCulloch 2010), with intervals.

    Parameters
    ----------
    init : {"xbart", "cold"}
        Whether each chain starts from its own XBART forest (He and Hahn 2023) or from empty trees.
    n_trees : int, optional
        By default 100, or XBART's number where that is larger.
    n_chains : int
        Independent chains.
    n_draws : int
        Draws kept per chain.
    burn_in : int
        Iterations discarded at the start of each chain. A cold chain cannot do without, so there 0 means 1000.
    n_jobs : int, optional
        Threads, as in scikit-learn; they never change the draws.
    random_state : int, optional
        The seed.
    n_xbart_runs : int, optional
        The XBART runs whose sweeps start the chains. By default each chain has a short run of its own.
        The paper has 1, whose successive sweeps are alike, so that its intervals cover less.
    xbart_parameters : dict, optional
        Parameters of `XBARTRegressor` for those runs. Chains start from a run's last sweeps. A single run grows
        the very forests of `XBARTRegressor(**xbart_parameters)` with the same `n_trees` and `random_state`.
    n_cutpoints : int, optional
        Cuts per variable, evenly spaced over its range, as in R's BART package, which has 100; up to 254.
        By default there are 254, which follow the variable's quantiles.
    alpha, beta : float
        A node at depth d splits with prior probability alpha · (1 + d)^−beta.
    k : float
        Half the range of y is k prior standard deviations of f(x). Larger values shrink more.
    nu, q : float
        σ²'s prior has nu degrees of freedom, and probability q of lying below a linear fit's estimate.
    progress : bool
        Whether to show progress bars.

    Attributes
    ----------
    sigma_draws_ : array of shape (chains, draws)
        The noise's standard deviation in y's units, for a row of average weight.
    n_trees_, burn_in_ : int
        The values that were used.
    xbart_seconds_ : float
        The processor time of the XBART runs. It is not saved.
    """

    def __init__(
        self,
        init: str = "xbart",
        n_trees: int | None = None,
        n_chains: int = 25,
        n_draws: int = 100,
        burn_in: int = 0,
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        n_xbart_runs: int | None = None,
        xbart_parameters: dict[str, Any] | None = None,
        n_cutpoints: int | None = None,
        alpha: float = 0.95,
        beta: float = 2.0,
        k: float = 2.0,
        nu: float = 3.0,
        q: float = 0.9,
        progress: bool = False,
    ) -> None:
        self.init = init
        self.n_trees = n_trees
        self.n_chains = n_chains
        self.n_draws = n_draws
        self.burn_in = burn_in
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.n_xbart_runs = n_xbart_runs
        self.xbart_parameters = xbart_parameters
        self.n_cutpoints = n_cutpoints
        self.alpha = alpha
        self.beta = beta
        self.k = k
        self.nu = nu
        self.q = q
        self.progress = progress

    def predict_interval(
        self, X: Any, level: float = 0.95, kind: str = "mean"
    ) -> tuple[np.ndarray, np.ndarray]:
        """Equal-tailed posterior intervals, `(low, high)`, with one entry per row.

        `kind="mean"` covers f(x), and `kind="observation"` a new y of average weight.
        """
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95; got {level!r}.")
        if kind not in ("mean", "observation"):
            raise ValueError(f"kind must be 'mean' or 'observation'; got {kind!r}.")
        X = self._encode(X)
        sigma = self.sigma_draws_.ravel()
        noise = sigma * _even_normals(len(sigma)) / (self.target_["scale"] or 1)
        positions = np.array([1 - level, 1 + level]) / 2 * (len(sigma) - 1)
        below, above = np.floor(positions).astype(int), np.ceil(positions).astype(int)

        def quantiles(rows: slice, draws: np.ndarray) -> np.ndarray:
            if kind == "observation":
                draws += noise
            draws.sort()  # Vectorised, and so faster than the selection in numpy.quantile.
            return draws[:, below] + (positions - below) * (draws[:, above] - draws[:, below])

        low, high = self._reduce_draws([self.posterior_.forests[MEAN]], X, quantiles, 2).T
        return self._in_units_of_y(low.copy()), self._in_units_of_y(high.copy())

    def _xbart(self) -> XBARTRegressor:
        return XBARTRegressor()

    def _prior(self, training: TrainingSet, n_trees: int) -> Prior:
        variance = rough_noise_variance(training)
        lambda_, tau = noise_scale(variance, self.nu, self.q), leaf_variance(training.y, self.k, n_trees)
        return Prior(self.alpha, self.beta, variance, self.nu, lambda_, tau)

    def _likelihood(
        self,
        training: TrainingSet,
        predictors: Predictors,
        new_forest: NewForest,
        generator: np.random.Generator,
    ) -> Likelihood:
        return Gaussian(training, new_forest)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_between(self.k, "k", 0)
        check_between(self.nu, "nu", 1, or_low=True)
        check_between(self.q, "q", 0, 1)


def _even_normals(count: int) -> np.ndarray:
    """Evenly spaced normal quantiles in golden-ratio order: noise that is the same for every row and call."""
    ranks = np.argsort(np.argsort(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1))
    return ndtri((ranks + 0.5) / count)
