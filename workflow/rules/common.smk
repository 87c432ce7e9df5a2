import re
import sys
from pathlib import Path

from boxbart.report.layout import Layout
from boxbart.study import workdir
from boxbart.study.errors import StudyError
from boxbart.study.interpreter import shell_safe_executable
from boxbart.study.plan import Plan
from boxbart.study.resources import needs
from boxbart.study.xbart.data import uci_sets
from boxbart.study.xbart.presets import check_presets

sys.executable = shell_safe_executable()


def or_exit(function, *arguments):
    """Show a fault that the user can put right as a message, without a traceback."""
    try:
        return function(*arguments)
    except StudyError as error:
        sys.exit(str(error))


# The workflow's own files; results go to the working folder. In a checkout, relative paths survive a move.
ROOT = Path() if Path(workflow.basedir).samefile(".") else Path(workflow.basedir)
PLAN = or_exit(Plan.load, ROOT / "config", config)
or_exit(check_presets, PLAN.config, config)
SCALE = PLAN.config.scale
LAYOUT = Layout(PLAN, ROOT / "data" / "published")
REPORT = LAYOUT.folder
RECORDS = workdir.records_marker()
# Megabytes of memory for each megabyte of results: a file holds a run's settings once, and a frame on every row.
EXPANSION = 100


def any_of(names):
    return "|".join(map(re.escape, names))


def batch_of(wildcards):
    if "batch" in wildcards.keys():
        return PLAN.batches[wildcards.batch]
    return or_exit(PLAN.alone, wildcards.unit)


def uci_files(wildcards):
    if PLAN.config.uci_folder is None:
        return [uci_sets.DOWNLOAD_FILE.format(name=wildcards.name)]
    return uci_sets.files_in(PLAN.config.uci_folder, wildcards.name)


def user_table(wildcards):
    from boxbart.study.xbart.data.user import summarise

    tables = PLAN.config.tables.items()
    return next(named for named in tables if summarise(*named).content == wildcards.content)


wildcard_constraints:
    design=any_of(PLAN.units),


onstart:
    or_exit(workdir.claim)
