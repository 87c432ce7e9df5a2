import inspect
import os
from pathlib import Path

import pandas as pd
import pytest

from boxbart.report import latex, tables
from boxbart.report.items import Results
from boxbart.report.tables_read import how_read
from boxbart.study.errors import StudyError
from boxbart.study.xbart.data import prepared, user
from boxbart.study.xbart.data.keys import UserTable
from boxbart.tables import read_table_and_notes

SAMPLES = Path(__file__).parents[2] / "tables/samples"
CLEAN = (SAMPLES / "clean.csv").read_text(encoding="utf-8")
TABLE = pd.read_csv(SAMPLES / "clean.csv")
CONTENT = "8e9ecdf24b11e7d2"  # Stored results are seeded from it.


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, **keys):
    Path("t.csv").write_text(content, encoding="utf-8")
    return UserTable(path="t.csv", target="price", **keys)


def test_the_config_s_keys_are_the_reader_s():
    assert list(UserTable.model_fields) == list(inspect.signature(read_table_and_notes).parameters)


@pytest.mark.parametrize("name", ["clean", "unlabelled-sum", "european-dates", "identifier"])
def test_a_table_is_known_by_its_values_alone(name):
    table = UserTable(path=SAMPLES / f"{name}.csv", target="price")
    assert user.summarise("mine", table) == (CONTENT, 30, 4, 0)
    user.prepare("mine", table, CONTENT, "out.parquet")
    values = prepared.read("out.parquet")
    assert values.iloc[0].tolist() == [62000, pd.Timestamp("2023-01-17").timestamp(), -6, 2.11, "c0"]


def test_a_later_start_reads_the_table_only_if_something_changed(monkeypatch):
    reads, load = [], user.load
    monkeypatch.setattr(user, "load", lambda *arguments: reads.append(1) or load(*arguments))

    def start(table):
        user._recalled.cache_clear()
        return user.summarise("mine", table).content, len(reads)

    table = saved(CLEAN)
    assert start(table) == start(table) == (CONTENT, 1)
    assert start(table.model_copy(update={"footer": 0})) == (CONTENT, 2)
    monkeypatch.setattr(user, "_code", lambda: "another reader")
    assert start(table) == (CONTENT, 3)
    Path(user.notes_file("mine", table)).write_text("{")
    assert start(table) == (CONTENT, 4)
    before = table.path.stat()
    saved(CLEAN.replace("62000", "63000"))
    os.utime(table.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start(table)[0] != CONTENT


def test_a_table_that_changes_during_the_run_is_refused():
    with pytest.raises(StudyError, match="changed during the run"):
        user.prepare("mine", saved(CLEAN.replace("62000", "63000")), CONTENT, "out.parquet")


REFUSED = {
    "'12x' in row 2": CLEAN.replace("2.11", "12x"),
    "'rate' reaches 1e\\+99": CLEAN.replace("2.11", "1e99"),
    "repeat too seldom": TABLE.assign(price=["high"] * 28 + ["low"] * 2).to_csv(index=False),
    "needs 4 rows a class": TABLE.assign(price=[*"abcdefghij"] * 3).to_csv(index=False),
    "has 101 labels": "x,price\n" + "".join(f"{n % 7},t{n % 101}\n" for n in range(900)),
    "is constant": TABLE.assign(price=1).to_csv(index=False),
    "has 3 rows": TABLE[:3].to_csv(index=False),
    "'town' has 300 categories": "town,price\n" + "".join(f"t{n % 300},{n}\n" for n in range(900)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_compared_is_refused_with_its_cause(message):
    with pytest.raises(StudyError, match=f"tables.mine: t.csv: .*{message}"):
        user.summarise("mine", saved(REFUSED[message]))


def test_the_report_shows_how_a_table_was_read_with_its_names_as_text():
    table = saved(CLEAN.replace("rate", "=rate_%") + ",,,,1778600\n", drop=["town"])
    shown, caption = how_read.make(Results({}, table_notes={"mine": user.notes_file("mine", table)}))
    assert dict(zip(shown["name"], shown["read as"], strict=True)) == {
        "t.csv": "text",
        "row 32": "left out",
        "sold": "dates",
        "Höhe": "numbers",
        "=rate_%": "numbers",
        "town": "left out",
        "price": "numbers",
    }
    assert "4 used and 1 left out" in caption
    assert ",'=rate_%," in tables.to_csv(shown)
    assert r"=rate\_\%" in latex.to_latex(tables.displayed(shown), caption)
