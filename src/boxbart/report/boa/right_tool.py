"""Whether BOA is the right tool for a problem: its defaults against each other optimizer, run by run."""

import numpy as np
import pandas as pd

from boxbart.study.statistics import interval

MIN_RUNS = 3
RULE = (
    "An optimizer is clearly ahead if its best fitness is better, or if it always reaches the optimum and takes "
    "fewer evaluations. Each is judged on paired runs, by the 95% interval of the difference or of the ratio."
)
_NAMES = {"boa": "BOA", "hill_climber": "hill climber"}


def optimizer_name(optimizer: str) -> str:
    return _NAMES.get(optimizer, optimizer)


def verdict(problem: str, ends: pd.DataFrame) -> str:
    """One sentence, from the last row of each run on one problem with one budget."""
    ours = ends[ends["penalty"] == "default"].set_index("replicate")
    rivals = {
        optimizer_name(str(optimizer)): runs.set_index("replicate")
        for optimizer, runs in ends[ends["optimizer"] != "boa"].groupby("optimizer", sort=False)
    }
    if not rivals or len(ours) < MIN_RUNS:
        return f"On {problem} there are too few runs to say whether BOA is the right tool."
    if ahead := [name for name, runs in rivals.items() if _is_ahead(runs, ours)]:
        return f"On {problem} BOA is the wrong tool: its defaults are clearly behind {_listed(ahead)}."
    if level := [name for name, runs in rivals.items() if not _is_ahead(ours, runs)]:
        return f"On {problem} these runs cannot tell BOA's defaults from {_listed(level)}."
    return f"On {problem} BOA's defaults are clearly ahead of every other optimizer."


def _is_ahead(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    first, second = first.align(second, join="inner", axis="index")
    if len(first) < MIN_RUNS:
        return False
    # The same fitness may round differently for two strings.
    tied = np.isclose(first["best"], second["best"], rtol=1e-12, atol=0) | first["solved"] & second["solved"]
    lead = ((first["best"] - second["best"]) * np.where(first["minimize"], -1, 1)).mask(tied, 0)
    if not np.isfinite(lead).all():  # One of them found nothing feasible.
        lead = np.sign(lead)
    saved = np.log(second["evaluations"] / first["evaluations"])
    return bool(interval(lead).low > 0 or (first["solved"].all() and interval(saved).low > 0))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
