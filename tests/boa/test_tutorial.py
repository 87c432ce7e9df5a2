import re
from pathlib import Path

import matplotlib
import networkx as nx
from matplotlib import pyplot as plt

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial-boa.md"


def test_the_tutorial_runs_and_finds_the_hidden_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        exec(block, names)
    plt.close("all")
    found = nx.connected_components(names["result"].linkage.to_networkx())
    assert set(map(frozenset, found)) == set(map(frozenset, names["groups"].tolist()))
    assert (tmp_path / "linkage.png").stat().st_size
