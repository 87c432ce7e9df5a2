"""Python's garbage collector, in processes that are ours alone."""

import gc


def collect_rarely() -> None:
    """Imports and planning make many objects and hardly any garbage. Looking for it takes a third of a short job."""
    gc.set_threshold(100_000)
