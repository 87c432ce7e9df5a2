"""The surrogate: a sparse polynomial in the flips from a base string.

A *term* is a set of variables with a coefficient, which counts when all of them are flipped. This is the Walsh
expansion in another basis, with the same linked pairs. Its merit is that one evaluation measures one term.
"""

import numpy as np

from boxbart._jit import kernel
from boxbart.boa._hybrid.strings import members

MAX_ORDER = 12
TERM = np.dtype([("coefficient", "f8"), ("next", "i4"), ("order", "i4"), ("variables", "u2", MAX_ORDER)])


class Polynomial:
    def __init__(self, length: int) -> None:
        self.length = length
        self.coefficients: dict[int, float] = {}
        self.neighbours = [0] * length  # for each variable, the others with which it shares a term
        self._containing: list[list[int]] = [[] for _ in range(length)]
        # The same terms for the kernels, in a linked list for each highest variable.
        self._rows: dict[int, int] = {}
        self._table = np.zeros(2 * length, TERM)
        self._heads = np.full(length, -1, np.int32)

    def __call__(self, flips: int) -> float:
        return _value(self._table, self._heads, flips.to_bytes((self.length + 7) // 8, "little"))

    def terms(self) -> np.ndarray:
        table = self._table[: len(self._rows)]
        return table[table["coefficient"] != 0]

    def supersets(self, term: int) -> list[int]:
        """The other terms that contain this one, smallest first."""
        candidates = min((self._containing[variable] for variable in members(term)), key=len)
        return sorted((t for t in candidates if t & term == term and t != term), key=int.bit_count)

    def set(self, term: int, coefficient: float) -> None:
        """Add a term, change it or, with a coefficient of 0, remove it."""
        variables = members(term)
        if term not in self._rows:
            row = self._rows[term] = len(self._rows)
            if row == len(self._table):
                self._table = np.concatenate([self._table, np.zeros_like(self._table)])
            padded = variables + [0] * (MAX_ORDER - len(variables))
            self._table[row] = 0.0, self._heads[variables[-1]], len(variables), padded
            self._heads[variables[-1]] = row
        self._table["coefficient"][self._rows[term]] = coefficient
        if coefficient and term not in self.coefficients:
            for variable in variables:
                self._containing[variable].append(term)
                self.neighbours[variable] |= term ^ 1 << variable
        self.coefficients[term] = coefficient
        if not coefficient:
            del self.coefficients[term]
            for variable in variables:
                self._containing[variable].remove(term)
                self.neighbours[variable] = 0
                for other in self._containing[variable]:
                    self.neighbours[variable] |= other ^ 1 << variable


@kernel
def _value(table: np.ndarray, heads: np.ndarray, flips: bytes) -> float:
    """The sum of the coefficients of the terms that lie within `flips`, as `naive_value` in the tests."""
    total = 0.0
    for highest in range(len(heads)):
        row = heads[highest] if flips[highest >> 3] >> (highest & 7) & 1 else -1
        while row >= 0:
            term, inside = table[row], 1
            for place in range(term.order - 1):
                variable = term.variables[place]
                inside &= flips[variable >> 3] >> (variable & 7)
            total += term.coefficient * inside
            row = term.next
    return total
