"""One method on one random split of a table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from boxbart.study.defaults import tables
from boxbart.study.defaults.cells import TableCell
from boxbart.study.defaults.scores import classification_scores, regression_scores
from boxbart.study.xbart import methods
from boxbart.study.xbart.mixing import MONITORED_ROWS, effective_size, rhat
from boxbart.study.xbart.real import random_split
from boxbart.study.xbart.simulation import Split

Score = Callable[[Any, Split], dict[str, Any]]

_WARM_UP_ROWS = 60
_warm: set[tuple[str, bool]] = set()


def run(cell: TableCell, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    classes = tables.TABLES[cell.data].classes
    score = classification_scores if classes else regression_scores
    model, split = _model_and_split(cell, recipe, seed, score)
    return [score(model, split) | ({"classes": classes} if classes else {})]


def mixing(cell: TableCell, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    """The same for regression, with how far the chains agree on σ and on f at some test rows."""
    model, split = _model_and_split(cell, recipe, seed, regression_scores)
    scores, sigma = regression_scores(model, split), model.sigma_draws_
    f = model.predict_draws(split.x_test[:MONITORED_ROWS]).reshape(-1, *sigma.shape)
    median, upper = np.quantile(rhat(f), [0.5, 0.9])
    agreement = {"rhat_f": median, "rhat_f_upper": upper, "rhat_sigma": float(rhat(sigma))}
    sizes = {"ess_f": np.median(effective_size(f)), "ess_sigma": float(effective_size(sigma))}
    return [scores | {"chains": len(sigma), "draws": sigma.size} | agreement | sizes]


def _model_and_split(cell: TableCell, recipe: dict[str, Any], seed: int, score: Score) -> tuple[Any, Split]:
    classes = tables.TABLES[cell.data].classes
    split = random_split(tables.load(cell.data), recipe["seed"])
    if methods.module_of(cell.estimator).LIBRARY == "boxbart" and (cell.method, classes > 2) not in _warm:
        _compile_kernels(cell, score, split)
        _warm.add((cell.method, classes > 2))
    return methods.build(cell, len(split.y_train), seed, warm_up=False), split


def _compile_kernels(cell: TableCell, score: Score, split: Split) -> None:
    """Score a small model on a few rows, so that no time includes the kernels of intervals or probabilities."""
    rows = np.arange(_WARM_UP_ROWS)
    few = split.x_train.take(rows, axis=0), split.y_train[rows]
    score(methods.build(cell, len(rows), seed=0).set_params(n_trees=2), Split(*few, *few))
