"""scikit-learn's random forest."""

import math
from typing import Any

from boxbart.study.xbart.methods import Preset, Request, configured, number
from boxbart.study.xbart.methods._encoding import indicators

LIBRARY = "sklearn"


def build(request: Request) -> Any:
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.pipeline import make_pipeline

    return make_pipeline(indicators("passthrough"), configured(RandomForestRegressor(), request))


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees = number(preset, "n_estimators", 100)
    return trees * (6e-4 + 1.6e-8 * n * p * math.log(n)), 1.6e-5 * n * trees
