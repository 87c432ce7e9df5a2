"""The measured columns of the BOA tables."""

_BISECTION = {"censored": bool, "population": int, "run": int}

RUNS = _BISECTION | {
    "generations": int,
    "evaluations": int,
    "msa": float,
    "recall": float,
    "linkage_precision": float,
    "linkage_recall": float,
    "selection_intensity": float,
}
AIDED = {"censored": bool, "population": int, "evaluations": float, "msa": float}
GENERATIONS = _BISECTION | {"generation": int, "edges": int}
EDGES = _BISECTION | {"parent": int, "child": int}
STEPS = EDGES | {"generation": int, "step": int, "gain": float, "new_edge": bool, "correct": bool}
# `minimize` is a setting too, but for a family only the instance knows it.
PROGRESS = {"minimize": bool, "evaluations": int, "best": float, "solved": bool}
NOISE = {"design_effect": float, "inflation": float}
COMPARISON = {
    "evaluations": int,
    "calls": int,
    "best": float,
    "optimum": float,
    "solved": bool,
    "own_seconds": float,
    "linkage_precision": float,
    "linkage_recall": float,
}
