"""Noise whose spread follows x. See docs/bart-methods.md."""

import math

import numpy as np
from scipy.special import digamma, gammaln

from boxbart.xbart._forest import Forest
from boxbart.xbart._gaussian import MEAN
from boxbart.xbart._gibbs import Likelihood, NewForest, Report
from boxbart.xbart._mcmc.spread import GammaLeaves, find_factors, record_spread, update_spread
from boxbart.xbart._mcmc.state import MAX_LEAVES, Chain, Predictors
from boxbart.xbart._prior import Prior
from boxbart.xbart._random import new_stream
from boxbart.xbart._trace import Trace
from boxbart.xbart._training import TrainingSet

SPREAD = "spread"  # The forest for log s(x). In each draw, s² has mean 1 over the training rows.

_N_TREES = 30
_SHAPES = Prior(alpha=0.95, beta=2.0, sigma2=1.0, nu=math.inf, lambda_=1.0, tau=1.0, min_rows=5.0)
# The prior standard deviation of log s(x) is one of these, and exponential with mean 1.
_PRIOR_SDS = np.geomspace(0.02, 2.0, 32)
_SWEEPS_PER_TURN, _FIRST_TURNS = 2, 15
_DAMPING = 0.5
_GAUSSIAN_DISPERSION = math.pi / 2 - 1  # Var|z| / E²|z|
_LEAST_ERROR = 0.02  # Of the mean error. Where y is constant, s would otherwise fall without end.


class LearnedNoise(Likelihood):
    """y = f(x) + σ s(x) e / √weight, where e has mean 0 and any shape.

    f is drawn as if e were Gaussian. That keeps it the conditional mean, which a heavy-tailed likelihood would not.
    """

    stride = 5

    def __init__(
        self,
        training: TrainingSet,
        predictors: Predictors,
        new_forest: NewForest,
        generator: np.random.Generator,
        even_sweeps: int = 0,
        least_variance: float = 0.0,
    ) -> None:
        """f ignores the spread for its first `even_sweeps`, and afterwards adds `least_variance` to s²."""
        self.y, self.even_turns, self.least_variance = training.y, even_sweeps // self.stride, least_variance
        self.weights = np.ones(len(self.y)) if training.weights is None else training.weights
        self.mean, self.spread = new_forest(MEAN, self.y, self.weights), SpreadSampler(predictors, generator)
        self.forests = {SPREAD: self.spread, MEAN: self.mean}
        self.mean_weight, self.shift = 1.0, 0.0
        self.sigma_factors: dict[int, float] = {}  # From each kept draw on: σ over the mean forest's own.
        self.condition(SPREAD)
        for _ in range(_FIRST_TURNS - 2 * self.even_turns):  # Even turns leave it time to settle.
            self.spread.update()

    def condition(self, name: str) -> None:
        if name == SPREAD:
            self.residuals = self.y - self.mean.fitted()
            errors = np.abs(self.residuals) * np.sqrt(self.weights)
            self.spread.errors = np.maximum(errors, _LEAST_ERROR * errors.mean() + 1e-12)
        else:
            self._reweigh()
            self._recentre()

    def _recentre(self) -> None:
        """A large error raises s and so lowers its own weight, which draws f away from a long tail.

        The response is shifted by the multiple of s that brings the mean residual back to zero.
        """
        spreads = np.sqrt(self.spread.variances)
        self.shift += _DAMPING * float((self.weights * self.residuals).sum() / (self.weights * spreads).sum())
        self.mean.set_response(self.y + self.shift * spreads)

    def _reweigh(self) -> None:
        variances, squares = self.spread.variances, np.square(self.spread.errors)
        # Where errors are large, f often varies most too. Their full discount would write that off as noise.
        tempered = np.minimum(variances, np.sqrt(variances)) + self.least_variance
        # A forest that starts from nothing would never fit what s had first put down to noise.
        if self.even_turns:
            self.even_turns, tempered = self.even_turns - 1, np.ones(len(variances))
        weights = self.weights / tempered
        mean_weight = float(weights.mean())
        self.mean.set_weights(weights / mean_weight)
        self.mean.sigma2[0] *= self.mean_weight / mean_weight
        self.mean_weight = mean_weight
        untempering = (squares / variances).sum() / (squares / tempered).sum()
        self.sigma_factors[len(self.mean.sigma_draws())] = math.sqrt(mean_weight * untempering)

    def parameters(self) -> dict[str, np.ndarray]:
        sigma = self.mean.sigma_draws()
        lengths = np.diff([*self.sigma_factors, len(sigma)])
        return {"sigma": sigma * np.repeat(list(self.sigma_factors.values()), lengths)}


class SpreadSampler:
    """The forest of `_mcmc.spread`, with a free overall level and a learned prior for its leaves."""

    def __init__(self, predictors: Predictors, generator: np.random.Generator) -> None:
        self.predictors, self.generator, self.errors = predictors, generator, np.ones(predictors.n_rows)
        stream = new_stream(int(generator.integers(2**63)))
        self.chain = Chain.of_stumps(predictors, self.errors, _N_TREES, 1.0, stream)
        self.trace = Trace.empty(_N_TREES, MAX_LEAVES)
        self.factors = np.ones_like(self.chain.residuals)  # 1 / s(x), padded.
        self.variances = np.ones(predictors.n_rows)  # s(x)², with mean 1.
        self.a = _N_TREES / _PRIOR_SDS**2  # Var(log λ) is nearly 1 / a,
        self.b = np.exp(digamma(self.a))  # and its mean 0.
        self.log_constant = self.a * np.log(self.b) - gammaln(self.a)
        self.choice = int(np.searchsorted(_PRIOR_SDS, 1.0))

    def update(self) -> None:
        """Draw the level, the trees and the leaves' prior, each given the rest."""
        n_rows = len(self.errors)
        ratios = self.errors * self.factors[:n_rows]
        ratios /= ratios.mean()
        # Heavy tails lower ν, and so it takes more evidence to move s.
        nu = 1 / max(float(np.square(ratios).mean()) - 1, _GAUSSIAN_DISPERSION)
        self.chain.residuals[:n_rows] = ratios * (self.generator.gamma(nu * n_rows) / (nu * n_rows))
        leaves = GammaLeaves(float(self.a[self.choice]), float(self.b[self.choice]), nu)
        for _ in range(_SWEEPS_PER_TURN):
            update_spread(self.chain, self.predictors, _SHAPES, leaves)
        self.choice = self.draw_prior(*find_factors(self.chain, self.factors))

    def draw_prior(self, n_leaves: int, log_sum: float, total: float) -> int:
        """Given the sums of the leaves' log λ and λ. The grid is even in log sd."""
        log_posterior = np.log(_PRIOR_SDS) - _PRIOR_SDS + n_leaves * self.log_constant
        log_posterior += self.a * log_sum - self.b * total
        return int(np.argmax(log_posterior + self.generator.gumbel(size=len(self.a))))

    def sweep(self, count: int, keep: bool, report: Report) -> None:
        """One update serves all `count` draws."""
        self.update()
        self.variances = 1 / np.square(self.factors[: len(self.errors)], dtype=np.float64)
        self.chain.sigma2[0] = self.variances.mean()
        self.variances /= self.chain.sigma2[0]
        step, last = 0, count * _N_TREES if keep else 0
        while step < last:
            self.trace = self.trace.with_room()
            step = record_spread(self.chain, self.trace, step, last)

    def draws(self) -> Forest:
        forest = self.trace.to_forest()
        leaves = forest.leaves.copy()
        leaves["value"] -= np.repeat(np.log(self.trace.sigma_draws()) / _N_TREES, np.diff(forest.bounds))
        return forest._replace(leaves=leaves)
