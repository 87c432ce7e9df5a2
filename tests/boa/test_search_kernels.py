"""The default search's arithmetic, each piece against a naive version."""

import itertools
import math

import numpy as np
import pytest

from boxbart.boa._hybrid.mixing import linkage_distances, linkage_tree
from boxbart.boa._hybrid.packing import ParetoFront
from boxbart.boa._hybrid.polynomial import Polynomial
from boxbart.boa._hybrid.solving import Annealer, eliminate, elimination_order
from boxbart.boa._hybrid.strings import from_matrix, members, set_of, side_by_side, to_matrix


def naive_value(coefficients, flips):
    return sum(coefficient for term, coefficient in coefficients.items() if term & flips == term)


def random_polynomial(length, terms, seed, highest_order=4):
    """Some terms are changed or removed again on the way. Returns it with a plain copy of its coefficients."""
    rng, polynomial, coefficients = np.random.default_rng(seed), Polynomial(length), {}
    for _ in range(terms):
        term = set_of(rng.choice(length, rng.integers(1, highest_order + 1), replace=False).tolist())
        coefficients[term] = rng.normal()
        polynomial.set(term, coefficients[term])
        if rng.random() < 0.2:
            term = list(coefficients)[rng.integers(len(coefficients))]
            polynomial.set(term, 0.0)
            del coefficients[term]
    return polynomial, coefficients


@pytest.mark.parametrize("length", [1, 8, 63, 130])
def test_strings_survive_the_trip_through_a_matrix(length):
    bits = np.random.default_rng(length).integers(2, size=(5, length))
    strings = from_matrix(bits)
    assert [members(string) for string in strings] == [np.flatnonzero(row).tolist() for row in bits]
    assert np.array_equal(to_matrix(strings, length), bits)


def test_tasks_side_by_side_each_get_their_own_scores():
    received, widths = {}, []

    def task(name):
        received[name] = []
        for step in range(name % 4):
            received[name] += yield [100 * name + step] * (1 + name % 2)

    lanes, scores = side_by_side(map(task, range(12)), lambda: 3), None
    while batch := _send(lanes, scores):
        widths.append(len(set(batch)))
        scores = [-string for string in batch]
    assert max(widths) == 3
    assert received == {
        name: [-100 * name - step for step in range(name % 4) for _ in range(1 + name % 2)]
        for name in range(12)
    }


def _send(generator, value):
    try:
        return generator.send(value)
    except StopIteration:
        return None


@pytest.mark.parametrize("length", [5, 70])
def test_a_polynomial_keeps_its_values_and_its_graph(length):
    polynomial, coefficients = random_polynomial(length, 300, length)
    for flips in from_matrix(np.random.default_rng(0).integers(2, size=(50, length))):
        assert polynomial(flips) == pytest.approx(naive_value(coefficients, flips))
    links = {}
    for term, coefficient in coefficients.items():
        for pair in itertools.combinations(members(term), 2):
            links[pair] = max(links.get(pair, 0), abs(coefficient))
    assert {(first, second): gain for first, second, gain in polynomial.links().tolist()} == links
    assert {(v, u) for v in range(length) for u in members(polynomial.neighbours[v]) if v < u} == set(links)


@pytest.mark.parametrize("seed", range(5))
def test_elimination_finds_the_best_values_of_the_variables_that_it_is_given(seed):
    polynomial, coefficients = random_polynomial(10, 25, seed)
    order = elimination_order(polynomial)
    assert sorted(order) == list(range(10))
    for free in (order, order[:6]):
        flips = np.random.default_rng(seed).integers(2, size=10, dtype=np.uint8)
        held = from_matrix(flips[None])[0] & ~set_of(free)
        eliminate(polynomial.terms(), free, flips, np.zeros(10))
        (found,) = from_matrix(flips[None])
        best = max(naive_value(coefficients, held | other & set_of(free)) for other in range(2**10))
        assert found & ~set_of(free) == held
        assert naive_value(coefficients, found) == pytest.approx(best)


def test_elimination_stops_before_its_tables_grow_large():
    polynomial = Polynomial(24)
    for pair in [*itertools.combinations(range(20), 2), (19, 20), (20, 21), (22, 23)]:
        polynomial.set(set_of(pair), 1.0)
    assert sorted(elimination_order(polynomial)) == [20, 21, 22, 23]


@pytest.mark.parametrize("seed", range(5))
def test_annealing_tracks_the_value_and_the_slopes_and_finds_a_small_optimum(seed):
    polynomial, coefficients = random_polynomial(11, 60, seed, highest_order=6)
    annealer = Annealer(polynomial.terms(), 11)
    flips = np.random.default_rng(seed).integers(2, size=11, dtype=np.uint8)
    losses = annealer.losses(flips)
    (climbed,) = from_matrix(flips[None])
    here = naive_value(coefficients, climbed)
    slopes = [abs(naive_value(coefficients, climbed ^ 1 << variable) - here) for variable in range(11)]
    assert losses == pytest.approx([slope for slope in slopes if slope])
    value, _ = annealer.run(flips, 2000, 3.0, 0.1, seed)
    assert value == pytest.approx(naive_value(coefficients, from_matrix(flips[None])[0]))
    assert value == pytest.approx(max(naive_value(coefficients, other) for other in range(2**11)))


@pytest.mark.parametrize("seed", range(5))
def test_partition_crossover_takes_the_better_side_of_each_group(seed):
    polynomial, coefficients = random_polynomial(24, 20, seed, highest_order=3)
    parents = np.random.default_rng(seed).integers(2, size=(2, 24), dtype=np.uint8)
    first, second = from_matrix(parents)
    groups = [1 << variable for variable in members(first ^ second)]
    for term in coefficients:
        if joined := sum(group for group in groups if group & term):
            groups = [joined, *(group for group in groups if not group & term)]
    mixes = (first ^ sum(itertools.compress(groups, taken)) for taken in np.ndindex((2,) * len(groups)))
    child, value = Annealer(polynomial.terms(), 24).recombine(*parents)
    assert value == pytest.approx(max(naive_value(coefficients, mix) for mix in mixes))
    assert value == pytest.approx(naive_value(coefficients, from_matrix(child[None])[0]))


def test_linkage_distances_follow_the_entropies():
    def entropy(*columns):
        counts = np.unique(np.column_stack(columns), axis=0, return_counts=True)[1]
        return -sum(share * math.log(share) for share in counts / counts.sum())

    bits = (np.random.default_rng(1).random((40, 6)) < np.linspace(0.2, 0.7, 6)).astype(np.uint8)
    naive = [[2 - (entropy(a) + entropy(b)) / entropy(a, b) for b in bits.T] for a in bits.T]
    assert linkage_distances(bits) == pytest.approx(np.array(naive), abs=1e-5)


def test_the_linkage_tree_never_parts_variables_that_always_agree():
    blocks = np.random.default_rng(2).integers(2, size=(30, 4), dtype=np.uint8)
    groups = linkage_tree(blocks.repeat(3, axis=1) ^ (np.arange(12) % 2).astype(np.uint8), list(range(12)))
    whole = [0b111 << 3 * block for block in range(4)]
    assert sorted(groups[:4]) == whole
    assert all(group & block in (0, block) for group in groups for block in whole)


def test_the_pareto_front_holds_the_best_subset_for_every_capacity():
    values, weights = np.random.default_rng(3).integers(1, 30, size=(2, 9)).astype(float)
    front = ParetoFront(values, weights)
    found = np.array([front[place] for place in range(len(front))])
    subsets = np.array(list(itertools.product((0, 1), repeat=9)))
    assert (np.diff(found @ weights) > 0).all()
    for capacity in range(int(weights.sum()) + 1):
        best = (subsets @ values)[subsets @ weights <= capacity].max()
        assert (found @ values)[found @ weights <= capacity][-1] == best
