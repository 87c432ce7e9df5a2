"""The machine, as recorded with each result."""

import platform
from functools import cache

from llvmlite.binding import get_host_cpu_name


@cache
def describe_machine() -> str:
    """The kind of machine, without its name: results get shared."""
    return (
        f"{platform.system()} {platform.machine()} {get_host_cpu_name()}, Python {platform.python_version()}"
    )
