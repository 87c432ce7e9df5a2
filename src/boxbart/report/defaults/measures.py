"""The ratios by which the defaults are judged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from boxbart.report.items import Results
from boxbart.report.xbart import comparison
from boxbart.study.scorecard import NOT_RUN

REGRESSION = ("defaults_regression_unseen", "defaults_regression_tuning")
CLASSIFICATION = ("defaults_classification_unseen", "defaults_classification_tuning")
OF_THE_TABLE = {name: ["data"] for name in ("source", "part", "rows", "predictors")}
PARTS = ("unseen", "tuning")
INTERVAL_PEERS = ("catboost_uncertainty", "lightgbm_conformal", "stochtree_variance")
BEST_PEER = "best_peer"
BEST_PEER_MEANS = (
    "The best peer is, on each table, whichever of CatBoost's uncertainty loss, conformalised LightGBM and "
    "stochtree's variance forest has the lowest interval score there."
)
_QUANTITIES = {
    "interval_score": "interval score",
    "rmse": "RMSE",
    "log_loss": "log loss",
    "cpu_seconds": "time",
}
_NAMES = {
    "xbart_default": "XBARTRegressor()",
    "bart_default": "BARTRegressor()",
    "xbart_classifier": "XBARTClassifier()",
    "bart_classifier": "BARTClassifier()",
    "bart_gaussian": "Gaussian BART",
    "catboost": "CatBoost",
    "catboost_classifier": "CatBoost",
    "catboost_uncertainty": "CatBoost's uncertainty loss",
    "lightgbm_conformal": "conformalised LightGBM",
    "stochtree_variance": "stochtree's variance forest",
    BEST_PEER: "the best peer",
}


class Measure(NamedTuple):
    """One method's value over another's. The goals, for the unseen tables, were set before any result."""

    column: str
    method: str
    reference: str
    required: float = np.nan
    aim: float = np.nan

    def __str__(self) -> str:
        return f"{_NAMES[self.method]} over {_NAMES[self.reference]}: {_QUANTITIES[self.column]}"

    @property
    def heading(self) -> str:
        return str(self).replace("Regressor()", "").replace("Classifier()", "")

    def ratio(self, rows: pd.DataFrame) -> comparison.Ratio:
        return comparison.ratio(rows, self.method, self.reference, self.column)

    def by_table(self, rows: pd.DataFrame) -> pd.Series:
        return pd.Series({name: self.ratio(own).mean for name, own in rows.groupby("data")}, dtype=float)


OVER_GAUSSIAN = Measure("interval_score", "bart_default", "bart_gaussian", 0.90, 0.82)
OVER_BEST_PEER = Measure("interval_score", "bart_default", BEST_PEER, 1.00, 0.90)
XBART_ERROR = Measure("rmse", "xbart_default", "catboost", 1.00, 0.98)
XBART_TIME = Measure("cpu_seconds", "xbart_default", "catboost", 0.2)
BART_ERROR = Measure("rmse", "bart_default", "catboost", 0.97, 0.94)
BART_TIME = Measure("cpu_seconds", "bart_default", "catboost", 1.5, 0.75)
BART_LOG_LOSS = Measure("log_loss", "bart_classifier", "catboost_classifier", 1.00, 0.95)
OF_REGRESSION = (
    OVER_GAUSSIAN,
    OVER_BEST_PEER,
    *(Measure("interval_score", "bart_default", peer) for peer in INTERVAL_PEERS),
    XBART_ERROR,
    XBART_TIME,
    BART_ERROR,
    Measure("rmse", "bart_default", "bart_gaussian"),
    BART_TIME,
)
OF_CLASSIFICATION = (
    BART_LOG_LOSS,
    Measure("cpu_seconds", "bart_classifier", "catboost_classifier"),
    Measure("log_loss", "xbart_classifier", "catboost_classifier"),
    Measure("cpu_seconds", "xbart_classifier", "catboost_classifier"),
)


def outcome(value: float, required: float, aim: float) -> str:
    """Of a goal that is an upper limit."""
    if np.isnan(value):
        return NOT_RUN
    return "aim met" if value <= aim else "met" if value <= required else "missed"


def rows_of(results: Results, designs: Sequence[str]) -> pd.DataFrame:
    return pd.concat([results[design] for design in designs], ignore_index=True)


def with_best_peer(rows: pd.DataFrame) -> pd.DataFrame:
    """Repeat the best peer's rows under that name, on the tables where all three ran."""
    peers = rows[rows["method"].isin(INTERVAL_PEERS)]
    scores = np.log(peers["interval_score"]).groupby([peers["data"], peers["method"]]).mean().unstack()
    best = scores.reindex(columns=INTERVAL_PEERS).dropna().idxmin(axis=1)
    chosen = peers[peers["method"] == peers["data"].map(best.to_dict())]
    return pd.concat([rows, chosen.assign(method=BEST_PEER)], ignore_index=True)
