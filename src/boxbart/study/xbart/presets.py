"""Refuse a method's misspelt or impossible parameter before any job starts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from boxbart.study import designs
from boxbart.study.config import Config
from boxbart.study.errors import StudyError
from boxbart.study.xbart import methods
from boxbart.study.xbart.cells import MethodCell

_ROWS = 100


def check_presets(config: Config, changes: Mapping[str, Any]) -> None:
    """Only what the user's `changes` touch is checked, since that loads the libraries."""
    presets = {
        f"methods.{name}": MethodCell.model_validate({"method": name}, context=config)
        for name in changes.get("methods", {})
    }
    for name in changes.get("designs", {}):
        varied = [
            cell for cell in designs.cells(config, name) if isinstance(cell, MethodCell) and cell.changes
        ]
        presets |= {f"designs.{name}: {cell.method} with {cell.changes}": cell for cell in varied}
    for key, preset in presets.items():
        try:
            _check_values(methods.build(preset, _ROWS, seed=0, warm_up=False))
        except (TypeError, ValueError) as error:
            raise StudyError(f"config: {key}: {error}") from None
        if preset.estimator in methods.TUNABLE:
            _try_boosting(key, preset)


def _check_values(model: Any) -> None:
    """Run the checks that ours and scikit-learn's make at the start of a fit."""
    for part in (model, *(model.get_params().values() if hasattr(model, "get_params") else ())):
        if hasattr(part, "_check_parameters"):
            part._check_parameters()
        elif hasattr(part, "_parameter_constraints"):
            part._validate_params()


def _try_boosting(key: str, preset: MethodCell) -> None:
    """The boosters check values only as they fit, so each value gets one round on a few rows."""
    x = np.arange(_ROWS, dtype=float)[:, None]
    points = [{name: value} for name, values in preset.grid.items() for value in values]
    for point in ({}, *points):
        parameters = preset.parameters | point | {"folds": 0, "n_estimators": 1}
        once = preset.model_copy(update={"parameters": parameters, "grid": {}})
        try:
            methods.build(once, _ROWS, seed=0).fit(x, x[:, 0] / _ROWS)
        except Exception as error:  # Each library has a class of its own.
            raise StudyError(f"config: {key}: {str(error).strip().splitlines()[0]}") from None
