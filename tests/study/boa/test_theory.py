from itertools import combinations

import numpy as np
import pytest

from boxbart import boa
from boxbart.study.boa import theory


def test_intensities_match_their_closed_forms():
    assert theory.tournament_intensity(2) == pytest.approx(1 / np.sqrt(np.pi))
    assert theory.tournament_intensity(3) == pytest.approx(1.5 / np.sqrt(np.pi))
    assert theory.truncation_intensity(0.5) == pytest.approx(np.sqrt(2 / np.pi))
    assert theory.truncation_intensity(theory.matching_percent(7) / 100) == pytest.approx(
        theory.tournament_intensity(7)
    )


def test_expected_copies_match_an_enumeration():
    winners = np.bincount([max(group) for group in combinations(range(9), 3)])
    assert theory.expected_copies(3, 9) == pytest.approx(9 * winners / winners.sum())


@pytest.mark.parametrize("replacement", [False, True])
@pytest.mark.parametrize("size", [2, 10])
def test_the_design_effect_matches_real_pools(size, replacement):
    rng = np.random.default_rng(0)
    pool = boa.Tournament(size, replacement=replacement).select(rng.random(200_000), rng)
    assert boa.design_effect(pool) == pytest.approx(theory.design_effect(size, replacement), rel=0.02)


def test_eq_23_is_the_mutual_information_of_the_shifted_table():
    table = 0.25 + 0.019 * np.array([1, -1, -1, 1])
    assert theory.overfitting_gain(20) == pytest.approx((table * np.log2(table / 0.25)).sum())
