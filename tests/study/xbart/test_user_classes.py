"""A user's table whose target is a class, from its file to the report's table."""

import numpy as np
import pandas as pd
import pytest

from boxbart.cli import WORKFLOW
from boxbart.report.xbart import user_tables
from boxbart.study import designs
from boxbart.study.config import load_config
from boxbart.study.errors import StudyError
from boxbart.study.registry import EXPERIMENTS
from boxbart.study.xbart import classes, methods
from boxbart.study.xbart.data import prepared, user
from boxbart.study.xbart.data.keys import UserTable
from boxbart.study.xbart.real import random_split
from boxbart.xbart._classes import MAX_CLASSES

DESIGN = "xbart_user_classes"


@pytest.fixture(autouse=True)
def patients(tmp_path, monkeypatch):
    """`outcome` has three classes and a fourth of one row. The other targets have two."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"dose": rng.normal(size=240).round(2), "ward": rng.choice([*"abc"], 240)})
    well = table["dose"] > 0
    outcome = np.where(table["ward"] == "a", "moved", np.where(well, "well", "ill"))
    outcome[7] = "lost"
    table["dose"] = table["dose"].mask(table.index % 40 == 0)
    targets = {
        "outcome": outcome,
        "word": well.map({True: "yes", False: "no"}),
        "flag": well,
        "bit": 1 * well,
    }
    for name, target in targets.items():
        table.assign(y=target).to_csv(f"{name}.csv", index=False)


def entry(name, **keys):
    return {"path": f"{name}.csv", "target": "y", **keys}


def config(**changes):
    tables = {"outcome": entry("outcome"), "word": entry("word"), "bit": entry("bit")}
    return load_config(WORKFLOW / "config", {"scale": "smoke", "tables": tables, **changes})


def test_each_table_goes_to_the_methods_for_its_target(caplog):
    assert {cell.data for cell in designs.cells(config(), DESIGN)} == {"outcome", "word"}
    assert {cell.data for cell in designs.cells(config(), "xbart_user_tables")} == {"bit"}
    assert "List it under `categorical`" in caplog.text


def test_words_booleans_and_numbers_called_categories_are_the_same_classes():
    entries = entry("word"), entry("flag"), entry("bit", categorical=["y"])
    (summary,) = {user.summarise("mine", UserTable(**one)) for one in entries}
    assert summary.classes == 2


def test_every_classifier_learns_each_table_and_is_shown():
    rows, given = [], config()
    cells = designs.cells(given, DESIGN)
    shipped = filter(methods.classifies, methods.names())
    assert {cell.estimator for cell in cells} == {
        name for name in shipped if not methods.missing_library(name)
    }
    for cell in cells:
        user.prepare(cell.data, given.tables[cell.data], cell.content, *cell.input_files())
        (row,) = classes.accuracy(cell, cell.problem_settings() | {"seed": 1}, seed=2**62)
        assert row.keys() == EXPERIMENTS["xbart_classes"].results.keys()
        rows.append(cell.columns() | row | {"replicate": 0, "unit": str(len(rows))})
    table, _ = user_tables.classes.make({DESIGN: pd.DataFrame(rows)})
    assert len(table) == len(cells)
    assert dict(zip(table["data"], table["classes"], strict=True)) == {"outcome": 4, "word": 2}
    assert (table["accuracy"] > 0.7).all()  # The smoke scale's network stops very early.
    assert (table["log loss"] < np.log(table["classes"])).all()
    assert (table.loc[table["method"].str.contains("BART"), "log loss"] < 0.2).all()


def test_every_split_trains_on_every_class():
    table = prepared.assemble(pd.Series([*"abbccc", *"d" * 18]), [pd.Series(range(24))], has_classes=True)
    for seed in range(30):
        split = random_split(table, seed, kept_of_each_class=2)
        assert (np.bincount(split.y_train) >= [1, 2, 2, 2]).all()
        assert sorted([*split.x_train.ravel(), *split.x_test.ravel()]) == list(range(24))
        assert len(split.y_test) == 4


@pytest.mark.parametrize(
    ("design", "shared", "message"),
    [
        (DESIGN, {"method": "xbart_default"}, "is not one of the shipped classifiers"),
        (DESIGN, {"data": "bit"}, "the target of 'bit' is a number"),
        ("xbart_user_tables", {"method": "bart_classifier"}, "is not a regressor"),
        ("xbart_user_tables", {"data": "$tables"}, "the target of 'outcome' is a class"),
    ],
)
def test_a_method_and_a_target_of_different_kinds_are_refused(design, shared, message):
    with pytest.raises(StudyError, match=message):
        designs.cells(config(designs={design: {"shared": shared}}), design)


def test_the_limit_on_classes_is_the_classifiers():
    assert user.MAX_CLASSES == MAX_CLASSES
