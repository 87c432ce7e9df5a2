"""Our BART for classes."""

from typing import Any

from boxbart.study.xbart.methods import Request, bart
from boxbart.study.xbart.methods._ours import sized

LIBRARY = "boxbart"
cost = bart.cost


def build(request: Request) -> Any:
    from boxbart.xbart import BARTClassifier

    return sized(BARTClassifier(), request)
