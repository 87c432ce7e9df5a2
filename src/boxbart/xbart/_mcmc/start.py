"""The warm start: turn a stored draw into a chain's state."""

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart.xbart._binning import MISSING
from boxbart.xbart._forest import EVERYWHERE, Forest
from boxbart.xbart._mcmc.rows import subtract_by_leaf
from boxbart.xbart._mcmc.rules import set_cut
from boxbart.xbart._mcmc.state import CODE_WORDS, MAX_LEAVES, Chain, Predictors, Tree
from boxbart.xbart._mcmc.tree import n_leaves, split


def plant(chain: Chain, predictors: Predictors, forest: Forest, draw: int) -> bool:
    """Grow a chain's stumps into one draw of a forest whose splits all last one draw, as XBART's do.

    Its thresholds must be edges of the predictors' bins. A tree with more than MAX_LEAVES loses its deepest
    splits, and the result says whether that happened.
    """
    splits = np.flatnonzero(forest.splits["first"] == draw)
    leaves = forest.leaves[forest.bounds[draw] : forest.bounds[draw + 1]]
    too_large = bool(np.bincount(leaves["tree"]).max() > MAX_LEAVES)
    if too_large:
        splits = splits[np.argsort(_depths(forest.splits, splits), kind="stable")]
    node_of_region = np.zeros(2 * len(forest.splits) + 1, np.int64)
    _plant(chain, predictors, forest.rules, forest.splits, splits, leaves, node_of_region)
    return too_large


def _depths(splits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    depths, regions = np.zeros(len(chosen), np.int64), splits["region"][chosen]
    while (below_root := regions != EVERYWHERE).any():
        depths += below_root
        regions = np.where(below_root, splits["region"][regions // 2], EVERYWHERE)
    return depths


@kernel(_nrt=False)
def _plant(
    chain: Chain,
    predictors: Predictors,
    rules: np.ndarray,
    splits: np.ndarray,
    chosen: np.ndarray,
    leaves: np.ndarray,
    node_of_region: np.ndarray,
) -> None:
    for number in chosen:
        entry = splits[number]
        tree = Tree(chain.nodes[entry.tree], chain.sizes[entry.tree], chain.labels[entry.tree])
        node = node_of_region[entry.region]
        if n_leaves(tree) == MAX_LEAVES:  # The node stays a leaf, with the value of one of its descendants.
            node_of_region[2 * number] = node_of_region[2 * number + 1] = node
            continue
        _read_rule(rules[entry.rule], tree.nodes[node], predictors.edges)
        split(tree, node, predictors, chain.sums, chain.open_codes)
        node_of_region[2 * number] = tree.nodes[node].left
        node_of_region[2 * number + 1] = tree.nodes[node].left + 1
    for leaf in leaves:
        chain.nodes[leaf.tree, node_of_region[leaf.region]].value = leaf.value
    for number in range(len(chain.nodes)):
        tree = Tree(chain.nodes[number], chain.sizes[number], chain.labels[number])
        for index in range(tree.size[0]):
            if tree.nodes[index].left == 0:
                chain.changes[tree.nodes[index].label] = tree.nodes[index].value
        subtract_by_leaf(tree.labels, chain.changes, n_leaves(tree), predictors.weights, chain.residuals)


@subroutine
def _read_rule(rule: np.record, node: np.record, edges: np.ndarray) -> None:
    node.variable = rule.variable
    if np.isnan(rule.threshold):
        for word in range(CODE_WORDS):
            node.left_codes[word] = rule.categories[word]
        node.missing_left = rule.missing_left
        node.left_codes[MISSING >> 6] |= np.uint64(rule.missing_left) << np.uint64(MISSING & 63)
    else:
        cut = np.int64(0)
        while edges[rule.variable, cut] < rule.threshold:
            cut += 1
        set_cut(node, cut, rule.missing_left)
