"""The form in which runs get a table: the target `y`, then `x1`, `x2`, … as floats or categories."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from boxbart._column_rules import as_floats, origin_of

if TYPE_CHECKING:
    import pandas as pd

UCI_FILE = "data/raw/uci/{name}-{content}.parquet"
USER_FILE = "data/raw/tables/{content}.parquet"
_TABLE = "prepared"


def file(source: str, name: str, content: str) -> str:
    return (UCI_FILE if source == "uci" else USER_FILE).format(name=name, content=content)


def assemble(
    target: "pd.Series", predictors: "Iterable[pd.Series]", has_classes: bool = False
) -> "pd.DataFrame":
    """Names and labels are left behind: no method needs them, and some libraries refuse some of them.

    Classes are numbered from 0, and only then is `y` a column of integers.
    """
    import pandas as pd

    columns = {"y": target.factorize()[0] if has_classes else as_floats(target)}
    for number, values in enumerate(predictors, start=1):
        if values.dtype.kind in "biufMm":
            columns[f"x{number}"] = as_floats(values, origin_of(values))
        else:
            codes, labels = values.factorize()
            columns[f"x{number}"] = pd.Categorical.from_codes(codes, [f"c{n}" for n in range(len(labels))])
    return pd.DataFrame(columns)


def write(table: "pd.DataFrame", path: str) -> None:
    import pyarrow as pa

    from boxbart.study import store

    rows = pa.Table.from_pandas(table, preserve_index=False)
    store.write(rows.replace_schema_metadata(store.declare(_TABLE, {}).metadata), path)


def read(path: str) -> "pd.DataFrame":
    from boxbart.study import store

    return store.read(path, _TABLE).to_pandas()
