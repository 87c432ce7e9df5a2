"""Our XBART for classes."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._ours import compile_kernels, seconds_per_tree, sized
from boxbart.study.xbart.methods._papers import rule_trees

LIBRARY = "boxbart"


def build(request: Request) -> Any:
    from boxbart.xbart import XBARTClassifier

    model = sized(XBARTClassifier(), request)
    if request.warm_up:
        compile_kernels(model, n_sweeps=2, burn_in=1)
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees = number(preset, "n_trees", max(rule_trees(n), 60))
    seconds = 4 * trees * number(preset, "n_sweeps", 60) * seconds_per_tree(n, p, adaptive=False)
    return seconds, 1e-6 * n * (2 * trees + 16 * p)
