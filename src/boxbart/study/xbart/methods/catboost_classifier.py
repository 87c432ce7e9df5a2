"""CatBoost's classifier."""

from typing import Any

from boxbart.study.xbart.methods import Request
from boxbart.study.xbart.methods._catboost import OnPools, boosting_cost, quiet

LIBRARY = "catboost"
cost = boosting_cost


def build(request: Request) -> Any:
    from catboost import CatBoostClassifier

    return OnPools(quiet(CatBoostClassifier, request))
