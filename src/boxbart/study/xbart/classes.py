"""The runs on a user's table whose target is a class."""

from typing import Any

from boxbart.study.defaults.scores import classification_scores
from boxbart.study.xbart import methods
from boxbart.study.xbart.data import prepared
from boxbart.study.xbart.real import random_split

_ROWS_OF_A_CLASS_KEPT = (
    2  # A method cannot predict a class that it never saw, and some hold out a row of each.
)


def accuracy(cell: Any, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    table = prepared.read(prepared.file(recipe["source"], recipe["data"], recipe["content"]))
    split = random_split(table, recipe["seed"], kept_of_each_class=_ROWS_OF_A_CLASS_KEPT)
    shape = {"classes": table["y"].nunique(), "rows": len(table), "predictors": table.shape[1] - 1}
    return [classification_scores(methods.build(cell, len(split.y_train), seed), split) | shape]
