"""Evaluate a stored forest."""

import numpy as np

from boxbart.xbart._forest import Forest


def predict_draws(forest: Forest, X: np.ndarray) -> np.ndarray:
    inside = np.ones((2 * len(forest.splits) + 1, len(X)), bool)
    for number, split in enumerate(forest.splits):
        rule = forest.rules[split["rule"]]
        x = X[:, rule["variable"]].astype(np.float64)
        if np.isnan(rule["threshold"]):
            left = (
                np.unpackbits(rule["categories"].view("u1"), bitorder="little")[np.nan_to_num(x).astype(int)]
                > 0
            )
        else:
            left = x <= rule["threshold"]
        left[np.isnan(x)] = rule["missing_left"]
        inside[2 * number] = inside[split["region"]] & left
        inside[2 * number + 1] = inside[split["region"]] & ~left
    draws = np.zeros((forest.n_draws, len(X)))
    start = 0
    for _, region, first, stop in forest.leaves.tolist():
        draws[first:stop] += forest.values[start : start + stop - first, None] * inside[region]
        start += stop - first
    return draws.T
