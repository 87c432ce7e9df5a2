"""Sizes past which the estimators refuse at once."""

import psutil

MAX_ROWS = 100_000_000
MAX_COLUMNS = 100_000


def require_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"X has {n_rows:,} rows; the limit for a fit is {MAX_ROWS:,}.")
    if n_columns > MAX_COLUMNS:
        raise ValueError(f"X has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def require_memory(n_bytes: int, task: str) -> None:
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise MemoryError(
            f"{task} needs about {n_bytes / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB are available."
        )
