"""Means over replicates, with their uncertainty."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95


def estimate(rows: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """Per group of `by`: the column's `mean`, its 95% t-interval `low` to `high`, and `replicates`.

    Rows of one replicate are averaged first, since they are not independent: the runs of a bisection share
    its population size. A single replicate has no interval.
    """
    per_replicate = rows.groupby([*by, "replicate"], dropna=False, sort=False)[column].mean().astype(float)
    summary = per_replicate.groupby(level=list(by), dropna=False, sort=False).agg(["mean", "sem", "count"])
    half_width = summary["sem"] * stdtrit(summary["count"] - 1, (1 + LEVEL) / 2)
    mean = summary["mean"]
    columns = {
        "mean": mean,
        "low": mean - half_width,
        "high": mean + half_width,
        "replicates": summary["count"],
    }
    return pd.DataFrame(columns).reset_index()


def exponent(x: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    """The least-squares b of y = a·x^b, and the half-width of its 95% interval."""
    from scipy.stats import linregress  # Slow to import, and rarely needed.

    log_x, log_y = np.log(np.asarray(x, float)), np.log(np.asarray(y, float))
    if np.unique(log_x).size < 2:
        return np.nan, np.nan
    fit = linregress(log_x, log_y)
    return fit.slope, fit.stderr * stdtrit(log_x.size - 2, (1 + LEVEL) / 2)
