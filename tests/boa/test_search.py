"""The default search, driven directly: what it learns, what it costs, and that it can be replayed."""

import itertools

import numpy as np
import pytest

from boxbart import boa
from boxbart.boa._hybrid import Search
from boxbart.boa._hybrid import search as driver


def drive(search, fitness, most, until=lambda best: False):
    """Returns the strings that were evaluated, and their scores."""
    strings, scores, best = [], [], -np.inf
    while len(scores) < most and not (search.exhausted or until(best)):
        if len(batch := search.propose()):
            values = np.asarray(fitness(batch.astype(np.int64)), float)
            search.observe(values)
            strings.extend(batch)
            scores.extend(values)
            best = max(best, values.max())
    return np.array(strings), np.array(scores)


def evaluations_to(optimum, fitness, length, seed, **options):
    """On the problem in disguise, so that neither places nor values are hints."""
    rng = np.random.default_rng(seed)
    places, mask = rng.permutation(length), rng.integers(2, size=length)
    search = Search(length, seed, **options)
    scores = drive(
        search, lambda bits: fitness(bits[:, places] ^ mask), 30_000, lambda best: best >= optimum
    )[1]
    assert scores.max() >= optimum
    return 1 + np.argmax(scores >= optimum)


def leading_ones(bits):
    return np.cumprod(bits, axis=1).sum(axis=1)


def hiff(bits):
    sums = [(size, bits.reshape(len(bits), -1, size).sum(axis=2)) for size in (2, 4, 8, 16, 32, 64)]
    return sum(size * (ones % size == 0).sum(axis=1) for size, ones in sums)


def rugged(bits):
    return np.sin(bits @ np.arange(bits.shape[1]) ** 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_surrogate_recovers_a_function_exactly(seed):
    """Entries of 0 and 1 make terms cancel, and hide from the first sweep."""
    rng = np.random.default_rng(seed)
    scopes = np.array([rng.choice(30, 3, replace=False) for _ in range(40)])
    tables = rng.integers(2, size=(40, 8))

    def fitness(bits):
        return tables[np.arange(40), bits[:, scopes] @ (4, 2, 1)].sum(axis=1)

    search = Search(30, seed)
    drive(search, fitness, 5000, lambda _: search.exact)
    assert search.exact
    assert not search.learning
    prober = search._loop.surrogate.prober
    base, flips = driver.to_matrix([prober.base], 30), rng.integers(2, size=(500, 30))
    predicted = [prober.polynomial(probe) for probe in driver.from_matrix(flips)]
    assert np.array_equal(predicted, fitness(base ^ flips) - fitness(base))


@pytest.mark.parametrize("disguise", [lambda y: y, lambda y: y + 1e9, np.float32, lambda y: y.round(3)])
def test_an_nk_landscape_is_solved_with_its_linkage_whatever_its_precision(disguise):
    problem = boa.Scrambled.random(boa.NKLandscape.random(40, 3, seed=1), 2)
    search, optimum = Search(40, 3), disguise(np.array([problem.optimum]))[0]
    scores = drive(search, lambda bits: disguise(problem.evaluate(bits)), 1500)[1]
    assert scores.max() == optimum
    assert np.array_equal(boa.Linkage.from_edges(search.edges(), 40, None).matrix, problem.linkage)


def test_a_dense_quadratic_function_costs_little_more_than_its_pairs():
    couplings = np.triu(np.random.default_rng(0).normal(size=(40, 40)))
    search = Search(40, 1)
    scores = drive(search, lambda bits: (bits @ couplings * bits).sum(axis=1), 5000, lambda _: search.exact)[
        1
    ]
    assert len(search.edges()) == 780
    assert len(scores) < 2 * 780


def test_a_run_without_a_budget_waits_for_a_surrogate_that_is_being_learned(monkeypatch):
    monkeypatch.setattr("boxbart.boa._adaptive.stall_limit", lambda *_, **__: 400)
    problem = boa.NKLandscape.random(60, 4, seed=1)
    result = boa.optimize(boa.Function(problem.evaluate, 60, batch=True), seed=1)
    assert (result.stop_reason, result.fitness) == ("converged", problem.optimum)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("fitness", "length", "optimum", "most"),
    [
        (lambda bits: bits @ 2.0 ** np.arange(50), 50, 2.0**50 - 1, 53),
        (lambda bits: bits.sum(axis=1) ^ 1, 61, 61, 80),
        (leading_ones, 64, 64, 700),
        (lambda bits: leading_ones(bits) // 2, 64, 32, 1500),
        (boa.Trap(5, 20).evaluate, 100, 100, 3000),
        (hiff, 64, 6 * 64, 3000),
    ],
    ids=["linear", "swapped levels", "leading ones", "plateaus", "trap", "hierarchy"],
)
def test_each_kind_of_function_costs_what_its_part_should_need(fitness, length, optimum, most, seed):
    assert evaluations_to(optimum, fitness, length, seed) <= most


@pytest.mark.parametrize("is_subtracted", [False, True])
def test_a_knapsack_is_solved_under_either_kind_of_penalty(is_subtracted):
    rng = np.random.default_rng(4)
    weights = rng.integers(10, 100, size=50)
    values, capacity = weights + rng.integers(-9, 10, size=50), weights.sum() // 2
    best = np.zeros(capacity + 1)
    for value, weight in zip(values, weights, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)

    def fitness(bits):
        excess = np.maximum(bits @ weights - capacity, 0)
        return bits @ values - 50 * excess if is_subtracted else np.where(excess, -excess, bits @ values)

    assert evaluations_to(best[-1], fitness, 50, 1) <= 3000


@pytest.mark.parametrize("allowed", [range(6), [5], range(56, 61)])
def test_rare_feasible_strings_are_found_and_improved(allowed):
    weights = np.random.default_rng(5).normal(size=60)
    optimum = max(np.sort(weights)[::-1][:count].sum() for count in allowed) - 1e-9

    def fitness(bits):
        return np.where(np.isin(bits.sum(axis=1), allowed), bits @ weights, -np.inf)

    assert drive(Search(60, 1), fitness, 30_000, lambda best: best >= optimum)[1].max() >= optimum


@pytest.mark.parametrize("length", [1, 2, 3, 9])
@pytest.mark.parametrize("fitness", [rugged, lambda bits: np.full(len(bits), -np.inf)])
def test_a_small_space_is_exhausted_without_a_repeat(length, fitness):
    search = Search(length, 1)
    strings = drive(search, fitness, 10_000)[0]
    assert sorted(map(tuple, strings)) == list(itertools.product((0, 1), repeat=length))
    assert search.exhausted
    assert not len(search.propose())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "levels",
    [
        [0.0],
        [0, 5e-324, 1e-323],
        [-1.7e308, 0, 1.7e308],
        [-np.inf, 0, 1, np.inf],
        [-1e300, 1, 2],
        [1e-30, 1, 1e30],
    ],
)
def test_extreme_scores_neither_break_it_nor_make_it_repeat_itself(levels):
    search = Search(30, 1)
    strings, scores = drive(
        search, lambda bits: np.take(levels, bits @ np.arange(30) ** 2 % 7, mode="wrap"), 4000
    )
    assert len(np.unique(strings, axis=0)) == len(strings) >= 4000
    assert search.population()[1][0] == scores.max()


def test_a_budget_below_the_length_is_not_spent_on_measuring_alone():
    scores = drive(Search(1000, 1), lambda bits: bits.sum(axis=1), 400)[1]
    assert scores.max() > scores[0] + 150


def test_long_strings_come_in_batches_of_a_bounded_size():
    sizes = []

    def onemax(bits):
        sizes.append(bits.size)
        return bits.sum(axis=1)

    assert drive(Search(10_000, 1), onemax, 10_040)[1].max() == 10_000
    assert max(sizes) <= 2**21


@pytest.mark.parametrize("fitness", [rugged, boa.NKLandscape.random(30, 3, seed=1).evaluate])
@pytest.mark.parametrize("stop", [0, 40, 700, 2500])
def test_a_restored_search_goes_on_as_the_first_does_even_across_epochs(fitness, stop, monkeypatch):
    monkeypatch.setattr(driver, "EPOCH", 2000)
    search = Search(30, 1, initial=np.eye(3, 30))
    drive(search, fitness, stop)
    search.propose()
    restored = Search.restore(30, 1, search.state())
    assert np.array_equal(drive(search, fitness, 1500)[0], drive(restored, fitness, 1500)[0])
    assert len(search.state()["log"]) < 2000
    assert len(search._archive.scores) < 2000 + 300


def test_a_state_that_does_not_replay_keeps_its_population():
    search = Search(30, 1)
    drive(search, rugged, 2000)
    restored = Search.restore(30, 2, search.state())
    assert len(restored.propose())
    assert restored.population()[1][0] == search.population()[1][0]


def test_slight_noise_does_not_keep_the_surrogate_from_its_work():
    problem, rng = boa.NKLandscape.random(40, 3, seed=1), np.random.default_rng(0)
    search = Search(40, 1, noisy=True)
    strings = drive(search, lambda bits: problem.evaluate(bits) + rng.normal(0, 1e-4, len(bits)), 1500)[0]
    assert problem.evaluate(strings).max() == problem.optimum
    assert not search.exact


def test_under_strong_noise_the_consensus_leads_the_population():
    rng, search = np.random.default_rng(0), Search(30, 1, noisy=True)
    drive(search, lambda bits: bits.sum(axis=1) + rng.normal(0, 2, len(bits)), 1000)
    assert search.population()[0][0].sum() >= 28
