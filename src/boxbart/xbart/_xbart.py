"""`XBARTRegressor`."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from boxbart.xbart._base import ForestRegressor
from boxbart.xbart._binning import MAX_BINS, Binned, bin_columns
from boxbart.xbart._grow.sampler import Settings, sample_adaptive, sample_binned
from boxbart.xbart._limits import require_comparable_weights
from boxbart.xbart._parameters import check_between, check_n_trees, default_n_trees
from boxbart.xbart._training import Posterior, TrainingSet


class XBARTRegressor(ForestRegressor):
    """Accelerated Bayesian additive regression trees (He, Yalov and Hahn 2019; He and Hahn 2023).

    Each sweep regrows every tree from its root, drawing cuts in proportion to their marginal likelihood.
    The prediction is the mean of the sweeps after burn-in. For intervals, use `BARTRegressor`.

    Parameters
    ----------
    n_trees : int, optional
        By default ⌊¼ (ln n)^(ln ln n)⌋ for n rows, and at least 30.
    n_sweeps : int
        Sweeps in all, burn-in included.
    burn_in : int
        Sweeps that are discarded.
    cutpoints : {"binned", "adaptive"}
        Whether cuts are edges of bins that are fixed once or, as in the papers, ranks of each node's rows.
    n_jobs : int, optional
        Threads, as in scikit-learn; they never change the draws. Binned trees grow in at most √(n / 10,000),
        adaptive ones in one.
    random_state : int, optional
        The seed.
    alpha, beta : float
        A node at depth d splits with prior probability alpha · (1 + d)^−beta.
    tau : float, optional
        Fixes the prior variance of leaf values at tau · Var(y) / n_trees; the 2019 paper has 0.3.
        By default it is redrawn after each sweep.
    mtry : int or "sqrt", optional
        A node looks at this many variables, drawn by how much the forest uses them.
        By default it looks at all.
    mtry_after : int, optional
        The first sweeps, in which nodes look at all variables whatever `mtry` is. By default `burn_in`.
    no_split_weight : float
        Multiplies the prior weight of leaving a node whole. Larger values give smaller trees.
    n_cutpoints : int or "sqrt"
        The most cuts per variable and node, if adaptive. "sqrt" is the 2019 paper's max(√n, 100).
    max_bins : int
        The most bins per variable, if binned: up to 255.
    progress : bool
        Whether to show a progress bar.
    """

    def __init__(
        self,
        n_trees: int | None = None,
        n_sweeps: int = 40,
        burn_in: int = 15,
        cutpoints: str = "binned",
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        alpha: float = 0.95,
        beta: float = 1.25,
        tau: float | None = None,
        mtry: int | str | None = None,
        mtry_after: int | None = None,
        no_split_weight: float = 1.0,
        n_cutpoints: int | str = 100,
        max_bins: int = MAX_BINS,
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
        self.progress = progress

    def _sample(self, training: TrainingSet, seed: np.random.SeedSequence) -> Posterior:
        settings = self._settings(training)
        if training.weights is not None:
            require_comparable_weights(training.weights)
        binned = self._bin(training, self._n_threads())
        with self._progress_bar(self.n_sweeps, "sweep") as bar:
            return self._run(training, binned, settings, seed, self._n_threads(), bar.update)

    def _settings(self, training: TrainingSet) -> Settings:
        n_rows, n_variables = training.X.shape
        self._check_parameters()
        return Settings(
            n_trees=int(self.n_trees or default_n_trees(n_rows)),
            n_sweeps=self.n_sweeps,
            burn_in=self.burn_in,
            alpha=self.alpha,
            beta=self.beta,
            tau=self.tau,
            mtry=round(math.sqrt(n_variables)) if isinstance(self.mtry, str) else self.mtry,
            mtry_after=self.burn_in if self.mtry_after is None else self.mtry_after,
            no_split_weight=self.no_split_weight,
        )

    def _bin(self, training: TrainingSet, n_threads: int) -> Binned | None:
        if self.cutpoints == "adaptive":
            return None
        return bin_columns(training.X, training.n_categories, self.max_bins, n_threads)

    def _run(
        self,
        training: TrainingSet,
        binned: Binned | None,
        settings: Settings,
        seed: np.random.SeedSequence,
        n_threads: int,
        on_sweep: Callable[[], object],
    ) -> Posterior:
        if binned is not None:
            return sample_binned(binned, training.y, training.weights, settings, seed, n_threads, on_sweep)
        by_rule = max(math.isqrt(len(training.y)), 100)
        n_cutpoints = by_rule if isinstance(self.n_cutpoints, str) else self.n_cutpoints
        return sample_adaptive(training, n_cutpoints, settings, seed, on_sweep)

    def _check_parameters(self) -> None:
        if self.cutpoints not in ("binned", "adaptive"):
            raise ValueError(f"cutpoints must be 'binned' or 'adaptive', not {self.cutpoints!r}.")
        check_scalar(self.n_sweeps, "n_sweeps", Integral, min_val=1)
        check_scalar(self.burn_in, "burn_in", Integral, min_val=0)
        if self.burn_in >= self.n_sweeps:
            raise ValueError(f"burn_in={self.burn_in} would discard all of n_sweeps={self.n_sweeps}.")
        check_between(self.alpha, "alpha", 0, 1)
        check_between(self.beta, "beta", 0, 100, or_low=True)
        if self.tau is not None:
            check_between(self.tau, "tau", 1e-6, 10)
        check_n_trees(self.n_trees)
        if self.mtry not in (None, "sqrt"):
            check_scalar(self.mtry, "mtry", Integral, min_val=1)
        if self.mtry_after is not None:
            check_scalar(self.mtry_after, "mtry_after", Integral, min_val=0)
        check_between(self.no_split_weight, "no_split_weight", 0)
        if self.n_cutpoints != "sqrt":
            check_scalar(self.n_cutpoints, "n_cutpoints", Integral, min_val=1)
        check_scalar(self.max_bins, "max_bins", Integral, min_val=2, max_val=MAX_BINS)
