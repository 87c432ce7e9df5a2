"""Download a UCI set, and read it from its archive or its files."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pooch

from boxbart.study.errors import StudyError
from boxbart.study.store import whole
from boxbart.study.xbart.data import prepared
from boxbart.study.xbart.data.uci_sets import ADDRESS, SETS, UciSet
from boxbart.tables import TableError, read_table_and_notes

TIMEOUT_SECONDS = 60


def download(name: str, output: str, address: str = ADDRESS) -> None:
    """Keep the archive only if the set can be read from it."""
    url = f"{address}/{SETS[name].archive}"
    with whole(output) as partial:
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(partial), None)
            load(name, [partial])
        except (OSError, StudyError) as error:
            raise StudyError(
                f"Could not download {url}: {error}\nRun the same command again, or put the seven archives in "
                "a folder and add `--config uci_folder=FOLDER`, or leave the sets out with `--config uci=false`."
            ) from error


def prepare(name: str, files: Sequence[str], output: str) -> None:
    prepared.write(load(name, list(map(Path, files))), output)


def load(name: str, files: Sequence[Path]) -> pd.DataFrame:
    """The set in its prepared form, after a check of its shape."""
    try:
        return _load(SETS[name], files)
    except (StudyError, TableError, zipfile.BadZipFile, zlib.error) as error:
        raise StudyError(
            f"{', '.join(map(str, files))} is not the {name} set: {str(error).rstrip('.')}."
        ) from error


def _load(uci: UciSet, files: Sequence[Path]) -> pd.DataFrame:
    left_out = [f"column {at + 1}" for at in uci.left_out]
    with tempfile.TemporaryDirectory() as folder:
        parts = [
            read_table_and_notes(file, uci.header, drop=left_out, sheet=uci.sheet)[0]
            for file in _unpacked(uci, files, folder)
        ]
    table = pd.concat([part.set_axis(range(part.shape[1]), axis=1) for part in parts], ignore_index=True)
    if uci.complete_rows:
        table = table.dropna()
    if table.shape != (expected := (uci.rows, 1 + uci.predictors)):
        raise StudyError(f"its rows and columns are {table.shape} instead of {expected}")
    if any(dtype.kind != "f" for dtype in table.dtypes):
        raise StudyError("it has columns that are not numbers")
    target = uci.target - sum(at < uci.target for at in uci.left_out)
    table = table.mask(table == uci.missing_code).dropna(subset=[target])
    return prepared.assemble(table.pop(target), (values for _, values in table.items()))


def _unpacked(uci: UciSet, files: Sequence[Path], folder: str) -> Iterator[Path]:
    for file in files:
        if file.suffix != ".zip":
            yield file
            continue
        with zipfile.ZipFile(file) as archive:
            inside = {Path(member).name: member for member in archive.namelist()}
            for member in uci.members:
                if member not in inside:
                    raise StudyError(f"the archive lacks {member}")
                yield Path(archive.extract(inside[member], folder))
