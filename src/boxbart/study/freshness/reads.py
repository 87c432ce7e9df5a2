"""The files in the working folder that a user's code reads."""

import hashlib
import os
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from boxbart.study.errors import StudyError
from boxbart.study.freshness.fingerprint import Fingerprint
from boxbart.study.freshness.modules import is_installed
from boxbart.study.seeds import digest

_OUR_FOLDER = Path(__file__).parents[2]
_KERNEL_CACHE_SUFFIXES = (".nbi", ".nbc")

# Each file that this process has read, with the modules that were being imported meanwhile.
_read: dict[str, set[str]] = defaultdict(set)
_written: set[str] = set()


@cache
def start_watching() -> None:
    """Call this before any of the user's code is imported."""
    sys.addaudithook(_on_event)


def read_on_import(code: Fingerprint, functions: Iterable[str]) -> set[Path]:
    """The files that loading the user's functions reads. These need no declaration."""
    if not code.user_modules:
        return set()
    for module in {function.partition(":")[0] for function in functions} & set(code.user_modules):
        import_module(module)
    opened = [name for name, importers in list(_read.items()) if not importers.isdisjoint(code.user_modules)]
    return _data_files(opened, code)


@contextmanager
def only_from(declared: Iterable[Path], code: Fingerprint) -> Iterator[None]:
    """Refuse the block's result if the user's code in it read any other file of the working folder."""
    if not code.user_modules:
        yield
        return
    start_watching()
    _read.clear()
    _written.clear()
    # Compiled libraries and other programs open files unseen, so a file that the code names counts as read.
    named = {file: file.stat().st_mtime_ns for file in _data_files(code.user_strings, code)}
    yield
    unchanged = {file for file, time in named.items() if file.exists() and file.stat().st_mtime_ns == time}
    outputs = _data_files(list(_written), code)
    allowed = {file.resolve() for path in declared for file in _files_in(path)}
    for file in sorted((_data_files(list(_read), code) | unchanged) - outputs):
        if file.resolve() not in allowed:
            raise StudyError(
                f"Your code reads {file}, which its entry in the config does not declare, so a change to that "
                f"file would go unnoticed. Add it to the entry, as in `inputs: [{file}]`."
            )


def content(paths: Iterable[Path]) -> str:
    """A hash of these files and folders as they are now."""
    files = [(file, file.stat()) for path in paths for file in _files_in(path)]
    return digest([(str(file), _hash(file, stat.st_ctime_ns, stat.st_size)) for file, stat in files])


@cache
def _hash(file: Path, *_version: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _files_in(path: Path) -> list[Path]:
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in found if file.is_file() and file.name != ".snakemake_timestamp"]


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect") or isinstance(arguments[0], int):
        return
    name = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100 (A link counts where it stands.)
    flags = arguments[2] if event == "open" else os.O_RDONLY
    if flags & (os.O_WRONLY | os.O_CREAT):
        _written.add(name)
    else:
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        _read[name] |= {f.f_globals.get("__name__", "") for f in frames if f.f_code.co_name == "<module>"}


def _data_files(names: Iterable[str], code: Fingerprint) -> set[Path]:
    """Those that are files of the user's in the working folder, other than the fingerprinted code."""
    found, sources = set(), {file.resolve() for file, _ in code.sources}
    for name in names:
        with suppress(OSError, ValueError):  # It is outside the folder, or no name of a file at all.
            file = Path(source_from_cache(name) if name.endswith(".pyc") else name).absolute()
            relative = file.relative_to(Path.cwd())
            is_cache = file.suffix in _KERNEL_CACHE_SUFFIXES or any(p[0] == "." for p in relative.parts[:-1])
            is_code = is_installed(file) or file.is_relative_to(_OUR_FOLDER) or _is_pythons(file)
            if not (is_cache or is_code) and file.is_file() and file.resolve() not in sources:
                found.add(relative)
    return found


def _is_pythons(file: Path) -> bool:
    """The interpreter may be installed below the working folder."""
    prefixes = [prefix for prefix in (sys.prefix, sys.base_prefix) if not Path.cwd().is_relative_to(prefix)]
    return any(map(file.is_relative_to, prefixes))
