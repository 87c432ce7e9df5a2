"""The `boxbart` command."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from boxbart._limits import available_cores, available_memory
from boxbart.study import garbage
from boxbart.study.errors import StudyError

_PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package. In a checkout it lies beside `src/`.
WORKFLOW = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parent.parent


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, others = parser.parse_known_args(arguments)
    if options.command == "reproduce":
        return _reproduce(options, others)
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        (_compare if options.command == "compare" else _redraw)(options)
    except StudyError as error:
        sys.exit(str(error))


def _compare(options: argparse.Namespace) -> None:
    from boxbart.report.compare import compare

    print(compare(Path("reports", options.scale), options.reference))


def _redraw(options: argparse.Namespace) -> None:
    from boxbart.report.reference import redraw

    redraw(options.reference, WORKFLOW / "data" / "published", options.into)
    print(options.into / "index.html")


def _reproduce(options: argparse.Namespace, others: list[str]) -> None:
    settings = options.config + ([f"scale={options.scale}"] if options.scale else [])
    profiles = [part for name in options.profile for part in ("--profile", _find_profile(name))]
    _snakemake(
        [
            *(["--config", *settings] if settings else []),
            *(["--configfile", *options.configfile] if options.configfile else []),
            *("--snakefile", str(WORKFLOW / "Snakefile")),
            *profiles,
            *others,
        ]
    )


def _snakemake(arguments: list[str]) -> None:
    """Snakemake's own `main`, with defaults for what neither the arguments nor a profile say."""
    garbage.collect_rarely()
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception

    try:
        parser, options = parse_args(arguments)
        if options.executor in (None, "local"):
            _fit_this_machine(options)
        succeeded = args_to_api(options, parser)
    except Exception as error:
        print_exception(error)
        succeeded = False
    sys.exit(0 if succeeded else 1)


def _fit_this_machine(options: argparse.Namespace) -> None:
    if options.cores is None and options.jobs is None:
        options.cores = available_cores()
    if not {"mem", "mem_mb", "mem_mib"} & set(options.resources):
        options.resources["mem_mb"] = max(available_memory() // 10**6, 1)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="boxbart", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=version("boxbart"))
    commands = parser.add_subparsers(dest="command", required=True)
    reproduce = commands.add_parser(
        "reproduce",
        allow_abbrev=False,
        help="run the study and build its report",
        description="Run the study in the current folder, on all cores, and write reports/<scale>/index.html.",
        epilog="Targets and all other options, such as --cores 2 or --dry-run, go to Snakemake.",
    )
    reproduce.add_argument("--scale", help="smoke, laptop (the default) or paper")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    reproduce.add_argument(
        "--config", "-C", type=_setting, metavar="KEY=VALUE", help="flat settings", **several
    )
    reproduce.add_argument(
        "--configfile", "--configfiles", type=_file, metavar="FILE", help="settings in YAML", **several
    )
    reproduce.add_argument(
        "--profile", action="append", default=[], help="slurm, cluster-generic or a profile of your own"
    )
    compare = commands.add_parser("compare", help="compare your report with the reference")
    compare.add_argument("--scale", default="laptop", help="the scale of your report (default: %(default)s)")
    redraw = commands.add_parser("redraw", help="draw the reference again from its stored results")
    redraw.add_argument("--into", type=Path, default="reports/redrawn", help="(default: %(default)s)")
    for command in (compare, redraw):
        command.add_argument(
            "--reference", type=Path, default="reports/reference", help="its folder (default: %(default)s)"
        )
    return parser


def _find_profile(name: str) -> str:
    shipped = WORKFLOW / "profiles" / name.removeprefix("profiles/")
    return str(shipped) if shipped.is_dir() and not Path(name).exists() else name


def _setting(text: str) -> str:
    if not re.match(r"[a-zA-Z]\w+=", text):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not KEY=VALUE with a flat key. Put nested keys in a --configfile, and targets first."
        )
    return text


def _file(path: str) -> str:
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {path}")
    return path
