"""A run on disk: one NumPy `.npz` file of plain arrays, with a JSON header. Nothing in it is a pickle."""

import dataclasses
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from boxbart._files import whole_file
from boxbart.boa._learner import EDGE
from boxbart.boa._state import Generation, State
from boxbart.boa.selection import Tournament, Truncation
from boxbart.boa.settings import Settings

FORMAT, VERSION = "boxbart.boa checkpoint", 1
_ARRAYS = ("rows", "scores", "offspring", "best")
_SELECTIONS = {"Tournament": Tournament, "Truncation": Truncation}


@dataclasses.dataclass(frozen=True)
class Run:
    """What makes two runs the same run. Budgets do not: a run may be resumed with a larger one."""

    problem: str
    settings: Settings
    seed: int
    record_steps: bool


def write(path: Path, run: Run, state: State) -> None:
    arrays = {name: getattr(state, name) for name in _ARRAYS if getattr(state, name) is not None}
    arrays["told"] = np.concatenate([np.empty(0), *state.told])
    arrays["edges"] = np.concatenate([np.empty(0, EDGE), *(past.edges for past in state.history)])
    arrays["steps"] = np.concatenate(
        [np.empty(0, EDGE), *(p.steps for p in state.history if p.steps is not None)]
    )
    header = {
        "format": FORMAT,
        "version": VERSION,
        "run": dataclasses.asdict(run),
        "selection": type(run.settings.selection).__name__,
        "state": {name: value for name, value in state._asdict().items() if isinstance(value, int | float)},
        "history": [past._asdict() | {"edges": len(past.edges), "steps": None} for past in state.history],
    }
    with whole_file(path) as file:
        np.savez(file, header=np.bytes_(json.dumps(header)), **arrays)


def read(path: Path) -> tuple[Run, State]:
    with path.open("rb") as file:
        try:
            arrays = dict(np.load(file, allow_pickle=False))
            header = json.loads(arrays["header"].item())
            if (header["format"], header["version"]) == (FORMAT, VERSION):
                return _restore(header, arrays)
        except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"{path} is not a BOA checkpoint, or is damaged") from error
    raise ValueError(
        f"{path} has format version {header['version']}, and this release reads version {VERSION}"
    )


def _restore(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> tuple[Run, State]:
    settings = header["run"]["settings"]
    settings["selection"] = _SELECTIONS[header["selection"]](**settings["selection"])
    run = Run(**header["run"] | {"settings": Settings(**settings)})
    edges, steps, history = arrays["edges"], arrays["steps"], []
    for past in header["history"]:
        past["edges"], edges = np.split(edges, [past["edges"]])
        if run.record_steps:
            past["steps"], steps = np.split(steps, [past["splits"]])
        history.append(Generation(**past))
    stored: dict[str, Any] = {name: arrays.get(name) for name in _ARRAYS}
    return run, State(**header["state"], **stored, told=(arrays["told"],), history=tuple(history))
