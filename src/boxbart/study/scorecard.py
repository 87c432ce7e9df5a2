"""When one of our values agrees with a published one. These tolerances were fixed before any result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

COLUMNS = [
    "paper",
    "item",
    "setting",
    "quantity",
    "published",
    "ours",
    "low",
    "high",
    "verdict",
    "source",
    "error_bar",
]
AGREES, DIFFERS, NOT_RUN = "agrees", "differs", "not run"


class Tolerance(NamedTuple):
    wording: str
    holds: Callable[[float, float, float], bool]
    """(ours, published, the published error bar or NaN)"""


_TEN_PERCENT = Tolerance("within 10%", lambda ours, published, _: abs(ours - published) <= 0.1 * published)

TOLERANCES = {
    "msa": Tolerance("within 0.03", lambda ours, published, _: abs(ours - published) <= 0.03),
    "evaluations": Tolerance(
        "within a factor of 1.25, or inside the published error bar",
        lambda ours, published, bar: (
            published / 1.25 <= ours <= published * 1.25 or abs(ours - published) <= bar
        ),
    ),
    "peak_edges": Tolerance(
        "within 20% or 2 edges", lambda ours, published, _: abs(ours - published) <= max(0.2 * published, 2)
    ),
    "coverage": Tolerance("within 0.05", lambda ours, published, _: abs(ours - published) <= 0.05),
    "rmse": _TEN_PERCENT,
    "interval_length": _TEN_PERCENT,
}


def verdict(quantity: str, ours: float, published: float, error_bar: float = float("nan")) -> str:
    if pd.isna(ours):
        return NOT_RUN
    return AGREES if TOLERANCES[quantity].holds(ours, published, error_bar) else DIFFERS


def score(compared: pd.DataFrame) -> pd.DataFrame:
    """Add the `verdict` to rows with `quantity`, `ours`, `published` and perhaps `error_bar`.

    The error bar is kept only where the verdict rests on it.
    """
    values = compared.reindex(columns=["quantity", "ours", "published", "error_bar"])
    rows = list(values.itertuples(index=False))
    decisive = np.array([verdict(*row) != verdict(*row[:3]) for row in rows], bool)
    return compared.assign(
        verdict=[verdict(*row) for row in rows], error_bar=values["error_bar"].where(decisive)
    )
