"""A problem as every optimizer sees it: one fitness to maximise, one count of evaluations and one stop rule."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxbart.boa import Problem
from boxbart.boa._method import target_score


class RunOver(BaseException):
    """Ends an optimizer from within its call of the fitness. Its own `except Exception` lets this through."""


class BlackBox:
    """Call it with a string or a matrix of them. The run ends at the budget or at the first optimal string."""

    def __init__(self, problem: Problem, budget: int) -> None:
        self._problem, self._budget = problem, budget
        self._sign = -1.0 if problem.minimize else 1.0
        self._target = target_score(problem)
        self._evaluations, self._best = 0, -math.inf
        self._improvements: list[tuple[int, float]] = []

    def __call__(self, bits: ArrayLike) -> Any:
        self._stop_if_over()
        strings, length = np.asarray(bits), self._problem.length
        if strings.ndim not in (1, 2) or strings.shape[-1] != length:
            raise ValueError(
                f"fitness takes {length} bits, or rows of as many, not the shape {strings.shape}"
            )
        scores = self._score_one(strings) if strings.ndim == 1 else self._score_rows(strings)
        self._stop_if_over()
        return scores

    def progress(self) -> list[dict[str, Any]]:
        """A row for the first evaluation, for each that improved on the best, and for the last."""
        if not self._evaluations:
            raise ValueError("the optimizer returned without calling fitness")
        return [
            {"evaluations": evaluations, "best": self._sign * score, "solved": self._solves(score)}
            for evaluations, score in dict([*self._improvements, (self._evaluations, self._best)]).items()
        ]

    def _score_one(self, string: np.ndarray) -> float:
        score = self._sign * self._problem.evaluate_one(string)
        self._evaluations += 1
        self._note(self._evaluations, score)
        return score

    def _score_rows(self, strings: np.ndarray) -> np.ndarray:
        """Charged as if they came one by one, so that a batch is neither a help nor a handicap."""
        if not len(strings):
            return np.empty(0)
        scores = self._sign * self._problem.evaluate(strings[: self._budget - self._evaluations])
        before = self._evaluations
        self._evaluations += len(scores)
        records = np.maximum.accumulate(scores)
        for place in [0, *(np.flatnonzero(records[1:] > records[:-1]) + 1).tolist()]:
            self._note(before + place + 1, float(scores[place]))
            if self._solves(self._best):
                self._evaluations = before + place + 1
                break
        return scores

    def _note(self, evaluations: int, score: float) -> None:
        if score > self._best or evaluations == 1:
            self._best = score
            self._improvements.append((evaluations, score))

    def _solves(self, score: float) -> bool:
        return self._target is not None and score >= self._target

    def _stop_if_over(self) -> None:
        if self._evaluations >= self._budget or self._solves(self._best):
            raise RunOver
