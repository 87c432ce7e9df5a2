"""One method on one random split of a table."""

from collections.abc import Callable
from typing import Any

import numpy as np

from boxbart.study.defaults import tables
from boxbart.study.defaults.cells import TableCell
from boxbart.study.defaults.scores import classification_scores, regression_scores
from boxbart.study.xbart import methods
from boxbart.study.xbart.real import random_split
from boxbart.study.xbart.simulated import MONITORED_ROWS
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
    scores, found = regression_scores(model, split), model.diagnostics(split.x_test[:MONITORED_ROWS])
    f, sigma = found[found.index.str.startswith("f[")], found.loc["sigma"]
    return [
        {
            **scores,
            "chains": model.n_runs_,
            "draws": model.sigma_draws_.size,
            "rhat_f": f["r_hat"].median(),
            "rhat_f_upper": f["r_hat"].quantile(0.9),
            "rhat_sigma": sigma["r_hat"],
            "ess_f": f["ess_bulk"].median(),
            "ess_sigma": sigma["ess_bulk"],
        }
    ]


def _model_and_split(cell: TableCell, recipe: dict[str, Any], seed: int, score: Score) -> tuple[Any, Split]:
    classes = tables.TABLES[cell.data].classes
    split = random_split(tables.load(cell.data), recipe["seed"])
    kind = cell.model_dump_json(include={"method", "changes"}), classes > 2
    if methods.module_of(cell.estimator).LIBRARY == "boxbart" and kind not in _warm:
        _compile_kernels(cell, score, split)
        _warm.add(kind)
    return methods.build(cell, len(split.y_train), seed, warm_up=False), split


def _compile_kernels(cell: TableCell, score: Score, split: Split) -> None:
    """Score a small model on a few rows, so that no time includes the kernels of intervals or probabilities."""
    rows = np.arange(_WARM_UP_ROWS)
    few = split.x_train.take(rows, axis=0), split.y_train[rows]
    score(methods.build(cell, len(rows), seed=0).set_params(n_trees=2), Split(*few, *few))
