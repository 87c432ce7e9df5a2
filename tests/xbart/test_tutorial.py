"""The tutorial's code runs, and finds what its data was built to show."""

import re
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial-xbart.md"


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        exec(block, names)
    assert names["quick"].score(names["test"], names["true_rent"][2500:]) > 0.98
    assert names["coverage"] == pytest.approx(0.95, abs=0.03)
    assert names["widths"].iloc[2] > 1.8 * names["widths"].iloc[0]
    assert names["lift_interval"] == pytest.approx(150, abs=40)
    assert list(names["model"].inclusion_probabilities_ > 0.5) == [True] * 4 + [False]
    assert (names["restored"].predict(names["test"]) == names["model"].predict(names["test"])).all()
