from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from boxbart.tables import TableError

FILE = Path(__file__).parent / "samples/clean.csv"
CLEAN = FILE.read_text(encoding="utf-8")
TABLE = pd.read_csv(FILE)
NUMBERS = TABLE[["Höhe", "rate", "price"]]

FEET = {
    "a sum": "Total,-161,158.23,,1778600",
    "a sum under any label": ",,,Kokku,1778600",
    "a sum and a mean": "2023,,5.27,,1778600",
    "a sum beside another figure": "All,-5.1,5.31,,1778600",
    "a sum that is out of date": "Total,,,,1700000",
    "a sum with a currency": ',,,,"$1,778,600.00"',
    "a sum on a short line": "Total,1778600",
    "a mean": ",,,,59286.67",
    "a rounded mean": ",-5,5.27,,59287",
    "a mean under any label": "Keskiarvo,,,,59287",
    "several": "\nSum,,,,1778600\nMean,,,,59287\nMin,,,,1\nCount,30,30,30,30",
    "a description": TABLE.describe().reindex(columns=TABLE.columns[1:]).to_csv(header=False),
    "a footnote": "Source: Land Registry",
    "a footnote with commas": "* Prices in pounds, rounded, 2023\nProvisional,,,,",
    "a sum between footnotes": "Note: two towns merged\n,,,,1778600\n(c) The Registry,,,,",
    "a sum above many footnotes": ",,,,1778600\n" + "".join(f"Note {n}: see there\n" for n in range(30)),
    "export details": "Rows:,,,,30\n30 rows selected.",
}


@pytest.mark.parametrize("foot", FEET)
def test_the_foot_is_left_out_and_said(read, foot):
    assert_frame_equal(read(CLEAN), read(CLEAN + FEET[foot]))
    assert "left out" in read.said


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_a_full_row_of_numbers_may_be_a_summary(read, statistic):
    table = pd.concat([NUMBERS, NUMBERS.agg([statistic])], ignore_index=True)
    assert len(read(table.to_csv(index=False))) == len(read(table.to_csv())) == 30
    assert len(read(table.to_parquet(), name="t.parquet")) == 30


def test_a_sum_of_values_that_were_rounded_later(read):
    values = np.random.default_rng(0).uniform(0, 100, 200)
    rows = "".join(f"{'ab'[n % 2]},{value:.1f}\n" for n, value in enumerate(values))
    assert abs(values.sum() - values.round(1).sum()) > 0.1
    assert len(read(f"kind,price\n{rows},{values.sum():.1f}\n")) == 200


def test_a_footnote_in_the_target_s_column(read):
    assert (
        len(read(TABLE.iloc[:, ::-1].to_csv(index=False) + "Source: survey, 2024\nProvisional,,,,\n")) == 30
    )
    assert len(read(TABLE[["town", "rate"]].to_csv(index=False) + "Source: survey,\n", "town")) == 30


def test_subtotals_and_a_total_on_top(read):
    lines = [
        f"{group.to_csv(index=False, header=False)},,,{town} Total,{group['price'].sum()}\n"
        for town, group in TABLE.groupby("town")
    ]
    header = CLEAN.partition("\n")[0]
    assert len(read(f"{header}\n{''.join(lines)},,,Grand Total,1778600\n")) == 30
    assert len(read(f"{header}\n{''.join(lines)}".replace("Total", "Kokku"))) == 30
    assert len(read(CLEAN.replace("\n", "\n,,,,1778600\n", 1))) == 30
    assert len(read(CLEAN.replace("\n", "\n,,,Total,1778600\n", 1))) == 30


DATA = {
    "at the mean": "2023-10-14,-5,5.27,Brill,59287",
    "filled in with the means": "2023-10-14,-5.3667,5.2743,Brill,59286.67",
    "at the mean, in a new town": "2023-10-14,3,1.5,Derby,59287",
    "near the mean, with gaps": ",,,,59300",
    "an outlier": "2023-10-14,3,1.5,Brill,1800000",
    "an outlier with gaps": ",,,,1800000",
    "a rating": "2023-10-14,3,1.5,Average,41000\n2023-10-15,3,1.5,Brill,42000",
    "a name": "2023-10-14,3,1.5,Max,41000",
    "a title": "2023-10-14,,1.5,Total Recall,41000",
}


@pytest.mark.parametrize("row", DATA)
def test_a_real_last_row_is_kept(read, row):
    assert len(read(CLEAN + DATA[row])) == 31 + DATA[row].count("\n")


def test_a_long_name_without_numbers_is_no_footnote(read):
    content = TABLE[["town", "sold", "rate"]].to_csv(index=False) + "Isle of the Dogs,2024-01-01,\n"
    assert len(read(content, target=None)) == 31


def test_no_row_of_a_random_table_is_lost(read):
    rng = np.random.default_rng(0)
    for _ in range(60):
        size = rng.integers(4, 40)
        table = pd.DataFrame(
            {
                "count": rng.poisson(rng.choice([0.2, 3]), size),
                "centred": rng.integers(-2, 3, size),
                "price": np.sort(rng.integers(1, rng.choice([3, 6, 100]), size)),
            }
        ).astype(object)
        table.iloc[-1, : rng.integers(3)] = None
        assert len(read(table.to_csv(index=False))) == size


def test_rows_that_repeat_their_neighbour_s_target_are_no_subtotals(read):
    rows = "".join(f"1,{n % 5},{100 + 7 * n}\n2,,{100 + 7 * n}\n" for n in range(15))
    assert len(read("visit,dose,price\n" + rows)) == 30


def test_a_row_that_could_be_either_needs_a_choice(read):
    content = CLEAN + "2023-10-14,3,1.5,Total,41000\n"
    with pytest.raises(TableError, match=r"row 32 may be data.*`footer` to 1"):
        read(content)
    assert len(read(content, footer=0)) == 31
    assert len(read(content, footer=1)) == 30


def test_a_second_table_is_not_taken_for_data(read):
    with pytest.raises(TableError, match=r"row 34 may be data.*`footer` to 3"):
        read(CLEAN + "\n,,,By town,\n,,,Brill,59000\n,,,Ashby,61000\n")


def test_what_follows_a_total_is_not_taken_for_data(read):
    with pytest.raises(TableError, match=r"row 33 may be data.*`footer` to 2"):
        read(CLEAN + ",,,Total,1778600\n,,,VAT,355720\n")
