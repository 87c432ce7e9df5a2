"""Columns whose spelling, type or precision is not the same at fit and at predict."""

import datetime
import json
import unicodedata

import numpy as np
import pandas as pd
import pyarrow
import pytest

from boxbart.xbart import XBARTRegressor
from boxbart.xbart._columns import UNSEEN, Column, as_table, column_names, encode, learn_columns

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HUGE = 1_700_000_000_000_000_000
DAYS = ["2020-01-31", "2020-02-01"]


def frame(values):
    return pd.DataFrame({"ward": values})


def categories(values, dtype=None):
    return pd.Series(values, dtype=dtype).astype("category")


def learned(X):
    """The columns of a fit, after a trip through the model file."""
    table = as_table(X, None)
    entries = json.dumps([column.to_json() for column in learn_columns(table, column_names(table))])
    return [Column.from_json(entry) for entry in json.loads(entries)]


def encoded(at_fit, at_predict):
    return encode(frame(at_predict), learned(frame(at_fit)))[:, 0]


def fitted(X, y):
    noise = 0.01 * np.random.default_rng(0).normal(size=len(y))
    return XBARTRegressor(n_trees=5, n_sweeps=12, burn_in=6, random_state=0).fit(X, y + noise)


SAME = {
    "integers for padded numerals": (["01", "02", "X9"], [1, 2]),
    "floats for padded numerals": (["01", "02", "X9"], [1.0, 2.0]),
    "numerals for integers": (categories([1, 2]), ["01", "2.0"]),
    "huge integers for numerals": ([str(HUGE), str(HUGE + 1)], [HUGE, HUGE + 1]),
    "timestamps for date strings": (DAYS, pd.to_datetime(DAYS)),
    "dates for date strings": (DAYS, pd.to_datetime(DAYS).date),
    "date strings for categories of dates": (categories(pd.to_datetime(DAYS)), DAYS),
    "another zone": (DAYS, pd.to_datetime(DAYS, utc=True).tz_convert("Asia/Tokyo")),
    "float32 for float64": (categories([0.1, 1 / 3]), np.float32([0.1, 1 / 3])),
    "float32 categories for float64": (categories([0.1, 1 / 3]), categories([0.1, 1 / 3], "float32")),
    "float64 for float32": (categories([0.1, 1 / 3], "float32"), [0.1, 1 / 3]),
    "float64 that float32 would merge": (categories([0.1, 0.1 + 1e-12]), [0.1, 0.1 + 1e-12]),
    "a rounding error": (categories([0.1, 0.3]), [0.1, 0.1 + 0.2]),
    "booleans for answers": (["Yes", "No", "Maybe"], [True, False]),
    "ones and zeros for answers": (["Y", "N"], [1, 0]),
    "booleans for ones and zeros": (categories([1, 0]), [True, False]),
    "answers for categories of booleans": (categories([True, False]), ["yes", "no"]),
    "answers for booleans": ([True, False], ["Yes", "no"]),
    "ordered answers": (pd.Categorical(["No", "Yes"], ordered=True), [False, True]),
    "case": (["Yes", "Straße"], ["yes", "STRASSE"]),
    "case that counts": (["Aa", "AA", "aa"], ["Aa ", "AA", " aa"]),
    "padding": (["New York", "Bern "], [" New\u00a0 York\t", "\ufeffBern"]),
    "Unicode form": (["Zürich", "A1"], [unicodedata.normalize("NFD", "Zürich"), "Ａ１"]),
    "numerals for numbers": ([1.5, -2], ["1.50", " -2"]),
    "numerals for huge integers": ([HUGE, HUGE + 1], [str(HUGE), str(HUGE + 1)]),
    "date strings for dates": (pd.to_datetime(DAYS), DAYS),
}


@pytest.mark.parametrize(("at_fit", "at_predict"), SAME.values(), ids=SAME)
def test_values_are_matched_by_what_they_mean(at_fit, at_predict):
    expected = encoded(at_fit, at_fit)[: len(at_predict)]
    assert len(set(expected)) == len(expected)
    assert encoded(at_fit, at_predict).tolist() == expected.tolist()
    with_gap = pd.Series([*pd.Series(at_predict).astype(object), None], dtype=object)
    np.testing.assert_array_equal(encoded(at_fit, with_gap), [*expected, np.nan])


REFUSED = {
    "two spellings of a number": (["01", "1"], [1], "could be '01' or '1'"),
    "sections": (["1.1", "1.10"], [1.1], "could be"),
    "two cases": (["Yes", "yes"], ["YES"], "could be"),
    "identifiers rounded to float64": (categories([HUGE, HUGE + 1]), [float(HUGE)], "could be"),
    "identifiers rounded to float32": (categories([2**24, 2**24 + 1]), np.float32([2**24]), "could be"),
    "codes for words": (["north", "south"], [0, 1], "held labels such as 'north'"),
    "survey codes for answers": (["Yes", "No"], [1, 2], "now holds 2"),
    "booleans for sexes": (["F", "M"], [False], "now holds False"),
    "dates for unclear date strings": (["01/02/2020"], [datetime.date(2020, 1, 2)], "now holds 2020-01-02"),
    "bytes for text": (["a"], [b"a"], "now holds b'a'"),
    "unclear date strings for dates": (pd.to_datetime(DAYS), ["01/02/2020"], "held a date"),
    "words for numbers": ([0.5, 1], ["1", "yes"], "held a number at fit, but now holds 'yes'"),
    "numbers for dates": (pd.to_datetime(DAYS), [20200131], "held a date"),
}


@pytest.mark.parametrize(("at_fit", "at_predict", "message"), REFUSED.values(), ids=REFUSED)
def test_what_is_ambiguous_is_refused_by_name(at_fit, at_predict, message):
    with pytest.raises((TypeError, ValueError), match=f"Column 'ward' .*{message}"):
        encoded(at_fit, at_predict)


@pytest.mark.parametrize(
    ("at_fit", "new"),
    [(["a", "b"], "c"), (["01", "X9"], 3), (["NO", "SE"], "N"), (categories([2**24]), 2**24 + 1)],
)
def test_a_new_label_is_counted(at_fit, new):
    with pytest.warns(
        UserWarning, match=f"'ward' has labels that were not seen at fit in 2 of 3 rows: '{new}'"
    ):
        codes = encoded(at_fit, pd.Series([new, None, new], dtype=object))
    np.testing.assert_equal(codes, [UNSEEN, np.nan, UNSEEN])


@pytest.mark.parametrize("ordered", [False, True])
def test_labels_that_look_the_same_are_one_at_fit(ordered):
    spellings = ["é", "é ", unicodedata.normalize("NFD", "é"), "É"]
    values = pd.Categorical(spellings, spellings, ordered)
    codes = encoded(values, values)
    assert codes[0] == codes[1] == codes[2] != codes[3]


def test_labels_that_version_1_kept_apart_stay_apart():
    column = Column.from_json({"name": "ward", "kind": "category", "labels": ["a", "a "]})
    assert encode(frame(["a ", "a"]), [column])[:, 0].tolist() == [1, 0]


@pytest.mark.parametrize("damage", [{"kind": "colour"}, {"labels": "ab"}, {"labels": [1]}, {"origin": 0.5}])
def test_a_damaged_entry_is_refused(damage):
    with pytest.raises(ValueError, match="'ward' is damaged"):
        Column.from_json(Column("ward").to_json() | damage)


def test_a_contrast_finds_the_effect_in_any_spelling():
    treated = np.arange(200) % 2
    model = fitted(frame(np.where(treated, "Yes", "No")), 5 * treated)
    for spelling in ["Yes", "No"], ["yes", "no"], [True, False], [1, 0]:
        assert np.subtract(*model.predict(frame(spelling))) == pytest.approx(5, abs=0.1)


CLOSE = {
    "frame": frame,
    "array": lambda values: values[:, None],
    "negative": lambda values: -values[:, None],
    "unsigned": lambda values: frame(values.astype(np.uint64) + np.uint64(2**63)),
    "with a gap": lambda values: frame(pd.array([None, *values[1:]], "Int64")),
    "with a zero": lambda values: frame([0, *values[1:]]),
    "Arrow with a gap": lambda values: pyarrow.table({"ward": [None, *values[1:]]}),
    "times": lambda values: frame(values.astype("M8[ns]")),
    "Arrow times": lambda values: frame(values.astype("M8[ns]")).astype("timestamp[ns][pyarrow]"),
    "durations": lambda values: frame(values.astype("m8[ns]")),
    "list": lambda values: [[int(value), 0.5] for value in values],
}


@pytest.mark.parametrize("convert", CLOSE.values(), ids=CLOSE)
def test_values_that_differ_in_the_last_digit_are_kept_apart(convert):
    last = np.arange(200) % 10
    X, y = convert(HUGE + last), last >= 5
    assert fitted(X, y).predict(X)[1:] == pytest.approx(y[1:].astype(float), abs=0.1)


def test_the_origin_is_saved_with_the_model(tmp_path):
    X = frame(HUGE + np.arange(200))
    model = fitted(X, np.arange(200) > 50)
    model.save(tmp_path / "model")
    assert (XBARTRegressor.load(tmp_path / "model").predict(X[:60]) == model.predict(X)[:60]).all()


def test_ordinary_values_have_no_origin_and_floats_are_not_copied():
    X = pd.DataFrame(
        {"day": pd.to_datetime(DAYS).as_unit("ns"), "count": [HUGE, 2 * HUGE], "size": [1e30, 1]}
    )
    assert [column.origin for column in learned(X)] == [0, 0, 0]
    for floats in np.full((3, 2), 1e30), np.ones((3, 2), np.float32):
        assert np.shares_memory(encode(as_table(floats, None), learned(floats)), floats)


@pytest.mark.parametrize("ordered", [False, True])
def test_an_arrow_dictionary_is_a_category(ordered):
    values = pd.Categorical(["low", None, "high"], ["low", "high"], ordered)
    table = pyarrow.table({"ward": pyarrow.chunked_array([pyarrow.array(values)] * 2)})
    expected = frame([*values] * 2).astype(values.dtype)
    for X in table, table.to_pandas(types_mapper=pd.ArrowDtype):
        assert learned(X) == learned(expected)
        np.testing.assert_array_equal(encode(as_table(X, None), learned(X)), encode(expected, learned(X)))


@pytest.fixture
def mixed():
    row = np.arange(120)
    X = pd.DataFrame({"size": row / 7, "town": np.array(["a", "b", "c"])[row % 3], "open": row % 2 == 0})
    X["floor"] = pd.Categorical(row % 5)
    return X, fitted(X, row % 3 + row % 2 + row % 5 + row / 50)


@pytest.mark.parametrize("convert", [np.asarray, lambda X: X.to_numpy().tolist(), lambda X: X.to_numpy(str)])
def test_plain_rows_follow_a_fit_to_a_frame_with_categories(mixed, convert):
    X, model = mixed
    assert (model.predict(convert(X)) == model.predict(X)).all()


def test_a_model_predicts_without_its_feature_names_as_shap_needs(mixed):
    X, model = mixed
    expected = model.predict(X)
    model.feature_names_in_ = None
    assert (model.predict(X.to_numpy()) == expected).all()
