"""Files that are written whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL_PREFIX = ".partial-"  # Readers of a Parquet folder pass over names that start with a dot.
_KEPT_CHARACTERS = 50  # Enough to keep a name's extension, and never too long for a file system.


@contextmanager
def whole_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path that becomes `path` only if the block succeeds."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {path.parent}.")
    partial = path.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(16)}-{path.name[-_KEPT_CHARACTERS:]}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Likewise an open file, which is on the disk before it replaces an older one."""
    with whole_path(path) as partial, partial.open("xb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
