"""The rule of docs/inputs.md, "Reading the fit by hand", for a frame of numbers and labels."""

import numpy as np
import pandas as pd


def variables(rows, directions):
    columns = {name: x.to_numpy() for name, x in rows.items()}
    for term in directions.itertuples():
        x = columns[term.variable]
        if pd.notna(term.label):
            value = x == term.label
        else:
            value = np.clip((x - term.origin - term.low) / (term.high - term.low), 0, 1)
        added = np.where(pd.isna(x), 0, term.weight * (value - term.mean))
        columns[term.direction] = columns.get(term.direction, 0) + added
    return columns


def walk(nodes, number, rows):
    node = nodes[number]
    if not np.isnan(node.value):
        return node.value
    x = rows[node.variable]
    if isinstance(node.categories, tuple):
        left = np.isin(x, node.categories)
    elif node.width == 0:
        left = x - node.origin <= node.threshold
    else:
        t = np.clip((x - node.origin - node.threshold) / node.width, -1, 1)
        left = 1 / 2 - t * (3 - t**2) / 4
    left = np.where(pd.isna(x), node.missing_left, left).astype(float)
    return left * walk(nodes, node.left, rows) + (1 - left) * walk(nodes, node.right, rows)


def draws_by_hand(model, rows):
    """Of shape (rows, draws), for a model with one forest. Effects are left out."""
    columns = variables(rows, model.directions_to_frame())
    trees = {}
    for node in model.trees_to_frame().itertuples():
        trees.setdefault((node.draw, node.tree), {})[node.node] = node
    draws = np.zeros((len(rows), max(trees)[0] + 1))
    for (draw, _), nodes in trees.items():
        draws[:, draw] += walk(nodes, 0, columns)
    return draws
