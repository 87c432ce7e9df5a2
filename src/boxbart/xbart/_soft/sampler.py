"""The soft trees' forest sampler. It works in slices short enough for Ctrl-C and a progress bar."""

import math

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart.xbart._forest import Forest
from boxbart.xbart._gibbs import Report
from boxbart.xbart._prior import Prior, draw_sigma2
from boxbart.xbart._random import gamma, new_stream
from boxbart.xbart._soft.rows import add_columns
from boxbart.xbart._soft.rules import draw_concentration
from boxbart.xbart._soft.state import MAX_LEAVES, ROOT, Chain, Rules
from boxbart.xbart._soft.table import Table
from boxbart.xbart._soft.update import update_tree
from boxbart.xbart._trace import Trace, end_draw, has_room, record_tree

_ROWS_PER_SLICE = 2 * 10**7
_TREE_OVERHEAD_IN_ROWS = 1000
_LEAST_WEIGHT = 1e-20  # Smaller ones would underflow, and count as little.


class SoftSampler:
    """A `ForestSampler` of soft trees. It starts from trees that are zero."""

    def __init__(
        self,
        table: Table,
        response: np.ndarray,
        weights: np.ndarray | None,
        n_trees: int,
        prior: Prior,
        rules: Rules,
        seed: np.random.SeedSequence,
        dense_sweeps: int = 0,
        draws_per_sweep: int = 1,
    ) -> None:
        self.table, self.prior, self.rules = table, prior.as_floats(), rules
        self.chain = Chain.of_stumps(table, n_trees, self.prior.sigma2, self.prior.tau, new_stream(seed))
        self.sigma2, self.trace = self.chain.sigma2, Trace.empty(n_trees, MAX_LEAVES)
        self.response, self.roots = np.zeros(table.n_rows), self.chain.columns[ROOT, : table.n_rows]
        self.n_swept, self.dense_sweeps, self.draws_per_sweep = 0.0, dense_sweeps, draws_per_sweep
        if weights is not None:
            self.set_weights(weights)
        self.set_response(response)

    def set_response(self, response: np.ndarray) -> None:
        self._residuals()[:] += (response - self.response) * self.roots
        self.response[:] = response

    def set_weights(self, weights: np.ndarray) -> None:
        roots = np.sqrt(np.maximum(weights, _LEAST_WEIGHT), dtype=np.float32)
        self._residuals()[:] *= roots / self.roots
        self.roots[:] = roots

    def fitted(self) -> np.ndarray:
        return self.response - self._residuals() / self.roots

    def weights(self) -> np.ndarray:
        return np.square(self.roots, dtype=np.float64)

    def use_trees(self, n_trees: int) -> None:
        """Only the first so many, before any draw is kept. The others must still be zero."""
        self.trace = self.trace._replace(n_trees=n_trees)

    def sweep(self, count: int, keep: bool, report: Report) -> None:
        """A draw that is kept follows only one in `draws_per_sweep` of the trees' updates."""
        n_trees, parts = self.trace.n_trees, self.draws_per_sweep if keep else 1
        slice_length = max(_ROWS_PER_SLICE // (self.table.n_rows + _TREE_OVERHEAD_IN_ROWS), 1)
        step, last = 0, count * n_trees
        while step < last:
            stop = min(step + slice_length, last)
            sparse = keep or self.n_swept + step // n_trees >= self.dense_sweeps
            reached = _advance(
                self.chain, self.table, self.rules, self.prior, self.trace, keep, sparse, parts, step, stop
            )
            if reached < stop:
                self.trace = self.trace.with_room()
            report(reached // n_trees - step // n_trees)
            step = reached
        self.n_swept += count / parts

    def draws(self) -> Forest:
        return self.trace.to_forest()

    def sigma_draws(self) -> np.ndarray:
        return self.trace.sigma_draws()

    def _residuals(self) -> np.ndarray:
        return self.chain.columns[self.chain.totals["residuals"][0], : self.table.n_rows]


@kernel(_nrt=False)
def _advance(
    chain: Chain,
    table: Table,
    rules: Rules,
    prior: Prior,
    trace: Trace,
    keep: bool,
    sparse: bool,
    parts: int,
    start: int,
    stop: int,
) -> int:
    """A step updates one tree. Returns the step reached, which is early if the trace is full."""
    n_trees, totals = trace.n_trees, chain.totals[0]
    chain.listed[0], chain.amounts[0] = ROOT, 0  # The response or the weights may be new.
    totals.squares = add_columns(
        chain.columns, totals.residuals, totals.residuals, chain.listed, chain.amounts, np.int64(1)
    )
    for step in range(start, stop):
        if not has_room(trace):
            return step
        number = step % n_trees
        if (number + trace.used[0].draws) % parts == 0:
            update_tree(chain, table, rules, prior, number)
        if keep:
            record_tree(trace, chain.nodes[number], chain.sizes[number], number)
        if number == n_trees - 1:
            chain.sigma2[0] = draw_sigma2(totals.squares, table.n_rows, chain.sigma2[0], prior, chain.stream)
            _draw_variances(chain, n_trees, prior, rules.tree_nu)
            if sparse and len(table.varying) > 1:
                draw_concentration(chain, table)
            if keep:
                end_draw(trace, chain.sigma2[0])
    return stop


@subroutine
def _draw_variances(chain: Chain, n_trees: int, prior: Prior, tree_nu: float) -> None:
    """Each tree's scale, which is `tree_nu` / χ²(`tree_nu`), and then τ."""
    totals, all_squares, all_leaves = chain.totals[0], prior.tau_squares, prior.tau_nu
    for number in range(n_trees):
        squares, n_leaves = 0.0, (chain.sizes[number] + 1) // 2
        for node in chain.nodes[number, : chain.sizes[number]]:
            squares += node.value**2 * (node.left == 0)
        chain.scales[number] = (
            (tree_nu + squares / totals.tau) / 2 / gamma(chain.stream, (tree_nu + n_leaves) / 2)
        )
        all_squares, all_leaves = all_squares + squares / chain.scales[number], all_leaves + n_leaves
    if prior.tau_nu < math.inf:
        totals.tau = all_squares / 2 / gamma(chain.stream, all_leaves / 2)
