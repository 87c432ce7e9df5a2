"""What a run found, and what its models looked like. Tables are built when first read."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from boxbart.boa._learner import EDGE
from boxbart.boa._state import Generation
from boxbart.boa.linkage import Linkage, share
from boxbart.boa.problems import Problem
from boxbart.boa.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Network:
    """A learned network's graph."""

    edges: np.ndarray  # (k, 2): parent, child
    gains: np.ndarray  # for each edge, summed over its splits, in bits and net of the penalty


@dataclass(frozen=True, eq=False)
class Result:
    best: np.ndarray  # the best string ever evaluated
    fitness: float
    solved: bool
    stop_reason: str | None
    evaluations: int
    population: int  # the last, if it grew
    seed: int
    settings: Settings
    problem: Problem
    records: tuple[Generation, ...] = field(repr=False)

    @property
    def generations(self) -> int:
        """How many models were learned."""
        return len(self.records)

    @cached_property
    def network(self) -> Network:
        """The last model."""
        edges = self.records[-1].edges if self.records else np.empty(0, EDGE)
        return Network(
            np.column_stack([edges["parent"], edges["child"]]).astype(np.int64), edges["gain"].copy()
        )

    @cached_property
    def edge_counts(self) -> np.ndarray:
        """For each pair of variables, the number of generations whose model linked it, either way."""
        counts = np.zeros((self.problem.length, self.problem.length), np.int64)
        for record in self.records:
            counts[record.edges["parent"], record.edges["child"]] += 1
        return counts + counts.T

    @cached_property
    def msa(self) -> float:
        """Correct edges / all edges, each summed over the generations. NaN without edges or known linkage."""
        truth = self.problem.linkage
        return math.nan if truth is None else share(self.edge_counts[truth].sum(), self.edge_counts.sum())

    @cached_property
    def recall(self) -> float:
        """The share of the truly linked pairs that any generation linked. NaN if there are none, or unknown."""
        truth = self.problem.linkage
        return math.nan if truth is None else share(np.count_nonzero(self.edge_counts[truth]), truth.sum())

    @cached_property
    def linkage(self) -> Linkage:
        return Linkage.from_generations(self.records, self.problem.length, self.problem.linkage)

    @cached_property
    def history(self) -> "pd.DataFrame":
        """A row for each generation that learned a model. `evaluations` and `best` include its offspring."""
        import pandas as pd

        def column(name: str, dtype: type) -> np.ndarray:
            return np.array([getattr(record, name) for record in self.records], dtype)

        correct = [self._correct(record.edges).sum() for record in self.records]
        return pd.DataFrame(
            {
                "generation": np.arange(1, self.generations + 1),
                "population": column("population", int),
                "evaluations": column("evaluations", int),
                "best": column("best_score", float) * (-1 if self.problem.minimize else 1),
                "edges": np.array([len(record.edges) for record in self.records], int),
                "correct_edges": np.nan if self.problem.linkage is None else np.array(correct, int),
                "splits": column("splits", int),
                "penalty": column("penalty", float),
                "design_effect": column("design_effect", float),
            }
        )

    @cached_property
    def steps(self) -> "pd.DataFrame":
        """A row for each split, in the order of the greedy search. `gain` is in bits, net of the penalty."""
        import pandas as pd

        recorded = [record.steps for record in self.records if record.steps is not None]
        if len(recorded) < self.generations:
            raise ValueError("the steps were not kept: run with record_steps=True")
        splits = np.concatenate([np.empty(0, EDGE), *recorded])
        generation = np.repeat(np.arange(1, self.generations + 1), [len(steps) for steps in recorded])
        steps = pd.DataFrame(splits).astype({"parent": int, "child": int})
        steps.insert(0, "generation", generation)
        steps.insert(1, "step", steps.groupby("generation").cumcount() + 1)
        steps["new_edge"] = ~steps.duplicated(["generation", "parent", "child"])
        steps["correct"] = self._correct(splits)
        return steps

    def _correct(self, edges: np.ndarray) -> np.ndarray:
        truth = self.problem.linkage
        return np.full(len(edges), np.nan) if truth is None else truth[edges["parent"], edges["child"]]
