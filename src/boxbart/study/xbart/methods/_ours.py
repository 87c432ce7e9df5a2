"""What XBART and BART share as methods of the study."""

from typing import Any

from boxbart.study.xbart.methods import Request, configured


def sized(model: Any, request: Request) -> Any:
    from boxbart.xbart import default_n_trees

    configured(model, request).set_params(n_jobs=request.threads)
    return model.set_params(n_trees=default_n_trees(request.rows)) if model.n_trees == "rule" else model


def compile_kernels(model: Any, **shortened: Any) -> None:
    """Fit a tiny copy, which needs the same kernels as the model."""
    import numpy as np
    from sklearn.base import clone

    x = np.random.default_rng(0).random((20, 2))
    tiny = clone(model).set_params(n_trees=2, **shortened).fit(x, x[:, 0])
    tiny.predict(x)
    tiny.predict_draws(x)


def rule_trees(n: int) -> float:
    """About the papers' number of trees, for costs."""
    return max(34 * (n / 10_000) ** 0.45, 30)
