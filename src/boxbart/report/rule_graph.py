"""The workflow's rule graph, as Snakemake itself reports it."""

import json
import re
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path

from boxbart.study.store import whole

RULE_GRAPH_FILE = "data/rule-graph.json"


def write_rule_graph(snakefile: str, output: str) -> None:
    # The smoke scale has the same rules as the others, and the fewest jobs to plan.
    arguments = [
        "--snakefile",
        str(Path(snakefile).resolve()),
        "--rulegraph",
        "dot",
        "--config",
        "scale=smoke",
        "uci=true",
    ]
    with tempfile.TemporaryDirectory() as empty:
        dot = subprocess.check_output([sys.executable, "-m", "snakemake", *arguments], cwd=empty, text=True)
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = sorted((names[source], names[target]) for source, target in re.findall(r"(\d+) -> (\d+)", dot))
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for source, target in edges:
        sorter.add(target, source)
    with whole(output) as partial:
        partial.write_text(
            json.dumps({"order": list(sorter.static_order()), "edges": edges}), encoding="utf-8"
        )
