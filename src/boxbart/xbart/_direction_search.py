"""Learn directions, and offer the trees those that earn it on held-out rows."""

import math
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from boxbart._memory import require_memory
from boxbart.xbart._additive import by_correlation, fit_additive
from boxbart.xbart._directions import Directions
from boxbart.xbart._pilot import pilot_predictions
from boxbart.xbart._training import TrainingSet

_FOLDS = 5
_LEAST_ROWS = 40
_MOST_ROWS_FOR_TRIAL = 10_000
_MOST_COLUMNS_FOR_TRIAL = 100
_AMPLE_ROWS_PER_TERM = 100  # With these, a fit flatters its own rows by under 1%.
_ENOUGH_HELD_OUT = 3000
_ROWS_FOR_SHARES = 500
_LEAST_SHARE_OF_THE_REST = 0.1
_STANDARD_ERRORS = 2.5
_STRETCHES = 64
_WIDENING_FOR_BENDS = 0.8  # A few bends only approximate a curve, and their posterior does not know that.

_thread_pools = cache(ThreadpoolController)


def with_directions(
    training: TrainingSet, responses: np.ndarray, seed: np.random.SeedSequence
) -> tuple[TrainingSet, Directions | None]:
    """Try a direction for each of `responses`, of shape (rows, responses), and append those that earn it to X.

    A row's value comes from a fit to the other folds. Otherwise the trees would trust a direction more than it
    deserves on new rows, and σ would be too small.
    """
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(responses))
    if len(order) < _LEAST_ROWS or training.X.shape[1] < 3:
        return training, None
    responses = responses - np.average(responses, 0, training.weights)
    responses /= np.sqrt(np.average(responses**2, 0, training.weights)).clip(1e-300)
    with _thread_pools().limit(limits=1):  # The draws must not depend on the machine's threads.
        tried = order[:_MOST_ROWS_FOR_TRIAL]
        earned, values = _trial(training, responses, tried, generator)
        if not earned or (whole := fit_additive(training, responses[:, earned], order)) is None:
            return training, None
        if len(order) > max(len(tried), _AMPLE_ROWS_PER_TERM * len(whole.terms)):
            values = whole.predict(training.X, np.arange(len(order)))
        elif len(order) > len(tried):
            values = _held_out_values(training, responses[:, earned], order)
        values -= whole.offsets  # A stored direction has none.
        # Versions come in opposite pairs, and so add no error to the mean.
        normals = generator.standard_normal((*whole.roots.shape[:2], _STRETCHES // 2))
        widening = 1 + _WIDENING_FOR_BENDS * whole.bend_shares[:, None, None] ** 2
        deviations = widening * whole.roots @ np.kron(normals, [1, -1])
    require_memory(training.X.nbytes + values.nbytes, "Adding directions to X")
    X = np.hstack([training.X, values.astype(training.X.dtype)])
    extended = training._replace(X=X, n_categories=np.pad(training.n_categories, (0, len(earned))))
    weights = np.ascontiguousarray(whole.weights[:, None] + deviations.transpose(1, 2, 0))
    return extended, Directions(whole.terms, weights)


def _trial(
    training: TrainingSet, responses: np.ndarray, rows: np.ndarray, generator: np.random.Generator
) -> tuple[list[int], np.ndarray]:
    """The responses whose directions earn their place on these rows, and those directions' held-out values."""
    if (fit := fit_additive(training, responses, rows)) is None:
        return [], responses[:, :0]
    # Trees draw a function of one or two columns well enough.
    parts = fit.by_column(training.X[rows[:_ROWS_FOR_SHARES]])
    rest = np.take_along_axis(parts, np.argsort(parts.var(axis=0), axis=0)[None, :-2], axis=1).sum(axis=1)
    broad = np.flatnonzero(rest.var(axis=0) > _LEAST_SHARE_OF_THE_REST * parts.sum(axis=1).var(axis=0))
    if not len(broad):
        return [], responses[:, :0]
    values, seeds = (
        _held_out_values(training, responses[:, broad], rows),
        generator.integers(2**63, size=len(broad)),
    )
    earns = [
        _earns_its_place(training, responses[:, place], own, rows, seed)
        for place, own, seed in zip(broad, values.T, seeds.tolist(), strict=True)
    ]
    return broad[earns].tolist(), values[:, earns]


def _folds(rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit, and those held out."""
    return [(np.delete(rows, np.s_[fold::_FOLDS]), rows[fold::_FOLDS]) for fold in range(_FOLDS)]


def _held_out_values(training: TrainingSet, responses: np.ndarray, rows: np.ndarray) -> np.ndarray:
    values = np.zeros(responses.shape)
    for fitted, held_out in _folds(rows):
        if fit := fit_additive(training, responses, fitted):
            values[held_out] = fit.predict(training.X, held_out)
    return values


def _earns_its_place(
    training: TrainingSet, response: np.ndarray, values: np.ndarray, rows: np.ndarray, seed: int
) -> bool:
    """Whether a pilot forest with the direction, or the direction alone, clearly beats a pilot without it."""
    weights = np.ones(len(response)) if training.weights is None else training.weights
    if not _is_clearly_positive((weights * (response**2 - (response - values) ** 2))[rows]):
        return False  # It must beat a constant too, as a pilot that fits noise does not.
    gains = []
    for fitted, held_out in _folds(rows)[: math.ceil(_FOLDS * _ENOUGH_HELD_OUT / len(rows))]:
        own_weights = None if training.weights is None else weights[fitted] / weights[fitted].mean()
        columns = by_correlation(training.X, response[:, None], fitted)[:_MOST_COLUMNS_FOR_TRIAL]
        X, new = (np.c_[training.X[np.ix_(some, columns)], values[some]] for some in (fitted, held_out))
        plain = TrainingSet(X[:, :-1], training.n_categories[columns], response[fitted], own_weights)
        offered = plain._replace(X=X, n_categories=np.append(plain.n_categories, 0))
        predictions = [pilot_predictions(plain, new, seed), pilot_predictions(offered, new, seed), new[:, -1]]
        losses = weights[held_out] * (response[held_out] - predictions) ** 2
        gains.append(losses[0] - losses[1:])
    return any(map(_is_clearly_positive, np.hstack(gains)))


def _is_clearly_positive(gains: np.ndarray) -> bool:
    return bool(gains.mean() > _STANDARD_ERRORS * gains.std() / math.sqrt(len(gains)))
