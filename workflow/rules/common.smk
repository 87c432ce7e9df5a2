import re
import sys
from pathlib import Path

from boxbart.report.layout import Layout
from boxbart.study.errors import StudyError
from boxbart.study.plan import Plan

# The workflow's own files; results go to the working directory.
ROOT = Path(workflow.basedir)

try:
    PLAN = Plan.load(ROOT / "config", config)
except StudyError as error:
    sys.exit(str(error))

SCALE = PLAN.config.scale
LAYOUT = Layout(PLAN, ROOT / "data" / "published")
REPORT = LAYOUT.folder


def any_of(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    design=any_of(PLAN.units),
