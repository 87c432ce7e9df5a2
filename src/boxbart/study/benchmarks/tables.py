"""The data of the tree contests: the XBART study's, at κ = 1."""

from typing import Any

import numpy as np

from boxbart.study.benchmarks.timing import Row
from boxbart.study.xbart import accuracy
from boxbart.study.xbart.data import prepared
from boxbart.study.xbart.simulation import Split, simulate

_LEVELS = list("abcdefghij")
_MISSING_SHARE = 0.1


def load(recipe: Row) -> Split:
    if recipe["content"] is None:
        return simulate(recipe["data"], recipe["n"], recipe["p"], kappa=1, seed=recipe["seed"])
    from boxbart.study.xbart.real import random_split

    return random_split(
        prepared.read(prepared.file("uci", recipe["data"], recipe["content"])), recipe["seed"]
    )


def rmse(prediction: np.ndarray, data: Split) -> Row:
    return {"rmse": accuracy.rmse(prediction, data.y_test)}


def given_as(form: str, data: Split, seed: int) -> Split:
    """The same predictors as a data frame: whole, with some columns cut into text levels, or with blanks."""
    if form == "plain":
        return data
    import pandas as pd

    frame = pd.DataFrame(np.concatenate([data.x_train, data.x_test])).add_prefix("x")
    if form == "categories":
        for column in frame.columns[::3]:
            frame[column] = pd.qcut(frame[column], len(_LEVELS), _LEVELS).astype(str)
    if form == "missing":
        frame = frame.mask(np.random.default_rng(seed).random(frame.shape) < _MISSING_SHARE)
    parts: Any = frame[: len(data.x_train)], frame[len(data.x_train) :]
    return data._replace(x_train=parts[0], x_test=parts[1])
