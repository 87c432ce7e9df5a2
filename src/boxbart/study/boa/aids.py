"""Two ways to save evaluations with BOA's network: local search on its families, and a surrogate fitted to them.

A family is a variable with its parents. Each aid takes a generation's offspring as columns of bits, and gives
the scores that selection will see.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from boxbart._jit import kernel
from boxbart.boa._bits import FULL, individual, pack_rows, to_columns

MAX_FAMILY = 10
EVALUATED_SHARE = 0.1
_SWEEPS = 5

Scorer = Callable[[np.ndarray, int], np.ndarray]
"""Evaluates the first so many strings of some columns, and counts them."""


def families(edges: np.ndarray, length: int) -> list[list[int]]:
    """Those that lie within no other. A large one keeps the parents with the highest gains."""
    members = [[child] for child in range(length)]
    for parent, child in edges[np.argsort(-edges["gain"], kind="stable")][["parent", "child"]].tolist():
        if len(members[child]) < MAX_FAMILY:
            members[child].append(parent)
    sets = list(map(frozenset, members))
    return [sorted(one) for one in sets if not any(one < other for other in sets)]


def search_locally(columns: np.ndarray, size: int, blocks: list[list[int]], score: Scorer) -> np.ndarray:
    """Evaluate all offspring. Then give the best of them, in place, the best setting of each block in turn."""
    scores = score(columns, size)
    leader = int(scores.argmax())
    bits = individual(columns, leader).astype(np.uint64)
    for block in blocks:
        settings = _all_settings(len(block))
        neighbours = np.repeat(bits[:, None] * FULL, settings.shape[1], axis=1)
        neighbours[block] ^= settings
        values = score(neighbours, 2 ** len(block) - 1)
        if values.max() > scores[leader]:
            bits, scores[leader] = (
                individual(neighbours, int(values.argmax())).astype(np.uint64),
                values.max(),
            )
    word, place = leader // 64, np.uint64(leader % 64)
    columns[:, word] ^= ((columns[:, word] >> place & 1) ^ bits) << place
    return scores


@cache
def _all_settings(size: int) -> np.ndarray:
    """As columns, every way to flip some of so many bits."""
    return to_columns(pack_rows(np.arange(1, 2**size)[:, None] >> np.arange(size) & 1), size)


class Surrogate:
    """A table for each family, whose sum is fitted to the latest evaluations, as many as the population."""

    def __init__(self, columns: np.ndarray, scores: np.ndarray) -> None:
        self._bits, self._scores = _bytes_of(columns, len(scores)), scores.copy()

    def __call__(self, columns: np.ndarray, size: int, blocks: list[list[int]], score: Scorer) -> np.ndarray:
        """Evaluate a share of the offspring, which are in random order, and predict the others."""
        bits, evaluated = _bytes_of(columns, size), score(columns, int(np.ceil(EVALUATED_SHARE * size)))
        self._bits = np.hstack([self._bits[:, len(evaluated) :], bits[:, : len(evaluated)]])
        self._scores = np.concatenate([self._scores[len(evaluated) :], evaluated])
        scores = predict(blocks, self._bits, self._scores, bits)
        scores[: len(evaluated)] = evaluated
        return scores


def predict(blocks: list[list[int]], known: np.ndarray, scores: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """`known` and `wanted` have a row for each variable and a column for each string."""
    return _backfit(_entries(blocks, known), scores, _entries(blocks, wanted), _SWEEPS)


def _bytes_of(columns: np.ndarray, size: int) -> np.ndarray:
    return np.unpackbits(columns.view(np.uint8), axis=1, count=size, bitorder="little")


def _entries(blocks: list[list[int]], bits: np.ndarray) -> np.ndarray:
    """Each string's place in each block's table."""
    padded = np.array([block + [-1] * (MAX_FAMILY - len(block)) for block in blocks])
    return _read_as_numbers(padded, np.ascontiguousarray(bits))


@kernel
def _read_as_numbers(blocks: np.ndarray, bits: np.ndarray) -> np.ndarray:
    entries = np.zeros((len(blocks), bits.shape[1]), np.uint16)
    for block in range(len(blocks)):
        for variable in blocks[block]:
            if variable >= 0:
                for string in range(bits.shape[1]):
                    entries[block, string] = 2 * entries[block, string] + bits[variable, string]
    return entries


@kernel
def _backfit(known: np.ndarray, scores: np.ndarray, wanted: np.ndarray, sweeps: int) -> np.ndarray:
    """Ridge regression with a penalty of 1 on the tables' entries, by refitting one table at a time."""
    mean = scores.sum() / len(scores)
    residuals, tables = scores - mean, np.zeros((len(known), 2**MAX_FAMILY))
    counts, change = np.ones_like(tables), np.empty(2**MAX_FAMILY)
    for block in range(len(known)):
        for entry in known[block]:
            counts[block, entry] += 1
    for _ in range(sweeps):
        for block in range(len(known)):
            change[:] = 0
            for string in range(len(scores)):
                change[known[block, string]] += residuals[string]
            for entry in range(len(change)):
                change[entry] = (change[entry] - tables[block, entry]) / counts[block, entry]
                tables[block, entry] += change[entry]
            for string in range(len(scores)):
                residuals[string] -= change[known[block, string]]
    predictions = np.full(wanted.shape[1], mean)
    for block in range(len(wanted)):
        for string in range(len(predictions)):
            predictions[string] += tables[block, wanted[block, string]]
    return predictions
