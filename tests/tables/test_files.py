import gzip
import io
import logging
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from boxbart.tables import TableError, _cells, _files, read_table

SAMPLES = Path(__file__).parent / "samples"
TABLE = pd.read_csv(SAMPLES / "clean.csv", parse_dates=["sold"], dtype={"town": "category"})
TABLE = TABLE.astype({"Höhe": float, "price": float})
CLEAN = (SAMPLES / "clean.csv").read_text(encoding="utf-8")
HEADER, *LINES = CLEAN.splitlines()


def assert_same(found, expected=TABLE):
    assert_frame_equal(found, expected.reset_index(drop=True), check_dtype=False, check_categorical=False)
    assert [dtype.kind for dtype in found.dtypes] == [dtype.kind for dtype in expected.dtypes]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("clean", ""),
        ("unlabelled-sum", "row 32: left out"),
        ("labelled-sum", "row 32: left out"),
        ("identifier", "column 'ref': left out"),
        ("unnamed-index", "column 'column 1': left out"),
        ("us-dates", ""),
        ("european-dates", ""),
        ("percent-and-currency", ""),
    ],
)
def test_the_samples_read_as_the_clean_one_and_losses_are_warned_of(name, said, caplog):
    with caplog.at_level(logging.WARNING):
        assert_same(read_table(SAMPLES / f"{name}.csv", target="price"))
    assert said in caplog.text
    assert len(caplog.records) == bool(said)


def test_the_other_samples():
    numbers = TABLE[["Höhe", "rate", "price"]]
    assert_same(read_table(SAMPLES / "windows-1252.csv", "Höhe"), numbers)
    assert_same(read_table(SAMPLES / "minus-sign.csv", "price"), numbers.rename(columns={"Höhe": "height"}))
    assert read_table(SAMPLES / "commas-in-names.csv", "price").iloc[0].to_dict() == {
        "height, m": -5.5,
        "rate, %": 2.11,
        "price": 62000,
    }
    codes = read_table(SAMPLES / "codes.csv", "price", categorical=["town"])["town"]
    assert codes.tolist() == pd.read_csv(SAMPLES / "codes.csv", dtype=str)["town"].tolist()
    months = read_table(SAMPLES / "months.csv", "price")["sold"]
    assert months.tolist() == pd.date_range("2021-01", periods=30, freq="MS").tolist()
    assert_same(read_table(SAMPLES / "missing-targets.csv", "price"), TABLE[3:])


NAMED_ROWS = TABLE.set_axis([str(n + 1) for n in range(len(TABLE))])
SAVED_AS = {
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal commas": TABLE.to_csv(index=False, sep="\t", decimal=","),
    "bars": TABLE.to_csv(index=False, sep="|"),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.assign(price=TABLE["price"].map("{:,.0f}".format)).to_csv(index=False),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n", 5) + "\n,,\n",
    "empty column": CLEAN.replace("\n", ",\n"),
    "a separator after the header alone": CLEAN.replace("\n", ",\n", 1),
    "a separator after the rows alone": HEADER + "\n" + ",\n".join(LINES) + ",\n",
    "title": "The price of houses, 2024\nprice,,\n\n" + CLEAN,
    "details that name the target": "sep=,\nTarget,price\n" + CLEAN,
    "group names": "Details,Values,,,\n" + CLEAN,
    "units": CLEAN.replace("\n", "\n,m,%,,EUR\n", 1),
    "spaces after separators": TABLE.to_csv(index=False, quoting=1).replace(",", ", "),
    "padded names and a target in capitals": CLEAN.replace("town,price", " town , PRICE "),
    "joined files": "\n".join([HEADER, *LINES[:9], HEADER, *LINES[9:]]),
    "pandas": TABLE.to_csv(),
    "pandas, filtered and shuffled": TABLE.set_axis(np.random.default_rng(0).permutation(90)[:30]).to_csv(),
    "pandas, concatenated": TABLE.set_axis([*range(15)] * 2).to_csv(),
    "pandas, twice": TABLE.reset_index(names="Unnamed: 0").to_csv(),
    "R's write.csv": NAMED_ROWS.to_csv(quoting=2),
    "R's write.csv2": NAMED_ROWS.to_csv(quoting=2, sep=";", decimal=","),
    "R's write.table": NAMED_ROWS.to_csv(quoting=2, sep=" ", index_label=False),
    "R's row names": TABLE.set_axis([f"House {chr(65 + n)}" for n in range(30)]).to_csv(),
    "NumPy's comment sign": "# " + CLEAN,
    "a comment": CLEAN.replace("2023-02-13", "# checked so far\n2023-02-13"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEADER, "---,---,---,---,---", *LINES]
    ),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_each_way_of_saving_reads_the_same(read, form):
    assert_same(read(SAVED_AS[form]))


@pytest.mark.parametrize("form", ["semicolons and decimal commas", "title", "pandas", "R's write.table"])
def test_a_table_needs_no_target(read, form):
    assert_same(read(SAVED_AS[form], target=None))


def test_a_first_row_of_data_is_not_taken_for_names(read):
    with pytest.raises(TableError, match="Put a header"):
        read("1.5,2\n3,4\n", target=None)


def test_keys_name_an_unusual_encoding_and_delimiter(read):
    content = CLEAN.replace(",", "~").replace("Höhe", "высота").replace("price", "цена").encode("cp1251")
    with pytest.raises(TableError, match="`delimiter` or `encoding`"):
        read(content, "цена")
    assert list(read(content, "цена", encoding="cp1251", delimiter="~"))[1::3] == ["высота", "цена"]


def test_compressed_files(read):
    assert_same(read(gzip.compress(CLEAN.encode()), name="t.csv.gz"))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner/t.xlsx", workbook(data=ROWS))
        archive.writestr("__MACOSX/inner/._t.xlsx", "")
    assert_same(read(buffer.getvalue(), name="t.zip"))


def test_a_field_may_hold_a_line_break(read):
    assert read(CLEAN.replace("Brill", '"Brill,\nBucks"'))["town"][0] == "Brill, Bucks"


def test_parquet_keeps_its_types(read):
    assert_same(read(TABLE.to_parquet(), name="t.parquet"))
    assert_same(read(TABLE.set_index("sold").to_parquet(), name="t.parquet"))
    typed = TABLE.assign(
        sold=TABLE["sold"].dt.date,
        grade=pd.Categorical(["low", "high"] * 15, ["low", "high"], ordered=True),
        stamp=1_700_000_000_000_000_000 + np.arange(30) % 7,
        count=pd.array([1, None, 3] * 10, "Int64"),
        zone=[7, 9] * 15,
        wait=pd.to_timedelta(range(30), "h"),
    )
    found = read(typed.to_parquet(), name="t.parquet", categorical="zone")
    assert_same(found[list(TABLE)])
    assert_frame_equal(found[["grade", "stamp", "wait"]], typed[["grade", "stamp", "wait"]])
    np.testing.assert_array_equal(found["count"][:3], [1, np.nan, 3])
    assert found["zone"].tolist() == ["7", "9"] * 15


def test_the_sheet_is_the_one_with_the_table(read):
    sheets = {
        "about": [["Notes on the data"]],
        "columns": [["name", "meaning"], ["price", "in euros"], ["town", "where"], ["rate", "interest"]],
        "data": [["Houses"], [], *([None, *row] for row in ROWS)],
    }
    assert_same(read(workbook(**sheets), name="t.xlsx"))
    with pytest.raises(TableError, match=r"\['old', 'new'\].*`sheet`"):
        read(both := workbook(old=ROWS[:9], new=ROWS), name="t.xlsx")
    assert_same(read(both, name="t.xlsx", sheet="new"))


def test_merged_cells_hold_for_each_of_their_rows(read):
    table = TABLE.sort_values("town")
    table.set_index(["town", "sold"]).to_excel(buffer := io.BytesIO(), startrow=2, startcol=1)
    assert_same(read(buffer.getvalue(), name="t.xlsx")[list(TABLE)], table)


def test_a_workbook_s_cells_keep_their_meaning(read):
    rows = [
        ["day", "start", "took", "size", "code", "price"],
        [date(2024, 2, 1), time(9, 30), timedelta(hours=26, minutes=5), 1.234, 10, 1],
        ["13/02/2024", time(17, 0, 30), timedelta(minutes=45), "2,5", 20, 5],
        [datetime(2024, 2, 3, 12), time(0, 0), timedelta(days=3), "1.234,5", "10", 2],
    ]
    found = read(workbook(data=rows), name="t.xlsx", categorical=["code"])
    assert found["day"].tolist() == [datetime(2024, 2, 1), datetime(2024, 2, 13), datetime(2024, 2, 3, 12)]
    assert found["start"].dt.total_seconds().tolist() == [34200, 61230, 0]
    assert found["took"].dt.total_seconds().tolist() == [93900, 2700, 259200]
    assert found["size"].tolist() == [1.234, 2.5, 1234.5]
    assert found["code"].tolist() == ["10", "20", "10"]


def test_repeated_and_missing_names_are_made_distinct(read):
    content = "a,a,,a,price\n1,2,3.5,4,5\n2,1,1.5,3,8\n"
    assert list(read(content)) == ["a", "a (2)", "column 3", "a (3)", "price"]
    assert list(read(content, drop=["column 1", "a (3)"])) == ["a (2)", "column 3", "price"]


REFUSED = {
    "row 32 does not have the 5 fields": CLEAN + "2023-11-01,4,2.5\n",
    "row 2 does not have the 5 fields": CLEAN.replace("2.11", "2,11"),
    "row 2 opens a quote": CLEAN.replace("Brill", '"Brill', 1),
    "row 4 opens a quote": CLEAN.replace("Ashby", '"Ashby', 2),
    "2 columns are named 'price'": CLEAN.replace("rate", "price"),
    "did you mean 'prices'": CLEAN.replace("price", "prices"),
    "no row below the header": HEADER,
    "the file is empty": "",
    "no predictor is left; column 'id'": "id,price\n1,5\n2,9\n3,4\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_broken_file_is_refused_with_its_cause(read, message):
    with pytest.raises(TableError, match=f"t.csv: .*{message}"):
        read(REFUSED[message])


@pytest.mark.parametrize(
    "keys",
    [{"encoding": "klingon"}, {"encoding": "ascii"}, {"delimiter": "::"}, {"decimal": ";"}, {"footer": -1}],
)
def test_a_wrong_key_is_named(read, keys):
    with pytest.raises(TableError, match=next(iter(keys))):
        read(CLEAN, **keys)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.zip", "t.csv.gz"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(TableError, match=f"{name}: the file cannot be read"):
        read(CLEAN, name=name)


def test_limits_are_stated(read, monkeypatch):
    monkeypatch.setattr(_cells, "MAX_CELLS", 50)
    with pytest.raises(TableError, match="50 cells"):
        read(CLEAN)
    monkeypatch.setattr(_files, "MAX_BYTES", 900)
    with pytest.raises(TableError, match="900 bytes"):
        read(gzip.compress(CLEAN.encode()), name="t.csv.gz")


def test_the_estimators_take_the_table_as_it_comes():
    from boxbart.xbart import XBARTRegressor

    table = read_table(SAMPLES / "european-dates.csv", target="price")
    y = table.pop("price")
    model = XBARTRegressor(random_state=0).fit(table, y)
    np.testing.assert_array_equal(model.predict(read_table(SAMPLES / "us-dates.csv")), model.predict(table))
