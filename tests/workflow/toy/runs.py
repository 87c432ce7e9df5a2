"""Files in the working folder make a run raise, die or wait, so that its settings need not."""

import os
import random
import signal
import time
from pathlib import Path


def generate(settings, seed):
    return seed


def run(cell, recipe, seed):
    from boxbart.study.toy.kernel import weighted

    if Path(f"raise-{cell.size}").exists():
        raise ArithmeticError("the toy broke")
    if (die := Path(f"die-{cell.size}")).exists():
        die.unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    while Path(f"wait-{cell.size}").exists():
        time.sleep(0.05)
    draws = random.Random(recipe ^ seed)
    return [{"value": weighted(draws.random())} for _ in range(cell.size)]
