"""Run one chain, in slices short enough for Ctrl-C and a progress bar."""

from collections.abc import Callable

import numpy as np

from boxbart._jit import kernel
from boxbart.xbart._mcmc.state import Chain, Predictors, Prior, Tree
from boxbart.xbart._mcmc.trace import Trace, has_room, record_tree
from boxbart.xbart._mcmc.update import update_tree, update_variance
from boxbart.xbart._training import Posterior

_ROWS_PER_SLICE = 10**8
_TREE_OVERHEAD_IN_ROWS = 2000


def run_chain(
    chain: Chain,
    predictors: Predictors,
    prior: Prior,
    burn_in: int,
    n_draws: int,
    report: Callable[[int], object],
) -> Posterior:
    """`report` is told how many more iterations are done."""
    n_trees = len(chain.nodes)
    slice_length = max(_ROWS_PER_SLICE // (predictors.n_rows + _TREE_OVERHEAD_IN_ROWS), 1)
    trace = Trace.empty(n_draws)
    chain.nodes["split_record"][:, : chain.sizes.max()] = -1
    step, last = -burn_in * n_trees, n_draws * n_trees
    while step < last:
        trace = trace.with_room()
        reached = _advance(chain, predictors, prior, trace, step, min(step + slice_length, last))
        report(reached // n_trees - step // n_trees)
        step = reached
    return Posterior(trace.to_forest(n_trees), trace.sigma[None])


@kernel(_nrt=False)
def _advance(chain: Chain, predictors: Predictors, prior: Prior, trace: Trace, start: int, stop: int) -> int:
    """A step updates one tree, and burn-in's are negative. Returns early if the trace is full."""
    n_trees = len(chain.nodes)
    for step in range(start, stop):
        if not has_room(trace):
            return step
        draw, number = step // n_trees, step % n_trees
        tree = Tree(chain.nodes[number], chain.sizes[number], chain.labels[number])
        update_tree(tree, chain, predictors, prior)
        if draw >= 0:
            record_tree(trace, tree, number, draw, predictors)
        if number == n_trees - 1:
            update_variance(chain, predictors, prior)
            if draw >= 0:
                trace.sigma[draw] = np.sqrt(chain.variance[0])
    return stop
