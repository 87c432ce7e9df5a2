"""Two reports side by side: their verdicts, and the runs that they share."""

from pathlib import Path

import numpy as np
import pandas as pd

from boxbart.study.errors import StudyError
from boxbart.study.scorecard import NOT_RUN

_VALUE = ["paper", "item", "setting", "quantity"]
_RELATIVE_TOLERANCE = 1e-9


def compare(yours: Path, reference: Path) -> str:
    parts = [
        _changes("Published values", _scorecard(yours), _scorecard(reference), _VALUE),
        _changes("Claims", _claims(yours), _claims(reference), ["table", "number"]),
        _shared_runs(yours, reference),
    ]
    return "\n\n".join(parts)


def _scorecard(folder: Path) -> pd.DataFrame:
    if not (folder / "scorecard.csv").is_file():
        raise StudyError(f"{folder} holds no finished report: it has no scorecard.csv.")
    return pd.read_csv(folder / "scorecard.csv")


def _claims(folder: Path) -> pd.DataFrame:
    files = sorted(folder.glob("tables/*-claims.csv"))
    return pd.concat(pd.read_csv(file).assign(table=file.stem) for file in files)


def _changes(title: str, yours: pd.DataFrame, reference: pd.DataFrame, key: list[str]) -> str:
    both = yours.merge(reference, on=key, suffixes=("", " in reference"))
    both = both[(both[["verdict", "verdict in reference"]] != NOT_RUN).all(axis=1)]
    changed = both[both["verdict"] != both["verdict in reference"]]
    heading = (
        f"{title}: {len(both) - len(changed)} of the {len(both)} that both reports ran have the same verdict."
    )
    shown = changed.filter([*key, "ours", "ours in reference", "verdict", "verdict in reference"])
    return heading + (f"\n{shown.to_string(index=False)}" if len(changed) else "")


def _shared_runs(yours: Path, reference: Path) -> str:
    """A seed is hashed from a run's settings and replicate, so equal seeds mark the same run."""
    counts = []
    for file in sorted((reference / "data").glob("*.parquet")):
        if (yours / "data" / file.name).is_file():
            ours, theirs = _runs(yours / "data" / file.name), _runs(file)
            if seeds := ours.keys() & theirs.keys():
                counts.append((file.stem, len(seeds), sum(_same(ours[seed], theirs[seed]) for seed in seeds)))
    table = pd.DataFrame(counts, columns=["design", "shared", "same"])
    same, shared = table["same"].sum(), table["shared"].sum()
    heading = f"Runs: {same} of the {shared} shared ones give the same numbers, timings apart."
    differing = table[table["same"] < table["shared"]]
    return heading + (f"\n{differing.to_string(index=False)}" if len(differing) else "")


def _runs(file: Path) -> dict[object, pd.DataFrame]:
    rows = pd.read_parquet(file)
    numbers = rows.select_dtypes("number")
    untimed = numbers[[name for name in numbers if not name.endswith("seconds") and name != "threads"]]
    return dict(list(untimed.groupby(rows["seed"])))


def _same(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    common = ours.columns.intersection(theirs.columns)
    return len(ours) == len(theirs) and np.allclose(
        ours[common].to_numpy(float), theirs[common].to_numpy(float), _RELATIVE_TOLERANCE, 0, equal_nan=True
    )
