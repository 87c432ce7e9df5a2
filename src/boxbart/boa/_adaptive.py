"""The default method: the search of `_hybrid`, and around it the watch for noise and the rule for stopping.

A batch has one of three purposes. Most are the search's. A *repeat* evaluates the best string again, to see
whether the function is noisy. If it is, a share of the batches are *heats* of a race among the best strings.
"""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from boxbart.boa._clock import Deadline, Update
from boxbart.boa._hybrid import Search
from boxbart.boa._method import PROVEN_OPTIMUM_PATIENCE, Findings, Saved, Scored, target_score
from boxbart.boa._noise import NoiseWatch, Race
from boxbart.boa._ranking import Ranking
from boxbart.boa._state import Generation
from boxbart.boa.function import evaluate_strings, has_proven_optimum
from boxbart.boa.problems import Problem

# A generation is a stretch of evaluations. Stretches grow with the run, which keeps the history short.
_GENERATION, _GENERATION_SHARE = 50, 0.02
_RACE_SHARE, _NEWCOMERS, _VOTERS, _RESTART_FROM = 0.25, 2, 31, 8
_WITNESS_SPACING = 1.3


def stall_limit(length: int, found_at: int, *, is_exact: bool = False, is_noisy: bool = False) -> float:
    """The evaluations at which a run without a budget ends, if nothing beats the best found at `found_at`.

    The floor leaves time to learn a deceptive problem's structure, during which the best may not move.
    """
    floor = 100 * length + 1000
    if is_noisy:
        return max(4 * found_at, 3 * floor)
    if 2**length <= floor:
        return math.inf  # The run ends when it has tried every string.
    return max(2 * found_at, floor // 4) if is_exact else max(4 * found_at, floor)


@dataclasses.dataclass
class _Progress:
    evaluations: int = 0
    best_score: float = -math.inf
    worst_score: float = math.inf
    found_at: int = 0  # the evaluations that the last improvement took
    purpose: str = "search"  # of the batch
    wants_repeat: bool = False
    raced: int = 0  # evaluations spent on heats
    witness_due: float = 0.0
    exact: bool = False  # the search's surrogate predicts new strings exactly
    solved: bool = False
    stalled: bool = False
    exhausted: bool = False


class Adaptive:
    def __init__(
        self,
        problem: Problem,
        seed: int,
        initial: np.ndarray | None,
        update: Update,
        *,
        noisy: bool | None,
        has_budget: bool,
    ) -> None:
        self._length, self._seed, self._update, self._has_budget = problem.length, seed, update, has_budget
        self._target = target_score(problem)
        self._optimum = (-1 if problem.minimize else 1) * (problem.optimum or 0)
        self._patience = PROVEN_OPTIMUM_PATIENCE if has_proven_optimum(problem) else 1
        self._search = Search(problem.length, seed, initial=initial, noisy=bool(noisy))
        self._progress = _Progress()
        self._watch = NoiseWatch(is_on=noisy is None)
        self._batch, self._told = np.empty((0, problem.length), np.uint8), list[float]()
        self._best = np.zeros(problem.length, np.uint8)
        self._ranking, self._race = Ranking(problem.length), Race(problem.length)
        self._witnesses = Scored.of(self._batch, [])
        self._history: tuple[Generation, ...] = ()

    @property
    def evaluations(self) -> int:
        return self._progress.evaluations

    @property
    def generations(self) -> int:
        return len(self._history)

    rounds = generations

    @property
    def waiting(self) -> int:
        return len(self._batch) - len(self._told)

    @property
    def best_score(self) -> float:
        race = self._race
        return float(race.means[race.winner]) if len(race.runners) else self._progress.best_score

    @property
    def solved(self) -> bool:
        if self._target is None:
            return False
        if self._search.noisy:
            return self._progress.solved
        return self._progress.solved or self._progress.best_score >= self._optimum

    def stop_reason(self) -> str | None:
        progress = self._progress
        if not (progress.solved or progress.exhausted or (progress.stalled and not self._has_budget)):
            return None
        if self.waiting or progress.wants_repeat:
            return None
        return "solved" if progress.solved else "converged"

    def prepare(self, deadline: Deadline) -> None:
        progress = self._progress
        with self._update:
            if progress.wants_repeat:
                progress.purpose, batch = "repeat", self._best[None]
            elif self._search.noisy and progress.raced < _RACE_SHARE * progress.evaluations:
                progress.purpose, batch = "heat", self._next_heat()
            else:
                progress.purpose, batch = "search", self._search.propose()
            self._batch, self._told = batch, []

    def strings(self, count: int) -> np.ndarray:
        return self._batch[len(self._told) : len(self._told) + count]

    def evaluate(self, problem: Problem, count: int) -> Iterator[np.ndarray]:
        return evaluate_strings(problem, self.strings(count))

    def accept(self, scores: np.ndarray, deadline: Deadline) -> None:
        progress, bits, values = self._progress, self.strings(len(scores)), scores.tolist()
        with self._update:
            if progress.purpose == "repeat":
                self._compare_repeat(values[0])
            elif progress.purpose == "heat":
                self._race.record(bits, values, progress.evaluations)
                progress.raced += len(values)
            else:
                self._note(bits, values)
            progress.evaluations += len(values)
            self._told += values
            if not self.waiting:
                self._end_batch()

    def findings(self) -> Findings:
        race, progress, population = self._race, self._progress, self._population()
        history = self._history
        if progress.evaluations > self._recorded:
            history += (self._generation(len(population.scores)),)
        found = Findings(
            best=self._best.astype(np.int64),
            score=self.best_score,
            population_size=len(population.scores),
            population=population,
            leaders=(race.ranked() if len(race.runners) else self._ranking.ranked(),),
            history=history,
            noisy=self._search.noisy,
            exhausted=progress.exhausted,
        )
        if not len(race.runners):
            return found._replace(score_error=math.nan if found.noisy else 0.0)
        error = float(race.errors()[race.winner])
        return found._replace(best=race.runners[race.winner].astype(np.int64), score_error=error)

    def witnesses(self) -> Scored:
        found = self.findings()
        return Scored.joined(self._length, Scored.of(found.best[None], [found.score]), self._witnesses)

    def save(self) -> Saved:
        self._update.require_whole()
        arrays = {"batch": self._batch, "told": np.array(self._told), "best": self._best}
        groups = {
            "search": self._search.state(),
            "ranking": self._ranking.ranked()._asdict(),
            "witnesses": self._witnesses._asdict(),
            "race": {name: getattr(self._race, name) for name in Race.ARRAYS},
        }
        arrays |= {f"{group}/{name}": array for group, held in groups.items() for name, array in held.items()}
        return Saved({"progress": vars(self._progress), "watch": vars(self._watch)}, arrays, self._history)

    def restore(self, saved: Saved) -> None:
        numbers, arrays, self._history = saved

        def group(name: str) -> dict[str, Any]:
            return {
                key.partition("/")[2]: array for key, array in arrays.items() if key.startswith(f"{name}/")
            }

        self._progress, self._watch = _Progress(**numbers["progress"]), NoiseWatch(**numbers["watch"])
        self._witnesses = Scored(**group("witnesses"))
        self._batch, self._told, self._best = arrays["batch"], arrays["told"].tolist(), arrays["best"]
        ranked = Scored(**group("ranking"))
        self._ranking.enter(ranked.bits(self._length), ranked.scores.tolist())
        for name, array in group("race").items():
            setattr(self._race, name, array)
        self._search = Search.restore(self._length, self._seed, group("search"))
        if self.waiting and self._progress.purpose == "search":
            while not len(proposed := self._search.propose()) and not self._search.exhausted:
                pass
            # Another release's search goes on from the saved population, and has no use for this batch.
            if not np.array_equal(proposed, self._batch):
                self._progress.purpose = "leftover"

    def _note(self, bits: np.ndarray, scores: list[float]) -> None:
        progress, highest = self._progress, max(scores)
        progress.worst_score = min(progress.worst_score, *scores)
        self._ranking.enter(bits, scores)
        if (highest > progress.best_score or not progress.evaluations) and not len(self._race.runners):
            place = scores.index(highest)
            self._best, progress.best_score = bits[place].copy(), highest
            progress.found_at = progress.evaluations + place + 1

    def _end_batch(self) -> None:
        progress = self._progress
        if progress.purpose == "search":
            self._search.observe(np.array(self._told))
            if progress.evaluations >= progress.witness_due:
                witness = Scored.of(self._batch[-1:], self._told[-1:])
                self._witnesses = Scored.joined(self._length, self._witnesses, witness)
                progress.witness_due = _WITNESS_SPACING * progress.evaluations
        if self._search.noisy:
            self._judge_race()
        else:
            self._judge()
        if progress.evaluations - self._recorded >= max(_GENERATION, _GENERATION_SHARE * self._recorded):
            self._history += (self._generation(len(self._search.population()[1])),)

    def _judge(self) -> None:
        progress = self._progress
        progress.exhausted = bool(self._search.exhausted)
        # Predicting a plateau proves nothing.
        progress.exact = bool(self._search.exact) and progress.best_score > progress.worst_score
        limit = stall_limit(self._length, progress.found_at, is_exact=progress.exact)
        progress.stalled = progress.evaluations >= self._patience * limit and not self._search.learning
        if self._target is not None and progress.best_score >= self._target:
            # A score just short of the optimum is put down to rounding only once nothing nearby has beaten it.
            has_waited = progress.evaluations >= progress.found_at + 4 * self._length + _GENERATION
            progress.solved = progress.best_score >= self._optimum or has_waited or progress.exhausted
        # Noise could not have been predicted exactly.
        if self._watch.is_on and not progress.exact and math.isfinite(progress.best_score):
            is_ending = progress.solved or progress.exhausted or progress.stalled
            progress.wants_repeat = self._watch.wants_repeat(
                self._ranking, progress.evaluations, progress.found_at, is_ending
            )

    def _judge_race(self) -> None:
        """`_best` is the last winner that was clearly better than the one before."""
        progress, race = self._progress, self._race
        if progress.purpose == "heat" and race.clearly_beats(self._best):
            self._best = race.runners[race.winner].copy()
            progress.found_at = max(progress.found_at, int(race.entered_at[race.winner]))
        progress.exhausted = progress.exact = False
        limit = stall_limit(self._length, progress.found_at, is_noisy=True)
        progress.stalled = progress.evaluations >= limit
        progress.solved = self._target is not None and race.is_surely_above(self._target)

    def _compare_repeat(self, score: float) -> None:
        progress = self._progress
        progress.wants_repeat = False
        if self._watch.agrees(self._ranking, progress.best_score, score):
            return
        progress.found_at = progress.evaluations
        self._race.record(self._best[None], [score], progress.evaluations)
        if math.isfinite(score):
            self._race.add_scatter(score - progress.best_score, 0.5)
        leaders = self._ranking.ranked(_RESTART_FROM).bits(self._length)
        self._search = Search(self._length, self._seed, initial=leaders, noisy=True)

    def _next_heat(self) -> np.ndarray:
        recommended = self._search.population()[0]
        # Luck put many of the best draws there, but what most of them have in common is no accident.
        consensus = self._ranking.ranked(_VOTERS).bits(self._length).mean(axis=0) > 0.5
        nominees = np.vstack([self._best, consensus, recommended[:_RESTART_FROM]])
        return self._race.next_heat(nominees, _NEWCOMERS, keep=self._best)

    def _population(self) -> Scored:
        bits, scores = self._search.population()
        return Scored.of(bits, scores) if len(scores) else self._ranking.ranked()

    @property
    def _recorded(self) -> int:
        return self._history[-1].evaluations if self._history else 0

    def _generation(self, population: int) -> Generation:
        edges = self._search.edges()
        if self._history and np.array_equal(edges, self._history[-1].edges):
            edges = self._history[-1].edges
        return Generation(
            population, 0, self.evaluations, self.best_score, 0, math.nan, math.nan, edges, None
        )
