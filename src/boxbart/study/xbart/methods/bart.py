"""Our BART."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, number
from boxbart.study.xbart.methods._ours import compile_kernels, is_soft, seconds_per_tree, sized, soft_cost
from boxbart.study.xbart.methods._papers import rule_trees

LIBRARY = "boxbart"


def build(request: Request) -> Any:
    from boxbart.xbart import BARTRegressor

    model = sized(BARTRegressor(), request)
    if request.warm_up:
        compile_kernels(model, n_chains=1, n_draws=2, burn_in=1)
    return model


def cost(n: int, p: int, preset: Preset) -> tuple[float, float]:
    by_rule, usual = preset.parameters.get("n_trees") == "rule", 50 if is_soft(preset) else 200
    trees = rule_trees(n) if by_rule else number(preset, "n_trees", usual)
    chains, draws = number(preset, "n_chains", 25), number(preset, "n_draws", 100)
    iterations = chains * (number(preset, "burn_in", 0) + draws)
    adaptive = (preset.parameters.get("xbart_parameters") or {}).get("cutpoints") == "adaptive"
    start = 0 if preset.parameters.get("init") == "cold" else 40 * seconds_per_tree(n, p, adaptive)
    if is_soft(preset):
        share_run = (
            1 if start == 0 else min(max((15_000 / n) ** 0.5, 4 / chains), 1)
        )  # Large data get fewer runs.
        seconds, megabytes = soft_cost(n, trees, share_run * iterations, chains * draws)
        return trees * start + seconds, megabytes
    return trees * (start + iterations * (1.2e-10 * n + 5e-7)), 1e-6 * trees * (2 * n + 100 * chains * draws)
