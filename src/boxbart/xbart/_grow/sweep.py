"""Regrow trees from the root, one after another, each on the residuals of all the others."""

import math
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from boxbart._jit import kernel, subroutine
from boxbart.xbart._grow import adaptive, binned
from boxbart.xbart._grow.criterion import node_criterion
from boxbart.xbart._grow.draw import NO_CUT, Cut, Workspace, draw_cut
from boxbart.xbart._grow.layout import whole_node_entry
from boxbart.xbart._grow.residuals import Leaves, Residuals, exchange_trees
from boxbart.xbart._grow.step import Shared
from boxbart.xbart._grow.variables import Proposals, begin_proposals, count_split, propose_variables
from boxbart.xbart._random import gamma, normal

# σ² is inverse gamma, as if from this many rows of this variance. y has variance 1.
SIGMA2_PRIOR_ROWS = 3.0
SIGMA2_PRIOR_VARIANCE = 0.01

# A leaf's lane is NO_CUT. A node's right child follows its left one, which is `offset` places after it.
NODE = np.dtype(
    [
        ("lane", "i4"),
        ("offset", "i4"),
        ("depth", "i4"),
        ("leaf", "i4"),
        ("left_is_lighter", "?"),
        ("threshold", "f8"),
        ("value", "f8"),
        ("subset", "i8", (4,)),
    ],
    align=True,
)


class Prior(NamedTuple):
    alpha: float
    beta: float
    tau: float
    mtry: int
    no_split_weight: float


class Grower(NamedTuple):
    """One thread's state."""

    shared: Shared
    workspace: Workspace
    proposals: Proposals
    leaves: Leaves
    sigma2: np.ndarray  # One element.
    nodes: np.ndarray  # NODE: the trees of one call. It has room for at least two of the largest.
    waiting: np.ndarray  # The node in each slot.


def _scheme_step(name: str) -> Any:
    """The function of that name in `binned` or `adaptive`, whichever its first argument belongs to."""

    def step(*arguments: Any) -> None:
        raise NotImplementedError("Only kernels can call this.")

    @overload(step, strict=False, jit_options={"error_model": "numpy"})
    def choose(*arguments: Any) -> Any:
        return getattr(binned if arguments[0].instance_class is binned.Histograms else adaptive, name).py_func

    return step


begin_tree, tally_node, divide, settle_leaf = map(
    _scheme_step, ["begin_tree", "tally_node", "divide", "settle_leaf"]
)


def grow_trees(scheme: Any, grower: Grower, prior: Prior, first: int, stop: int) -> int:
    """Regrow the trees from `first` on, up to `stop` or while `nodes` has room. Returns the nodes written."""
    shared, leaves = grower.shared, grower.leaves
    n_trees, max_leaves = leaves.values.shape
    n_nodes = 0
    for tree in range(first, stop):
        if n_nodes + 2 * max_leaves > len(grower.nodes):
            break
        previous = (tree - 1) % n_trees
        squares = exchange_trees(shared.residuals, leaves, previous, tree, shared.member)
        begin_tree(scheme, shared, previous, tree)
        begin_proposals(grower.proposals, tree, prior.mtry, shared.stream)
        explained = _grow_from_root(scheme, grower, prior, tree, squares, grower.nodes[n_nodes:])
        grower.sigma2[0] = _draw_sigma2(shared.residuals, squares - explained, shared.stream)
        n_nodes += 2 * leaves.counts[tree] - 1
    return n_nodes


@subroutine
def _grow_from_root(
    scheme: Any, grower: Grower, prior: Prior, tree: int, squares: float, nodes: np.ndarray
) -> float:
    """Write a new tree to `nodes`, and return by how much it lowers the residuals' sum of squares."""
    shared, waiting, workspace, leaves = grower.shared, grower.waiting, grower.workspace, grower.leaves
    residuals, layout, stream, sigma2 = shared.residuals, shared.layout, shared.stream, grower.sigma2[0]
    slot, n_leaves, explained = np.int64(0), np.int64(1), 0.0
    waiting[slot] = nodes[0].depth = nodes[0].leaf = 0
    while slot >= 0:
        node = nodes[waiting[slot]]
        if prior.mtry < len(grower.proposals.weights):
            propose_variables(grower.proposals, prior.mtry, layout, workspace.prior_caps, stream)
        tally_node(scheme, shared, slot, workspace.prior_caps)
        histogram = scheme.slots[slot]
        weight = histogram[-1, whole_node_entry(layout)] & residuals.weight_mask
        total = histogram[0, whole_node_entry(layout)] >> residuals.count_bits
        criterion = node_criterion(residuals, weight, total, squares, sigma2, prior.tau)
        odds_of_leaf = prior.no_split_weight * ((1.0 + node.depth) ** prior.beta / prior.alpha - 1.0)
        cut = draw_cut(criterion, histogram, layout, odds_of_leaf, workspace, stream)
        if cut.lane == NO_CUT or n_leaves == leaves.values.shape[1]:
            value = _draw_leaf(residuals, weight, total, sigma2, prior.tau, stream)
            node.lane, node.value, leaves.values[tree, node.leaf] = NO_CUT, value * residuals.unit, value
            settle_leaf(scheme, shared, slot, tree, value)
            explained += value * (2.0 * total - float(value) * weight)
            slot -= 1
        else:
            leaf_of_row = residuals.leaf_of_row[tree]
            node.threshold = divide(scheme, shared, slot, cut, workspace.subset, leaf_of_row, n_leaves)
            _add_children(nodes, waiting, slot, cut, workspace.subset, n_leaves)
            count_split(grower.proposals, tree, layout.variable[cut.lane])
            slot, n_leaves = slot + 1, n_leaves + 1
    leaves.counts[tree] = n_leaves
    return explained


@subroutine
def _add_children(
    nodes: np.ndarray, waiting: np.ndarray, slot: int, cut: Cut, subset: np.ndarray, n_leaves: int
) -> None:
    """The heavier child takes over its parent's slot and leaf number, so its rows need not be touched."""
    parent, left = nodes[waiting[slot]], 2 * n_leaves - 1
    parent.lane, parent.left_is_lighter, parent.offset = cut.lane, cut.left_is_lighter, left - waiting[slot]
    for word in range(len(subset)):
        parent.subset[word] = subset[word]
    heavy, light = left + cut.left_is_lighter, left + 1 - cut.left_is_lighter
    nodes[heavy].depth = nodes[light].depth = parent.depth + 1
    nodes[heavy].leaf, nodes[light].leaf = parent.leaf, n_leaves
    waiting[slot], waiting[slot + 1] = heavy, light


@subroutine
def _draw_leaf(
    residuals: Residuals, weight: int, total: int, sigma2: float, tau: float, stream: np.ndarray
) -> int:
    variance = 1.0 / (1.0 / tau + weight * residuals.weight_unit / sigma2)
    mean = variance * total * residuals.weight_unit * residuals.unit / sigma2
    return round((mean + math.sqrt(variance) * normal(stream)) / residuals.unit)


@subroutine
def _draw_sigma2(residuals: Residuals, squares: float, stream: np.ndarray) -> float:
    squares = max(squares, 0.0) * residuals.weight_unit * residuals.unit**2
    shape = (SIGMA2_PRIOR_ROWS + residuals.leaf_of_row.shape[1]) / 2.0
    return (SIGMA2_PRIOR_ROWS * SIGMA2_PRIOR_VARIANCE + squares) / 2.0 / gamma(stream, shape)


def _compiled_for(scheme: type) -> Any:
    """A copy of `grow_trees` under a name of its own, so that each cached kernel has one signature."""
    copy = FunctionType(grow_trees.__code__, globals())
    copy.__qualname__ = f"grow_trees_with_{scheme.__name__}"
    return kernel(copy, _nrt=False)


KERNELS = {scheme: _compiled_for(scheme) for scheme in (binned.Histograms, adaptive.SortedLists)}
