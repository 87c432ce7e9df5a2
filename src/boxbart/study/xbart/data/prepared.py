"""The form in which runs get a table: the target `y`, then `x1`, `x2`, … as floats or categories."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

UCI_FILE = "data/raw/uci/{name}-{content}.parquet"
USER_FILE = "data/raw/tables/{content}.parquet"


def file(source: str, name: str, content: str) -> str:
    return (UCI_FILE if source == "uci" else USER_FILE).format(name=name, content=content)


def assemble(target: "pd.Series", predictors: "Iterable[pd.Series]") -> "pd.DataFrame":
    """Names and labels are left behind: no method needs them, and some libraries refuse some of them."""
    import pandas as pd

    columns = {"y": target.to_numpy(float)}
    for number, values in enumerate(predictors, start=1):
        if values.dtype.kind in "biuf":
            columns[f"x{number}"] = values.to_numpy(float)
        else:
            codes, labels = values.factorize()
            columns[f"x{number}"] = pd.Categorical.from_codes(codes, [f"c{n}" for n in range(len(labels))])
    return pd.DataFrame(columns)


def read(path: str) -> "pd.DataFrame":
    import pandas as pd
    import pyarrow as pa

    from boxbart.study.errors import StudyError

    try:
        return pd.read_parquet(path)
    except (OSError, pa.ArrowException) as error:
        raise StudyError(
            f"{path} is damaged or is not Parquet ({error}). Delete it and run again."
        ) from error
