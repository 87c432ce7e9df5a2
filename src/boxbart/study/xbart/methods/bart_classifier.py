"""Our BART for classes."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._ours import compile_kernels, is_soft, seconds_per_tree, sized, soft_cost

LIBRARY = "boxbart"


def build(request: Request) -> Any:
    from boxbart.xbart import BARTClassifier

    model = sized(BARTClassifier(), request)
    if request.warm_up:
        compile_kernels(model, n_chains=1, n_draws=2, burn_in=1)
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    trees, chains = number(preset, "n_trees", 50 if is_soft(preset) else 100), number(preset, "n_chains", 4)
    draws = number(preset, "n_draws", 250)
    start = 30 * seconds_per_tree(n, p, adaptive=False)
    iterations = number(preset, "burn_in", 100) + draws
    if is_soft(preset):
        return soft_cost(n, trees, chains * iterations, chains * draws)
    chain = iterations * (2e-9 * n + 1.5e-6)
    return trees * chains * (start + chain), 1e-6 * trees * (3 * n + 100 * chains * draws)
