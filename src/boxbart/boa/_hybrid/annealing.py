"""Simulated annealing on the function itself, which skips flips that were recently seen to lose too much."""

import math
import statistics

from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.strings import Task

_WIDTH = 3
_FIRST_SWEEPS = 16
_MAX_SWEEPS = 8192
# The share of losing flips to accept at the start and at the end of a run.
_HOT, _COLD = 0.15, 0.004


class Annealing:
    def __init__(self, archive: Archive) -> None:
        self._archive, self._rng, self._length = archive, archive.rng, archive.length
        self._temperature = math.nan

    def run(self) -> Task[None]:
        sweeps = _FIRST_SWEEPS
        while True:
            yield from self._cool(sweeps)
            sweeps = min(sweeps * 3 // 2, _MAX_SWEEPS)

    def _cool(self, sweeps: int) -> Task[None]:
        string, score = yield from self._archive.fresh_start()
        best, best_score = string, score
        length, random, log = self._length, self._rng.random, math.log
        gains, measured_at = [math.inf] * length, [0] * length
        moves, temperature = 0, 0.0
        # The mean squared change of a flip's gain for each move made elsewhere.
        squared_change, elapsed = 0.0, 1e-9
        order = self._rng.sample(range(length), length)
        for sweep in range(sweeps):
            volatility = math.sqrt(squared_change / elapsed) if sweep > 1 else math.inf
            squared_change, elapsed = 0.7 * squared_change, 0.7 * elapsed + 1e-9
            waiting = [(variable, temperature * log(1 - random())) for variable in order]
            while waiting:
                tried = []
                while waiting and len(tried) < _WIDTH:
                    variable, threshold = candidate = waiting.pop()
                    doubt = volatility * math.sqrt(moves - measured_at[variable]) * -log(1 - random())
                    if not gains[variable] + doubt < threshold or random() < 0.05:
                        tried.append(candidate)
                scores = yield [string ^ 1 << variable for variable, _ in tried]
                accepted = []
                for (variable, threshold), flipped in zip(tried, scores, strict=True):
                    gain = flipped - score
                    if math.isfinite(change := gain - gains[variable]):
                        squared_change += change * change
                        elapsed += moves - measured_at[variable]
                    gains[variable], measured_at[variable] = gain, moves
                    if gain >= threshold:
                        accepted.append((variable, threshold, flipped))
                if accepted:
                    variable, _, score = accepted.pop()
                    string ^= 1 << variable
                    moves += 1
                    gains[variable], measured_at[variable] = -gains[variable], moves
                    waiting += [(variable, threshold) for variable, threshold, _ in accepted]
                    if score > best_score:
                        best, best_score = string, score
            if sweep:
                temperature = _temperature_for(gains, _HOT * (_COLD / _HOT) ** (sweep / sweeps), temperature)
        self._archive.keep(best, best_score)


def _temperature_for(gains: list[float], acceptance: float, temperature: float) -> float:
    """A step towards the temperature at which this share of the losing flips would be accepted."""
    losses = [-gain for gain in gains if -math.inf < gain < 0]
    if not losses:
        return temperature
    if not temperature:
        return statistics.median_low(losses) / -math.log(acceptance)
    expected = sum(math.exp(-loss / temperature) for loss in losses) / len(losses)
    return (
        temperature * min(2.0, max(0.5, math.log(min(0.99, expected + 1e-99)) / math.log(acceptance))) ** 0.5
    )
