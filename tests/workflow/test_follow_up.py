"""The tutorial's follow-up study, with its files taken from the page."""

import re
import sys

import pandas as pd
import pytest
import yaml
from workflow.harness import CHECKOUT, Study

PAGE = (CHECKOUT / "docs/tutorial-study.md").read_text(encoding="utf-8")
FILES = ("follow_up.py", "items.txt", "config/config.yaml", "Snakefile")
# One design for each kind of addition, cut to a few seconds.
FEWER = {
    "boa_penalties_k2": {"skip": [{"pressure": [5, 6, 7, 8, 10, 12, 16, 20]}]},
    "boa_selection": {"skip": [{"metric": "bic"}, {"selection": "truncation"}, {"pressure": [5, 7, 10]}]},
    "boa_linkage": {"skip": [{"problem": "nk"}]},
    "user_problems": {"override": {"max_evaluations": 1000}},
    "xbart2019_accuracy": {"grids": [{}], "override": {"method": "$regressors", "function": "max"}},
}
TARGETS = ["figures/boa-fig6.svg", "figures/boa-fig10.svg", "tables/boa-linkage.csv", "my_problems.html"]


@pytest.fixture
def study(tmp_path):
    study = Study(tmp_path / "follow up")
    (study.folder / "config").mkdir()
    texts = dict(zip(FILES, re.findall(r"```(?:python|text|yaml)\n(.*?)```", PAGE, re.DOTALL), strict=True))
    texts["config/config.yaml"] += yaml.safe_dump({"designs": FEWER})
    for name, text in texts.items():
        (study.folder / name).write_text(text, encoding="utf-8")
    study.call(
        [
            *(sys.executable, "-m", "snakemake", "mean-accuracy.csv"),
            "data/results/smoke/xbart2019_accuracy/rows.parquet",
            *(f"reports/smoke/{target}" for target in TARGETS),
            *("--cores", "1", "--scheduler", "greedy"),
        ]
    )
    return study


def report(study, name):
    return (study.folder / "reports/smoke" / name).read_text(encoding="utf-8")


def test_the_tutorial_puts_each_addition_beside_the_papers_methods(study):
    # An SVG names its text in comments.
    for figure, labels in {
        "fig6": ["ranking, K2", "tournament, K2"],
        "fig10": ["most_copies", "c = s"],
    }.items():
        assert all(label in report(study, f"figures/boa-{figure}.svg") for label in labels)

    linkage = pd.read_csv(study.folder / "reports/smoke/tables/boa-linkage.csv")
    family = linkage[linkage["problem"].str.startswith("hidden_blocks")].set_index("penalty")
    assert family.loc[["most_copies", "c = s"], "MSA"].between(0.3, 1).all()

    found = pd.read_csv(study.folder / "reports/smoke/tables/user-problems.csv")
    assert set(found["problem"]) == {"knapsack", "hidden_blocks", "trap-5 (built in)"}
    knapsack = found[found["problem"] == "knapsack"]
    assert {"BOA", "hill climber", "annealer", "(1+1) EA"} <= set(knapsack["optimizer"])
    assert (knapsack["best fitness"] > 400).all()
    assert "whether BOA is the right tool" in report(study, "my_problems.html")

    regressions = study.rows("xbart2019_accuracy")
    assert set(regressions["method"]) == {"ridge"}
    assert (regressions["rmse"] > 0).all()

    own = pd.read_csv(study.folder / "mean-accuracy.csv").groupby("penalty")["msa"].mean()
    assert own["most_copies"] > own["standard"]

    code = study.folder / "follow_up.py"
    code.write_text(code.read_text(encoding="utf-8").replace("def ranking(", "def ranked("), encoding="utf-8")
    printed = study.run("--dry-run", fails=True)
    assert "selections.ranking: cannot load 'follow_up:ranking'" in printed
    assert "Traceback" not in printed
