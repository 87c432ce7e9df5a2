"""Our XBART for classes."""

from typing import Any

from boxbart.study.xbart.methods import Request, xbart
from boxbart.study.xbart.methods._ours import sized

LIBRARY = "boxbart"
cost = xbart.cost


def build(request: Request) -> Any:
    from boxbart.xbart import XBARTClassifier

    return sized(XBARTClassifier(), request)
