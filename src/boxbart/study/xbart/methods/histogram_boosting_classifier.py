"""scikit-learn's histogram gradient boosting for classes."""

from typing import Any

from boxbart.study.xbart.methods import Request, configured, histogram_boosting

LIBRARY = "sklearn"
cost = histogram_boosting.cost


def build(request: Request) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return configured(HistGradientBoostingClassifier(), request)
