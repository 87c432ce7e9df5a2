import numpy as np
import pandas as pd
import pytest

from boxbart.study.errors import StudyError
from boxbart.study.xbart.data import files, user
from boxbart.study.xbart.data.keys import UserTable

ROWS = 30
rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "size": np.where(np.arange(ROWS) == 3, np.nan, rng.uniform(1, 90, ROWS).round(2)),
        "town": rng.choice(["Zürich", "New York, NY", "Oslo"], ROWS),
        "price": rng.uniform(900, 5000, ROWS).round(1),
    }
)
CLEAN = TABLE.to_csv(index=False)


def load(path, **options):
    return user.load("mine", UserTable(**{"path": path, "target": "price"} | options))


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / "t.csv", **options)

    return read


def assert_is_the_table(found):
    assert list(found) == ["y", "x1", "x2"]
    np.testing.assert_array_equal(found[["y", "x1"]], TABLE[["price", "size"]])
    np.testing.assert_array_equal(found["x2"].cat.codes, TABLE["town"].factorize()[0])


def edited(row, column, value):
    table = TABLE.astype(object)
    table.loc[row, column] = value
    return table.to_csv(index=False)


SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "tabs and decimal commas": TABLE.to_csv(index=False, sep="\t", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.assign(price=TABLE["price"].map("{:,.1f}".format)).to_csv(index=False),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n", 5) + "\n,,\n",
    "empty column": CLEAN.replace("\n", ",\n"),
    "title": "The price of houses, 2024\nprice,,\n\n" + CLEAN,
    "padded and re-cased names": CLEAN.replace("size,town,price", " Size , TOWN , PRICE "),
    **{f"missing as {word}": TABLE.to_csv(index=False, na_rep=word) for word in ("NA", "#N/A", "null", "?")},
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_each_way_of_saving_reads_the_same(read, form):
    assert_is_the_table(read(SAVED_AS[form]))


def test_parquet_and_workbooks_read_the_same(tmp_path):
    TABLE.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"notes": ["about the data"]}).to_excel(book, sheet_name="About")
        TABLE.to_excel(book, index=False, startrow=2, startcol=1, na_rep="n/a")
    assert_is_the_table(load(tmp_path / "t.parquet"))
    assert_is_the_table(load(tmp_path / "t.xlsx"))


def test_two_fitting_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE[::-1].to_excel(book, sheet_name="old", index=False)
        TABLE.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(StudyError, match=r"\['old', 'new'\].*`sheet`"):
        load(tmp_path / "t.xlsx")
    assert_is_the_table(load(tmp_path / "t.xlsx", sheet="new"))


def test_decimal_commas_in_every_field_do_not_pass_for_separators(read):
    found = read("a;b;price\n" + "".join(f"{n},5;2,25;{n},75\n" for n in range(ROWS)))
    assert found.iloc[1].tolist() == [1.75, 1.5, 2.25]


def test_a_mark_that_could_be_either_needs_a_choice(read):
    content = "a;price\n" + "".join(f"1.2{n:02};{n}\n" for n in range(ROWS))
    with pytest.raises(StudyError, match=r"'1\.200'.*`decimal`"):
        read(content)
    assert read(content, decimal=".")["x1"][0] == 1.2
    assert read(content, decimal=",")["x1"][0] == 1200
    assert read(content.replace(";", ","))["x1"][0] == 1.2


def test_dates_keep_their_order_and_listed_columns_are_obeyed(read):
    table = TABLE.assign(day=pd.date_range("1970-01-02", periods=ROWS), code=[7, 9] * 15, note="12 kg")
    found = read(table.to_csv(index=False), categorical=["CODE"], drop=["note"])
    assert found["x3"].tolist() == [86400.0 * day for day in range(1, ROWS + 1)]
    assert found["x4"].cat.codes.tolist() == [0, 1] * 15
    assert found.shape[1] == 5


REFUSED = {
    "'12x' in data row 5": edited(4, "size", "12x"),
    "'#DIV/0!' in data row 1": edited(0, "size", "#DIV/0!"),
    "'1e99' in data row 2|'1e\\+99' in data row 2": edited(1, "size", "1e99"),
    "missing in 1 rows, first in data row 8": edited(7, "price", "NA"),
    "'5 kg'.*neither a plain number": TABLE.assign(size="5 kg").to_csv(index=False),
    "'01/02/2024'.*YYYY-MM-DD": TABLE.assign(size="01/02/2024").to_csv(index=False),
    "line 32 does not have the fields": CLEAN + "4.5,Oslo\n",
    "last row has 'Total'": CLEAN + "99,Total,99\n",
    "column 1 has no name": TABLE.to_csv(),
    "2 columns are named 'price'": CLEAN.replace("size", "price"),
    "did you mean 'prices'": CLEAN.replace("price", "prices"),
    "must hold numbers": TABLE.assign(price="high").to_csv(index=False),
    "has 3 rows": TABLE[:3].to_csv(index=False),
    "'name' has 300 categories": "name,price\n" + "".join(f"id{n},{n}\n" for n in range(300)),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_surely_is_refused_with_its_cause(read, message):
    with pytest.raises(StudyError, match=f"tables.mine: .*t.csv: .*(?:{message})"):
        read(REFUSED[message])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(StudyError, match=f"{name}: the file cannot be read"):
        load(tmp_path / name)


def test_limits_are_stated(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", 50)
    with pytest.raises(StudyError, match="50 cells"):
        read(CLEAN)
