import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from boxbart.xbart._binning import MISSING, bin_columns

VALUES = st.floats(allow_infinity=False) | st.sampled_from([0.0, 1.0, np.nextafter(1.0, 2), np.nan])


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(arrays(np.float64, st.integers(1, 60), elements=VALUES), st.integers(2, 255))
def test_codes_agree_with_edges_and_leave_no_bin_empty(x, max_bins):
    binned = bin_columns(x[:, None], np.zeros(1, int), max_bins)
    codes, n_bins, missing = binned.codes[0], binned.n_bins[0], np.isnan(x)
    edges = binned.edges[0, : n_bins - 1]

    assert np.isfinite(edges).all()
    assert binned.has_missing[0] == missing.any()
    np.testing.assert_array_equal(codes, np.where(missing, MISSING, np.searchsorted(edges, x)))
    distinct = len(np.unique(x[~missing]))
    assert n_bins <= max_bins
    assert len(np.unique(codes[~missing])) == (distinct if distinct <= max_bins else n_bins)


def test_bins_are_finer_in_the_tails():
    x = np.random.default_rng(0).normal(size=(50_000, 1))
    sizes = np.bincount(bin_columns(x, np.zeros(1, int)).codes[0])
    assert len(sizes) == 255
    assert max(sizes[0], sizes[-1]) * 50 < sizes[127] < 50_000 / 255 * 1.6


def test_a_heavily_tied_value_has_a_bin_to_itself():
    x = np.random.default_rng(0).normal(size=5000)
    x[:2000] = 0.3
    codes = bin_columns(x[:, None], np.zeros(1, int), 16).codes[0]
    np.testing.assert_array_equal(codes == codes[0], x == 0.3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_categories_keep_their_codes(dtype):
    X = np.array([[3, 3], [0, 0], [np.nan, 7]], dtype)
    binned = bin_columns(X, np.array([5, 0]))
    np.testing.assert_array_equal(binned.codes, [[3, 0, MISSING], [1, 0, 2]])
    np.testing.assert_array_equal(binned.n_bins, [5, 3])
