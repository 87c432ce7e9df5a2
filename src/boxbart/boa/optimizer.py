"""The optimizer's loop, driven by `optimize` or, from outside, by `ask` and `tell`."""

import math
import numbers
import os
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boxbart._memory import require_memory
from boxbart.boa import _checkpoint
from boxbart.boa._bits import unpack
from boxbart.boa._checks import MAX_POPULATION, fitness_values, whole_number
from boxbart.boa._evolution import Evolution, has_converged
from boxbart.boa._growth import FIRST_POPULATION, PATIENCE, renew_if_spent
from boxbart.boa._state import State
from boxbart.boa.custom import Penalty, Scheme
from boxbart.boa.function import as_problem
from boxbart.boa.problems import Problem
from boxbart.boa.result import Result
from boxbart.boa.selection import Selection
from boxbart.boa.settings import Settings

DEFAULT_MAX_POPULATION = 2**20
# A user's optimum and fitness may be the same sum, added in another order.
_ROUNDING = 1e-13
_SECONDS_PER_CHECKPOINT = 10.0

Callback = Callable[[Result], bool | None]
FilePath = str | os.PathLike[str]


class Optimizer:
    """A run of BOA that can be stepped, saved and resumed. `optimize` describes the arguments."""

    def __init__(
        self,
        problem: Any,
        *,
        population: int | None = None,
        selection: Selection | Scheme | None = None,
        metric: str | None = None,
        penalty: str | float | Penalty | None = None,
        replacement: str | None = None,
        seed: int | None = None,
        record_steps: bool = False,
        max_evaluations: int | None = None,
        max_generations: int | None = None,
        max_seconds: float | None = None,
        max_population: int = DEFAULT_MAX_POPULATION,
    ) -> None:
        self.problem = as_problem(problem)
        self.settings = Settings.with_defaults(
            population, selection=selection, metric=metric, penalty=penalty, replacement=replacement
        )
        self.seed = choose_seed(seed)
        self._record_steps = bool(record_steps)

        if max_seconds is not None and not (isinstance(max_seconds, numbers.Real) and max_seconds > 0):
            raise ValueError(f"max_seconds must be a number above 0, not {max_seconds!r}")
        self._has_budget = any(limit is not None for limit in (max_evaluations, max_generations, max_seconds))
        if population is not None and not self._has_budget:
            max_generations = self.problem.length
        self._max_evaluations = _limit("max_evaluations", max_evaluations, 1)
        self._max_generations = _limit("max_generations", max_generations, 0)
        smallest = self.settings.selection.min_population
        self._max_population = MAX_POPULATION
        if population is None:
            self._max_population = whole_number("max_population", max_population, smallest, MAX_POPULATION)

        self._sign = -1.0 if self.problem.minimize else 1.0
        self._target = target_score(self.problem)
        first = min(max(FIRST_POPULATION, smallest), self._max_population)
        self._state = State(self.settings.population or first)
        self._evolution = self._new_evolution()
        self._deadline = time.monotonic() + (max_seconds or math.inf)

    @property
    def stop_reason(self) -> str | None:
        """Why the run is over, or None while it is not."""
        state = self._state
        if state.offspring is None:
            if self._solved:
                return "solved"
            if self._converged:
                return "converged"
            if len(state.history) >= self._max_generations and state.evaluations:
                return "max_generations"
            if state.size > self._max_population:
                return "max_population"
        if state.evaluations >= self._max_evaluations:
            return "solved" if self._solved else "max_evaluations"
        if state.evaluations and time.monotonic() >= self._deadline:
            return "solved" if self._solved else "max_seconds"
        return None

    @property
    def done(self) -> bool:
        return self.stop_reason is not None

    @property
    def result(self) -> Result:
        """The run so far."""
        return self._result(self.stop_reason)

    def ask(self, limit: int | None = None) -> np.ndarray:
        """The strings that await evaluation, or the first `limit` of them. Until `tell`, they stay the same."""
        # The clock may run out between a check of `done` and this call.
        if (reason := self.stop_reason) not in (None, "max_seconds"):
            raise RuntimeError(f"the run is over: {reason}")
        columns, start, stop = self._awaiting()
        stop = int(min(stop, start + _limit("limit", limit, 1)))
        require_memory(9 * (stop - start) * self.problem.length, "asking for so many strings without a limit")
        self._state = self._state._replace(asked=stop - start)
        return unpack(columns, start, stop)

    def tell(self, fitness: ArrayLike) -> None:
        """Give the fitness of each string of the last `ask`, in its order."""
        if not self._state.asked:
            raise RuntimeError("tell must follow ask")
        self._accept(fitness_values(fitness, self._state.asked))

    def run(
        self, *, callback: Callback | None = None, progress: bool = False, checkpoint: FilePath | None = None
    ) -> Result:
        """Evaluate the problem's own fitness until the run is over. After an error it can be called again."""
        with ExitStack() as stack:
            observers = [self._show_progress(stack)] if progress else []
            if checkpoint is not None:
                observers.append(self._keep_saving(stack, checkpoint))
            while (reason := self.stop_reason) is None:
                for fitness in self.problem.evaluate_columns(*self._awaiting()):
                    self._accept(fitness)
                    for observer in observers:
                        observer()
                    if time.monotonic() >= self._deadline:
                        break
                if callback is not None and callback(self.result):
                    return self._result(self.stop_reason or "callback")
        return self._result(reason)

    def save(self, path: FilePath) -> None:
        """Write the run to a file, whole or not at all."""
        _checkpoint.write(Path(path), self._identity, self._state)

    @classmethod
    def load(cls, path: FilePath, problem: Any, **options: Any) -> "Optimizer":
        """Resume a saved run. Pass budgets and your own functions again. Other options must match the file."""
        run, state = _checkpoint.read(Path(path))
        for option, name in _checkpoint.unsaved_functions(run.settings).items():
            if options.get(option) is None:
                raise ValueError(
                    f"{path} does not hold its run's {option} function: pass {name} as {option}="
                )
        saved: dict[str, Any] = vars(run.settings) | {"seed": run.seed, "record_steps": run.record_steps}
        optimizer = cls(
            problem, **saved | {name: value for name, value in options.items() if value is not None}
        )
        for name, ours in vars(optimizer._identity).items():
            if ours != getattr(run, name):
                raise ValueError(f"{path} holds another run: its {name} is {getattr(run, name)}, not {ours}")
        optimizer._state = state
        if state.offspring is not None:
            optimizer._evolution = optimizer._new_evolution()
        if changed := optimizer._evolution.changed_function(state):
            raise ValueError(
                f"{path} holds another run: its {changed} function answered generation {len(state.history)} "
                "differently. It was changed, or depends on more than its arguments"
            )
        return optimizer

    @property
    def _identity(self) -> _checkpoint.Run:
        settings = _checkpoint.without_code(self.settings)
        return _checkpoint.Run(repr(self.problem), settings, self.seed, self._record_steps)

    @property
    def _solved(self) -> bool:
        return self._target is not None and self._state.best_score >= self._target

    @property
    def _converged(self) -> bool:
        if self.settings.population is not None:
            return has_converged(self._state)
        return self._target is None and not self._has_budget and self._state.futile > PATIENCE

    def _new_evolution(self) -> Evolution:
        return Evolution(self.problem.length, self._state.size, self.settings, self.seed, self._record_steps)

    def _awaiting(self) -> tuple[np.ndarray, int, int]:
        """The offspring, and the range of them that is still to be evaluated within the budget."""
        if self._evolution.size != self._state.size:
            self._evolution = self._new_evolution()
        if self._state.offspring is None:
            self._state = self._evolution.propose(self._state)
        state = self._state
        assert state.offspring is not None
        affordable = state.told_count + self._max_evaluations - state.evaluations
        return state.offspring, state.told_count, int(min(state.size, affordable))

    def _accept(self, fitness: np.ndarray) -> None:
        state = self._evolution.accept(self._state, -fitness if self.problem.minimize else fitness)
        if state.offspring is None and self.settings.population is None:
            state = renew_if_spent(self._state.scores, state, self.settings.replacement == "rtr")
        self._state = state

    def _result(self, stop_reason: str | None) -> Result:
        state = self._state
        if state.best is None:
            raise RuntimeError("nothing has been evaluated yet")
        fresh = state.rows is None and not state.told_count
        return Result(
            best=state.best.copy(),
            fitness=self._sign * state.best_score,
            solved=self._solved,
            stop_reason=stop_reason,
            evaluations=state.evaluations,
            population=state.size // 2 if fresh else state.size,
            seed=self.seed,
            settings=self.settings,
            problem=self.problem,
            records=state.history,
        )

    def _show_progress(self, stack: ExitStack) -> Callable[[], None]:
        from tqdm.auto import tqdm

        total = None if self._max_evaluations == math.inf else self._max_evaluations
        bar = stack.enter_context(tqdm(total=total, initial=self._state.evaluations, unit=" evaluations"))

        def show() -> None:
            result = self.result
            bar.set_postfix(best=result.fitness, population=result.population, refresh=False)
            bar.update(result.evaluations - bar.n)

        return show

    def _keep_saving(self, stack: ExitStack, path: FilePath) -> Callable[[], None]:
        """Save now, which finds a bad path early; then every so often; and however the run ends."""
        due = -math.inf

        def save_if_due() -> None:
            nonlocal due
            if time.monotonic() >= due:
                self.save(path)
                due = time.monotonic() + _SECONDS_PER_CHECKPOINT

        save_if_due()
        stack.callback(self.save, path)
        return save_if_due


def optimize(
    problem: Any,
    *,
    callback: Callback | None = None,
    progress: bool = False,
    checkpoint: FilePath | None = None,
    **options: Any,
) -> Result:
    """Optimize a `Problem`, or a pseudo-Boolean problem of IOHexperimenter, with BOA.

    Args:
        population: a fixed size, for the paper's protocol: the run ends at the optimum, when all strings
            are equal, or (unless it has a budget) after `length` generations. Without it the population
            restarts at twice the size whenever it stops improving, up to `max_population`.
        selection: `Tournament(size)`, `Truncation(fraction)`, or a function of (fitness, rng) that returns
            the indices of the mating pool. Higher fitness is better there, even when minimising.
        metric: "k2" or "bic".
        penalty: "standard", "sqrt_s", "s", "s_log2_s", "design_effect", "log_length", a number c, or a
            function of the `Pool` that returns c. A split costs c/2 · log2(pool size) bits.
        replacement: "full" or "rtr".
        seed: a whole number; by default a fresh one, which the result records.
        record_steps: keep every split of every model, for `Result.steps`.
        max_evaluations, max_generations, max_seconds: budgets.
        callback: gets the `Result` so far after each generation, and stops the run by returning True.
        progress: show a progress bar.
        checkpoint: a file to save the run in, and to resume it from if the file exists.
    """
    if checkpoint is not None and Path(checkpoint).exists():
        optimizer = Optimizer.load(checkpoint, problem, **options)
    else:
        optimizer = Optimizer(problem, **options)
    return optimizer.run(callback=callback, progress=progress, checkpoint=checkpoint)


def target_score(problem: Problem) -> float | None:
    """The score from which a run counts as solved."""
    if (optimum := problem.optimum) is None:
        return None
    return (-optimum if problem.minimize else optimum) - _ROUNDING * abs(optimum)


def choose_seed(seed: int | None) -> int:
    return secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)


def _limit(name: str, value: int | None, lowest: int) -> float:
    return math.inf if value is None else whole_number(name, value, lowest)
