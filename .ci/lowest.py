"""Print each requirement of the package, pinned to its lower bound.

uv's `--resolution lowest-direct` would quietly pass over a bound that conflicts with another.
"""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    assert ">=" in requirement, f"{requirement} has no lower bound"
    print(requirement.replace(">=", "==", 1))
