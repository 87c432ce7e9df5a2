"""The runs on real data: a random split of a table."""

from typing import Any

import numpy as np
import pandas as pd

from boxbart.study.xbart import methods
from boxbart.study.xbart.accuracy import measure
from boxbart.study.xbart.data import bundled, prepared
from boxbart.study.xbart.simulation import Split

TEST_SHARE = 1 / 6


def accuracy(preset: methods.Preset, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    source, name = recipe["source"], recipe["data"]
    shipped = source == "bundled"
    table = bundled.load(name) if shipped else prepared.read(prepared.file(source, name, recipe["content"]))
    shape = {"rows": len(table), "predictors": table.shape[1] - 1}
    return [measure(preset, random_split(table, recipe["seed"]), seed) | shape]


def random_split(table: pd.DataFrame, seed: int) -> Split:
    """Split a prepared table. Its predictors come as an array, or as a frame if any is a category."""
    test, train = np.split(
        np.random.default_rng(seed).permutation(len(table)), [int(len(table) * TEST_SHARE)]
    )
    x, y = table.drop(columns="y"), table["y"].to_numpy()
    if x.select_dtypes("category").empty:
        x = x.to_numpy()
    return Split(x.take(train, axis=0), y[train], x.take(test, axis=0), y[test])
