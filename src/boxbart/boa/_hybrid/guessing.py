"""Guesses at terms that resemble known ones. A guess costs one evaluation, where bisection takes about ten.

Each kind of guess is made only for as long as it hits often enough to be the cheaper way.
"""

import heapq
from collections import Counter
from collections.abc import Iterator

from boxbart.boa._hybrid.polynomial import MAX_ORDER, Polynomial
from boxbart.boa._hybrid.strings import each_member, members

# The reason for a guess, and a number that tells its cases apart.
Kind = tuple[str, int]

_MISSES_PER_HIT = 8
_FREE_MISSES = 4
_MOST_DECLINED = 12  # for one term: in a dense graph, listing all candidates would take too long
_TERMS_PER_RETRY = 128  # A kind that stopped paying gets another miss for so many new terms.


class Guesser:
    def __init__(self, polynomial: Polynomial) -> None:
        self._polynomial = polynomial
        self._waiting: list[tuple[int, int]] = []  # a heap of (the order to guess at, the term to go by)
        self._tried_with = [0] * polynomial.length  # for each variable, the partners guessed for it
        self._hits: Counter[Kind] = Counter()
        self._misses: Counter[Kind] = Counter()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, term: int) -> None:
        for order in range(term.bit_count(), min(term.bit_count() + 1, MAX_ORDER) + 1):
            heapq.heappush(self._waiting, (order, term))

    def next_guesses(self, enough: int) -> dict[int, Kind]:
        """Guesses of one order. Lower orders go first, since a term can be measured only after its subsets."""
        order, guesses = self._waiting[0][0], dict[int, Kind]()
        while self._waiting and self._waiting[0][0] == order and len(guesses) < enough:
            term = heapq.heappop(self._waiting)[1]
            if term not in self._polynomial.coefficients:
                continue
            declined = 0
            for kind, guess in self._similar(term) if order == term.bit_count() else self._larger(term):
                if not self.pays(kind):
                    if (declined := declined + 1) == _MOST_DECLINED:
                        break
                elif guess not in self._polynomial.coefficients:
                    guesses[guess] = kind
        return guesses

    def pays(self, kind: Kind) -> bool:
        # Bisection finds a pair sooner than a larger term, and sooner in a short string.
        worth = (
            self._polynomial.length.bit_length() - 3 if kind[0] in ("shift", "triangle") else _MISSES_PER_HIT
        )
        retries = len(self._polynomial.coefficients) // _TERMS_PER_RETRY
        return self._misses[kind] < worth * (self._hits[kind] + 1) + _FREE_MISSES + retries

    def score(self, kind: Kind, hit: bool, weight: int = 1) -> None:
        self._hits[kind] += hit
        self._misses[kind] += weight * (not hit)

    def _similar(self, term: int) -> Iterator[tuple[Kind, int]]:
        """The term moved by one place, as in a chain or a grid; and pairs that would close a triangle."""
        neighbours, order = self._polynomial.neighbours, term.bit_count()
        if not term & 1:
            yield ("shift", order), term >> 1
        if term.bit_length() < self._polynomial.length:
            yield ("shift", order), term << 1
        if order == 2 and (self.pays(("triangle", 1)) or self.pays(("triangle", 2))):
            for one, other in (members(term), members(term)[::-1]):
                for third in each_member(
                    neighbours[other] & ~(neighbours[one] | self._tried_with[one] | term)
                ):
                    kind = "triangle", min((neighbours[one] & neighbours[third]).bit_count(), 2)
                    self._tried_with[one] |= self.pays(kind) << third
                    yield kind, 1 << one | 1 << third

    def _larger(self, term: int) -> Iterator[tuple[Kind, int]]:
        """The term with one more variable: one linked to all of its own, or one in a term that differs in one."""
        polynomial, variables = self._polynomial, members(term)
        order, linked_to_all = len(variables), -1
        for variable in variables:
            linked_to_all &= polynomial.neighbours[variable]

        def known_faces(extra: int) -> int:
            return sum(term ^ 1 << variable | 1 << extra in polynomial.coefficients for variable in variables)

        if self.pays(("full clique", order)) or self.pays(("clique", order)):
            for extra in each_member(linked_to_all):
                yield ("full clique" if known_faces(extra) == order else "clique", order), term | 1 << extra
        if order > 2 and self.pays(("union", order)):
            for extra in each_member(polynomial.linked_to(term) & ~linked_to_all):
                if known_faces(extra):
                    yield ("union", order), term | 1 << extra
