"""scikit-learn's random forest for classes."""

from typing import Any

from boxbart.study.xbart.methods import Request, configured, random_forest
from boxbart.study.xbart.methods._encoding import indicators

LIBRARY = "sklearn"
cost = random_forest.cost


def build(request: Request) -> Any:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.pipeline import make_pipeline

    return make_pipeline(indicators("passthrough"), configured(RandomForestClassifier(), request))
