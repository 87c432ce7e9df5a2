"""Regrow trees from the root, one after another, each on the residuals of all the others."""

import math
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from boxbart._jit import kernel, subroutine
from boxbart.xbart._grow import adaptive, binned
from boxbart.xbart._grow.criterion import node_criterion
from boxbart.xbart._grow.draw import NO_CUT, Workspace, draw_cut
from boxbart.xbart._grow.lanes import LANES
from boxbart.xbart._grow.residuals import Residuals, exchange_trees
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


class Grower(NamedTuple):
    """One thread's state."""

    shared: Shared
    workspace: Workspace
    proposals: Proposals
    leaf_values: np.ndarray  # int32 (trees, most leaves), in the residuals' units.
    sigma2: np.ndarray  # One element.
    nodes: np.ndarray  # NODE: the trees of one call. It has room for at least two of the largest.
    waiting: np.ndarray  # The node in each slot.


def _scheme_step(name: str) -> Any:
    """The function of that name in `binned` or `adaptive`, whichever its first argument belongs to."""

    def step(*arguments: Any) -> None:
        raise NotImplementedError("Only kernels can call this.")

    @overload(step, strict=False, jit_options={"error_model": "numpy", "no_cfunc_wrapper": True})
    def choose(*arguments: Any) -> Any:
        return getattr(binned if arguments[0].instance_class is binned.Histograms else adaptive, name).py_func

    return step


begin_tree, tally_node, divide, settle_leaf = map(
    _scheme_step, ["begin_tree", "tally_node", "divide", "settle_leaf"]
)


def grow_trees(scheme: Any, grower: Grower, prior: Prior, first: int, stop: int) -> int:
    """Regrow the trees from `first` on, up to `stop` or while `nodes` has room. Returns the nodes written."""
    shared, nodes, waiting, workspace = grower.shared, grower.nodes, grower.waiting, grower.workspace
    residuals, layout, stream = shared.residuals, shared.layout, shared.stream
    n_trees, max_leaves = grower.leaf_values.shape
    n_nodes = 0
    for tree in range(first, stop):
        if n_nodes + 2 * max_leaves > len(nodes):
            break
        previous = (tree - 1) % n_trees
        squares = exchange_trees(residuals, grower.leaf_values, previous, tree, shared.member)
        begin_tree(scheme, shared, previous, tree)
        begin_proposals(grower.proposals, tree, prior.mtry, stream)
        sigma2, explained = grower.sigma2[0], 0.0
        slot, n_leaves = np.int64(0), np.int64(1)
        waiting[slot] = n_nodes
        nodes[n_nodes].depth = nodes[n_nodes].leaf = 0
        n_nodes += 1
        while slot >= 0:
            node = nodes[waiting[slot]]
            if prior.mtry < len(grower.proposals.weights):
                propose_variables(grower.proposals, prior.mtry, layout, workspace.prior_caps, stream)
            tally_node(scheme, shared, slot, workspace.prior_caps)
            histogram = scheme.slots[slot]
            weight = histogram[-1, layout.start[1] - LANES] & residuals.weight_mask
            total = histogram[0, layout.start[1] - LANES] >> residuals.count_bits
            criterion = node_criterion(residuals, weight, total, squares, sigma2, prior.tau)
            odds_of_leaf = (1.0 + node.depth) ** prior.beta / prior.alpha - 1.0
            cut = draw_cut(criterion, histogram, layout, odds_of_leaf, workspace, stream)
            if cut.lane == NO_CUT or n_leaves == max_leaves:
                value = _draw_leaf(residuals, weight, total, sigma2, prior.tau, stream)
                node.lane, node.value = NO_CUT, value * residuals.unit
                grower.leaf_values[tree, node.leaf] = value
                settle_leaf(scheme, shared, slot, tree, value)
                explained += value * (2.0 * total - float(value) * weight)
                slot -= 1
            else:
                leaves = residuals.leaf_of_row[tree]
                node.threshold = divide(scheme, shared, slot, cut, workspace.subset, leaves, n_leaves)
                node.lane, node.left_is_lighter = cut.lane, cut.left_is_lighter
                node.offset = n_nodes - waiting[slot]
                for word in range(len(workspace.subset)):
                    node.subset[word] = workspace.subset[word]
                count_split(grower.proposals, tree, layout.variable[cut.lane])
                heavy, light = n_nodes + cut.left_is_lighter, n_nodes + 1 - cut.left_is_lighter
                nodes[heavy].depth = nodes[light].depth = node.depth + 1
                nodes[heavy].leaf, nodes[light].leaf = node.leaf, n_leaves
                waiting[slot], waiting[slot + 1] = heavy, light
                slot, n_leaves, n_nodes = slot + 1, n_leaves + 1, n_nodes + 2
        grower.sigma2[0] = _draw_sigma2(residuals, squares - explained, stream)
    return n_nodes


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
    shape = (SIGMA2_PRIOR_ROWS + len(residuals.values)) / 2.0
    return (SIGMA2_PRIOR_ROWS * SIGMA2_PRIOR_VARIANCE + squares) / 2.0 / gamma(stream, shape)


def _compiled_for(scheme: type) -> Any:
    """A copy of `grow_trees` under a name of its own, so that each cached kernel has one signature."""
    copy = FunctionType(grow_trees.__code__, globals())
    copy.__qualname__ = f"grow_trees_with_{scheme.__name__}"
    return kernel(copy, _nrt=False)


KERNELS = {scheme: _compiled_for(scheme) for scheme in (binned.Histograms, adaptive.SortedLists)}
