"""Where a module comes from, found without importing it."""

import importlib.util
import pkgutil
import site
import sys
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# These move data, show progress or check settings. Upgrading one must not cost hours of runs.
_NO_EFFECT_ON_NUMBERS = {
    "cloudpickle", "filelock", "joblib", "narwhals", "packaging", "platformdirs", "pooch", "psutil", "pydantic",
    "setuptools", "six", "threadpoolctl", "tqdm", "typing-extensions", "tzdata",
}  # fmt: skip


def allow_imports_from_working_folder() -> None:
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)


@cache
def find(module: str) -> ModuleSpec | None:
    parent = module.rpartition(".")[0]
    if not parent:
        return None if module == "__main__" else importlib.util.find_spec(module)
    folders = getattr(find(parent), "submodule_search_locations", None) or []
    finders = filter(None, map(pkgutil.get_importer, folders))
    return next(filter(None, (finder.find_spec(module) for finder in finders)), None)


def is_missing(library: str) -> bool:
    """A folder of that name, such as a user's `xbart/`, does not make it present."""
    return not getattr(importlib.util.find_spec(library), "has_location", False)


def is_ours(module: str) -> bool:
    return module.partition(".")[0] == "boxbart"


@cache
def is_library(module: str) -> bool:
    """Installed, missing or part of Python: known by its version. Other code is known by its source."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or (spec := find(package)) is None:
        return True
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return not is_ours(package) and all(is_installed(Path(str(place))) for place in places)


def is_installed(file: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return any(map(file.is_relative_to, folders)) or not {"site-packages", "dist-packages"}.isdisjoint(
        file.parts
    )


@cache
def library_versions(package: str) -> frozenset[str]:
    """Of the distributions that provide the package, and of all that they require."""
    versions: dict[str, str] = {}
    waiting = [] if package in sys.stdlib_module_names else list(_providers().get(package, []))
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in versions and name not in _NO_EFFECT_ON_NUMBERS:
            versions[name], required = _installed(name)
            waiting += required
    return frozenset(f"{name} {version}" for name, version in versions.items())


_providers = cache(metadata.packages_distributions)


@cache
def _installed(name: str) -> tuple[str, list[str]]:
    try:
        about = metadata.metadata(name)
    except metadata.PackageNotFoundError:
        return "missing", []
    needs = (Requirement(text) for text in about.get_all("Requires-Dist", []) if "extra ==" not in text)
    return about["Version"], [need.name for need in needs if not need.marker or need.marker.evaluate()]
