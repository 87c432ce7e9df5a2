"""The stored forest as a data frame with one row per node."""

from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from boxbart._memory import require_memory
from boxbart.xbart._columns import Column
from boxbart.xbart._directions import TERM, Directions
from boxbart.xbart._forest import LAST_CODE, Forest, expanded

_BYTES_PER_NODE = 250
_BYTES_PER_EFFECT = 80


def forests_frame(
    forests: dict[str, Forest],
    units: Callable[[str], tuple[float, float]],
    columns: list[Column],
    draws: np.ndarray,
) -> pd.DataFrame:
    """The nodes of the given draws, which are sorted and distinct. See `ForestEstimator.trees_to_frame`."""
    frames = {}
    for name, forest in forests.items():
        (offset, scale), frame = units(name), _trees_frame(forest, columns, draws)
        frames[name] = frame.assign(value=frame["value"] * scale + offset / forest.n_trees)
    return _joined(frames)


def effects_frame(
    forests: dict[str, Forest],
    units: Callable[[str], tuple[float, float]],
    columns: list[Column],
    draws: np.ndarray,
) -> pd.DataFrame:
    """See `ForestEstimator.effects_to_frame`."""
    n_levels = sum(len(values) for forest in forests.values() for _, values in forest.effects)
    require_memory(
        n_levels * len(draws) * _BYTES_PER_EFFECT, f"A frame of the effects in {len(draws):,} draws"
    )
    frames = {}
    for name, forest in forests.items():
        parts = [
            pd.DataFrame(
                {
                    "draw": np.repeat(draws, len(values)),
                    "variable": columns[variable].name,
                    "label": np.tile(np.array([*columns[variable].labels, None], object), len(draws)),
                    "value": values[:, draws].T.ravel().astype(np.float64) * units(name)[1],
                }
            )
            for variable, values in forest.effects
        ]
        empty = pd.DataFrame(columns=["draw", "variable", "label", "value"])
        frames[name] = pd.concat(parts or [empty], ignore_index=True)
    return _joined(frames)


def directions_frame(directions: Directions | None, variables: list[Column]) -> pd.DataFrame:
    """See `ForestEstimator.directions_to_frame`."""
    terms, weights = directions or (np.zeros(0, TERM), np.zeros((0, 0, 0)))
    count, is_label = weights.shape[1] * weights.shape[2], np.isnan(terms["high"])
    columns = [variables[j] for j in terms["variable"]]
    labels = [
        column.labels[int(code)] if column.n_categories else None
        for column, code in zip(columns, terms["low"], strict=True)
    ]
    frame = pd.DataFrame(
        {
            "variable": [column.name for column in columns],
            "label": pd.Series(labels, dtype=object),
            "origin": pd.array([column.origin for column in columns]),
            "low": np.where(is_label, np.nan, terms["low"]),
            "high": terms["high"],
            "mean": terms["mean"],
        }
    ).take(np.tile(np.arange(len(terms)), count))
    names = [variable.name for variable in variables[len(variables) - count :]]
    frame.insert(0, "direction", np.repeat(names, len(terms)))
    return frame.assign(weight=weights.reshape(len(terms), count).T.ravel()).reset_index(drop=True)


def _joined(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames.popitem()[1]
    return pd.concat(frames, names=["forest"]).reset_index("forest").reset_index(drop=True)


def _trees_frame(forest: Forest, columns: list[Column], draws: np.ndarray) -> pd.DataFrame:
    n_leaves = np.diff(forest.bounds)[draws]
    require_memory(2 * int(n_leaves.sum()) * _BYTES_PER_NODE, f"A frame of the trees of {len(draws):,} draws")
    leaf_draw, leaf = expanded(forest.bounds[draws], n_leaves)
    first, stop = (np.searchsorted(draws, forest.splits[end]) for end in ("first", "stop"))
    split, split_draw = expanded(first, stop - first)
    splits, leaves = forest.splits[split], forest.leaves[leaf]
    rules = forest.rules[splits["rule"]]
    names = pd.CategoricalDtype([column.name for column in columns])
    used, rule_of_split = np.unique(splits["rule"], return_inverse=True)
    n_labels = np.array([len(column.labels) for column in columns])[forest.rules["variable"][used]]
    require_memory(8 * int(n_labels.sum()), f"Listing the categories in the trees of {len(draws):,} draws")
    left_categories = np.fromiter((_left_categories(rule, columns) for rule in forest.rules[used]), object)
    # A node's number is its region's plus one, which makes every root 0.
    inner = {
        "draw": draws[split_draw],
        "tree": splits["tree"],
        "node": splits["region"] + 1,
        "variable": pd.Categorical.from_codes(rules["variable"], dtype=names),
        "threshold": rules["threshold"],
        "width": rules["width"],
        "origin": pd.array([column.origin for column in columns]).take(rules["variable"]),
        "categories": left_categories[rule_of_split],
        "missing_left": pd.array(rules["missing_left"], "boolean"),
        "left": pd.array(2 * split + 1, "Int64"),
        "right": pd.array(2 * split + 2, "Int64"),
    }
    outer = {
        "draw": draws[leaf_draw],
        "tree": leaves["tree"],
        "node": leaves["region"] + 1,
        "value": leaves["value"],
    }
    frame = pd.concat([pd.DataFrame(inner), pd.DataFrame(outer)])
    return frame.sort_values(["draw", "tree", "node"], ignore_index=True)


def _left_categories(rule: Any, columns: list[Column]) -> tuple[str, ...] | None:
    column = columns[rule["variable"]]
    if column.kind == "ordered" and rule["width"] == 0:
        return tuple(label for code, label in enumerate(column.labels) if code <= rule["threshold"])
    if column.kind == "category":
        goes_left = np.unpackbits(rule["categories"].view(np.uint8), bitorder="little")
        rarer = column.labels[LAST_CODE:] if goes_left[LAST_CODE] else ()
        return tuple(compress(column.labels[:LAST_CODE], goes_left)) + rarer
    return None
