"""Refuse a method's misspelt or impossible parameter before any job starts."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from boxbart.study import designs
from boxbart.study.config import Config
from boxbart.study.errors import StudyError
from boxbart.study.xbart import methods
from boxbart.study.xbart.cells import MethodCell

_ROWS = 100

log = logging.getLogger(__name__)


def check_presets(config: Config, changes: Mapping[str, Any]) -> None:
    """Only what the user's `changes` touch is checked, since that loads the libraries."""
    presets = {
        f"{key}.{name}": MethodCell.model_validate({"method": name}, context=config)
        for key in ("methods", "regressors")
        for name in changes.get(key, {})
    }
    for name in changes.get("designs", {}):
        varied = [
            cell for cell in designs.cells(config, name) if isinstance(cell, MethodCell) and cell.changes
        ]
        presets |= {f"designs.{name}: {cell.method} with {cell.changes}": cell for cell in varied}
    for key, preset in presets.items():
        if library := preset.missing_library():
            log.warning("%s is left out: %s is neither installed nor in the working folder.", key, library)
            continue
        try:
            for point in [{name: value} for name, values in preset.grid.items() for value in values] or [{}]:
                _check(preset, point)
        except Exception as error:  # Each library has a class of its own.
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            raise StudyError(f"config: {key}: {reason}") from None


def _check(preset: MethodCell, point: dict[str, Any]) -> None:
    grid = {name: values[:1] for name, values in preset.grid.items()} | {k: [v] for k, v in point.items()}
    _check_values(methods.build(preset.model_copy(update={"grid": grid}), _ROWS, seed=0, warm_up=False))
    if methods.tunes_itself(preset.estimator):
        # The boosters check values only as they fit, so each value gets one round on a few rows.
        parameters = preset.parameters | point | {"folds": 0, "n_estimators": 1}
        once = preset.model_copy(update={"parameters": parameters, "grid": {}})
        x = np.arange(_ROWS, dtype=float)[:, None]
        methods.build(once, _ROWS, seed=0).fit(x, x[:, 0] / _ROWS)


def _check_values(model: Any) -> None:
    """Run the checks that ours and scikit-learn's make at the start of a fit."""
    if hasattr(model, "model"):  # One of the study's wrappers.
        return _check_values(model.model)
    for part in (model, *(model.get_params().values() if hasattr(model, "get_params") else ())):
        if hasattr(part, "_check_parameters"):
            part._check_parameters()
        elif hasattr(part, "_parameter_constraints"):
            part._validate_params()
