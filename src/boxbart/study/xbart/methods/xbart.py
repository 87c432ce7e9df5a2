"""Our XBART."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._ours import compile_kernels, rule_trees, sized

LIBRARY = "boxbart"


def build(request: Request) -> Any:
    from boxbart.xbart import XBARTRegressor

    model = sized(XBARTRegressor(), request)
    if request.warm_up:
        compile_kernels(model, n_sweeps=2, burn_in=1)
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees = number(preset, "n_trees", rule_trees(n))
    per_tree = 2.5e-9 * n * p if preset.parameters.get("cutpoints") == "adaptive" else 1.5e-10 * n * p
    seconds = trees * number(preset, "n_sweeps", 40) * (per_tree + 7e-7 * p)
    return seconds, 1e-6 * n * (trees + 16 * p)
