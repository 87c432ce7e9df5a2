"""Set up boxbart inside this checkout, from the lock file, and run it. Needs only Python 3.11 or newer.

python3 run.py [ARGUMENT...]       build the report on all cores; arguments go to Snakemake
python3 run.py test [ARGUMENT...]  run the tests; arguments go to pytest
python3 run.py compare | redraw    the `boxbart` commands of those names
python3 run.py setup [OPTION...]   only install; options go to `uv sync`
"""

import hashlib
import os
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

try:
    import tomllib
except ImportError:
    sys.exit("boxbart needs Python 3.11 or newer.")

ROOT = Path(__file__).resolve().parent
TOOLS, ENVIRONMENT = ROOT / ".tools", ROOT / ".venv"
UV, PYTHON = TOOLS / "bin" / "uv", ENVIRONMENT / "bin" / "python"
EXECUTORS = ("slurm", "cluster-generic")


def main(arguments):
    os.chdir(ROOT)
    command, rest = arguments[:1], arguments[1:]
    if command == ["setup"]:
        install(rest)
    elif command == ["test"]:
        install([f"--extra={name}" for name in EXECUTORS if shutil.which("slurmctld")])
        os.execv(PYTHON, [PYTHON, "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", *rest])
    elif command in (["compare"], ["redraw"]):
        install([])
        os.execv(PYTHON, [PYTHON, "-m", "boxbart", *arguments])
    else:
        # An executor's plugin slows every start, so it comes only once a profile or an option names it.
        install([f"--extra={name}" for name in EXECUTORS if any(name in argument for argument in arguments)])
        os.execv(PYTHON, [PYTHON, "-m", "boxbart", "reproduce", *arguments])


def install(options):
    """Bring .venv/ up to the lock file. Once that is done, this needs no network and starts no program."""
    done = ENVIRONMENT / "installed.txt"
    sources = b"".join([bytes(ROOT), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "uv.lock"))])
    state = hashlib.sha256(sources).hexdigest()
    wanted = {f"{state} {part}" for part in ("base", *options)}
    installed = set(done.read_text().splitlines()) if done.exists() and PYTHON.exists() else set()
    if wanted <= installed:
        return
    if not UV.exists():
        install_uv()
    subprocess.run(
        [UV, "sync", "--frozen", "--inexact", "--group=test", "--python", sys.executable, *options],
        env=os.environ | {"UV_PROJECT_ENVIRONMENT": str(ENVIRONMENT), "VIRTUAL_ENV": str(ENVIRONMENT)},
        check=True,
    )
    done.write_text("\n".join(wanted | {line for line in installed if line.startswith(state)}))


def install_uv():
    """Into an environment of its own, where even a pip that guards the system's packages will install."""
    venv.create(TOOLS, symlinks=True, clear=True)
    uv = f"uv=={locked('uv')['version']}"
    subprocess.run(
        [*pip_command(), "--python", TOOLS / "bin" / "python", "install", "--quiet", "--no-user", uv],
        check=True,
    )


def pip_command():
    """The system's pip, or else the locked one, which runs straight from its wheel."""
    system = [sys.executable, "-m", "pip"]
    if "--python " in subprocess.run([*system, "--help"], capture_output=True, text=True).stdout:
        return system
    (wheel,) = locked("pip")["wheels"]
    with urllib.request.urlopen(wheel["url"], timeout=60) as response:
        content = response.read()
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit(f"{wheel['url']} does not match its hash in uv.lock.")
    (TOOLS / "pip.whl").write_bytes(content)
    return [sys.executable, TOOLS / "pip.whl" / "pip"]


def locked(name):
    packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    return next(package for package in packages if package["name"] == name)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Setting up failed: {error}\nThe first run needs to reach PyPI.")
