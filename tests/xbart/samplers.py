"""The forest samplers on a Gaussian likelihood, without an estimator around them."""

import numpy as np

from boxbart.xbart._binning import bin_columns
from boxbart.xbart._gaussian import Gaussian
from boxbart.xbart._grow.sampler import AdaptiveCutpoints, Settings, grow
from boxbart.xbart._mcmc.sampler import ChainSampler
from boxbart.xbart._mcmc.state import Predictors
from boxbart.xbart._soft.sampler import SoftSampler
from boxbart.xbart._soft.schedule import Schedule
from boxbart.xbart._soft.state import WIDTHS, Rules
from boxbart.xbart._soft.table import Table
from boxbart.xbart._xbart_sampling import xbart_prior

SEED = np.random.SeedSequence(1)


def xbart_settings(n_trees, alpha=0.95, beta=1.25, tau=None, **others):
    return Settings(n_trees, xbart_prior(n_trees, alpha, beta, tau), **others)


def grown(training, settings, cutpoints="binned", n_threads=1, n_cutpoints=20):
    """The sampler as a run of XBART leaves it."""
    made = []

    def likelihood(new_forest, generator):
        made.append(Gaussian(training, new_forest))
        return made[0]

    scheme = bin_columns(*training[:2]) if cutpoints == "binned" else AdaptiveCutpoints(training, n_cutpoints)
    grow(likelihood, scheme, settings, SEED, n_threads)
    return made[0].mean


def chain_sampler(training, n_trees, prior):
    predictors = Predictors.of(bin_columns(*training[:2]))
    return ChainSampler(predictors, training.y, training.weights, n_trees, prior, np.random.SeedSequence(0))


def soft_sampler(training, n_trees, prior, schedule=None, **rules):
    p = training.X.shape[1]
    rules = Rules(np.full(len(WIDTHS), 0.4), np.full(p, 1 / p), 3, 2.5, True)._replace(**rules)
    table = Table.of(*training[:2])
    return SoftSampler(
        table, training.y, training.weights, n_trees, prior, rules, schedule or Schedule(), SEED
    )


def advance(sampler, burn_in, n_draws):
    """All the forests kept so far."""
    sampler.sweep(burn_in, False, lambda _: None)
    sampler.sweep(n_draws, True, lambda _: None)
    return sampler.draws()
