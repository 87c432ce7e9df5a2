import numpy as np
import pytest
from scipy import stats

from boxbart.xbart._random import below, gamma, new_stream, normal, random_word, uniform


def test_words_follow_xoshiro256_plus_plus():
    def rotate(word, bits):
        return (word << bits | word >> (64 - bits)) % 2**64

    stream = new_stream(1)
    s = [int(word) for word in stream]
    for _ in range(20):
        assert random_word(stream) == (rotate((s[0] + s[3]) % 2**64, 23) + s[0]) % 2**64
        shifted = (s[1] << 17) % 2**64
        s[2] ^= s[0]
        s[3] ^= s[1]
        s[1] ^= s[2]
        s[0] ^= s[3]
        s[2] ^= shifted
        s[3] = rotate(s[3], 45)


@pytest.mark.parametrize(
    ("draw", "arguments", "exact"),
    [
        (uniform, (), stats.uniform()),
        (normal, (), stats.norm()),
        (gamma, (1.0,), stats.gamma(1)),
        (gamma, (2.5,), stats.gamma(2.5)),
        (gamma, (5e5,), stats.gamma(5e5)),
    ],
)
def test_draws_follow_their_distribution(draw, arguments, exact):
    stream = new_stream(2)
    assert stats.kstest([draw(stream, *arguments) for _ in range(30_000)], exact.cdf).pvalue > 1e-3


def test_integers_are_uniform_below_the_bound():
    stream = new_stream(3)
    counts = np.bincount([below(stream, 7) for _ in range(20_000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 1e-3
