"""scikit-learn's multi-layer perceptron for classes."""

from typing import Any

from boxbart.study.xbart.methods import Request, configured, neural_network

LIBRARY = "sklearn"
cost = neural_network.cost


def build(request: Request) -> Any:
    from sklearn.neural_network import MLPClassifier

    return neural_network.on_standardised(configured(MLPClassifier(), request))
