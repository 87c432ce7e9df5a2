"""The tutorial's follow-up study, with its files taken from the page."""

import re
import sys

import pandas as pd
import yaml
from workflow.harness import CHECKOUT, Study, results_file

from boxbart.report import parts
from boxbart.report.catalog import ITEMS
from boxbart.report.items import Results

PAGE = (CHECKOUT / "docs/tutorial-study.md").read_text(encoding="utf-8")
FILES = ("follow_up.py", "items.txt", "config/config.yaml", "Snakefile")
# One design for each kind of addition, cut to a few seconds.
FEWER = {
    "boa_penalties_k2": {"skip": [{"pressure": [5, 6, 7, 8, 10, 12, 16, 20]}]},
    "boa_selection": {"skip": [{"metric": "bic"}, {"selection": "truncation"}, {"pressure": [5, 7, 10]}]},
    "boa_linkage": {"skip": [{"problem": ["trap", "nk"]}]},
    "user_problems": {"override": {"max_evaluations": 1000}},
    "xbart2019_accuracy": {"override": {"method": "$regressors", "function": "max"}},
}


def follow_the_tutorial(folder):
    study = Study(folder)
    (folder / "config").mkdir()
    texts = dict(zip(FILES, re.findall(r"```(?:python|text|yaml)\n(.*?)```", PAGE, re.DOTALL), strict=True))
    texts["config/config.yaml"] += yaml.safe_dump({"designs": FEWER})
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    targets = ["mean-accuracy.csv", "reports/smoke/tables/user-problems.csv", *map(results_file, FEWER)]
    quickly = ["--scheduler", "greedy", "--force-use-threads"]
    study.call([sys.executable, "-m", "snakemake", *targets, "--cores", "1", *quickly])
    return study


def made(study, name):
    """A figure or table of the BOA runs. Making it here saves a job's start-up."""
    item = ITEMS[name]
    designs = {design: (str(study.folder / results_file(design)), "boa_runs") for design in item.needs}
    published = [str(CHECKOUT / f"data/published/{table}.csv") for table in item.published]
    return parts.make(item, Results(designs, published))[0]


def legend(figure):
    return {text.get_text() for text in figure.legends[0].get_texts()}


def test_the_tutorial_puts_each_addition_beside_the_papers_methods(tmp_path):
    study = follow_the_tutorial(tmp_path / "follow up")
    assert {"most_copies", "s-penalty"} <= legend(made(study, "boa-fig10"))
    assert {"ranking, K2", "tournament, K2"} <= legend(made(study, "boa-fig6"))

    family = made(study, "boa-linkage").set_index(["problem", "penalty"]).loc["hidden_blocks, l = 18"]
    assert family.loc[["most_copies", "s-penalty"], "MSA"].between(0.3, 1).all()

    found = pd.read_csv(study.folder / "reports/smoke/tables/user-problems.csv")
    assert set(found["problem"]) == {"knapsack", "hidden_blocks", "trap-5 (built in)"}
    knapsack = found[found["problem"] == "knapsack"]
    assert {"BOA", "hill climber", "annealer", "(1+1) EA"} <= set(knapsack["optimizer"])
    assert (knapsack["best fitness"] > 400).all()

    regressions = study.rows("xbart2019_accuracy")
    assert set(regressions["method"]) == {"ridge"}
    assert (regressions["rmse"] > 0).all()

    own = pd.read_csv(study.folder / "mean-accuracy.csv").groupby("penalty")["msa"].mean()
    assert own["most_copies"] > own["standard"]
