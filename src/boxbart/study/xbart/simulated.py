"""The runs on simulated data, where f is known: accuracy, intervals and the mixing of chains."""

from typing import Any

import numpy as np

from boxbart.study.xbart import methods
from boxbart.study.xbart.accuracy import measure, rmse
from boxbart.study.xbart.simulation import simulate

LEVEL = 0.95
MONITORED_ROWS = 200


def accuracy(preset: methods.Preset, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    return [measure(preset, simulate(**recipe), seed)]


def intervals(preset: methods.Preset, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    """Pointwise intervals for f on the test rows. The time covers the fit and the posterior mean."""
    x, y, x_test, f = simulate(**recipe)
    model = methods.build(preset, len(y), seed)
    predicted, times = methods.timed(lambda: model.fit(x, y).predict(x_test))
    if hasattr(model, "predict_interval"):
        low, high = model.predict_interval(x_test, LEVEL)
    else:
        low, high = np.quantile(model.predict_draws(x_test), [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=1)
    measured = {"coverage": np.mean((low <= f) & (f <= high)), "interval_length": np.mean(high - low)}
    start = {"xbart_seconds": getattr(model, "xbart_seconds_", None)}
    return [{**measured, "rmse": rmse(predicted, f), "trees": model.n_trees_, **times, **start}]


def traces(preset: methods.Preset, recipe: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    """One row per draw, with the fit's R-hat for σ and its median R-hat for f over some test rows."""
    x, y, x_test, f = simulate(**recipe)
    model = methods.build(preset, len(y), seed).fit(x, y)
    sigma = model.sigma_draws_
    draws = model.predict_draws(x_test[:MONITORED_ROWS]).reshape(-1, *sigma.shape)
    errors = np.sqrt(np.mean((draws - f[:MONITORED_ROWS, None, None]) ** 2, axis=0))
    mixing = {"rhat_sigma": float(_rhat(sigma)), "rhat_f": float(np.median(_rhat(draws)))}
    return [
        {"chain": chain, "draw": draw, "sigma": sigma[chain, draw], "rmse": errors[chain, draw], **mixing}
        for chain, draw in np.ndindex(sigma.shape)
    ]


def _rhat(draws: np.ndarray) -> np.ndarray:
    """Rank-normalised split R-hat over the last two axes. A lone chain counts as its two halves."""
    from arviz_stats.base import array_stats

    if draws.shape[-2] == 1:
        half = draws.shape[-1] // 2
        draws = draws[..., : 2 * half].reshape(*draws.shape[:-2], 2, half)
    return array_stats.rhat(draws, chain_axis=-2, draw_axis=-1)
