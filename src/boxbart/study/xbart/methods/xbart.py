"""Our XBART."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._ours import compile_kernels, seconds_per_tree, sized
from boxbart.study.xbart.methods._papers import rule_trees

LIBRARY = "boxbart"


def build(request: Request) -> Any:
    from boxbart.xbart import XBARTRegressor

    model = sized(XBARTRegressor(), request)
    if request.warm_up:
        compile_kernels(model, n_sweeps=2, burn_in=1)
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    by_default = (
        rule_trees(n) if "n_trees" in preset.parameters else max(rule_trees(n), min(10 * n // p, 100))
    )
    trees = number(preset, "n_trees", by_default)
    per_tree = seconds_per_tree(n, p, adaptive=preset.parameters.get("cutpoints") == "adaptive")
    seconds = trees * number(preset, "n_sweeps", 40) * per_tree
    return seconds, 1e-6 * n * (trees + 16 * p)
