"""What XBART and BART share as methods of the study."""

from typing import Any

from boxbart.study.xbart.methods import Preset, Request, configured
from boxbart.study.xbart.methods._papers import rule_trees


def sized(model: Any, request: Request) -> Any:
    configured(model, request).set_params(n_jobs=request.threads)
    return model.set_params(n_trees=rule_trees(request.rows)) if model.n_trees == "rule" else model


def compile_kernels(model: Any, **shortened: Any) -> None:
    """Fit a tiny copy, which needs the same kernels as the model."""
    import numpy as np
    import pandas as pd
    from sklearn.base import clone, is_classifier

    # A column of this many labels gets effects, which have a kernel of their own.
    x = pd.DataFrame({"x": np.random.default_rng(0).random(60), "group": pd.Categorical(np.arange(60) % 30)})
    y = x["x"] > 0.5 if is_classifier(model) else x["x"]
    tiny = clone(model).set_params(n_trees=2, **shortened).fit(x, y)
    tiny.predict(x)
    tiny.predict_draws(x)


def seconds_per_tree(n: int, p: int, adaptive: bool) -> float:
    """To grow one from its root."""
    return (2.5e-9 if adaptive else 1.5e-10) * n * p + 7e-7 * p


def is_soft(preset: Preset) -> bool:
    return (preset.pinned | preset.parameters).get("splits", "soft") == "soft"


def soft_cost(n: int, trees: float, iterations: float, draws: float) -> tuple[float, float]:
    """The seconds and megabytes of a forest with soft splits."""
    return trees * iterations * (3.5e-9 * n + 7e-6), 1e-6 * trees * (15 * n + 400 * draws)
