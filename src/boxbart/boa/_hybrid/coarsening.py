"""Hill climbing on ever larger blocks, for hierarchical functions, which have no sparse polynomial.

At a local optimum a block's flip loses. If it would gain once certain other blocks had flipped, they belong
together, and become one block of the next round.
"""

from itertools import accumulate, takewhile

from scipy.cluster.hierarchy import DisjointSet

from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.strings import Task, side_by_side

_LANES = 8
_PATIENCE = 4
_MOST_COMPANIONS = 4


def coarsen(archive: Archive) -> Task[None]:
    """Climb from the best string and merge blocks, in turn, until no blocks merge."""
    string, score = archive.best, archive.best_score
    blocks = [1 << variable for variable in archive.rng.sample(range(archive.length), archive.length)]
    while True:
        string, score = yield from _climb(string, score, blocks)
        archive.keep(string, score)
        merged = yield from Round(string, score, blocks).merge()
        if len(merged) == len(blocks):
            return
        blocks = merged


def _climb(string: int, score: float, blocks: list[int]) -> Task[tuple[int, float]]:
    while True:
        scores = yield [string ^ block for block in blocks]
        gainers = [block for block, flipped in zip(blocks, scores, strict=True) if flipped > score]
        if not gainers:
            return string, score
        for block in gainers:
            (flipped,) = yield [string ^ block]
            if flipped > score:
                string, score = string ^ block, flipped


class Round:
    def __init__(self, string: int, score: float, blocks: list[int]) -> None:
        self._string, self._score, self._blocks = string, score, blocks
        self._prefixes = list(accumulate(blocks, initial=0))
        self._merged = DisjointSet(range(len(blocks)))
        self._failures = 0  # searches that found too many companions, less those that succeeded

    def merge(self) -> Task[list[int]]:
        places = takewhile(lambda _: self._failures < _PATIENCE, range(len(self._blocks)))
        yield from side_by_side(map(self._find_companions, places), lambda: _LANES)
        return [sum(self._blocks[place] for place in subset) for subset in self._merged.subsets()]

    def _gains(self, block: int, others: int) -> Task[bool]:
        """Whether the block's flip gains when the others are flipped."""
        without, with_it = yield [self._string ^ others & ~block, self._string ^ (others | block)]
        return with_it > without

    def _find_companions(self, place: int) -> Task[None]:
        """Bisect for the last block of the shortest prefix that makes this one's flip gain, and repeat."""
        block, high = self._blocks[place], len(self._blocks)
        if self._merged.subset_size(place) > 1 or (yield [self._string ^ block])[0] == self._score:
            return
        if not (yield from self._gains(block, self._prefixes[high])):
            return
        companions, places = 0, []
        for _ in range(_MOST_COMPANIONS):
            low = 0
            while high - low > 1:
                middle = (low + high) // 2
                enough = yield from self._gains(block, companions | self._prefixes[middle])
                low, high = (low, middle) if enough else (middle, high)
            companions, high = companions | self._blocks[low], low
            places.append(low)
            if (yield from self._gains(block, companions)):
                for other in places:
                    self._merged.merge(place, other)
                self._failures -= 1
                return
        self._failures += 1
