import numpy as np
import pandas as pd
import pytest

from boxbart.tables import TableError

NAN = np.nan


@pytest.fixture
def column(read):
    """Read these cells as a column. None if it is left out."""

    def column(cells, name="x", sep=";", **keys):
        rng = np.random.default_rng(0)
        others = {"size": rng.integers(99, size=len(cells)), "price": rng.integers(999, size=len(cells))}
        found = read(pd.DataFrame({name: cells, **others}).to_csv(index=False, sep=sep), **keys)
        assert len(found) == len(cells)
        return found.iloc[:, 0] if found.shape[1] == 3 else None

    return column


NUMBERS = {
    "1.5|-2|3e2|.5|+4|NA|#DIV/0!|?": [1.5, -2, 300, 0.5, 4, NAN, NAN, NAN],
    "1,5|1.234,5|2": [1.5, 1234.5, 2],
    "1,234.5|1,23,456|2": [1234.5, 123456, 2],
    "1\u00a0234,5|1\u202f000|7": [1234.5, 1000, 7],
    "1'234.50|1’000": [1234.5, 1000],
    "−6|–2|(3)|4-|１２": [-6, -2, -3, -4, 12],
    "6-|5-|10-": [-6, -5, -10],
    "2.5%|-3 %|0": [2.5, -3, 0],
    "$1,200.50|-$3|$-4|($5.00)|$(6)|7": [1200.5, -3, -4, -5, -6, 7],
    "1.200,50 €|3 €|4,- €": [1200.5, 3, 4],
    "USD 5|USD 7.5": [5, 7.5],
    "Rs. 500|Rs. 70": [500, 70],
    "R 12|R 13": [12, 13],
    "12 zł|3,5 zł": [12, 3.5],
    "5 kg|7.5kg|8 KG": [5, 7.5, 8],
    "50 m²|70 m2": [50, 70],
    "21.5 °C|-3°C": [21.5, -3],
    "30 km/h|50 km/h": [30, 50],
    "5 m|7 m": [5, 7],
    "1 room|2 rooms": [1, 2],
    "9.5 mg/100ml|3 mg/100ml": [9.5, 3],
    "1200 sq ft|900 sq ft": [1200, 900],
    "01|02|12|01|02|12": [1, 2, 12] * 2,
    "20230117|20230118": [20230117, 20230118],
}


@pytest.mark.parametrize("cells", NUMBERS)
def test_amounts_are_numbers(column, cells):
    found = column(cells.split("|"))
    assert found.dtype == float
    np.testing.assert_array_equal(found, NUMBERS[cells])


def test_a_mark_that_could_be_either_needs_a_choice(column, read):
    cells = ["1.200", "3.450"]
    with pytest.raises(TableError, match=r"'1\.200' in row 2.*`decimal`"):
        column(cells)
    assert column(cells, decimal=".")[0] == column(cells, sep=",")[0] == 1.2
    assert column(cells, decimal=",")[0] == read("x;price\n1.200;2,5\n")["x"][0] == 1200


def test_large_whole_numbers_stay_apart(column):
    numbers = [1_700_000_000_000_000_001, 1_700_000_000_000_000_002]
    assert column(list(map(str, numbers))).tolist() == numbers


DATES = {
    "2024-01-31|2024-02-01 10:30|": ["2024-01-31", "2024-02-01 10:30", None],
    "2024-01-31T10:00:00+02:00|2024-01-31T10:00Z": ["2024-01-31 08:00Z", "2024-01-31 10:00Z"],
    "2024-01-31 10:00:00 UTC|2024-01-31 10:00:00 -0530": ["2024-01-31 10:00Z", "2024-01-31 15:30Z"],
    "2024/1/31|2024/2/1": ["2024-01-31", "2024-02-01"],
    "31/01/2024|1/2/2024": ["2024-01-31", "2024-02-01"],
    "1/31/24 12:05 AM|2/1/24 1:30:15 PM": ["2024-01-31 00:05", "2024-02-01 13:30:15"],
    "31-01-24|01-02-24": ["2024-01-31", "2024-02-01"],
    "01.02.2024|03.02.2024 18.30.00": ["2024-02-01", "2024-02-03 18:30"],
    "01/01/2024|02/02/2024": ["2024-01-01", "2024-02-02"],
    "11/01/2023|12/01/2023|01/01/2024": ["2023-11-01", "2023-12-01", "2024-01-01"],
    "17/03/55|01/02/72|01/02/03": ["1955-03-17", "1972-02-01", "2003-02-01"],
    "31 Jan 2024|1-Feb-24|02FEB2024": ["2024-01-31", "2024-02-01", "2024-02-02"],
    "Wednesday, January 31st, 2024|Sept. 1, 2024": ["2024-01-31", "2024-09-01"],
    "Wed Jan 31 10:00:00 2024|Thu, 01 Feb 2024 09:00:00": ["2024-01-31 10:00", "2024-02-01 09:00"],
    "3. März 2024|1er août 2024|5 de mayo de 2024": ["2024-03-03", "2024-08-01", "2024-05-05"],
    "2024年1月31日|2024年2月1日": ["2024-01-31", "2024-02-01"],
    "January 2024|Feb 2024": ["2024-01-01", "2024-02-01"],
    "Dec-99|Jan-00": ["1999-12-01", "2000-01-01"],
    "2024-01|2024-02": ["2024-01-01", "2024-02-01"],
    "2024M01|2024M02": ["2024-01-01", "2024-02-01"],
    "01/2024|2/2024": ["2024-01-01", "2024-02-01"],
    "2024Q1|Q2 2024|2024-Q4": ["2024-01-01", "2024-04-01", "2024-10-01"],
    "2024-W01|2024-W10": ["2024-01-01", "2024-03-04"],
    "2010-11|2011/12|2012-2013": ["2010-01-01", "2011-01-01", "2012-01-01"],
    "5 May|29 Feb": ["2000-05-05", "2000-02-29"],
}


@pytest.mark.parametrize("cells", DATES)
def test_dates_in_their_usual_spellings(column, cells):
    assert column(cells.split("|")).tolist() == list(map(pd.Timestamp, DATES[cells]))


def test_day_and_month_are_asked_for_only_if_nothing_shows_them(column, read):
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(TableError, match=r"'01/02/2024' in row 2.*day first or month first.*`date_order`"):
        column(cells)
    assert column(cells, date_order="dmy")[0] == pd.Timestamp("2024-02-01")
    assert column(cells, date_order="mdy")[0] == pd.Timestamp("2024-01-02")
    assert read("a,b,price\n01/02/2024,01/13/2024,5\n")["a"][0] == pd.Timestamp("2024-01-02")
    with pytest.raises(TableError, match="year first"):
        column(["24-01-31", "24-02-01"])
    assert column(["24-01-31", "24-02-01"], date_order="ymd")[0] == pd.Timestamp("2024-01-31")


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ("9:30|26:00:05|-0:01|0:00:01.5", [34200, 93605, -60, 1.5]),
        ("12:00 am|1:30 PM", [0, 48600]),
        ("10am|2pm", [36000, 50400]),
        ("1 days 02:00:00|0 days 00:00:30", [93600, 30]),
        ("1h 30m|45m|2h", [5400, 2700, 7200]),
    ],
)
def test_times_and_durations(column, cells, seconds):
    assert column(cells.split("|")).dt.total_seconds().tolist() == seconds


@pytest.mark.parametrize(
    "cells",
    [
        "1st|2nd|3rd",
        "12A|14C|3B",
        "01|02|X9",
        "007|012|07|7",
        "01067|10115|80331",
        "18-24|25-34|65+",
        "A1|A2|B1",
        "6-MP|control",
        "0|1|2|3+",
        "1 bed|2 beds|3+ beds",
        "50-|55-|60-",
        "1 low|2 high",
        "R12|R13",
        "Lot 1|Lot 2",
        "1.2.10|1.3.11|2.0.12",
        "Jan|Feb|May",
        "AA|Aa|aa",
        "+|-",
        "True|False",
    ],
)
def test_codes_stay_as_typed(column, cells):
    found = column(cells.split("|") * 2)
    assert found.dtype == "category"
    assert found.tolist() == cells.split("|") * 2


def test_spellings_of_one_label_are_merged_and_named(column, read):
    cells = [
        "zürich",
        "Zürich",
        "Zürich",
        " Zu\u0308rich ",
        "ZÜRICH",
        "Ｚürich",
        "Zürich.",
        "New  York",
        "New York",
    ]
    assert column(cells).tolist() == ["Zürich"] * 7 + ["New York"] * 2
    assert "'zürich' is 'Zürich'" in read.said
    assert column(["mW", "MW"], keep="x").tolist() == ["mW", "MW"]


def test_words_for_missing_are_labels_where_the_column_shows_it(column, read):
    assert column(["None", "Pool", "NA"]).isna().tolist() == [False, False, True]
    assert column(["None", "Pool"]).isna().tolist() == [True, False]
    assert column(["NA", "ZA", ""]).isna().tolist() == [False, False, True]
    found = read("age,disorder\n30,None\n41,Insomnia\n52,\n", "disorder")
    assert found["disorder"].tolist() == ["None", "Insomnia"]
    assert found["disorder"].dtype == "category"


def test_a_class_may_have_its_column_s_name(read):
    assert read(",words,spam\n0,5,spam\n1,7,ham\n2,3,spam\n", "spam")["spam"].tolist() == [
        "spam",
        "ham",
        "spam",
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1|2|about 5|4", "'about 5' in row 4, unlike its 3 numbers"),
        ("1|2|12x|4", "'12x' in row 4, unlike its numbers without a unit"),
        ("1|<0.5|2|4", "'<0.5' in row 3"),
        ("1|inf|2|4", "'inf' in row 3"),
        ("1|1e999|2|4", "infinite"),
        ("1.5|2.5|3,5|4", "'3,5' in row 4"),
        ("5 kg|300 g|2 kg", "'300 g' in row 3, unlike its amounts in kg"),
        ("$5|€6|$7", "'€6' in row 3"),
        ("5%|0.07|6%", "'0.07' in row 3"),
        ("500K|2M|700K", "'2M' in row 3"),
        ("2024-01-31|2024-02-30|2024-03-01", "'2024-02-30' in row 3, which is no date"),
        ("31/01/2024|01/31/2024|30/01/2024", "'01/31/2024' in row 3"),
        ("2024-01-31|soon|2024-03-01", "'soon' in row 3"),
        ("|".join(f"{110 + n}/{70 + n}" for n in range(12)), "neither a number nor a date"),
    ],
)
def test_what_could_be_misread_is_refused(column, cells, message):
    with pytest.raises(TableError, match=f"column 'x' .*{message}"):
        column(cells.split("|"))
    assert column(cells.split("|"), categorical=["X"]).tolist() == cells.split("|")
    assert column(cells.split("|"), drop=["x"]) is None


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Id", range(1, 31)),
        ("customer_id", range(9000, 9900, 30)),
        ("PassengerId", range(30, 0, -1)),
        ("index", range(30)),
        ("No.", range(1, 31)),
        ("ref", [f"INV-2023-{n:04}" for n in range(30)]),
        ("order id", [f"{'C' * (n == 4)}{5000 + n}" for n in range(30)]),
        ("name", [f"Person {chr(65 + n % 26)}{'x' * (n // 26)}" for n in [*range(29), 0]]),
    ],
)
def test_identifiers_are_left_out_unless_kept(column, name, cells):
    assert column(list(cells), name) is None
    assert column(list(cells), name, categorical=[name]) is not None
    if name != "order id":
        assert column(list(cells), name, keep=[name]) is not None


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", range(1990, 2020)),
        ("", range(1990, 2020)),
        ("x", range(1, 31)),
        ("day", range(30)),
        ("acid", range(30)),
        ("index", range(100, 130)),
        ("NO", range(7, 97, 3)),
        ("store_id", [1, 2, 3] * 10),
        ("", [n / 4 for n in range(30)]),
        ("", pd.date_range("2024", periods=30)),
        ("when", [f"Week {n}" for n in range(30)]),
        ("remark", [f"note {chr(65 + n)}" if n < 12 else "" for n in range(30)]),
    ],
)
def test_real_predictors_are_never_taken_for_identifiers(column, name, cells):
    assert column(list(cells), name) is not None


def test_the_limit_on_categories_is_the_estimators(column, monkeypatch):
    monkeypatch.setattr("boxbart._column_rules.MAX_CATEGORIES", 2)
    with pytest.raises(TableError, match="3 categories; the limit is 2"):
        column(list("abc"))
