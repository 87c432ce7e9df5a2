"""Kernels that evaluate a stored forest on blocks of 64 rows. A set of a block's rows is one word."""

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart._lanes import full, has_bit, load, store, to_bits, to_mask, where
from boxbart.xbart._forest import EVERYWHERE, LAST_CODE, Forest

BLOCK = 64


@subroutine(forceinline=True)
def _goes_left(rule: np.record, value: float) -> bool:
    if np.isnan(value):
        return rule.missing_left
    if np.isnan(rule.threshold):
        return has_bit(rule.categories, int(min(value, LAST_CODE))) != 0
    return value <= rule.threshold


@subroutine
def apply_rules(rules: np.ndarray, block: np.ndarray, going_left: np.ndarray) -> None:
    """Find the rows that each rule sends left. `block` has the shape (variables, BLOCK)."""
    for number in range(len(rules)):
        rule = rules[number]
        x = load(block, rule.variable * BLOCK, BLOCK)
        if np.isnan(rule.threshold):
            rows = np.uint64(0)
            for row in range(BLOCK):
                rows |= np.uint64(_goes_left(rule, block[rule.variable, row])) << np.uint64(row)
        elif rule.missing_left:
            rows = ~to_bits(x > rule.threshold)  # NaN fails every comparison.
        else:
            rows = to_bits(x <= rule.threshold)
        going_left[number] = rows


@subroutine
def find_regions(splits: np.ndarray, going_left: np.ndarray, inside: np.ndarray) -> None:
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
        apply_rules(forest.rules, blocks[block], going_left)
        find_regions(forest.splits, going_left, inside)
        for draw in range(n_draws):
            running = full(0.0, BLOCK)
            for leaf in forest.leaves[forest.bounds[draw] : forest.bounds[draw + 1]]:
                running = where(to_mask(inside[leaf.region]), running + leaf.value, running)
            store(sums, (block * n_draws + draw) * BLOCK, running)


@kernel(_nrt=False)
def sum_leaves_with_stand_ins(
    forest: Forest,
    blocks: np.ndarray,
    first_case: np.ndarray,
    case_rows: np.ndarray,
    stand_ins: np.ndarray,
    going_left: np.ndarray,
    sums: np.ndarray,
) -> None:
    """As `sum_leaves`, but the rows `case_rows[block, case]` have the value `stand_ins[draw, case]`.

    Variable j has the cases from `first_case[j]` up to `first_case[j + 1]`. A region's rows now differ from
    draw to draw, so they are found on the way up from each leaf.
    """
    n_draws = sums.shape[1]
    for block in range(len(blocks)):
        apply_rules(forest.rules, blocks[block], going_left)
        for draw in range(n_draws):
            running = full(0.0, BLOCK)
            for leaf in forest.leaves[forest.bounds[draw] : forest.bounds[draw + 1]]:
                inside, region = ~np.uint64(0), np.int64(leaf.region)
                while region != EVERYWHERE:
                    split = forest.splits[region >> 1]
                    rule, left = forest.rules[split.rule], going_left[split.rule]
                    for case in range(first_case[rule.variable], first_case[rule.variable + 1]):
                        rows = case_rows[block, case]
                        left = left | rows if _goes_left(rule, stand_ins[draw, case]) else left & ~rows
                    inside &= ~left if region & 1 else left
                    region = np.int64(split.region)
                running = where(to_mask(inside), running + leaf.value, running)
            store(sums, (block * n_draws + draw) * BLOCK, running)
