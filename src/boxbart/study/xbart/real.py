"""The runs on real data: a random split of a table, or a cross-validation."""

from typing import Any

import numpy as np
import pandas as pd

from boxbart.study.xbart.accuracy import measure
from boxbart.study.xbart.data import bundled, prepared
from boxbart.study.xbart.simulation import Split

TEST_SHARE = 1 / 6
FOLDS = 5


def accuracy(cell: Any, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    source, name = recipe["source"], recipe["data"]
    shipped = source == "bundled"
    table = bundled.load(name) if shipped else prepared.read(prepared.file(source, name, recipe["content"]))
    shape = {"rows": len(table), "predictors": table.shape[1] - 1}
    if cell.folds is None:
        return [measure(cell, random_split(table, recipe["seed"]), seed) | shape]
    splits = (fold(table, recipe["seed"], number) for number in range(cell.folds))
    return [_pooled([measure(cell, split, seed + number) for number, split in enumerate(splits)]) | shape]


def random_split(table: pd.DataFrame, seed: int, kept_of_each_class: int = 0) -> Split:
    """Tests on a sixth of the rows, but never on the last of a class that are to be kept for training."""
    order = np.random.default_rng(seed).permutation(len(table))
    if kept_of_each_class:
        is_kept = table.take(order).groupby("y").cumcount(ascending=False) < kept_of_each_class
        order = order[np.argsort(is_kept.to_numpy(), kind="stable")]
    test, train = np.split(order, [int(len(table) * TEST_SHARE)])
    return _split(table, train, test)


def fold(table: pd.DataFrame, seed: int, number: int) -> Split:
    """One of five random folds. Rows keep the table's order, as they do in R's caret."""
    held_out = np.random.default_rng(seed).permutation(len(table)) % FOLDS == number
    return _split(table, np.flatnonzero(~held_out), np.flatnonzero(held_out))


def _split(table: pd.DataFrame, train: np.ndarray, test: np.ndarray) -> Split:
    """A prepared table's predictors come as an array, or as a frame if any is a category."""
    x, y = table.drop(columns="y"), table["y"].to_numpy()
    if x.select_dtypes("category").empty:
        x = x.to_numpy()
    return Split(x.take(train, axis=0), y[train], x.take(test, axis=0), y[test])


def _pooled(folds: list[dict[str, Any]]) -> dict[str, Any]:
    """The root of the folds' mean squared error, their total time, and what the first one chose."""
    totals = {name: sum(one[name] for one in folds) for name in ("seconds", "cpu_seconds")}
    return folds[0] | totals | {"rmse": float(np.sqrt(np.mean([one["rmse"] ** 2 for one in folds])))}
