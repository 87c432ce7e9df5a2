"""A Bayesian linear regression on the columns, in which a column's line may bend at a few of its quantiles.

Each column's slope, its bends and its labels' effects are a group of normal weights with a variance of its own,
and the variances of each kind share a heavy-tailed prior. So the fit is a ridge regression where all columns
matter, a sparse one where few do, and straight unless the data show a bend.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, lapack
from scipy.special import ndtr

from boxbart.xbart._directions import TERM, term_values
from boxbart.xbart._training import TrainingSet

_MOST_TERMS = 400
_MOST_BENDS = 7
_MOST_LABELS = 29  # A column with more has effects of its own.
_ROWS_FOR_TERMS = 4000
_ROWS_PER_BATCH = 1000
_MARGIN = 0.25  # A line goes on for this share of its range beyond each end.
_FREEDOM = 0.5  # Of the weights' Student prior.
_ITERATIONS = 10
_SLOPE, _BEND, _LABEL = range(3)


class Additive(NamedTuple):
    """A fit to each of several responses."""

    terms: np.ndarray  # TERM
    weights: np.ndarray  # (terms, responses): the posterior mean.
    offsets: np.ndarray  # Per response.
    roots: np.ndarray  # (responses, terms, terms): R R' is the posterior covariance.
    bend_shares: np.ndarray  # Per response: the share of the fit's degrees of freedom that its bends take.

    def predict(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return (
            np.vstack([values @ self.weights for _, values in _batches(self.terms, X, rows)]) + self.offsets
        )

    def by_column(self, X: np.ndarray) -> np.ndarray:
        """What each column that has terms adds to each row. The shape is (rows, columns, responses)."""
        values = term_values(self.terms, X[:, self.terms["variable"]])
        starts = np.flatnonzero(np.diff(self.terms["variable"], prepend=-1))
        return np.add.reduceat(values[:, :, None] * self.weights, starts, axis=1)


def fit_additive(training: TrainingSet, responses: np.ndarray, rows: np.ndarray) -> Additive | None:
    """From these rows alone, which are in random order. None if under two columns vary.

    `responses` has the shape (all rows, responses), with variances of 1.
    """
    X, few = training.X, rows[:_ROWS_FOR_TERMS]
    design = _design(X, training.n_categories, _candidates(training, responses, few), few)
    if design is None:
        return None
    terms, basis, groups, kinds = design
    products = np.zeros((len(terms) + responses.shape[1] + 1,) * 2)
    for batch, values in _batches(terms, X, rows):
        table = np.hstack([values, responses[batch], np.ones((len(batch), 1))])
        if training.weights is not None:
            table *= np.sqrt(training.weights[batch, None])
        products += table.T @ table
    means = products[-1, :-1] / products[-1, -1]
    products = products[:-1, :-1] - np.outer(products[-1, :-1], means)
    size = len(terms)
    gram = basis.T @ products[:size, :size] @ basis
    fits = [
        _posterior(gram, basis.T @ products[:size, place], products[place, place], len(rows), groups, kinds)
        for place in range(size, len(products))
    ]
    weights, roots, bend_shares = map(np.array, zip(*fits, strict=True))
    weights = basis @ weights.T
    return Additive(terms, weights, means[size:] - means[:size] @ weights, basis @ roots, bend_shares)


def _batches(terms: np.ndarray, X: np.ndarray, rows: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for batch in np.split(rows, range(_ROWS_PER_BATCH, len(rows), _ROWS_PER_BATCH)):
        yield batch, term_values(terms, X[np.ix_(batch, terms["variable"])])


def _candidates(training: TrainingSet, responses: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """All columns but those with many labels or, of too many, the most correlated with a response."""
    is_taken, costs = training.n_categories <= _MOST_LABELS, training.n_categories.clip(1)
    if costs[is_taken].sum() <= _MOST_TERMS:
        return np.flatnonzero(is_taken)
    best = by_correlation(training.X, responses, rows)
    best = best[is_taken[best]]
    return np.sort(best[costs[best].cumsum() <= _MOST_TERMS])


def by_correlation(X: np.ndarray, responses: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The columns in order of their greatest correlation with a response, highest first."""
    scores = []
    for start in range(0, X.shape[1], _MOST_TERMS):
        x = X[rows, start : start + _MOST_TERMS].astype(np.float64)
        with np.errstate(all="ignore"):  # A column that is constant, missing or too vast scores 0.
            x -= np.nansum(x, axis=0) / np.sum(~np.isnan(x), axis=0)
            x[np.isnan(x)] = 0
            scores.append(
                np.nan_to_num(np.abs(x.T @ responses[rows]).max(axis=1) / np.linalg.norm(x, axis=0))
            )
    return np.argsort(-np.concatenate(scores), kind="stable")


def _design(
    X: np.ndarray, n_categories: np.ndarray, columns: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None:
    """The terms; a matrix that turns them into features; each feature's group; and each group's kind."""
    n_numbers, n_labels = np.sum(n_categories[columns] == 0), n_categories[columns].sum()
    n_bends = min((_MOST_TERMS - n_labels) // max(n_numbers, 1) - 1, _MOST_BENDS)
    levels = ndtr(np.linspace(-2.4, 2.4, max(n_bends, 0) + 2))  # Evenly spaced, if a column is normal.
    all_terms, blocks, sizes, kinds = [], [], [], []
    for variable in columns:
        x = np.sort(X[rows, variable].astype(np.float64))
        x = x[~np.isnan(x)]
        if not len(x) or not 1e-300 < x[-1] / 4 - x[0] / 4 < 1e300:
            continue
        if n_categories[variable]:
            codes, counts = np.unique(x, return_counts=True)
            terms = np.zeros(len(codes), TERM)
            terms["low"], terms["high"], terms["mean"] = codes, np.nan, counts / len(x)
            block, own_groups = np.eye(len(codes)), {_LABEL: len(codes)}
        else:
            terms, block = _line(x, levels)
            own_groups = {_SLOPE: 1, _BEND: len(terms) - 1}
        terms["variable"] = variable
        all_terms.append(terms)
        blocks.append(block)
        kinds += [kind for kind, size in own_groups.items() if size]
        sizes += [size for size in own_groups.values() if size]
    if len(all_terms) < 2:
        return None
    return (
        np.concatenate(all_terms),
        block_diag(*blocks),
        np.repeat(range(len(sizes)), sizes),
        np.array(kinds),
    )


def _line(x: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a column's sorted values: a term for each straight piece, and the features that they make.

    The first feature is the whole line, and the others are its bends, uncorrelated with it. Both have variance 1.
    The bends are at the quantiles of the inner `levels`.
    """
    low, *inner, high = x[(levels * len(x)).astype(int)]
    reach = 3 * (high - low) or np.inf  # Gross outliers would flatten the rest.
    low, high = max(x[0], low - reach), min(x[-1], high + reach)
    bends = sorted({value for value in inner if low < value < high})
    knots = np.array([low - _MARGIN * (high - low), *bends, high + _MARGIN * (high - low)])
    terms = np.zeros(len(knots) - 1, TERM)
    terms["low"], terms["high"] = knots[:-1], knots[1:]
    values = (x.clip(knots[:-1, None], knots[1:, None]) - knots[:-1, None]) / np.diff(knots)[:, None]
    terms["mean"] = values.mean(axis=1)
    values -= terms["mean"][:, None]
    block = (np.diff(knots) / (high - low))[:, None] * np.tri(len(terms))
    covariance = block.T @ (values @ values.T / len(x)) @ block
    slopes = covariance[0, 1:] / covariance[0, 0]
    block[:, 1:] -= np.outer(block[:, 0], slopes)
    block[:, 1:] /= np.sqrt(max(np.trace(covariance[1:, 1:]) - slopes @ covariance[0, 1:], 1e-12))
    block[:, 0] /= np.sqrt(covariance[0, 0])
    return terms, block


def _posterior(
    gram: np.ndarray, products: np.ndarray, squares: float, n_rows: int, groups: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The weights' mean, a root of their covariance and the bends' share. MacKay's updates give the variances."""
    noise, typical = 0.3, np.full(3, 1 / len(gram))
    variances = typical[kinds]
    for _ in range(_ITERATIONS):
        factor, _ = lapack.dpotrf(gram / noise + np.diag(1 / variances[groups]))
        root, _ = lapack.dtrtri(factor)
        weights = root @ (root.T @ products) / noise
        # How many of a group's weights the data determine, and their sum of squares.
        determined = np.bincount(groups, 1 - np.einsum("ij,ij->i", root, root) / variances[groups]).clip(1e-9)
        sizes = np.bincount(groups, weights**2)
        unexplained = squares - weights @ (2 * products - gram @ weights)
        noise = max(unexplained / max(n_rows - 1 - determined.sum(), 1), 1e-11 * n_rows**0.5)
        typical *= _by_kind(kinds, sizes / variances) / _by_kind(kinds, determined)
        variances = ((sizes + _FREEDOM * typical[kinds]) / (determined + _FREEDOM)).clip(1e-12, 1e3)
        typical = _by_kind(kinds, np.ones(len(kinds))) / _by_kind(kinds, 1 / variances)
    return weights, root, determined[kinds == _BEND].sum() / determined.sum()


def _by_kind(kinds: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    return np.bincount(kinds, amounts, 3) + 1e-12
