"""Assemble the rendered items into one self-contained page."""

import base64
import json
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from boxbart.report.render import write_text
from boxbart.report.rule_graph import RULE_GRAPH_FILE
from boxbart.study import scorecard, store

_PROVENANCE = ["unit", "machine", "unit_seconds", "carried_from"]


def assemble(outline: dict[str, Any], output: str) -> None:
    folder = Path(output).parent
    for section in outline["sections"]:
        for item in section["contents"]:
            item |= _load(item, folder)
        for kind in ("claims", "scores"):
            section[kind] = [
                row for item in section["contents"] if item["kind"] == kind for row in item["records"]
            ]
            section[f"{kind}_tally"] = Counter(row["verdict"] for row in section[kind])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("boxbart.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        outline | _compute_used(outline["designs"], folder),
        rule_graph=json.loads((folder / RULE_GRAPH_FILE).read_text(encoding="utf-8")),
        tolerances=scorecard.TOLERANCES,
        version=version("boxbart"),
    )
    write_text(output, page)


def _load(item: dict[str, Any], folder: Path) -> dict[str, Any]:
    if item["entry"] is None:
        return {}
    loaded = json.loads(Path(item["entry"]).read_text(encoding="utf-8"))
    if item["kind"] == "figure":
        loaded["image"] = base64.b64encode((folder / "figures" / f"{item['name']}.png").read_bytes()).decode()
    elif item["kind"] != "table":
        loaded["records"] = [dict(zip(loaded["columns"], row, strict=True)) for row in loaded["rows"]]
    return loaded


def _compute_used(designs: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    per_design = []
    for design in designs:
        rows = store.read(folder / "data" / f"{design['name']}.parquet", design["experiment"])
        units = rows.to_pandas().reindex(columns=_PROVENANCE).drop_duplicates("unit")
        design |= {"units": len(units), "minutes": units["unit_seconds"].sum() / 60}
        per_design.append(units)
    distinct = pd.concat(per_design).drop_duplicates("unit")
    return {
        "minutes": distinct["unit_seconds"].sum() / 60,
        "machines": sorted(set(distinct["machine"])),
        "carried": distinct["carried_from"].value_counts().to_dict(),
    }
