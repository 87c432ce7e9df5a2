"""A quick fingerprint of our own modules, so that no cache of compiled kernels goes stale."""

import ast
import hashlib
from functools import cache
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parent.parent


def source_digest(*modules: str) -> str:
    """Hash the modules and every boxbart module that they import, directly or not."""
    reached: set[str] = set()
    waiting = set(modules)
    while waiting:
        reached |= waiting
        waiting = {imported for module in waiting for imported in _imports(module)} - reached
    return hashlib.sha256("".join(map(_source, sorted(reached))).encode()).hexdigest()[:12]


def _file(module: str) -> Path:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _source(module: str) -> str:
    return _file(module).read_text(encoding="utf-8")


@cache
def _imports(module: str) -> frozenset[str]:
    names = set()
    for node in ast.walk(ast.parse(_source(module))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            names |= {_provider(node.module, alias.name) for alias in node.names}
    return frozenset(name for name in names if name.startswith("boxbart."))


def _provider(package: str, name: str) -> str:
    """The module behind `from package import name`: a submodule, or else the package itself."""
    # Listing the folder keeps `Trap` and `trap.py` apart on file systems that ignore case.
    folder = _SOURCE_ROOT.joinpath(*package.split("."))
    is_submodule = folder.is_dir() and any(entry.stem == name for entry in folder.iterdir())
    return f"{package}.{name}" if is_submodule else package
