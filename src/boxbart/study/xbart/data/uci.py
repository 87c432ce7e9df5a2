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
from boxbart.study.xbart.data.files import read_cells
from boxbart.study.xbart.data.uci_sets import ADDRESS, SETS, UciSet
from boxbart.study.xbart.data.values import decimal_mark, tidy, typed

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
    except (StudyError, zipfile.BadZipFile, zlib.error) as error:
        raise StudyError(f"{', '.join(map(str, files))} is not the {name} set: {error}.") from error


def _load(uci: UciSet, files: Sequence[Path]) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        parts = [tidy(read_cells(file, uci.header, uci.sheet)) for file in _unpacked(uci, files, folder)]
    parts = [part.dropna(axis=1, how="all") for part in parts]
    cells = pd.concat([part.set_axis(range(part.shape[1]), axis=1) for part in parts], ignore_index=True)
    if uci.complete_rows:
        cells = cells.dropna()
    if cells.shape != (expected := (uci.rows, 1 + uci.predictors + len(uci.left_out))):
        raise StudyError(f"its rows and columns are {cells.shape} instead of {expected}")
    cells = cells.drop(columns=list(uci.left_out))
    decimal = decimal_mark(cells)
    numbers = pd.DataFrame({at: typed(values, decimal) for at, values in cells.items()})
    numbers = numbers.mask(numbers == uci.missing_code).dropna(subset=[uci.target])
    return prepared.assemble(numbers.pop(uci.target), (values for _, values in numbers.items()))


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
