"""Kernels that evaluate a stored forest on blocks of 64 rows. A set of a block's rows is one word."""

import numpy as np

from boxbart._jit import kernel, subroutine
from boxbart.xbart._lanes import full, load, lowest_one, store, to_bits, to_mask, where

BLOCK = 64
_DRAWS_AT_ONCE = 8
_ONE = np.uint64(1)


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
                    code = int(value)
                    rows |= (rule.categories[code >> 6] >> np.uint64(code & 63) & _ONE) << np.uint64(row)
        elif rule.missing_left:
            rows = ~to_bits(x > rule.threshold)  # NaN fails every comparison.
        else:
            rows = to_bits(x <= rule.threshold)
        going_left[number] = rows


@subroutine
def _divide(splits: np.ndarray, number: int, going_left: np.ndarray, inside: np.ndarray) -> np.uint64:
    """Share the rows of a split's region between its sides, and return those on the left."""
    rows = inside[splits[number].region]
    left = rows & going_left[np.uint32(splits[number].rule)]
    inside[2 * number], inside[2 * number + 1] = left, rows ^ left
    return left


@kernel(_nrt=False)
def fold_to_left(splits: np.ndarray, region_values: np.ndarray) -> None:
    """Rewrite values per region, keeping each row's sum, so that right sides need none."""
    for number in range(len(splits) - 1, -1, -1):
        right = region_values[2 * number + 1]
        region_values[splits[number].region] += right
        region_values[2 * number] -= right


@kernel(_nrt=False)
def sum_regions(
    rules: np.ndarray,
    splits: np.ndarray,
    folded_values: np.ndarray,
    blocks: np.ndarray,
    going_left: np.ndarray,
    inside: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each row, add up the values of the regions that hold it."""
    for block in range(len(blocks)):
        _apply_rules(rules, blocks[block], going_left)
        running = full(folded_values[-1], BLOCK)
        for number in range(len(splits)):
            left = _divide(splits, number, going_left, inside)
            running = where(to_mask(left), running + folded_values[2 * number], running)
        store(sums, block * BLOCK, running)


@kernel(_nrt=False)
def add_leaves(
    rules: np.ndarray,
    splits: np.ndarray,
    leaves: np.ndarray,
    values: np.ndarray,
    blocks: np.ndarray,
    going_left: np.ndarray,
    inside: np.ndarray,
    draws: np.ndarray,
) -> None:
    """Add each leaf's run of values to `draws[row, first:stop]` for the rows in its region."""
    n_draws = draws.shape[1]
    for block in range(len(blocks)):
        _apply_rules(rules, blocks[block], going_left)
        for number in range(len(splits)):
            _divide(splits, number, going_left, inside)
        source = 0
        for number in range(len(leaves)):
            leaf = leaves[number]
            duration = leaf.stop - leaf.first
            rows = inside[leaf.region]
            while rows:
                target = (block * BLOCK + lowest_one(rows)) * n_draws + leaf.first
                _add_run(values, source, draws, target, duration)
                rows &= rows - _ONE
            source += duration


@subroutine
def _add_run(values: np.ndarray, source: int, draws: np.ndarray, target: int, length: int) -> None:
    done = 0
    while done + _DRAWS_AT_ONCE <= length:
        sums = load(draws, target + done, _DRAWS_AT_ONCE) + load(values, source + done, _DRAWS_AT_ONCE)
        store(draws, target + done, sums)
        done += _DRAWS_AT_ONCE
    while done < length:
        store(draws, target + done, load(draws, target + done, 1) + load(values, source + done, 1))
        done += 1
