"""The user's changes to the config, kept for the commands that rerun a unit or rebuild an item."""

import json
from collections.abc import Mapping
from typing import Any

from boxbart.study import store
from boxbart.study.seeds import digest


def save_changes(changes: Mapping[str, Any]) -> str:
    file = _file(changes)
    with store.whole(file) as partial:
        partial.write_text(_as_text(changes), encoding="utf-8")
    return file


def same_config(changes: Mapping[str, Any], scale: str) -> str:
    """The arguments that give Snakemake this config, once it is saved."""
    return f"--configfile {_file(changes)}" if changes.keys() - {"scale"} else f"--config scale={scale}"


def _file(changes: Mapping[str, Any]) -> str:
    return f"logs/configs/{digest(_as_text(changes))}.json"


def _as_text(changes: Mapping[str, Any]) -> str:
    return json.dumps(changes, default=str)
