"""How a fitted estimator reads X. See docs/inputs.md."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from boxbart.xbart._columns import (
    UNSEEN,
    Column,
    as_table,
    column_names,
    encode,
    learn_columns,
    listed,
    select_by_name,
)
from boxbart.xbart._directions import Directions
from boxbart.xbart._factors import find_factors
from boxbart.xbart._forest import LAST_CODE
from boxbart.xbart._stand_ins import NEW_GAP, NEW_LABEL, StandIns
from boxbart.xbart._training import TrainingSet


class Inputs(NamedTuple):
    """The columns that were seen at fit. The trees' variable j is column j, and any directions follow."""

    columns: list[Column]
    by_name: bool
    n_rows: int | None  # Those that were fitted. Files of version 1 lack this and the stand-ins.
    stand_ins: StandIns | None
    directions: Directions | None = None

    @classmethod
    def learn(cls, X: Any, table: Any) -> tuple["Inputs", np.ndarray]:
        """Also returns the encoded table, which holds those rows of X that are fitted."""
        columns = learn_columns(table, column_names(table))
        return cls(columns, _has_names(X), len(table), None), encode(table, columns)

    def with_training_set(
        self, encoded: np.ndarray, y: np.ndarray, weights: np.ndarray | None, min_labels_for_effects: int
    ) -> tuple["Inputs", TrainingSet]:
        """Learn the stand-ins, and turn what `learn` encoded into what the samplers take."""
        n_labels = self.n_labels
        stand_ins = StandIns.learn(encoded, y, n_labels)
        factors = find_factors(encoded, n_labels, min_labels_for_effects)
        for j in np.flatnonzero(n_labels > LAST_CODE + 1):
            np.minimum(encoded[:, j], LAST_CODE, out=encoded[:, j])  # With labels, it is our own copy.
        training = TrainingSet(encoded, np.minimum(n_labels, LAST_CODE + 1), y, weights, factors)
        return self._replace(stand_ins=stand_ins), training

    @property
    def n_labels(self) -> np.ndarray:
        """Per variable; 0 for one that is split like a number."""
        return _n_labels(self.columns)

    @property
    def variables(self) -> list[Column]:
        """What trees split on: the columns, and then each version of each direction."""
        count = 0 if self.directions is None else self.directions.n_variables
        prefix = "direction "
        while count and any(column.name.startswith(prefix) for column in self.columns):
            prefix = "_" + prefix
        return self.columns + [Column(f"{prefix}{number}") for number in range(count)]

    def encode(self, X: Any, estimator: Any) -> np.ndarray:
        """What the fit has learned nothing about is marked NEW_LABEL or NEW_GAP."""
        table = as_table(X, estimator)
        if self.by_name and _has_names(X):
            table = select_by_name(table, self.columns)
        elif table.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(estimator).__name__} is expecting "
                f"{len(self.columns)} features as input."
            )
        encoded = encode(table, self.columns)
        if self.stand_ins is not None and np.isnan(encoded.min()):
            encoded = self._with_gaps_marked(encoded, self.stand_ins.had_gaps)
        for j, column in enumerate(self.columns):
            if column.labels:
                encoded[encoded[:, j] == UNSEEN, j] = np.nan if self.stand_ins is None else NEW_LABEL
        return encoded

    def _with_gaps_marked(self, encoded: np.ndarray, had_gaps: np.ndarray) -> np.ndarray:
        gaps = np.isnan(encoded) & ~had_gaps
        if not gaps.any():
            return encoded
        names = [self.columns[j].name for j in np.flatnonzero(gaps.any(axis=0))]
        warnings.warn(
            f"Values are missing in {gaps.any(axis=1).sum():,} of {len(gaps):,} rows where none were at fit: in "
            f"{listed(names)}. These predictions average over the values that were seen.",
            stacklevel=2,
        )
        return np.where(gaps, NEW_GAP, encoded)

    def to_json(self) -> dict[str, Any]:
        """Entries of the model file's header."""
        return {
            "columns": [column.to_json() for column in self.columns],
            "by_name": self.by_name,
            "n_rows": self.n_rows,
        }

    def to_arrays(self) -> dict[str, dict[str, np.ndarray]]:
        """Folders of the model file."""
        return {
            "stand_ins": {} if self.stand_ins is None else self.stand_ins.to_arrays(),
            "directions": {} if self.directions is None else self.directions._asdict(),
        }

    @classmethod
    def from_saved(cls, header: dict[str, Any], folder: Callable[[str], dict[str, np.ndarray]]) -> "Inputs":
        columns = [Column.from_json(entry) for entry in header["columns"]]
        n_labels = _n_labels(columns)
        stand_ins = StandIns.from_arrays(arrays, n_labels) if (arrays := folder("stand_ins")) else None
        directions = Directions.from_arrays(arrays, n_labels) if (arrays := folder("directions")) else None
        n_rows = header["n_rows"]
        if stand_ins is not None and not (isinstance(n_rows, int) and n_rows > 0):
            raise ValueError("its n_rows is not a positive integer")
        return cls(columns, bool(header["by_name"]), n_rows, stand_ins, directions)


def _n_labels(columns: list[Column]) -> np.ndarray:
    return np.array([column.n_categories for column in columns], np.int64)


def _has_names(X: Any) -> bool:
    """Some arrays and lists are read as frames too, but their columns are known only by position."""
    return hasattr(X, "columns")
