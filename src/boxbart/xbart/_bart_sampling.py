"""Sampling by Markov chains of soft or hard trees, which XBART helps to start, for an estimator of any likelihood."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from threading import Event, Lock
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_scalar

from boxbart._memory import require_memory
from boxbart.xbart._base import ForestEstimator
from boxbart.xbart._binning import MAX_BINS, Binned, bin_columns
from boxbart.xbart._effects import WithEffects, require_memory_for_effects
from boxbart.xbart._gibbs import ForestSampler, Likelihood, NewForest, Report, run_chain
from boxbart.xbart._grow.sampler import grow
from boxbart.xbart._mcmc.sampler import ChainSampler
from boxbart.xbart._mcmc.start import plant
from boxbart.xbart._mcmc.state import Predictors, bytes_per_chain
from boxbart.xbart._parameters import check_between, check_n_trees, default_n_trees
from boxbart.xbart._posterior import Posterior
from boxbart.xbart._prior import Prior
from boxbart.xbart._random import part_seeds
from boxbart.xbart._soft.forests import BURN_IN, N_TREES, SoftForests, default_runs
from boxbart.xbart._soft.state import N_COLUMNS
from boxbart.xbart._threads import map_in_threads
from boxbart.xbart._training import TrainingSet
from boxbart.xbart._xbart_sampling import XBARTSampling

_MIN_TREES = 100
_VALUES_FOR_RUNS_SIDE_BY_SIDE = 3_000_000
_COLD_BURN_IN = 1000
_PAPERS_XBART_BURN_IN = 15
_SHORT_XBART_BURN_IN = 7
_BURN_IN_AFTER_PRUNING = 51
_BYTES_PER_STORED_TREE = 100  # Typical of a draw, with the copy made when chains are joined.


class Start(NamedTuple):
    """An XBART run, and which of its kept sweeps a chain starts from."""

    run: Posterior
    draw: int


class BARTSampling(ForestEstimator):
    """See `BARTRegressor` for the parameters."""

    init: str
    n_trees: int | None
    n_chains: int
    n_draws: int
    burn_in: int
    splits: str
    directions: bool
    n_xbart_runs: int | None
    xbart_parameters: dict[str, Any] | None
    n_cutpoints: int | None
    alpha: float
    beta: float | None
    _draws_per_sweep = 1  # Of soft trees, on small data.

    @abstractmethod
    def _xbart(self) -> XBARTSampling:
        """The estimator whose runs start the chains. Its forests have the names of the chains' own."""

    @abstractmethod
    def _prior(self, training: TrainingSet, n_trees: int) -> Prior:
        """That of each forest, unless the likelihood changes it."""

    @abstractmethod
    def _likelihood(
        self,
        training: TrainingSet,
        predictors: Predictors,
        new_forest: NewForest,
        generator: np.random.Generator,
    ) -> Likelihood:
        """That of one chain."""

    @property
    def burn_in_(self) -> int:
        if self.burn_in:
            return int(self.burn_in)
        return _COLD_BURN_IN if self.init == "cold" else BURN_IN if self.splits == "soft" else 0

    def _offers_directions(self) -> bool:
        return self.splits == "soft" and bool(check_scalar(self.directions, "directions", (bool, np.bool_)))

    def _sample(self, training: TrainingSet, seed: np.random.SeedSequence) -> Posterior:
        self._check_parameters()
        n_rows = len(training.y)
        n_chains, n_draws, n_threads = int(self.n_chains), int(self.n_draws), self._n_threads()
        is_soft, is_warm = self.splits == "soft", self.init == "xbart"
        n_trees = int(self.n_trees or (N_TREES if is_soft else max(default_n_trees(n_rows), _MIN_TREES)))
        n_runs, draws_per_sweep = self._effort(n_rows, n_trees) if is_soft and is_warm else (n_chains, 1)
        self._require_memory_for_chains(training, n_trees, n_runs)
        prior, shares = self._prior(training, n_trees), _shares(n_chains, n_runs)
        xbart_seed, *run_seeds = seed.spawn(n_runs + 1)
        max_bins = self.n_cutpoints + 1 if self.n_cutpoints else MAX_BINS
        binned = bin_columns(training.X, training.n_categories, max_bins, n_threads, bool(self.n_cutpoints))
        began = time.process_time()
        n_starts = 1 if is_soft else n_chains
        starts = self._grow_starts(n_starts, binned, training, n_trees, seed, xbart_seed) if is_warm else []
        xbart_seconds = time.process_time() - began
        predictors, abandoned = Predictors.of(binned), Event()
        if is_soft:
            pilot = starts[0].run if starts else None
            soft = SoftForests(training, binned, pilot, n_trees, self.burn_in_, draws_per_sweep)

        def run(number: int) -> Posterior:
            generator, seeds = part_seeds(run_seeds[number])

            def new_forest(
                name: str, response: np.ndarray, weights: np.ndarray | None, **changes: float
            ) -> ForestSampler:
                own = prior._replace(**changes)
                sampler: ForestSampler
                if is_soft:
                    sampler = soft.new(number, name, response, weights, own, next(seeds), generator)
                else:
                    sampler = trees = ChainSampler(predictors, response, weights, n_trees, own, next(seeds))
                if training.factors:
                    sampler = WithEffects(sampler, response, weights, training.factors, generator)
                if starts and not is_soft:
                    _start(sampler, trees, name, starts[number], report)
                return sampler

            likelihood = self._likelihood(training, predictors, new_forest, generator)
            whole = run_chain(likelihood, self.burn_in_, shares[number] * n_draws, report, draws_per_sweep)
            by_chain = {
                name: draws.reshape(-1, n_draws, *draws.shape[2:]) for name, draws in whole.parameters.items()
            }
            return whole._replace(parameters=by_chain, n_chains=shares[number])

        with self._reporting(n_runs * self.burn_in_ + n_chains * n_draws, "iteration", abandoned) as report:
            posterior = Posterior.joined(map_in_threads(run, range(n_runs), n_threads, abandoned))
        self.xbart_seconds_ = xbart_seconds
        return posterior

    def _effort(self, n_rows: int, n_trees: int) -> tuple[int, int]:
        """Of soft splits: the runs, whose successive stretches are the chains, and the draws kept in a sweep."""
        n_chains = int(self.n_chains)
        by_default = default_runs(n_chains, n_rows)
        n_runs = int(min(self.n_xbart_runs or by_default, n_chains))
        most = max(n_trees // 2, 1)  # Every draw must differ from the last.
        return n_runs, min(round(self._draws_per_sweep * n_chains / by_default), most)

    def _require_memory_for_chains(self, training: TrainingSet, n_trees: int, n_runs: int) -> None:
        n_rows, n_forests = len(training.y), self._n_forests(training)
        n_kept, per_run = int(self.n_chains) * int(self.n_draws), bytes_per_chain(n_rows, n_trees * n_forests)
        shared = 2 * training.X.size + n_kept * n_trees * n_forests * _BYTES_PER_STORED_TREE
        if self.splits == "soft":
            shared, per_run = 3 * shared, per_run + 4 * N_COLUMNS * n_rows * n_forests
        require_memory(
            shared + min(self._n_threads(), n_runs) * per_run,
            f"Drawing {self.n_chains} × {self.n_draws} times from forests of {n_trees} trees on {n_rows:,} rows",
        )
        require_memory_for_effects(training.factors, n_kept)

    def _grow_starts(
        self,
        n_chains: int,
        binned: Binned,
        training: TrainingSet,
        n_trees: int,
        fit_seed: np.random.SeedSequence,
        seed: np.random.SeedSequence,
    ) -> list[Start]:
        """One for each chain."""
        n_runs = int(min(self.n_xbart_runs or n_chains, n_chains))
        shares = _shares(n_chains, n_runs)
        given, abandoned = self.xbart_parameters or {}, Event()
        # The fit's own seed grows the very forests that XBART on its own would.
        seeds = [fit_seed] if given and n_runs == 1 else seed.spawn(n_runs)
        burn_in = given.get(
            "burn_in", _PAPERS_XBART_BURN_IN if self.n_xbart_runs == 1 else _SHORT_XBART_BURN_IN
        )
        lengths = [given.get("n_sweeps", burn_in + share) for share in shares]
        if lengths[0] < shares[0]:
            raise ValueError(
                f"xbart_parameters has n_sweeps={lengths[0]}, too few to start {shares[0]} chains."
            )
        xbart = self._xbart().set_params(
            **given | {"n_trees": n_trees, "burn_in": burn_in, "n_sweeps": lengths[0]}
        )
        settings = xbart._settings(training)
        has_other_bins = self.n_cutpoints or xbart.cutpoints != "binned" or xbart.max_bins != MAX_BINS
        cutpoints = xbart._cutpoints(training, self._n_threads()) if has_other_bins else binned
        # On large data the threads share each run instead, which holds one run's state in memory.
        side_by_side = n_runs > 1 and binned.codes.size <= _VALUES_FOR_RUNS_SIDE_BY_SIDE
        across, within = (self._n_threads(), 1) if side_by_side else (1, self._n_threads())

        def run(number: int) -> Posterior:
            own = settings._replace(n_sweeps=lengths[number], burn_in=lengths[number] - shares[number])
            return grow(
                partial(xbart._likelihood_with_effects, training),
                cutpoints,
                own,
                seeds[number],
                within,
                report,
            )

        with self._reporting(sum(lengths), "sweep", abandoned) as report:
            runs = map_in_threads(run, range(n_runs), across, abandoned)
        return [Start(run, draw) for run in runs for draw in range(run.n_draws)]

    @contextmanager
    def _reporting(self, total: int, unit: str, abandoned: Event) -> Iterator[Report]:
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
        if self.splits not in ("soft", "hard"):
            raise ValueError(f"splits must be 'soft' or 'hard'; got {self.splits!r}.")
        check_n_trees(self.n_trees)
        if self.n_xbart_runs is not None:
            check_scalar(self.n_xbart_runs, "n_xbart_runs", Integral, min_val=1)
        if self.n_cutpoints is not None:
            check_scalar(self.n_cutpoints, "n_cutpoints", Integral, min_val=1, max_val=MAX_BINS - 1)
        if self.xbart_parameters is not None:
            check_scalar(self.xbart_parameters, "xbart_parameters", dict)
            allowed = set(self._xbart().get_params()) - {"n_trees", "n_jobs", "random_state", "progress"}
            if others := sorted(set(self.xbart_parameters) - allowed):
                raise ValueError(f"xbart_parameters takes {sorted(allowed)}; got {others}.")
        for name, least in (("n_chains", 1), ("n_draws", 1), ("burn_in", 0)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        check_between(self.alpha, "alpha", 0, 1)
        if self.beta is not None:
            check_between(self.beta, "beta", 0, or_low=True)


def _shares(n_chains: int, n_runs: int) -> list[int]:
    return [len(chains) for chains in np.array_split(range(n_chains), n_runs)]


def _start(sampler: ForestSampler, trees: ChainSampler, name: str, start: Start, report: Report) -> None:
    if "sigma" in start.run.parameters:
        sampler.sigma2[0] = start.run.parameters["sigma"][0, start.draw] ** 2
    if isinstance(sampler, WithEffects):
        sampler.start_from(start.run.forests[name], start.draw)
    if plant(trees.chain, trees.predictors, start.run.forests[name], start.draw):
        sampler.sweep(_BURN_IN_AFTER_PRUNING, False, lambda _: report(0))
