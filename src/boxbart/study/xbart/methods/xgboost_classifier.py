"""XGBoost's classifier."""

from typing import Any

from boxbart.study.xbart.methods import Request, xgboost
from boxbart.study.xbart.methods._boosting import boosting

LIBRARY = "xgboost"
cost = xgboost.cost


def build(request: Request) -> Any:
    from xgboost import XGBClassifier

    if "folds" in request.parameters:
        raise ValueError("XGBoost's classifier takes no folds, since it cannot fit one that lacks a class.")
    return boosting(XGBClassifier(enable_categorical=True), None, request)
