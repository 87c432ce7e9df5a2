"""ArviZ's diagnostics of chains (Vehtari and others 2021). The draws' last two axes are chain and draw."""

import numpy as np

MONITORED_ROWS = 200


def rhat(draws: np.ndarray) -> np.ndarray:
    """Rank-normalised split R-hat. A lone chain counts as its two halves."""
    from arviz_stats.base import array_stats

    if draws.shape[-2] == 1:
        half = draws.shape[-1] // 2
        draws = draws[..., : 2 * half].reshape(*draws.shape[:-2], 2, half)
    return array_stats.rhat(draws, chain_axis=-2, draw_axis=-1)


def effective_size(draws: np.ndarray) -> np.ndarray:
    """The bulk effective sample size of all chains together."""
    from arviz_stats.base import array_stats

    return array_stats.ess(draws, chain_axis=-2, draw_axis=-1, method="bulk")
