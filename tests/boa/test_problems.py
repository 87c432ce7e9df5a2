"""Each problem against its definition, and each optimum against enumeration."""

import itertools

import numpy as np
import pytest

from boxbart import boa


def trap(problem, string):
    return sum(
        problem.k if u == problem.k else problem.k - 1 - u for u in string.reshape(-1, problem.k).sum(axis=1)
    )


def hierarchical_trap(problem, string):
    symbols, total = list(string), 0
    for level in range(1, problem.levels + 1):
        triples = [symbols[first : first + 3] for first in range(0, len(symbols), 3)]
        scores = (0.9, 0.45, 0, 1) if level == problem.levels else (1, 0.5, 0, 1)
        total += 3**level * sum(scores[sum(triple)] for triple in triples if None not in triple)
        symbols = [triple[0] if len(set(triple)) == 1 else None for triple in triples]
    return total


def nk(problem, string):
    windows = (string[row * problem.step :][: problem.k + 1] for row in range(len(problem.tables)))
    return sum(
        table[int("".join(map(str, bits)), 2)] for table, bits in zip(problem.tables, windows, strict=True)
    )


def spin_glass(problem, string):
    spins, (across, down) = 2 * string.reshape(problem.side, -1) - 1, problem.couplings
    return (spins * (across * np.roll(spins, -1, axis=1) + down * np.roll(spins, -1, axis=0))).sum()


def scrambled_trap(problem, string):
    return trap(problem.problem, (string ^ problem.mask)[np.argsort(problem.permutation)])


def all_strings(length):
    return np.arange(2**length)[:, None] >> np.arange(length) & 1


@pytest.mark.parametrize(
    ("problem", "definition"),
    [
        (boa.OneMax(1), lambda _, string: string.sum()),
        (boa.OneMax(300), lambda _, string: string.sum()),
        (boa.Trap(5, 14), trap),
        (boa.HierarchicalTrap(1), hierarchical_trap),
        (boa.HierarchicalTrap(3), hierarchical_trap),
        (boa.NKLandscape.random(71, 4, 2, seed=1), nk),
        (boa.SpinGlass.random(9, seed=1), spin_glass),
        (boa.SpinGlass(np.ones((2, 3, 3))), spin_glass),
        (boa.Scrambled.random(boa.Trap(4, 20), seed=1), scrambled_trap),
    ],
)
def test_fitness_is_as_defined(problem, definition):
    rng = np.random.default_rng(0)
    strings = (rng.random((600, problem.length)) < rng.beta(0.3, 0.3, (600, 1))).astype(int)
    assert problem.evaluate(strings) == pytest.approx([definition(problem, string) for string in strings])


@pytest.mark.parametrize(
    "problem",
    [
        boa.Trap(4, 3),
        boa.HierarchicalTrap(2),
        boa.Scrambled.random(boa.Trap(3, 4), seed=1),
        *(
            boa.NKLandscape.random(15, k, step, seed=k)
            for k, step in [(0, 1), (2, 3), (3, 1), (4, 2), (14, 1)]
        ),
        *(boa.SpinGlass.random(side, seed) for side in (3, 4) for seed in range(4)),
    ],
)
def test_optimum_is_exactly_the_enumerated_maximum(problem):
    assert problem.optimum == problem.evaluate(all_strings(problem.length)).max()


def test_ground_state_of_a_large_unfrustrated_glass():
    spins = np.random.default_rng(0).choice((-1, 1), (10, 10))
    assert (
        boa.SpinGlass([spins * np.roll(spins, -1, axis=1), spins * np.roll(spins, -1, axis=0)]).optimum == 200
    )
    assert boa.SpinGlass.random(13, seed=0).optimum is None


@pytest.mark.parametrize(
    "problem",
    [
        boa.OneMax(5),
        boa.Trap(3, 3),
        boa.NKLandscape.random(9, 2, 2, seed=0),
        boa.SpinGlass.random(3, seed=0),
        boa.Scrambled.random(boa.Trap(3, 3), seed=0),
    ],
)
def test_linkage_marks_the_pairs_that_interact(problem):
    fitness, numbers = problem.evaluate(all_strings(problem.length)), np.arange(2**problem.length)
    for i, j in itertools.product(range(problem.length), repeat=2):
        joint = (
            fitness
            - fitness[numbers ^ 1 << i]
            - fitness[numbers ^ 1 << j]
            + fitness[numbers ^ 1 << i ^ 1 << j]
        )
        assert problem.linkage[i, j] == (i != j and np.abs(joint).max() > 1e-9)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: boa.OneMax(0), "length"),
        (lambda: boa.Trap(5, 10**9), "length"),
        (lambda: boa.Trap(2.5, 4), "k must"),
        (lambda: boa.HierarchicalTrap(9), "levels"),
        (lambda: boa.NKLandscape.random(20, 4, 2), "multiple of step"),
        (lambda: boa.NKLandscape(np.ones((3, 6))), "tables"),
        (lambda: boa.SpinGlass(np.zeros((2, 4, 4))), "couplings"),
        (lambda: boa.Scrambled(boa.OneMax(2), [0, 0], [0, 1]), "permutation"),
        (lambda: boa.Function(sum, 4, linkage=np.eye(3)), "linkage"),
        (lambda: boa.Function(sum, 4, optimum=np.nan), "optimum"),
        (lambda: boa.OneMax(3).evaluate([[0, 1, 2]]), "zeros and ones"),
        (lambda: boa.OneMax(3).evaluate([[0, 1]]), "3 bits"),
    ],
)
def test_bad_problems_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


@pytest.mark.parametrize(
    "problem",
    [
        boa.Trap(5, 14),
        boa.HierarchicalTrap(2),
        boa.NKLandscape.random(20, 3, seed=1),
        boa.SpinGlass.random(4, seed=1),
        boa.Scrambled.random(boa.Function(lambda bits: bits @ np.arange(70), 70), seed=1),
        boa.Function(lambda bits: bits @ np.arange(9), 9),
        boa.Function(lambda strings: strings[:, :4].sum(axis=1), 9, batch=True),
    ],
    ids=lambda problem: type(problem).__name__,
)
def test_one_string_scores_as_it_does_in_a_batch(problem):
    strings = np.random.default_rng(1).integers(2, size=(20, problem.length), dtype=np.int8)
    assert list(map(problem.evaluate_one, strings)) == problem.evaluate(strings).tolist()
