"""Any scikit-learn regressor, or a function that makes one, by its import path."""

import inspect
import math
from pkgutil import resolve_name
from typing import Any

from boxbart.study.xbart.methods import Preset, Request, import_path
from boxbart.study.xbart.methods._encoding import Encoded


def build(request: Request) -> Any:
    from sklearn.base import is_classifier
    from sklearn.utils import get_tags

    parameters = dict(request.parameters)
    encode = parameters.pop("encode", True)
    model = _seeded(resolve_name(str(import_path(request.estimator))), parameters, request.seed)
    tagged = hasattr(model, "__sklearn_tags__")
    if not (hasattr(model, "fit") and hasattr(model, "predict")) or (tagged and is_classifier(model)):
        raise TypeError(f"{request.estimator} gave a {type(model).__name__}, which is not a regressor.")
    return Encoded(model, takes_gaps=tagged and get_tags(model).input_tags.allow_nan) if encode else model


def _seeded(make: Any, parameters: dict[str, Any], seed: int) -> Any:
    """Every `random_state` that is left unset gets the run's seed, those inside a pipeline too."""
    if "random_state" in inspect.signature(make).parameters:
        parameters = {"random_state": seed} | parameters
    model = make(**parameters)
    for name, value in (model.get_params() if hasattr(model, "get_params") else {}).items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            model.set_params(**{name: seed})
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    """Nothing is known of it, so it is taken for a forest of 100 trees."""
    return 0.1 + 1.6e-6 * n * p * math.log(n), 500 + 1.6e-3 * n + 30e-6 * n * p
