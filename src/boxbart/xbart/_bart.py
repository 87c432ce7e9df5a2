"""`BARTRegressor`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral
from threading import Event, Lock
from typing import Any

import numpy as np
from scipy.special import ndtri
from sklearn.utils import check_scalar

from boxbart._memory import require_memory
from boxbart.xbart._base import ForestRegressor
from boxbart.xbart._binning import MAX_BINS, Binned, bin_columns
from boxbart.xbart._forest import Forest
from boxbart.xbart._mcmc.chain import run_chain
from boxbart.xbart._mcmc.priors import leaf_variance, noise_scale, rough_noise_variance
from boxbart.xbart._mcmc.start import plant
from boxbart.xbart._mcmc.state import Chain, Predictors, Prior, bytes_per_chain
from boxbart.xbart._parameters import check_between, check_n_trees, default_n_trees
from boxbart.xbart._predict import reduce_draws
from boxbart.xbart._random import new_stream
from boxbart.xbart._threads import map_in_threads
from boxbart.xbart._training import Posterior, TrainingSet
from boxbart.xbart._xbart import XBARTRegressor

_MIN_TREES = 100
_VALUES_FOR_RUNS_SIDE_BY_SIDE = 3_000_000
_COLD_BURN_IN = 1000
_PAPERS_XBART_BURN_IN = 15
_SHORT_XBART_BURN_IN = 7
_BURN_IN_AFTER_PRUNING = 50
_BYTES_PER_STORED_TREE = 100  # Typical of a draw, with the copy made when chains are joined.


class BARTRegressor(ForestRegressor):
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

    @property
    def burn_in_(self) -> int:
        return _COLD_BURN_IN if self.init == "cold" and self.burn_in == 0 else int(self.burn_in)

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
        noise = sigma * _even_normals(len(sigma)) / (self.y_scale_ or 1)
        positions = np.array([1 - level, 1 + level]) / 2 * (len(sigma) - 1)
        below, above = np.floor(positions).astype(int), np.ceil(positions).astype(int)

        def quantiles(draws: np.ndarray) -> np.ndarray:
            if kind == "observation":
                draws += noise
            draws.sort()  # Vectorised, and so faster than the selection in numpy.quantile.
            return draws[:, below] + (positions - below) * (draws[:, above] - draws[:, below])

        low, high = reduce_draws(self.forest_, X, quantiles, 2, self._n_threads()).T
        return self._in_units_of_y(low.copy()), self._in_units_of_y(high.copy())

    def _sample(self, training: TrainingSet, seed: np.random.SeedSequence) -> Posterior:
        self._check_parameters()
        n_rows, n_variables = training.X.shape
        n_trees = int(self.n_trees or max(default_n_trees(n_rows), _MIN_TREES))
        n_chains, n_draws, n_threads = int(self.n_chains), int(self.n_draws), self._n_threads()
        require_memory(
            2 * n_rows * n_variables
            + min(n_threads, n_chains) * bytes_per_chain(n_rows, n_trees)
            + n_chains * n_draws * n_trees * _BYTES_PER_STORED_TREE,
            f"Drawing {n_chains} × {n_draws} forests of {n_trees} trees on {n_rows:,} rows",
        )
        variance = rough_noise_variance(training)
        tau, lambda_ = leaf_variance(training.y, self.k, n_trees), noise_scale(variance, self.nu, self.q)
        prior = Prior(float(self.alpha), float(self.beta), tau, float(self.nu), lambda_)

        xbart_seed, *chain_seeds = seed.spawn(n_chains + 1)
        max_bins = self.n_cutpoints + 1 if self.n_cutpoints else MAX_BINS
        binned = bin_columns(training.X, training.n_categories, max_bins, n_threads, bool(self.n_cutpoints))
        began = time.process_time()
        starts = (
            self._grow_starts(binned, training, n_trees, seed, xbart_seed) if self.init == "xbart" else []
        )
        xbart_seconds = time.process_time() - began
        predictors, abandoned = Predictors.of(binned, training.weights), Event()

        def run(number: int) -> Posterior:
            stream = new_stream(chain_seeds[number])
            chain = Chain.of_stumps(predictors, training.y, n_trees, variance, stream)
            if starts:
                start, draw = starts[number]
                chain.variance[0] = start.sigma[0, draw] ** 2
                if plant(chain, predictors, start.forest, draw):
                    run_chain(chain, predictors, prior, _BURN_IN_AFTER_PRUNING, 1, lambda _: report(0))
            return run_chain(chain, predictors, prior, self.burn_in_, n_draws, report)

        with self._reporting(n_chains * (self.burn_in_ + n_draws), "iteration", abandoned) as report:
            forests, sigmas = zip(*map_in_threads(run, range(n_chains), n_threads, abandoned), strict=True)
        self.xbart_seconds_ = xbart_seconds
        return Posterior(Forest.joined(forests), np.concatenate(sigmas))

    def _grow_starts(
        self,
        binned: Binned,
        training: TrainingSet,
        n_trees: int,
        fit_seed: np.random.SeedSequence,
        seed: np.random.SeedSequence,
    ) -> list[tuple[Posterior, int]]:
        """For each chain an XBART run, and which of its sweeps after burn-in to start from."""
        n_runs = int(min(self.n_xbart_runs or self.n_chains, self.n_chains))
        burn_in = _PAPERS_XBART_BURN_IN if self.n_xbart_runs == 1 else _SHORT_XBART_BURN_IN
        shares = [len(chains) for chains in np.array_split(range(self.n_chains), n_runs)]
        given, abandoned = self.xbart_parameters or {}, Event()
        seeds = [fit_seed] if given and n_runs == 1 else seed.spawn(n_runs)
        burn_in = given.get("burn_in", burn_in)
        lengths = [given.get("n_sweeps", burn_in + share) for share in shares]
        if lengths[0] < shares[0]:
            raise ValueError(
                f"xbart_parameters has n_sweeps={lengths[0]}, too few to start {shares[0]} chains."
            )
        xbart = XBARTRegressor(**{**given, "n_trees": n_trees, "burn_in": burn_in, "n_sweeps": lengths[0]})
        settings = xbart._settings(training)
        has_other_bins = self.n_cutpoints or xbart.cutpoints != "binned" or xbart.max_bins != MAX_BINS
        own_bins = xbart._bin(training, self._n_threads()) if has_other_bins else binned
        # On large data the threads share each run instead, which holds one run's state in memory.
        side_by_side = n_runs > 1 and binned.codes.size <= _VALUES_FOR_RUNS_SIDE_BY_SIDE
        across, within = (self._n_threads(), 1) if side_by_side else (1, self._n_threads())

        def run(number: int) -> Posterior:
            own = settings._replace(n_sweeps=lengths[number], burn_in=lengths[number] - shares[number])
            return xbart._run(training, own_bins, own, seeds[number], within, lambda: report(1))

        with self._reporting(sum(lengths), "sweep", abandoned) as report:
            runs = map_in_threads(run, range(n_runs), across, abandoned)
        return [(run, draw) for run in runs for draw in range(run.forest.n_draws)]

    @contextmanager
    def _reporting(self, total: int, unit: str, abandoned: Event) -> Iterator[Callable[[int], None]]:
        """Threads report their progress through this, and it stops them once the fit is abandoned."""
        lock = Lock()

        def report(count: int) -> None:
            if abandoned.is_set():
                raise InterruptedError
            with lock:
                bar.update(count)

        with self._progress_bar(total, unit) as bar:
            yield report

    def _check_parameters(self) -> None:
        if self.init not in ("xbart", "cold"):
            raise ValueError(f"init must be 'xbart' or 'cold'; got {self.init!r}.")
        check_n_trees(self.n_trees)
        if self.n_xbart_runs is not None:
            check_scalar(self.n_xbart_runs, "n_xbart_runs", Integral, min_val=1)
        if self.n_cutpoints is not None:
            check_scalar(self.n_cutpoints, "n_cutpoints", Integral, min_val=1, max_val=MAX_BINS - 1)
        if self.xbart_parameters is not None:
            check_scalar(self.xbart_parameters, "xbart_parameters", dict)
            allowed = set(XBARTRegressor().get_params()) - {"n_trees", "n_jobs", "random_state", "progress"}
            if others := sorted(set(self.xbart_parameters) - allowed):
                raise ValueError(f"xbart_parameters takes {sorted(allowed)}; got {others}.")
        for name, least in (("n_chains", 1), ("n_draws", 1), ("burn_in", 0)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        check_between(self.alpha, "alpha", 0, 1)
        check_between(self.beta, "beta", 0, or_low=True)
        check_between(self.k, "k", 0)
        check_between(self.nu, "nu", 1, or_low=True)
        check_between(self.q, "q", 0, 1)


def _even_normals(count: int) -> np.ndarray:
    """Evenly spaced normal quantiles in golden-ratio order: noise that is the same for every row and call."""
    ranks = np.argsort(np.argsort(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1))
    return ndtri((ranks + 0.5) / count)
