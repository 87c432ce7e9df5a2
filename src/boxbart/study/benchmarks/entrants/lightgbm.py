"""LightGBM: with its defaults, or with small trees and early stopping, which suits these functions better."""

from collections.abc import Iterator

import lightgbm

from boxbart.study.benchmarks.cells import TreeContest
from boxbart.study.benchmarks.tables import load, rmse
from boxbart.study.benchmarks.timing import Row, timed

_LEAVES, _MAX_ROUNDS, _PATIENCE = 8, 5000, 50


def fit(cell: TreeContest, recipe: Row) -> Iterator[Row]:
    x, y, x_test, _ = data = load(recipe)
    settings = {"objective": "l2", "num_threads": 1, "seed": recipe["seed"], "verbose": -1}

    def train() -> lightgbm.Booster:
        if not cell.early_stopping:
            return lightgbm.train(settings, lightgbm.Dataset(x, y))
        held = len(y) // 5
        training = lightgbm.Dataset(x[held:], y[held:])
        return lightgbm.train(
            settings | {"num_leaves": _LEAVES},
            training,
            _MAX_ROUNDS,
            [training.create_valid(x[:held], y[:held])],
            callbacks=[lightgbm.early_stopping(_PATIENCE, verbose=False)],
        )

    booster, timing = timed(train)
    yield timing | rmse(booster.predict(x_test, num_threads=1), data)  # type: ignore[arg-type]
