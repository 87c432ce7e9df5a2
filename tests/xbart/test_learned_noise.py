"""`BARTRegressor` on noise that varies, is skewed or is heavy-tailed, and what it says of new observations."""

import arviz_stats
import numpy as np
import pytest
from scipy import stats

from boxbart.xbart import BARTRegressor

NOISES = {
    "widening": lambda x, rng: np.exp(1.5 * x) * rng.normal(size=len(x)) / 2,
    "skewed": lambda x, rng: rng.exponential(size=len(x)) - 1,
    "heavy-tailed": lambda x, rng: rng.standard_t(3, len(x)) / 2,
    "turning": lambda x, rng: np.sign(x) * (rng.exponential(size=len(x)) - 1),
}


def bart(**parameters):
    return BARTRegressor(n_chains=5, random_state=0, **parameters)


def simulate(noise, n, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n, 3))
    return X, 3 * X[:, 0] + NOISES[noise](X[:, 0], rng), 3 * X[:, 0]


@pytest.fixture(scope="module")
def widening():
    return bart().fit(*simulate("widening", 1000, 0)[:2])


@pytest.mark.parametrize("noise", NOISES)
def test_both_ends_of_an_interval_hold_in_each_third_of_the_predictions(noise):
    model, (X, y, f) = bart().fit(*simulate(noise, 4000, 0)[:2]), simulate(noise, 6000, 1)
    thirds, rng = np.array_split(np.argsort(model.predict(X)), 3), np.random.default_rng(2)
    for level, slack in (0.5, 0.05), (0.9, 0.03):
        low, high = model.predict_interval(X, level, "observation")
        misses = [np.mean(missed[rows]) for missed in (y < low, y > high) for rows in thirds]
        # The uncertainty about f blurs a sharp edge of the noise, so there fewer are missed.
        assert max(misses) < (1 - level) / 2 + slack
        ideal = np.quantile(
            NOISES[noise](X[:200, 0].repeat(2000), rng).reshape(200, -1),
            [0.5 - level / 2, 0.5 + level / 2],
            axis=1,
        )
        assert np.mean((high - low)[:200] / (ideal[1] - ideal[0])) < 1.2
    low, high = model.predict_interval(X)
    assert min(np.mean(((low < f) & (f < high))[rows]) for rows in thirds) > 0.9
    assert np.mean(model.predict(X) - f) == pytest.approx(0, abs=0.05)


def test_the_spread_can_follow_a_variable_that_the_mean_does_not():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 2))
    model = bart().fit(X, X[:, 0] + np.where(X[:, 1], 2, 0.2) * rng.normal(size=1000))
    low, high = model.predict_interval([[0, 0], [0, 1]], kind="observation")
    assert (high - low) / 3.92 == pytest.approx([0.2, 2], rel=0.15)
    assert model.sigma_draws_.mean() == pytest.approx(np.hypot(0.2, 2) / np.sqrt(2), rel=0.1)


def test_gaussian_data_cost_next_to_nothing():
    ratios = []
    for rng in map(np.random.default_rng, range(4)):
        X = rng.uniform(size=(3000, 8))
        f = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
        y = f[:1000] + 2 * rng.normal(size=1000)
        errors = [
            bart(noise=noise).fit(X[:1000], y).predict(X[1000:]) - f[1000:]
            for noise in ("learned", "gaussian")
        ]
        ratios.append(np.linalg.norm(errors[0]) / np.linalg.norm(errors[1]))
    assert np.mean(ratios) < 1.03


def test_intervals_stop_at_a_limit_that_many_rows_share():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    model = bart().fit(X, rng.poisson(np.exp(X[:, 0])))
    assert model.predict_interval(X, kind="observation")[0].min() == 0
    assert model.predict_draws(X, "observation").min() == 0


@pytest.mark.parametrize("noise", ["learned", "gaussian"])
def test_new_rows_have_weights_in_the_units_of_the_fit(noise, tmp_path):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(4000, 2)), rng.choice([1, 50], 4000)
    y = X[:, 0] + 3 * rng.normal(size=4000) / np.sqrt(weights)
    bart(noise=noise).fit(X[:2000], y[:2000], weights[:2000]).save(tmp_path / "model")
    model, X, y, weights = BARTRegressor.load(tmp_path / "model"), X[2000:], y[2000:], weights[2000:]
    low, high = model.predict_interval(X, kind="observation", sample_weight=weights)
    for weight in 1, 50:
        assert ((low < y) & (y < high))[weights == weight].mean() == pytest.approx(0.95, abs=0.03)
    light = model.predict_interval(X[weights == 1], kind="observation", sample_weight=1)
    assert light[0] == pytest.approx(low[weights == 1])
    with pytest.raises(ValueError, match="sample_weight is not positive"):
        model.predict_interval(X, kind="observation", sample_weight=weights - 1)


def test_draws_of_observations_have_the_models_mean_and_quantiles(widening):
    X = np.repeat([[-0.8, 0, 0], [0.8, 0, 0]], 100, axis=0)
    draws = widening.predict_draws(X, "observation")
    assert abs(np.corrcoef((draws - widening.predict_draws(X))[:2])[0, 1]) < 0.15
    by_x, ends = draws.reshape(2, -1), widening.predict_interval(X[::100], 0.8, "observation")
    assert by_x.mean(axis=1) == pytest.approx(widening.predict(X[::100]), abs=0.03)
    assert np.quantile(by_x, [0.1, 0.9], axis=1) == pytest.approx(np.array(ends), abs=0.15)
    assert (draws == widening.predict_draws(X, "observation")).all()
    assert (draws != widening.predict_draws(X, "observation", random_state=1)).all()


def test_the_likelihood_is_the_density_of_those_draws(widening):
    y, X = np.linspace(-6, 12, 2001), np.tile([0.8, 0, 0], (2001, 1))
    cumulative = np.exp(widening.log_likelihood(X, y, 2)).mean(axis=1).cumsum() * (y[1] - y[0])
    draws = widening.predict_draws(X[:20], "observation", 2).ravel()
    assert cumulative[-1] == pytest.approx(1, abs=1e-3)
    assert stats.kstest(draws, lambda value: np.interp(value, y, cumulative)).statistic < 0.02


@pytest.mark.filterwarnings("ignore:Estimated shape parameter")
def test_loo_prefers_learned_noise_where_it_varies(widening):
    X, y, _ = simulate("widening", 1000, 0)
    gaussian = bart(noise="gaussian").fit(X, y)
    exact = stats.norm.logpdf(y[:, None], gaussian.predict_draws(X), gaussian.sigma_draws_.ravel())
    np.testing.assert_allclose(gaussian.log_likelihood(X, y), exact, atol=1e-9)
    learned, plain = (arviz_stats.loo(model.to_arviz(X, y), reff=1).elpd for model in (widening, gaussian))
    assert learned > plain + 200


def test_a_file_keeps_the_noise_and_is_refused_if_that_is_unsound(widening, tmp_path):
    X, path = simulate("widening", 50, 1)[0], tmp_path / "model.npz"
    widening.save(path)
    assert (
        BARTRegressor.load(path).predict_draws(X, "observation") == widening.predict_draws(X, "observation")
    ).all()
    with np.load(path) as archive:
        arrays = dict(archive)
    for name in "levels", "quantiles", "bounds":
        np.savez(path, **arrays | {f"constants/{name}": arrays[f"constants/{name}"][..., ::-1]})
        with pytest.raises(ValueError, match="shape of its noise"):
            BARTRegressor.load(path)
