"""scikit-learn's histogram gradient boosting."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, configured

LIBRARY = "sklearn"


def build(request: Request) -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return configured(HistGradientBoostingRegressor(), request)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    return 0.05 + 6e-7 * n * p, 10e-6 * n * p
