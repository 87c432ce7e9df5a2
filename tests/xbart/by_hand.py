"""The rule of docs/inputs.md, "Reading the fit by hand", for a frame of numbers and labels."""

import numpy as np
import pandas as pd


def variables(rows, directions):
    columns = {name: x.to_numpy() for name, x in rows.items()}
    for name, x in rows.select_dtypes("category").items():
        if x.cat.ordered:
            columns[name] = x.cat.codes.where(x.notna()).to_numpy()
    for term in directions.itertuples():
        x = columns[term.variable]
        if pd.notna(term.label):
            value = x == term.label
        else:
            value = np.clip((x - term.origin - term.low) / (term.high - term.low), 0, 1)
        added = np.where(pd.isna(x), 0, term.weight * (value - term.mean))
        columns[term.direction] = columns.get(term.direction, 0) + added
    return columns


def walk(nodes, number, columns, labels):
    node = nodes[number]
    if not np.isnan(node.value):
        return node.value
    x = columns[node.variable]
    if isinstance(node.categories, tuple):
        left = np.isin(labels[node.variable], node.categories)
    elif node.width == 0:
        left = x - node.origin <= node.threshold
    else:
        t = np.clip((x - node.origin - node.threshold) / node.width, -1, 1)
        left = 1 / 2 - t * (3 - t**2) / 4
    left = np.where(pd.isna(x), node.missing_left, left).astype(float)
    return left * walk(nodes, node.left, columns, labels) + (1 - left) * walk(
        nodes, node.right, columns, labels
    )


def draws_by_hand(model, rows):
    """Of shape (rows, draws), for a model with one forest. Effects are left out."""
    columns = variables(rows, model.directions_to_frame())
    labels, trees = {name: x.to_numpy() for name, x in rows.items()}, {}
    for node in model.trees_to_frame().itertuples():
        trees.setdefault((node.draw, node.tree), {})[node.node] = node
    draws = np.zeros((len(rows), max(trees)[0] + 1))
    for (draw, _), nodes in trees.items():
        draws[:, draw] += walk(nodes, 0, columns, labels)
    return draws
