"""scikit-learn's multi-layer perceptron, on standardised data."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, configured, number
from boxbart.study.xbart.methods._encoding import indicators

LIBRARY = "sklearn"


def build(request: Request) -> Any:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.preprocessing import StandardScaler

    network = on_standardised(configured(MLPRegressor(), request))
    return TransformedTargetRegressor(network, transformer=StandardScaler())


def on_standardised(network: Any) -> Any:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    return make_pipeline(indicators(numbers), network)


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    epochs = min(number(preset, "max_iter", 200), 2.3 * number(preset, "n_iter_no_change", 10))
    return epochs * 4.5e-8 * n * (p + 256), 20e-6 * n * p + 1e-3 * n
