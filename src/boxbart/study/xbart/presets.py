"""Refuse a method's misspelt or impossible parameter before any job starts."""

from collections.abc import Mapping
from typing import Any

from boxbart.study import designs
from boxbart.study.config import Config
from boxbart.study.errors import StudyError
from boxbart.study.xbart import methods
from boxbart.study.xbart.cells import MethodCell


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
            _check_values(methods.build(preset, rows=100, seed=0, warm_up=False))
        except (TypeError, ValueError) as error:
            raise StudyError(f"config: {key}: {error}") from None


def _check_values(model: Any) -> None:
    """Run the checks that ours and scikit-learn's make at the start of a fit. The boosters have none to call."""
    for part in (model, *(model.get_params().values() if hasattr(model, "get_params") else ())):
        if hasattr(part, "_check_parameters"):
            part._check_parameters()
        elif hasattr(part, "_parameter_constraints"):
            part._validate_params()
