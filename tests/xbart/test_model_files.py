"""`load` refuses a file that is not sound, in either version."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boxbart.xbart import BARTRegressor

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture(params=[1, 2], ids=["version 1", "version 2"])
def arrays(request, tmp_path):
    path = SAMPLES / "BARTRegressor-v1.npz"
    if request.param == 2:
        BARTRegressor.load(path).save(path := tmp_path / "new.npz")
    with np.load(path) as archive:
        return dict(archive)


def assert_refused(arrays, folder, message=""):
    np.savez(folder / "bad.npz", **arrays)
    with pytest.raises(ValueError, match=rf"Cannot read .*bad\.npz.*{message}"):
        BARTRegressor.load(folder / "bad.npz")


def with_header(arrays, header):
    return arrays | {"header": json.dumps(header).encode()}


def test_a_file_of_version_1_gives_the_same_draws_once_saved_again(tmp_path):
    rows = pd.read_csv(SAMPLES / "rows-v1.csv", parse_dates=["day"])
    old = BARTRegressor.load(SAMPLES / "BARTRegressor-v1.npz")
    old.save(tmp_path / "new.npz")
    assert (BARTRegressor.load(tmp_path / "new.npz").predict_draws(rows) == old.predict_draws(rows)).all()


@pytest.mark.parametrize(
    ("table", "field", "value"),
    [
        *[("rules", "threshold", np.nan), ("rules", "variable", 99), ("rules", "variable", -1)],
        *[
            ("splits", "rule", 10**6),
            ("splits", "region", 10**6),
            ("splits", "stop", 10**6),
            ("splits", "tree", -1),
        ],
        *[("leaves", "value", np.nan), ("leaves", "value", np.inf), ("leaves", "region", -2)],
        *[("bounds", ..., 0), ("sigma", ..., np.nan), ("sigma", ..., -1)],
    ],
)
def test_one_impossible_entry(arrays, tmp_path, table, field, value):
    (key,) = (key for key in arrays if key.endswith(table))
    arrays[key][field].flat[1] = value
    assert_refused(arrays, tmp_path)


def test_any_array_that_is_absent_short_or_of_another_kind(arrays, tmp_path):
    for key in arrays:
        assert_refused({other: arrays[other] for other in arrays if other != key}, tmp_path, "it lacks")
        assert_refused(arrays | {key: np.ones(3)}, tmp_path)
        if key != "header":
            assert_refused(arrays | {key: arrays[key][..., :-1]}, tmp_path)


def test_any_entry_of_the_header_that_is_absent(arrays, tmp_path):
    header = json.loads(arrays["header"].item())
    for key in header:
        others = {other: header[other] for other in header if other != key}
        assert_refused(with_header(arrays, others), tmp_path, f"it lacks '{key}'")


def test_a_header_that_is_newer_or_impossible(arrays, tmp_path):
    header = json.loads(arrays["header"].item())
    assert_refused(with_header(arrays, header | {"version": 3}), tmp_path, "version 3")
    for change in (
        {"y_scale": np.nan, "target": {"offset": 0, "scale": np.nan}},
        {"parameters": {"colour": 1}},
        {"columns": []},
    ):
        assert_refused(with_header(arrays, header | change), tmp_path)
