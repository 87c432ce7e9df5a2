"""Means over replicates, with their uncertainty."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

LEVEL = 0.95


class Bounded(Protocol):
    @property
    def mean(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


class Interval(NamedTuple):
    """An estimate and its 95% interval. The bounds are NaN for one replicate, and all is for none."""

    mean: float
    low: float
    high: float


def interval(values: ArrayLike) -> Interval:
    """The mean of independent values, with its t-interval. Missing values are left out."""
    return weighted_sum([(1, pd.Series(np.asarray(values, float)).dropna().to_numpy())])


def weighted_sum(terms: Sequence[tuple[float, np.ndarray]], level: float = LEVEL) -> Interval:
    """Σ weight · mean over independent samples, with the interval of Welch (1947)."""
    counts = np.array([len(values) for _, values in terms])
    mean = sum(weight * values.mean() for weight, values in terms) if counts.all() else np.nan
    if counts.min() < 2:
        return Interval(mean, np.nan, np.nan)
    variances = np.array([weight**2 * values.var(ddof=1) for weight, values in terms]) / counts
    if not variances.any():
        return Interval(mean, mean, mean)
    degrees_of_freedom = 1 / ((variances / variances.sum()) ** 2 / (counts - 1)).sum()
    half_width = np.sqrt(variances.sum()) * scipy.special.stdtrit(degrees_of_freedom, (1 + level) / 2)
    return Interval(mean, mean - half_width, mean + half_width)


def refuse_pooling(rows: pd.DataFrame, by: Sequence[str]) -> None:
    """Each group must be one cell. Two cells show as two units of one replicate, whatever they differ in."""
    if "unit" not in rows:
        return
    keys = list(dict.fromkeys([*by, "replicate"]))
    units = rows.drop_duplicates([*keys, "unit"])
    if (pooled := units.duplicated(keys, keep=False)).any():
        pair = next(iter(units[pooled].groupby(keys, dropna=False)))[1].drop(columns="unit")
        differing = ", ".join(name for name in pair if pair[name].nunique(dropna=False) > 1)
        raise ValueError(f"A summary by {', '.join(by)} would pool cells. They differ in: {differing}.")


def estimate(rows: pd.DataFrame, by: Sequence[str], column: str, over: Sequence[str] = ()) -> pd.DataFrame:
    """Per group of `by`: the column's `mean`, its 95% t-interval `low` to `high`, and `replicates`.

    Rows of one replicate are averaged first, since they are not independent: the runs of a bisection share
    its population size. A single replicate has no interval. A group may hold several cells only if they differ in
    the settings `over`, which it is meant to average.
    """
    refuse_pooling(rows, [*by, *over])
    per_replicate = rows.groupby([*by, "replicate"], dropna=False, sort=False)[column].mean().astype(float)
    summary = per_replicate.groupby(level=list(by), dropna=False, sort=False).agg(["mean", "sem", "count"])
    half_width = summary["sem"] * scipy.special.stdtrit(summary["count"] - 1, (1 + LEVEL) / 2)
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
    return fit.slope, fit.stderr * scipy.special.stdtrit(log_x.size - 2, (1 + LEVEL) / 2)
