"""A problem instance whose fitness is quick for one string at a time, as most optimizers ask for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from boxbart._jit import kernel


class Subfunctions(NamedTuple):
    """Row i of `tables` scores the bits `variables[i]`, read as a binary number with the first bit highest."""

    variables: np.ndarray
    tables: np.ndarray


@dataclass(frozen=True)
class Instance:
    length: int
    fitness: Callable[[np.ndarray], float]
    """Of a contiguous int8 array. Higher is better."""
    optimum: float | None
    subfunctions: Subfunctions | None = None
    seed: int = 0
    """What it was made from, where a peer's program makes it again."""

    @classmethod
    def sum_of(
        cls, length: int, variables: np.ndarray, tables: np.ndarray, optimum: float | None
    ) -> "Instance":
        """One table may stand for all."""
        variables = np.array(variables, np.uint32, order="C")
        tables = np.array(np.broadcast_to(tables, (len(variables), tables.shape[-1])), float, order="C")
        fitness = partial(_sum_of_tables, variables, tables)
        return cls(length, fitness, optimum, Subfunctions(variables, tables))

    def scrambled(self, seed: int) -> "Instance":
        """The same with its bits shuffled and a random half inverted, so that no place or value is a hint."""
        rng = np.random.default_rng([seed, 1])
        places, mask = rng.permutation(self.length), rng.integers(2, size=self.length, dtype=np.int8)
        if self.subfunctions is None:
            inner = self.fitness
            return Instance(self.length, lambda bits: inner(bits[places] ^ mask), self.optimum)
        variables, tables = self.subfunctions
        inverted = mask[variables] @ 2 ** np.arange(variables.shape[1])[::-1]
        entries = np.arange(tables.shape[1]) ^ inverted[:, None]
        return self.sum_of(
            self.length, places[variables], np.take_along_axis(tables, entries, axis=1), self.optimum
        )

    def linkage(self) -> np.ndarray | None:
        """The pairs of bits that share a subfunction."""
        if self.subfunctions is None:
            return None
        variables, pairs = self.subfunctions.variables, np.zeros((self.length, self.length), bool)
        pairs[variables[:, :, None], variables[:, None, :]] = True
        np.fill_diagonal(pairs, False)
        return pairs


@kernel
def _sum_of_tables(variables: np.ndarray, tables: np.ndarray, bits: np.ndarray) -> float:
    total = 0.0
    for row in range(len(variables)):
        entry = 0
        for column in range(variables.shape[1]):
            entry = 2 * entry + bits[variables[row, column]]
        total += tables[row, np.uint64(entry)]
    return total
