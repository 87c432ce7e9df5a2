"""Draws in the form that ArviZ reads."""

from importlib import import_module
from importlib.metadata import distributions
from typing import TYPE_CHECKING, Any

import numpy as np

from boxbart.xbart._posterior import Posterior

if TYPE_CHECKING:
    import xarray as xr


def data_tree(
    posterior: Posterior, by_row: dict[str, dict[str, np.ndarray]], classes: np.ndarray | None = None
) -> "xr.DataTree":
    """`by_row` has, for each of ArviZ's groups, arrays of shape (rows, draws) or (rows, draws, classes).

    ArviZ 0, which is the one for Python 3.11, reads no DataTree. Where it is installed, this is its InferenceData.
    """
    from arviz_base import dict_to_dataset
    from xarray import DataTree

    groups = {"posterior": {name: draws.copy() for name, draws in posterior.parameters.items()}}
    for group, arrays in by_row.items():
        for name, draws in arrays.items():
            by_draw = np.moveaxis(draws, 0, 1)
            groups.setdefault(group, {})[name] = by_draw.reshape(posterior.n_chains, -1, *by_draw.shape[1:])
    dims: Any = {
        name: ["row", "class"][: draws.ndim - 1]
        for arrays in by_row.values()
        for name, draws in arrays.items()
    }
    coords: Any = {} if classes is None else {"class": classes}
    tree = DataTree.from_dict(
        {
            group: dict_to_dataset(
                arrays, sample_dims=["chain", "draw"], dims=dims, coords=coords, check_conventions=False
            )
            for group, arrays in groups.items()
        }
    )
    if any(found.version.startswith("0.") for found in distributions(name="arviz")):
        return import_module("arviz").from_datatree(tree)
    return tree
