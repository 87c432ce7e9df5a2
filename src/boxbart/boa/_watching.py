"""What watches a run without steering it. Each function returns what to call after every piece of evaluations."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack

from boxbart.boa._clock import Update
from boxbart.boa._method import Method
from boxbart.boa.problems import Problem

_SECONDS_PER_CHECKPOINT = 10.0
_MAX_SHARE_OF_SAVING = 0.05


def show_progress(stack: ExitStack, method: Method, problem: Problem, budget: float) -> Callable[[], None]:
    from tqdm.auto import tqdm

    total = None if budget == math.inf else budget
    bar = stack.enter_context(tqdm(total=total, initial=method.evaluations, unit=" evaluations"))

    def show() -> None:
        best = -method.best_score if problem.minimize else method.best_score
        bar.set_postfix_str(f"best={best:.6g}", refresh=False)
        bar.update(method.evaluations - bar.n)

    return show


def keep_saving(stack: ExitStack, save: Callable[[], None], update: Update) -> Callable[[], None]:
    """Save now, which finds a bad path early; then every so often; and however the run ends."""
    due = -math.inf

    def save_if_due() -> None:
        nonlocal due
        if (started := time.monotonic()) >= due:
            save()
            due = started + max(_SECONDS_PER_CHECKPOINT, (time.monotonic() - started) / _MAX_SHARE_OF_SAVING)

    def save_if_whole() -> None:
        if not update.is_torn:
            save()

    save_if_due()
    stack.callback(save_if_whole)
    return save_if_due
