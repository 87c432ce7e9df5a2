"""The parameter-less population pyramid in Goldman's program, unmodified, with his settings.

The program has its own fitness functions. It gets our instance unscrambled, which makes no difference to P3: it
treats all places alike, and both values of a bit. It does not say which strings it repeats, so it pays for them.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from boxbart.study.boa.comparison.cells import (
    NK_NEIGHBOURS,
    STEP,
    STEP_TRAP_ORDER,
    TRAP_ORDER,
    ComparisonCell,
)
from boxbart.study.boa.comparison.instance import Instance
from boxbart.study.programs import run_goldman

_PYRAMID = {
    "optimizer": "Pyramid",
    "hill_climber": "first_improvement",
    "cluster_ordering": "smallest_first",
    "no_singles": 0,
    "donate_until_different": 1,
    "keep_zeros": 0,
    "only_add_improvements": 1,
    "wait_until_k_modeled": 0,
    "restrict_cluster_size": 0,
    "prevent_duplicates": 1,
}


def run(cell: ComparisonCell, instance: Instance, scrambled: Instance, seed: int) -> dict[str, Any]:
    """Our fitness scores each string that the program logs as an improvement, and must agree that it is one."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        options = _PYRAMID | {
            "length": cell.length,
            "precision": 2**24,
            "eval_limit": cell.max_evaluations,
            "fitness_limit": 1,
            "seed": seed % 2**31,
            "problem_seed": instance.seed,
            "problem_folder": "./",
            "disable_solution_outfile": 0,
        }
        run_goldman(cell.program, options | _problem(cell.family, instance, folder), folder)
        log = [line.split()[1:] for line in (folder / "solutions").read_text(encoding="ascii").splitlines()]
    counts = [int(count) for count, _ in log]
    values = [instance.fitness(np.array(list(string), np.int8)) for _, string in log]
    if (np.diff(values) <= 0).any():
        raise ValueError(
            f"{cell.program} has another instance of {cell.family} than ours. Build it with GCC 11 or newer"
        )
    count, best = max(pair for pair in zip(counts, values, strict=True) if pair[0] <= cell.max_evaluations)
    solved = best == instance.optimum
    spent = count if solved else cell.max_evaluations
    return {"evaluations": spent, "calls": spent, "best": best, "solved": solved}


def _problem(family: str, instance: Instance, folder: Path) -> dict[str, Any]:
    """The options that give the program this instance, for which it may need a file."""
    if family == "hiff":
        return {"problem": "HIFF"}
    assert instance.subfunctions is not None
    assert instance.optimum is not None
    (variables, tables), length, zeros = instance.subfunctions, instance.length, "0" * instance.length
    if family == "trap":
        return {"problem": "DeceptiveTrap", "trap_size": TRAP_ORDER}
    if family == "step_trap":
        return {"problem": "DeceptiveStepTrap", "trap_size": STEP_TRAP_ORDER, "step_size": STEP}
    if family == "max_sat":
        return {"problem": "MAXSAT", "clause_ratio": (len(tables) + 0.5) / length}
    if family == "nk":
        # Its last tables wrap around, so they are left empty. It does not use the worst and the best string.
        padded = np.pad(tables, [(0, NK_NEIGHBOURS), (0, 0)])
        header = f"0 {zeros} {instance.optimum:.0f} {zeros}"
        file = folder / f"NearestNeighborNK_{length}_{NK_NEIGHBOURS}_0.txt"
        np.savetxt(file, padded, "%d", header=header, comments="")
        return {"problem": "NearestNeighborNK", "k": NK_NEIGHBOURS, "problem_seed": 0}
    bonds = np.column_stack([variables, tables[:, 0]])
    header = f"{-instance.optimum:.0f} {zeros} {len(bonds)}"  # Equal spins are the planted ground state.
    np.savetxt(folder / f"IsingSpinGlass_pm_{length}_0.txt", bonds, "%d", header=header, comments="")
    return {"problem": "IsingSpinGlass", "ising_type": "pm", "problem_seed": 0}
