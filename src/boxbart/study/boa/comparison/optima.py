"""Exact optima."""

from itertools import combinations

import networkx as nx
import numpy as np

MAX_WIDTH = 22


def by_elimination(variables: np.ndarray, tables: np.ndarray) -> float | None:
    """The maximum of a sum of subfunctions, by bucket elimination (Dechter 1999).

    None if a table on the way would span more than `MAX_WIDTH` bits.
    """
    order = _elimination_order(variables)
    if order is None:
        return None
    rank = {variable: place for place, variable in enumerate(order)}
    buckets: list[list[tuple[list[int], np.ndarray]]] = [[] for _ in order]
    for row, table in zip(variables.tolist(), tables, strict=True):
        scope = [rank[variable] for variable in row]
        buckets[min(scope)].append(
            (sorted(scope), table.reshape([2] * len(row)).transpose(np.argsort(scope)))
        )
    total = 0.0
    for bucket in buckets:
        joint = sorted({place for scope, _ in bucket for place in scope})
        terms = (table.reshape([1 + (place in scope) for place in joint]) for scope, table in bucket)
        best = sum(terms, np.zeros([2] * len(joint))).max(axis=0)
        if joint[1:]:
            buckets[joint[1]].append((joint[1:], best))
        else:
            total += float(best)
    return total


def _elimination_order(variables: np.ndarray) -> list[int] | None:
    """Always the variable with the fewest neighbours, which then become each other's."""
    neighbours: dict[int, set[int]] = {}
    for row in variables.tolist():
        for variable in row:
            neighbours.setdefault(variable, set()).update(row)
    order = []
    while neighbours:
        order.append(variable := min(neighbours, key=lambda one: len(neighbours[one])))
        if len(joint := neighbours.pop(variable)) > MAX_WIDTH:
            return None
        for other in joint - {variable}:
            neighbours[other] = (neighbours[other] | joint) - {variable}
    return order


def of_knapsack(weights: np.ndarray, values: np.ndarray, capacity: int) -> float:
    """By dynamic programming over the capacity."""
    best = np.zeros(capacity + 1)
    for weight, value in zip(weights, values, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    return float(best[-1])


def fewest_bonds_that_frustrate(frustrated: np.ndarray) -> np.ndarray:
    """The smallest set of bonds of a torus of which exactly the `frustrated` plaquettes have an odd number.

    It joins them in pairs by shortest paths, so a minimum-weight perfect matching gives it (Bieche, Maynard,
    Rammal and Uhry 1980). Plaquette (r, c) has the bonds [0, r, c] above it and [1, r, c] to its left.
    """
    side, plaquettes = len(frustrated), np.argwhere(frustrated)

    def offset(first: int, second: int) -> np.ndarray:
        return (plaquettes[second] - plaquettes[first] + side // 2) % side - side // 2

    graph = nx.Graph()
    graph.add_weighted_edges_from(
        (*pair, int(abs(offset(*pair)).sum())) for pair in combinations(range(len(plaquettes)), 2)
    )
    bonds = np.zeros((2, side, side), bool)
    for pair in map(sorted, nx.min_weight_matching(graph)):
        (row, column), (down, right) = plaquettes[pair[0]], offset(*pair)
        bonds[0, (row + 1 + np.arange(min(down, 0), max(down, 0))) % side, column] ^= True
        bonds[1, (row + down) % side, (column + 1 + np.arange(min(right, 0), max(right, 0))) % side] ^= True
    return bonds
