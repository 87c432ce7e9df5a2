"""Assemble the rendered items into one self-contained page."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from boxbart.report import labels, summary, tables
from boxbart.report.papers import PAPERS
from boxbart.report.render import write_text
from boxbart.report.rule_graph import RULE_GRAPH_FILE
from boxbart.study import scorecard, store

_PROVENANCE = ["unit", "machine", "unit_seconds", "carried_from"]


def assemble(outline: dict[str, Any], output: str) -> None:
    folder = Path(output).parent
    items = [item | _load(item) for section in outline["sections"] for item in section["contents"]]
    loaded = {item["name"]: item for item in items}
    sections = [
        section | {"contents": [loaded[item["name"]] for item in section["contents"]]}
        for section in outline["sections"]
    ]
    records = {
        kind: [row for item in items if item["kind"] == kind for row in item["records"]]
        for kind in ("claims", "scores", "findings")
    }
    diagnoses = [row for item in items if item["name"].endswith("-diagnosis") for row in item["records"]]
    summary.link_diagnoses(records["scores"], diagnoses)
    papers = [paper.name for paper in PAPERS.values()]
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
        sections=sections,
        items=items,
        cards=summary.cards(records, outline["scale"]),
        own_findings=[row for row in records["findings"] if row["topic"] not in papers],
        scores=records["scores"],
        tolerances={labels.cell("quantity", name): rule for name, rule in scorecard.TOLERANCES.items()},
        dash=tables.DASH,
        # Only a reference has a commit, and its place is in the checkout.
        beside_code="commit" in outline or (folder / "../../src/boxbart").is_dir(),
        version=version("boxbart"),
    )
    write_text(output, page)


def _load(item: dict[str, Any]) -> dict[str, Any]:
    """The item's entry. Its `records` are its rows by column, each with the anchor that it has on the page."""
    loaded = json.loads(Path(item["entry"]).read_text(encoding="utf-8")) if item["entry"] else {}
    records = [
        dict(zip(loaded["columns"], row, strict=True)) | {"anchor": f"{item['name']}-{number}"}
        for number, row in enumerate(loaded.get("rows", []), start=1)
    ]
    return loaded | {"records": records}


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
