"""Where `boa.optimize` stands among its peers on each problem, by rules that were fixed before its results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxbart.report.items import Results
from boxbart.study.statistics import interval, refuse_pooling

OURS = "boa"
OPTIMIZERS = {
    OURS: "ours",
    "gomea": "gomea",
    "p3": "P3",
    "hill_climber": "hill climber",
    "annealer": "annealer",
}
PARTS = {"boa_comparison_tuning": "tuning", "boa_comparison_unseen": "unseen"}
PROBLEM = ["family", "number", "length"]

EVALUATIONS_RULE = (
    "Evaluations are all those that an optimizer's runs spent, divided by its successes, and a run that fails "
    "spends the cap. Without a success they are divided by one, which gives a lower bound."
)
REACHED_RULE = "An optimum counts as reached if some optimizer finds it in at least half of its runs."
BETTER_RULE = (
    "Elsewhere a peer is clearly better if the 95% interval of its lead in the best fitness at the cap, "
    "over the same instances, lies above zero."
)

_FAMILIES = {
    "trap": "trap-5",
    "step_trap": "step trap-7",
    "hierarchical_trap": "hierarchical trap",
    "hiff": "HIFF",
    "nk": "NK",
    "spin_glass": "spin glass",
    "max_sat": "MAX-SAT",
    "max_cut": "MaxCut",
    "knapsack": "knapsack",
}
_VARIANTS = ("Dummy1", "Dummy2", "Neutrality", "Epistasis", "Ruggedness1", "Ruggedness2", "Ruggedness3")
_PBO = (
    *("OneMax", "LeadingOnes", "Linear"),
    *(base + variant for base in ("OneMax", "LeadingOnes") for variant in _VARIANTS),
    *(
        "LABS",
        "IsingRing",
        "IsingTorus",
        "IsingTriangular",
        "MIS",
        "NQueens",
        "ConcatenatedTrap",
        "NKLandscapes",
    ),
)


@dataclass(frozen=True)
class Standing:
    part: str
    family: str
    length: int
    name: str
    runs: dict[str, pd.DataFrame]
    """Each optimizer's, by replicate."""

    @property
    def peers(self) -> list[str]:
        return [optimizer for optimizer in self.runs if optimizer != OURS]

    @property
    def is_contested(self) -> bool:
        return OURS in self.runs and bool(self.peers)

    def successes(self, optimizer: str) -> int:
        return int(self.runs[optimizer]["solved"].sum())

    def evaluations(self, optimizer: str) -> float:
        runs = self.runs[optimizer]
        spent = runs["evaluations"].where(runs["solved"].astype(bool), runs["max_evaluations"]).sum()
        return float(spent / max(self.successes(optimizer), 1))

    def is_reached_by(self, optimizers: list[str]) -> bool:
        return any(2 * self.successes(optimizer) >= len(self.runs[optimizer]) for optimizer in optimizers)

    @property
    def is_reached(self) -> bool:
        return self.is_reached_by(list(self.runs))

    def ratio(self, p3_repeats: float = 0) -> float:
        """Our evaluations over the best peer's. P3 may be refunded a share of its own, for repeated strings."""
        return self.evaluations(OURS) / min(
            self.evaluations(peer) * (1 - p3_repeats * (peer == "p3")) for peer in self.peers
        )

    def best(self, optimizer: str) -> float:
        return float(self.runs[optimizer]["best"].mean())

    @property
    def clearly_better(self) -> list[str]:
        def leads(peer: str) -> bool:
            lead = (self.runs[peer]["best"] - self.runs[OURS]["best"]).round(9)
            return bool(interval(lead).low > 0)

        return list(filter(leads, self.peers))

    @property
    def our_microseconds(self) -> float:
        """For each evaluation, in the median run."""
        return 1e6 * float((self.runs[OURS]["own_seconds"] / self.runs[OURS]["evaluations"]).median())


def standings(results: Results) -> list[Standing]:
    found = []
    for design, part in PARTS.items():
        refuse_pooling(rows := results[design], [*PROBLEM, "optimizer"])
        for _, of_problem in rows.groupby(PROBLEM, dropna=False, sort=False):
            family, number, length = of_problem.iloc[0][PROBLEM]
            runs = {str(name): one.set_index("replicate") for name, one in of_problem.groupby("optimizer")}
            found.append(Standing(part, family, int(length), _name(family, number, length), runs))
    return found


def geometric_mean(values: list[float]) -> float:
    return float(np.exp(np.mean(np.log(values)))) if values else np.nan


def _name(family: str, number: float, length: int) -> str:
    if family == "pbo" and 1 <= number <= len(_PBO):
        return f"F{number:.0f} {_PBO[int(number) - 1]}, {length}"
    return f"{_FAMILIES.get(family, family)}, {length}"
