"""Snakemake puts the interpreter's path into its shell commands without quotes."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from boxbart.study.seeds import digest


def shell_safe_executable() -> str:
    """This interpreter. If its path has a space or the like, it is reached through a link that has none."""
    if shlex.quote(sys.executable) == sys.executable:
        return sys.executable
    link = platformdirs.user_cache_path("boxbart") / "environments" / digest(sys.prefix)
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(sys.prefix)
    return str(link / Path(sys.executable).relative_to(sys.prefix))
