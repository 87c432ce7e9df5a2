"""Ordinary input, for both estimators."""

import datetime
import decimal
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pyarrow
import pytest
from sklearn.base import clone

from boxbart.xbart import BARTRegressor, XBARTRegressor

SMALL = [
    XBARTRegressor(n_trees=15, n_sweeps=25, burn_in=10, random_state=0),
    BARTRegressor(n_trees=15, n_chains=2, n_draws=50, burn_in=80, random_state=0),
]


@pytest.fixture(params=SMALL, ids=["xbart", "bart"])
def model(request):
    return clone(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def data(rng):
    X = rng.normal(size=(400, 3))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * rng.normal(size=400)


@pytest.fixture
def shops(rng):
    """The effects of the towns are in no order."""
    town = rng.choice(list("abcdef"), 600)
    frame = pd.DataFrame({"size": rng.normal(size=600), "town": town, "open": rng.random(600) < 0.5})
    f = frame["size"] + 3 * np.isin(town, ["a", "c", "f"]) + frame["open"]
    return frame, f + 0.1 * rng.normal(size=600), f


def rmse(a, b):
    return np.sqrt(np.mean(np.square(a - b)))


@pytest.mark.parametrize(
    "tie",
    [lambda x: np.clip(np.round(x), -2, 2), lambda x: np.round(x, 2), lambda x: np.maximum(x, 0)],
    ids=["five levels", "two decimals", "half zeros"],
)
def test_ties_cost_no_accuracy(model, rng, tie):
    errors = []
    for _ in range(8):
        X = tie(rng.normal(size=(4000, 4)))
        f = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]
        y = f + 0.5 * rng.normal(size=len(f))
        jittered = X + 1e-6 * rng.normal(size=X.shape)
        errors.append(
            [rmse(model.fit(x[:2000], y[:2000]).predict(x[2000:]), f[2000:]) for x in (X, jittered)]
        )
    tied, free = np.mean(errors, axis=0)
    assert tied < 1.08 * free


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e9), (1e-200, 0), (1e200, 0)])
def test_the_units_of_y_do_not_matter(model, data, scale, shift):
    X, y = data
    y = np.round(y * 2**16) / 2**16  # So that the shift loses no digits.
    expected, sigma = model.fit(X, y).predict(X), model.sigma_draws_
    assert (model.fit(X, y * scale + shift).predict(X) - shift) / scale == pytest.approx(expected, abs=1e-4)
    assert model.sigma_draws_ / scale == pytest.approx(sigma, rel=1e-4)


def test_the_units_of_a_predictor_do_not_matter(model, data):
    X, y = data
    converted = X * [1e-9, 1e12, 1] + [0, 0, 1e6]
    assert clone(model).fit(converted, y).predict(converted) == pytest.approx(
        model.fit(X, y).predict(X), abs=1e-4
    )


@pytest.mark.parametrize("value", [0.0, 0.1, 1e9])
def test_constant_y(model, data, value):
    X, _ = data
    assert (model.fit(X, np.full(len(X), value)).predict_draws(X) == value).all()


@pytest.mark.parametrize("shape", [(1, 3), (2, 3), (5, 3), (50, 1), (20, 300)])
def test_small_and_wide_tables(model, rng, shape):
    X = rng.normal(size=shape)
    y = 10 + X[:, 0]
    predicted = model.fit(X, y).predict(np.vstack([X, 100 * X]))
    reach = y.std() * (2 if isinstance(model, BARTRegressor) else 1)  # Soft gates follow a trend for a while.
    assert (y.min() - reach <= predicted).all()
    assert (predicted <= y.max() + reach).all()
    assert rmse(predicted[: len(y)], y) <= 1.1 * y.std()


@pytest.mark.parametrize("filler", [7.0, np.nan])
def test_columns_without_information(model, data, filler):
    X, y = data
    X[:, 2] = filler
    assert model.fit(X, y).score(X, y) > 0.9
    assert model.feature_importances_[2] == 0
    assert model.fit(X[:, 2:], y).predict(X[:, 2:]) == pytest.approx(y.mean(), abs=0.05)


@pytest.mark.parametrize(
    "convert", [np.bool_, np.int8, list, pd.Series, lambda y: pd.Series(y, dtype="Int64")]
)
def test_types_of_y(model, data, convert):
    X, y = data
    y = (y > 0).astype(float)
    assert (clone(model).fit(X, convert(y)).predict(X) == model.fit(X, y).predict(X)).all()


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "convert",
    [
        np.float32,
        np.bool_,
        np.asfortranarray,
        np.ndarray.tolist,
        read_only,
        lambda X: X.astype(">f8"),
        lambda X: X.astype(object),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: pd.DataFrame(X).astype({0: "boolean", 1: "Int64", 2: "Float32"}),
        lambda X: pd.DataFrame(X).astype("double[pyarrow]"),
        lambda X: pd.DataFrame(X).map(decimal.Decimal),
        lambda X: pyarrow.table(list(X.T), names=list("abc")),
    ],
)
def test_types_of_x(model, data, convert):
    X, y = data
    X = (X > 0).astype(float)
    assert (clone(model).fit(convert(X), y).predict(convert(X)) == model.fit(X, y).predict(X)).all()


@pytest.mark.parametrize("effect", [-5, 0, 5])
def test_missing_values_are_used(model, rng, effect):
    x = rng.uniform(-1, 1, 1000)
    y = np.where(x < 0, -5.0, 5.0)
    x[:200], y[:200] = np.nan, effect
    model.fit(x[:, None], y + 0.3 * rng.normal(size=1000))
    assert model.predict([[np.nan], [-0.5], [0.5]]) == pytest.approx([effect, -5, 5], abs=0.25)


def test_masked_values_are_missing(model, data):
    X, y = data
    masked = np.ma.masked_greater(X, 1)
    assert (
        clone(model).fit(masked, y).predict(masked) == model.fit(masked.filled(np.nan), y).predict(masked)
    ).all()
    with pytest.raises(ValueError, match="y is missing"):
        model.fit(X, masked[:, 0])


def test_a_column_that_was_empty_at_fit_may_hold_anything(model, shops):
    frame, y, _ = shops
    model.fit(frame.assign(town=np.nan), y)
    assert (model.predict(frame) == model.predict(frame.assign(town=np.nan))).all()


def test_nullable_columns_are_read_as_nan(model, data):
    X, y = data
    X = np.where(X > 1, np.nan, np.round(X))
    frame = pd.DataFrame(X).astype("Int64").astype({1: object, 2: "int64[pyarrow]"})
    assert (clone(model).fit(frame, y).predict(frame) == model.fit(X, y).predict(X)).all()


@pytest.mark.parametrize(
    ("bad", "dtype"), [(np.nan, float), (np.inf, float), (pd.NA, "Float64"), (None, object)]
)
def test_missing_or_infinite_y_is_counted_and_located(model, data, bad, dtype):
    X, y = data
    y = pd.Series(y, index=np.arange(400) + 1000, dtype=dtype)
    y.iloc[[7, 20, 30]] = bad
    with pytest.raises(ValueError, match=r"in 3 of 400 rows; the first is row 7 \(index 1007\)"):
        model.fit(X, y)


def test_infinite_predictors_are_named(model, shops):
    frame, y, _ = shops
    frame.loc[3, "size"] = -np.inf
    with pytest.raises(ValueError, match="infinite values in 'size'"):
        model.fit(frame, y)


@pytest.mark.parametrize("dtype", [object, "string", "category", pd.ArrowDtype(pyarrow.string())])
def test_categories_split_by_subset(model, shops, dtype):
    frame, y, f = shops
    model.fit(frame.astype({"town": dtype}), y)
    assert rmse(model.predict(frame), f) < 0.15
    assert {("a", "c", "f"), ("b", "d", "e")} & set(model.trees_to_frame()["categories"])


def test_categories_are_matched_by_label(model, shops):
    frame, y, _ = shops
    expected = model.fit(frame, y).predict(frame)
    one = (frame["town"] == "c").to_numpy()
    assert (model.predict(frame[one].astype({"town": "category"})) == expected[one]).all()
    assert (model.predict(frame.astype({"town": pd.CategoricalDtype(list("zfedcba"))})) == expected).all()
    assert (model.predict(frame.to_numpy()) == expected).all()


def test_numbered_categories_survive_becoming_floats(model, shops):
    frame, y, _ = shops
    frame["town"] = frame["town"].map(ord).astype("category")
    assert (model.fit(frame, y).predict(frame.astype({"town": float})) == model.predict(frame)).all()


@pytest.mark.filterwarnings("ignore:.*not seen at fit")
def test_a_missing_label_is_learned_and_a_new_one_is_not_taken_for_it(model, shops):
    frame, y, f = shops
    was_a = (frame["town"] == "a").to_numpy()
    model.fit(frame.assign(town=frame["town"].mask(was_a)), y)
    with pytest.warns(UserWarning, match="not seen"):
        assert (model.predict(frame.assign(town="new")) != model.predict(frame.assign(town=None))).all()
    assert rmse(model.predict(frame[was_a].assign(town=None)), f[was_a]) < 0.2


def test_ordered_categories_split_in_order(model, shops):
    frame, y, _ = shops
    order = list("bdeacf")
    model.fit(frame.astype({"town": pd.CategoricalDtype(order, ordered=True)}), y)
    for left in model.trees_to_frame()["categories"].dropna():
        assert list(left) == order[: len(left)]


def test_the_most_categories_of_a_rule_work_and_an_identifier_is_refused_by_name(model, rng):
    codes = np.arange(254 * 12) % 254
    f = rng.choice([-2.0, 2.0], 254)[codes]
    frame = pd.DataFrame({"postcode": [f"p{code}" for code in codes]})
    assert rmse(model.fit(frame, f + 0.3 * rng.normal(size=len(f))).predict(frame), f) < 0.3
    with pytest.raises(ValueError, match="'customer' has 3,048 categories"):
        model.fit(frame.assign(customer=[f"c{row}" for row in frame.index]), f)


def test_numbers_mixed_with_text_are_refused_by_name(model, shops):
    frame, y, _ = shops
    with pytest.raises(TypeError, match="'size' holds 'float', 'str'"):
        model.fit(frame.assign(size=[*frame["size"][1:], "?"]), y)
    with pytest.raises(TypeError, match="'size' held a number at fit"):
        model.fit(frame, y).predict(frame.assign(size="large"))


def test_dates_mean_the_same_in_any_unit_or_zone(model, rng):
    days = pd.Series(pd.date_range("2020-01-01", periods=500, unit="s")).mask(rng.random(500) < 0.05)
    f = np.where(days.isna(), 2.0, days > "2020-09-01")
    expected = model.fit(days.to_frame("day"), f + 0.1 * rng.normal(size=500)).predict(days.to_frame("day"))
    assert rmse(expected, f) < 0.1
    for same in (
        days.dt.as_unit("ns"),
        days.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        days.dt.date,
        days.dt.to_period("D"),
        days.astype("timestamp[ms][pyarrow]"),
        days.astype("date32[pyarrow]"),
    ):
        assert (model.predict(same.to_frame("day")) == expected).all()
    assert (model.predict(days.to_numpy()[:, None]) == expected).all()


def test_durations_and_times_of_day(model, rng):
    hours = rng.integers(24, size=500)
    waits, times = (pd.DataFrame({"t": t}) for t in (pd.to_timedelta(hours, "h"), map(datetime.time, hours)))
    assert rmse(model.fit(waits, (hours > 9) + 0.1 * rng.normal(size=500)).predict(times), hours > 9) < 0.05


def test_columns_are_matched_by_name(model, shops):
    frame, y, _ = shops
    expected = model.fit(frame, y).predict(frame)
    assert model.feature_names_in_.tolist() == ["size", "town", "open"]
    assert (model.predict(frame.iloc[:, ::-1].assign(note=[[]] * len(frame))) == expected).all()
    with pytest.raises(ValueError, match="lacks columns that were seen at fit: 'size', 'open'"):
        model.predict(frame[["town"]])
    with pytest.raises(ValueError, match="several columns named 'town'"):
        model.predict(pd.concat([frame, frame["town"]], axis=1))
    with pytest.raises(ValueError, match="several columns named 'town'"):
        model.fit(pd.concat([frame, frame["town"]], axis=1), y)


def test_weights_enter_the_likelihood(model, rng):
    X = rng.integers(2, size=(2000, 1)).astype(float)
    heavy = rng.random(2000) < 0.5
    y, weights = 3 * X[:, 0] + heavy, np.where(heavy, 9.0, 1.0)
    expected = [np.average(y[X[:, 0] == x], weights=weights[X[:, 0] == x]) for x in (0, 1)]
    assert model.fit(X, y, weights).predict([[0], [1]]) == pytest.approx(expected, abs=0.02)
    assert model.sigma_draws_.mean() == pytest.approx(0.3, rel=0.1)


def test_zero_weights_leave_rows_out_and_scale_is_irrelevant(model, shops, rng):
    frame, y, _ = shops
    weights = rng.integers(3, size=len(y))
    kept = weights > 0
    expected = model.fit(frame[kept], y[kept], weights[kept]).predict(frame)
    assert (model.fit(frame, y.where(kept, 1e6), 1024 * weights).predict(frame) == expected).all()


def test_weights_that_span_many_magnitudes(model, data):
    X, y = data
    weights = np.where(np.arange(400) < 300, 1, 1e-60)
    assert model.fit(X, np.where(weights == 1, y, 5 - y), weights).score(X[300:], y[300:]) > 0.8


@pytest.mark.parametrize(("bad", "message"), [(-1, "negative in 1 of"), (np.nan, "missing")])
def test_bad_weights(model, data, bad, message):
    with pytest.raises(ValueError, match=f"sample_weight is {message}"):
        model.fit(*data, [*[1] * 399, bad])


def test_a_failed_fit_leaves_the_last_one_whole(model, shops, data):
    frame, y, _ = shops
    expected = model.fit(frame, y).predict(frame)
    with pytest.raises(ValueError, match="n_trees"):
        model.set_params(n_trees=-1).fit(*data)
    assert (model.predict(frame) == expected).all()


def test_sizes_past_the_limits_are_refused(model, data, monkeypatch):
    with pytest.raises(ValueError, match="100,001 columns"):
        model.fit(np.zeros((2, 100_001)), [0, 1])
    with pytest.raises(ValueError, match="100,000,001 rows"):
        model.fit(np.broadcast_to(0.0, (100_000_001, 1)), np.broadcast_to(0.0, 100_000_001))
    with pytest.raises(ValueError, match="n_trees"):
        clone(model).set_params(n_trees=10_001).fit(*data)
    model.fit(*data)
    monkeypatch.setattr("boxbart._memory._ALWAYS_AVAILABLE", 0)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    for call in lambda: model.fit(*data), lambda: model.predict_draws(data[0]), model.trees_to_frame:
        with pytest.raises(MemoryError, match="GB are available"):
            call()


def test_memory_at_predict_does_not_grow_with_rows_times_draws(model, data, rng):
    model.fit(*data)
    X = rng.normal(size=(200_000, 3))
    methods = [model.predict, *([model.predict_interval] if hasattr(model, "predict_interval") else [])]
    for method in methods:
        method(X[:1])
        tracemalloc.start()
        method(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * len(X) * 8
