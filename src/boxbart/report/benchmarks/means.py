"""What the benchmark items share: names, means and units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from boxbart.report.items import Results
from boxbart.report.tables import display
from boxbart.study.scorecard import NOT_RUN
from boxbart.study.statistics import refuse_pooling

OURS = "boxbart"
_NAMES = {"goldman": "Goldman's C++", "edaspy": "EDAspy", "lightgbm": "LightGBM", "softbart": "SoftBart"}


def name(entrant: str) -> str:
    return _NAMES.get(entrant, entrant)


def measured(results: Results, *designs: str) -> pd.DataFrame:
    """The rows of entrants that ran, once each though designs share some."""
    rows = pd.concat([results[design] for design in designs]).drop_duplicates(["unit", "step"])
    return rows[rows["version"].notna()].reset_index(drop=True)


def missing(results: Results, *designs: str) -> str:
    """A sentence on the entrants that the designs ask for and this machine lacks, to end a caption."""
    rows = pd.concat([results[design][["entrant", "version"]] for design in designs])
    names = rows.loc[rows["version"].isna(), "entrant"].map(name).unique()
    return f" Not run, for want of an installation: {', '.join(names)}." if len(names) else ""


def mean(values: pd.Series) -> float:
    """Geometric, so that each problem counts alike whatever its scale. NaN if there are none."""
    return float(np.exp(np.log(values.astype(float)).mean()))


def means(rows: pd.DataFrame, by: Sequence[str], column: str) -> pd.Series:
    """Over replicates, and over the data sets unless `by` parts them."""
    refuse_pooling(rows, [*by, *rows.columns.intersection(["data"])])
    return rows.groupby(list(by), sort=False)[column].agg(mean).astype(float)


def where(rows: pd.DataFrame, **settings: object) -> pd.DataFrame:
    return rows[(rows[list(settings)] == pd.Series(settings)).all(axis=1)]


def duration(seconds: float) -> str:
    if np.isnan(seconds):
        return NOT_RUN
    return f"{display(1000 * seconds)} ms" if seconds < 1 else f"{display(seconds)} s"


def times(ratio: float) -> str:
    return "" if np.isnan(ratio) else f"{display(ratio)}×"
