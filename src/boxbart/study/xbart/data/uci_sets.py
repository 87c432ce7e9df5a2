"""The seven UCI sets of the 2023 paper: where they are, and what they must look like."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from boxbart.study.errors import StudyError
from boxbart.study.xbart.data import remembered

ADDRESS = "https://archive.ics.uci.edu/static/public"
DOWNLOAD_FILE = "data/raw/downloads/{name}.zip"
DOWNLOADED = "download"


class UciSet(NamedTuple):
    archive: str
    members: tuple[str, ...]
    rows: int
    predictors: int
    target: int
    """Columns go by position, from 0, because copies rename them."""
    left_out: tuple[int, ...] = ()
    copies: tuple[str, ...] = ()
    """Other names under which the whole set circulates."""
    sheet: str | None = None
    header: str | None = None
    """A name in the header, where that is not the first row."""
    missing_code: float | None = None
    complete_rows: bool = False


SETS = {
    "CASP": UciSet("265/physicochemical+properties+of+protein+tertiary+structure.zip", ("CASP.csv",), 45730, 9, 0),
    "Energy": UciSet(
        "374/appliances+energy+prediction.zip",
        ("energydata_complete.csv",), 19735, 27, 1, (0,), copies=("energydata_complete.zip",),
    ),
    "AirQuality": UciSet(
        "360/air+quality.zip",
        ("AirQualityUCI.xlsx",), 9357, 12, 2, (0, 1), copies=("AirQualityUCI.csv",), missing_code=-200,
    ),
    "BiasCorrection": UciSet(
        "514/bias+correction+of+numerical+prediction+model+temperature+forecast.zip",
        ("Bias_correction_ucl.csv",), 7588, 21, 23, (0, 1, 24), complete_rows=True,
    ),
    "ElectricalStability": UciSet(
        "471/electrical+grid+stability+simulated+data.zip", ("Data_for_UCI_named.csv",), 10000, 12, 12, (13,)
    ),
    "GasTurbine": UciSet(
        "551/gas+turbine+co+and+nox+emission+data+set.zip",
        tuple(f"gt_{year}.csv" for year in range(2011, 2016)), 36733, 10, 7, copies=("gt_all.csv",),
    ),
    "ResidentialBuilding": UciSet(
        "437/residential+building+data+set.zip",
        ("Residential-Building-Data-Set.xlsx",), 372, 107, 107, (108,), sheet="Data", header="V-9",
    ),
}  # fmt: skip


def files_in(folder: Path, name: str) -> list[Path]:
    """The set's archive, or else its members, or else a copy."""
    archive, members, copies = Path(SETS[name].archive).name, SETS[name].members, SETS[name].copies
    for names in ([archive], members, *([copy] for copy in copies)):
        files = [folder.expanduser() / file for file in names]
        if all(file.is_file() for file in files):
            return files
    raise StudyError(f"config: uci_folder: {folder} has neither {archive} nor {', '.join(members)}.")


@cache
def content(folder: Path | None, name: str) -> str:
    """What tells one copy of a set from another."""
    if folder is None:
        return DOWNLOADED
    files = files_in(folder, name)
    return remembered.recall(
        remembered.record_of(files),
        lambda: hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16],
    )
