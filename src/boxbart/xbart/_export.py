"""The stored forest as a data frame with one row per node."""

from typing import Any

import numpy as np
import pandas as pd

from boxbart.xbart._columns import Column
from boxbart.xbart._forest import Forest, durations
from boxbart.xbart._limits import require_memory

_BYTES_PER_NODE = 250


def trees_frame(forest: Forest, columns: list[Column], draws: np.ndarray) -> pd.DataFrame:
    """The nodes of the given draws, which are sorted and distinct. See `ForestRegressor.trees_to_frame`."""
    split, split_draw = _alive(forest.splits, draws)
    leaf, leaf_draw = _alive(forest.leaves, draws)
    lengths = durations(forest.leaves)
    values = forest.values[(np.cumsum(lengths) - lengths - forest.leaves["first"])[leaf] + leaf_draw]
    splits, leaves = forest.splits[split], forest.leaves[leaf]
    rules = forest.rules[splits["rule"]]
    names = pd.CategoricalDtype([column.name for column in columns])
    left_categories = np.fromiter((_left_categories(rule, columns) for rule in forest.rules), object)
    # A node's number is its region's plus one, which makes every root 0.
    inner = {
        "draw": split_draw,
        "tree": splits["tree"],
        "node": splits["region"] + 1,
        "variable": pd.Categorical.from_codes(rules["variable"], dtype=names),
        "threshold": rules["threshold"],
        "categories": left_categories[splits["rule"]],
        "missing_left": pd.array(rules["missing_left"], "boolean"),
        "left": pd.array(2 * split + 1, "Int64"),
        "right": pd.array(2 * split + 2, "Int64"),
    }
    outer = {"draw": leaf_draw, "tree": leaves["tree"], "node": leaves["region"] + 1, "value": values}
    frame = pd.concat([pd.DataFrame(inner), pd.DataFrame(outer)])
    return frame.sort_values(["draw", "tree", "node"], ignore_index=True)


def _alive(records: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a record and one of the draws that it lasts through."""
    first, stop = np.searchsorted(draws, records["first"]), np.searchsorted(draws, records["stop"])
    counts = stop - first
    require_memory(2 * int(counts.sum()) * _BYTES_PER_NODE, f"A frame of the trees of {len(draws):,} draws")
    record = np.repeat(np.arange(len(records)), counts)
    return record, draws[np.arange(len(record)) - (np.cumsum(counts) - stop)[record]]


def _left_categories(rule: Any, columns: list[Column]) -> tuple[str, ...] | None:
    column = columns[rule["variable"]]
    if column.kind == "ordered":
        return tuple(label for code, label in enumerate(column.labels) if code <= rule["threshold"])
    if column.kind == "category":
        goes_left = np.unpackbits(rule["categories"].view(np.uint8), bitorder="little")
        return tuple(label for code, label in enumerate(column.labels) if goes_left[code])
    return None
