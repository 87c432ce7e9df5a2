"""The reference report: a run's rows and outline, from which everything else in it can be redrawn."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from boxbart.report.catalog import ITEMS
from boxbart.report.items import Results
from boxbart.report.page import assemble
from boxbart.report.render import join_scorecards, render, write_text
from boxbart.study.carry import OUTLINE_FILE
from boxbart.study.errors import StudyError


def publish(outline: dict[str, Any], data_files: Sequence[str], published: Path, folder: Path) -> None:
    """Replace the reference in `folder`, once the new one is whole."""
    outline = outline | {"commit": _commit(published)}
    for item in (item for section in outline["sections"] for item in section["contents"]):
        # The snapshot is committed, and SVGs would add a quarter to its size.
        item["links"] = [link for link in item["links"] if not link.endswith(".svg")]
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        (draft / "data").mkdir(parents=True)
        for file in data_files:
            shutil.copy(file, draft / "data")
        write_text(draft / OUTLINE_FILE, json.dumps(outline, indent=1, ensure_ascii=False) + "\n")
        redraw(draft, published, draft)
        if folder.exists():
            folder.rename(Path(scratch, "replaced"))
        draft.rename(folder)


def redraw(source: Path, published: Path, folder: Path) -> None:
    """Render a reference's figures, tables and page into `folder` with today's code, running no experiment."""
    if not (source / OUTLINE_FILE).is_file():
        raise StudyError(f"{source} is not a reference report: it has no {OUTLINE_FILE}.")
    outline = json.loads((source / OUTLINE_FILE).read_text(encoding="utf-8"))
    if folder.resolve() != source.resolve():
        shutil.copytree(source / "data", folder / "data", dirs_exist_ok=True)
    designs = {
        design["name"]: (str(source / "data" / f"{design['name']}.parquet"), design["experiment"])
        for design in outline["designs"]
    }
    added = {design["name"]: design.get("added", []) for design in outline["designs"]}
    results = Results(designs, [str(file) for file in published.glob("*.csv")], added)
    items = [item for section in outline["sections"] for item in section["contents"] if item["entry"]]
    with tempfile.TemporaryDirectory() as entries:
        for item in items:
            item["entry"] = str(Path(entries, item["name"]))
            outputs = {Path(link).suffix[1:]: str(folder / link) for link in item["links"]}
            function = ITEMS[item["name"]].function
            render(
                function, results, outline["scale"], item["scale_note"], outputs | {"entry": item["entry"]}
            )
        assemble(outline, str(folder / "index.html"))
    scores = [str(folder / item["links"][0]) for item in items if item["kind"] == "scores"]
    join_scorecards(scores, str(folder / "scorecard.csv"))


def _commit(checkout: Path) -> str:
    described = subprocess.run(
        ["git", "describe", "--always", "--abbrev=12"], cwd=checkout, capture_output=True, text=True
    )
    if described.returncode:
        raise StudyError(f"A reference records its commit, so it needs a git checkout: {described.stderr}")
    changes = subprocess.check_output(
        ["git", "status", "--porcelain", "--", ":/", ":/!reports"], cwd=checkout
    )
    return described.stdout.strip() + (", with changes" if changes else "")
