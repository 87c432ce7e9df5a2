"""The problem families. Each is a function of the length and a seed, and is scrambled before a run."""

import math
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from boxbart._jit import kernel
from boxbart.study.boa.comparison import optima
from boxbart.study.boa.comparison.cells import NK_NEIGHBOURS, STEP, STEP_TRAP_ORDER, TRAP_ORDER
from boxbart.study.boa.comparison.instance import Instance

_NK_LEVELS = 10_000
_CLAUSES_PER_BIT, _EDGES_PER_BIT, _HEAVIEST = 4.27, 2.5, 100
# Which literals of a clause the planted string satisfies. Each is true in half, so counting signs tells nothing.
_TRUE_LITERALS = ((0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 0, 0), (0, 1, 1), (1, 1, 1))


def trap(length: int, seed: int) -> Instance:
    return _blocks(length, TRAP_ORDER, _trap_scores(TRAP_ORDER))


def step_trap(length: int, seed: int) -> Instance:
    """Traps with plateaus (Goldman and Punch 2014)."""
    return _blocks(length, STEP_TRAP_ORDER, (STEP_TRAP_ORDER % STEP + _trap_scores(STEP_TRAP_ORDER)) // STEP)


def hierarchical_trap(length: int, seed: int) -> Instance:
    """As `boa.HierarchicalTrap`, in twentieths."""
    levels = round(math.log(length, 3))
    scores = np.array([[20, 10, 0, 20]] * (levels - 1) + [[18, 9, 0, 20]])
    return _hierarchy(scores * 3.0 ** np.arange(1, levels + 1)[:, None])


def hiff(length: int, seed: int) -> Instance:
    """Hierarchical if-and-only-if: each block of equal bits in a binary tree scores half its size."""
    return _hierarchy(np.outer(2.0 ** np.arange(length.bit_length() - 1), [1, 0, 1]))


def nk(length: int, seed: int) -> Instance:
    """Nearest neighbours, without wrap-around. Whole numbers keep the sum exact in single precision too."""
    variables = np.arange(length - NK_NEIGHBOURS)[:, None] + np.arange(NK_NEIGHBOURS + 1)
    tables = np.random.default_rng(seed).integers(_NK_LEVELS, size=(len(variables), 2 ** (NK_NEIGHBOURS + 1)))
    return Instance.sum_of(length, variables, tables, optima.by_elimination(variables, tables))


@lru_cache(maxsize=4)  # The matching takes longer than some runs.
def spin_glass(length: int, seed: int) -> Instance:
    """±J on a torus. Random couplings decide which plaquettes are frustrated, and a ground state is planted.

    The fewest negative bonds that frustrate the same plaquettes are the only bonds that equal spins break.
    """
    side = math.isqrt(length)
    across, down = np.random.default_rng(seed).integers(2, size=(2, side, side))
    frustrated = across ^ np.roll(across, -1, axis=0) ^ down ^ np.roll(down, -1, axis=1)
    couplings = 1 - 2 * optima.fewest_bonds_that_frustrate(frustrated).ravel()
    sites = np.arange(length).reshape(side, side)
    ends = [np.ravel([sites, sites]), np.ravel([np.roll(sites, -1, axis=1), np.roll(sites, -1, axis=0)])]
    tables = np.outer(couplings, [1, -1, -1, 1])
    return Instance.sum_of(length, np.column_stack(ends), tables, float(couplings.sum()))


def max_sat(length: int, seed: int) -> Instance:
    """3-SAT with a planted solution, drawn as Goldman's program draws it from the same seed."""
    seed %= 2**31
    twister = np.random.MT19937()
    twister.state = np.random.RandomState(seed).get_state(legacy=False)  # type: ignore[assignment]
    draw = np.random.Generator(twister).integers
    planted, order = draw(2, size=length), list(range(length))
    clauses = round(_CLAUSES_PER_BIT * length)
    variables, tables = np.empty((clauses, 3), int), np.ones((clauses, 8))
    for clause in range(clauses):
        true_literals = _TRUE_LITERALS[draw(len(_TRUE_LITERALS))]
        for place in range(3):
            other = draw(place, length)
            order[place], order[other] = order[other], order[place]
        variables[clause] = order[:3]
        tables[clause, (planted[order[:3]] ^ true_literals) @ (4, 2, 1)] = 0
    return replace(Instance.sum_of(length, variables, tables, clauses), seed=seed)


@lru_cache(maxsize=4)
def max_cut(length: int, seed: int) -> Instance:
    """A random graph of mean degree 5. Its optimum is known only while elimination can reach it."""
    pairs = np.column_stack(np.triu_indices(length, 1))
    edges = np.random.default_rng(seed).choice(pairs, round(_EDGES_PER_BIT * length), replace=False)
    tables = np.tile([0, 1, 1, 0], (len(edges), 1))
    return Instance.sum_of(length, edges, tables, optima.by_elimination(edges, tables))


def knapsack(length: int, seed: int) -> Instance:
    """Weakly correlated values (Pisinger 2005), and room for half the weight. An excess scores its negative."""
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, _HEAVIEST + 1, size=length)
    values = np.maximum(weights + rng.integers(-_HEAVIEST // 10, _HEAVIEST // 10 + 1, size=length), 1)
    capacity = int(weights.sum()) // 2
    fitness = partial(_packed_value, weights, values, capacity)
    return Instance(length, fitness, optima.of_knapsack(weights, values, capacity))


def pbo(length: int, seed: int, number: int) -> Instance:
    """The first instance of one of IOHexperimenter's pseudo-Boolean problems."""
    import ioh

    problem = ioh.get_problem(number, 1, length, ioh.ProblemClass.PBO)
    optimum = problem.optimum.y if math.isfinite(problem.optimum.y) else None
    return Instance(length, lambda bits: problem(bits.tolist()), optimum)


def _trap_scores(order: int) -> np.ndarray:
    ones = np.bitwise_count(np.arange(2**order)).astype(int)
    return np.where(ones == order, order, order - 1 - ones)


def _blocks(length: int, order: int, table: np.ndarray) -> Instance:
    variables = np.arange(length).reshape(-1, order)
    return Instance.sum_of(length, variables, table, float(len(variables) * table.max()))


def _hierarchy(scores: np.ndarray) -> Instance:
    length = (scores.shape[1] - 1) ** len(scores)
    fitness = partial(_sum_over_levels, scores)
    return Instance(length, fitness, fitness(np.ones(length, np.int8)))


@kernel
def _sum_over_levels(scores: np.ndarray, bits: np.ndarray) -> float:
    """A group without a null scores by its level and its ones. It goes up as its symbol if all agree, else as null."""
    width = scores.shape[1] - 1
    null = width + 1
    symbols, groups, total = bits.copy(), len(bits), 0.0
    for level in range(len(scores)):
        groups //= width
        for group in range(groups):
            ones = 0
            for member in range(group * width, (group + 1) * width):
                ones += symbols[member]
            if ones <= width:
                total += scores[level, ones]
            symbols[group] = 0 if ones == 0 else 1 if ones == width else null
    return total


@kernel
def _packed_value(weights: np.ndarray, values: np.ndarray, capacity: int, bits: np.ndarray) -> float:
    weight = value = 0
    for item in range(len(bits)):
        weight += bits[item] * weights[item]
        value += bits[item] * values[item]
    return float(value if weight <= capacity else capacity - weight)
