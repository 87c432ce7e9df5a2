"""How a fitted estimator reads X."""

from typing import Any, NamedTuple

import numpy as np

from boxbart.xbart._columns import (
    Column,
    as_table,
    column_names,
    encode,
    learn_columns,
    select_by_name,
)


class Inputs(NamedTuple):
    """The columns that were seen at fit. The trees' variable j is column j."""

    columns: list[Column]
    by_name: bool

    @classmethod
    def learn(cls, X: Any, table: Any) -> tuple["Inputs", np.ndarray]:
        """Also returns the encoded table, which holds those rows of X that are fitted."""
        columns = learn_columns(table, column_names(table))
        return cls(columns, _has_names(X)), encode(table, columns)

    @property
    def n_categories(self) -> np.ndarray:
        """Per variable; 0 for one that is split like a number."""
        return np.array([column.n_categories for column in self.columns], np.int64)

    def encode(self, X: Any, estimator: Any) -> np.ndarray:
        table = as_table(X, estimator)
        if self.by_name and _has_names(X):
            table = select_by_name(table, self.columns)
        elif table.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(estimator).__name__} is expecting "
                f"{len(self.columns)} features as input."
            )
        return encode(table, self.columns)

    def to_json(self) -> dict[str, Any]:
        """Entries of the model file's header."""
        return {"columns": [column.to_json() for column in self.columns], "by_name": self.by_name}

    @classmethod
    def from_json(cls, header: dict[str, Any]) -> "Inputs":
        return cls([Column.from_json(entry) for entry in header["columns"]], bool(header["by_name"]))


def _has_names(X: Any) -> bool:
    """Some arrays are read as frames too, but their columns are known only by position."""
    return hasattr(X, "columns")
