"""The model file: NumPy's npz archive of plain arrays and one JSON header. See docs/xbart.md."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from boxbart._files import whole_file
from boxbart.xbart._forest import LEAF, RULE, SPLIT, Forest

FORMAT = "boxbart-forest"
VERSION = 1
_TABLES = {"rules": RULE, "splits": SPLIT, "leaves": LEAF, "bounds": np.dtype(np.int64)}


def write_model(
    path: str | os.PathLike[str], header: dict[str, Any], forest: Forest, sigma: np.ndarray
) -> None:
    text = json.dumps({"format": FORMAT, "version": VERSION, "n_trees": forest.n_trees, **header})
    tables = {name: getattr(forest, name) for name in _TABLES}
    with whole_file(Path(path)) as file:
        np.savez_compressed(file, header=np.array(text.encode()), sigma=sigma, **tables)


def read_model(path: str | os.PathLike[str]) -> tuple[dict[str, Any], Forest, np.ndarray]:
    with Path(path).open("rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(archive["header"].item())
            if (header["format"], header["version"]) != (FORMAT, VERSION):
                raise ValueError(
                    f"it is {header['format']} version {header['version']}, and this release reads {VERSION}"
                )
            sigma = archive["sigma"]
            rules, splits, leaves, bounds = (archive[name].astype(dtype) for name, dtype in _TABLES.items())
            forest = Forest(rules, splits, leaves, bounds, header["n_trees"])
            if forest.n_draws != sigma.size or not _is_sound(forest, len(header["columns"])):
                raise ValueError("its trees are inconsistent")
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"Cannot read {path} as a boxbart model: {error}.") from None
    return header, forest, sigma


def _is_sound(forest: Forest, n_variables: int) -> bool:
    """The kernels check no bounds, so every index that they follow is checked here."""
    rules, splits, leaves = forest.rules, forest.splits, forest.leaves
    ranges = [
        (0, rules["variable"], n_variables),
        (0, splits["rule"], len(rules)),
        (-1, splits["region"], 2 * np.arange(len(splits))),
        (-1, leaves["region"], 2 * len(splits)),
        (0, forest.bounds, len(leaves) + 1),
    ]
    return all(
        indices.ndim == 1 and np.all((low <= indices) & (indices < stop)) for low, indices, stop in ranges
    )
