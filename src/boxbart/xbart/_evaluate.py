"""Kernels that evaluate a stored forest on blocks of 64 rows. A set of a block's rows is one word."""

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart._lanes import full, has_bit, load, store, to_bits, to_mask, where
from boxbart.xbart._forest import EVERYWHERE, Forest

BLOCK = 64


@subroutine
def _apply_rules(rules: np.ndarray, block: np.ndarray, going_left: np.ndarray) -> None:
    """Find the rows that each rule sends left. `block` has the shape (variables, BLOCK)."""
    for number in range(len(rules)):
        rule = rules[number]
        x = load(block, rule.variable * BLOCK, BLOCK)
        if np.isnan(rule.threshold):
            rows = np.uint64(0)
            for row in range(BLOCK):
                value = block[rule.variable, row]
                if np.isnan(value):
                    rows |= np.uint64(rule.missing_left) << np.uint64(row)
                else:
                    rows |= has_bit(rule.categories, int(value)) << np.uint64(row)
        elif rule.missing_left:
            rows = ~to_bits(x > rule.threshold)  # NaN fails every comparison.
        else:
            rows = to_bits(x <= rule.threshold)
        going_left[number] = rows


@subroutine
def _find_regions(splits: np.ndarray, going_left: np.ndarray, inside: np.ndarray) -> None:
    """Find the rows inside each region."""
    inside[EVERYWHERE] = ~np.uint64(0)
    for number in range(len(splits)):
        rows = inside[splits[number].region]
        left = rows & going_left[splits[number].rule]
        inside[2 * number], inside[2 * number + 1] = left, rows ^ left


@kernel(_nrt=False)
def sum_leaves(
    forest: Forest, blocks: np.ndarray, going_left: np.ndarray, inside: np.ndarray, sums: np.ndarray
) -> None:
    """Fill `sums[block, draw, row]`. The other two arrays are room for a word per rule and per region."""
    n_draws = sums.shape[1]
    for block in range(len(blocks)):
        _apply_rules(forest.rules, blocks[block], going_left)
        _find_regions(forest.splits, going_left, inside)
        for draw in range(n_draws):
            running = full(0.0, BLOCK)
            for leaf in forest.leaves[forest.bounds[draw] : forest.bounds[draw + 1]]:
                running = where(to_mask(inside[leaf.region]), running + leaf.value, running)
            store(sums, (block * n_draws + draw) * BLOCK, running)
