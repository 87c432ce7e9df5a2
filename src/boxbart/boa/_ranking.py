"""The best strings so far, by the one score that each was given."""

import heapq

import numpy as np

from boxbart.boa._method import Scored

_KEPT = 1000


class Ranking:
    """The best `_KEPT` strings. Of equals, the earliest ranks highest."""

    def __init__(self, length: int) -> None:
        self.length, self._width = length, -(-length // 8)
        self._heap: list[tuple[float, int, bytes]] = []
        self._entered = 0

    @property
    def is_complete(self) -> bool:
        """Whether it still holds every string that was entered."""
        return len(self._heap) < _KEPT

    def enter(self, bits: np.ndarray, scores: list[float]) -> None:
        heap = self._heap
        if len(heap) == _KEPT and max(scores) <= heap[0][0]:
            return
        packed, width = np.packbits(bits, axis=1, bitorder="little").tobytes(), self._width
        for place, score in enumerate(scores):
            entry = score, -self._entered - place, packed[place * width : (place + 1) * width]
            (heapq.heappush if len(heap) < _KEPT else heapq.heappushpop)(heap, entry)
        self._entered += len(scores)

    def ranked(self, count: int = _KEPT) -> Scored:
        entries = heapq.nlargest(count, self._heap)
        packed = np.frombuffer(b"".join([entry[2] for entry in entries]), np.uint8)
        return Scored(packed.reshape(-1, self._width), np.array([entry[0] for entry in entries]))
