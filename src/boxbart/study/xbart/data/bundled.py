"""Real data that ships inside scikit-learn and statsmodels, and so needs no network."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from boxbart.study.xbart.data.prepared import assemble

if TYPE_CHECKING:
    import pandas as pd


class Bundled(NamedTuple):
    rows: int
    predictors: int
    target: str
    """A column, or an expression in columns."""
    left_out: tuple[str, ...] = ()


SETS = {
    "statecrime": Bundled(51, 5, "murder", ("violent",)),  # Violent crime includes murder.
    "grunfeld": Bundled(220, 4, "invest"),
    "engel": Bundled(235, 1, "foodexp"),
    "star98": Bundled(303, 20, "NABOVE / (NABOVE + NBELOW)", ("NABOVE", "NBELOW")),
    "diabetes": Bundled(442, 10, "target"),
    "anes96": Bundled(944, 8, "PID", ("vote", "logpopul")),
    "fair": Bundled(6366, 8, "affairs"),
    "randhie": Bundled(20190, 9, "mdvis"),
}


def load(name: str) -> "pd.DataFrame":
    if name == "diabetes":
        table = import_module("sklearn.datasets").load_diabetes(as_frame=True).frame
    else:
        table = import_module(f"statsmodels.datasets.{name}").load_pandas().data
    *_, target, left_out = SETS[name]
    return assemble(table.eval(target), (table[c] for c in table if c not in (target, *left_out)))
