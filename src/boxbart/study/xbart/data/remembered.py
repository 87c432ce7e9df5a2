"""What planning needs to know of a large file, kept on disk so that no start reads the file again."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from boxbart.study.seeds import digest
from boxbart.study.store import whole

FOLDER = Path("data/work/files")


def record_of(files: Iterable[Path], *settings: str) -> Path:
    """Another record as soon as a file or a setting changes. The change time also shows an edit that was backdated."""
    states = {str(file.resolve()): file.stat() for file in files if file.is_file()}
    versions = [(name, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for name, state in states.items()]
    return FOLDER / f"{digest(versions, settings)}.json"


def recall(record: Path, find_out: Callable[[], Any]) -> Any:
    try:
        return json.loads(record.read_bytes())
    except (FileNotFoundError, ValueError):
        found = json.dumps(find_out())
    with whole(record) as partial:
        partial.write_text(found, encoding="utf-8")
    return json.loads(found)
