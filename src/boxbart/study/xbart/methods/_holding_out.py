"""Rows kept back from a fit, to stop it or to calibrate it."""

from typing import Any

import numpy as np

Rows = tuple[Any, np.ndarray]


def hold_out(x: Any, y: np.ndarray, share: float, seed: int) -> tuple[Rows, Rows]:
    """The rows to fit, and the share that is held out."""
    from sklearn.model_selection import train_test_split

    x_fit, x_held, y_fit, y_held = train_test_split(x, y, test_size=share, random_state=seed)
    return (x_fit, y_fit), (x_held, y_held)
