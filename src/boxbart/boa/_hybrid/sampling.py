"""BOA's part in the search: generations of a self-growing population, sampled from a learned network."""

import numpy as np

from boxbart.boa._bits import unpack
from boxbart.boa._evolution import Evolution
from boxbart.boa._growth import FIRST_POPULATION, renew_if_spent
from boxbart.boa._hybrid.archive import Archive
from boxbart.boa._hybrid.strings import Task, from_matrix
from boxbart.boa._state import Generation, State
from boxbart.boa.settings import Settings

_BATCH = 64
_REMEMBERED = 200


class Generations:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.history: tuple[Generation, ...] = ()

    def run(self) -> Task[None]:
        yield []
        seed, settings = self._archive.rng.getrandbits(63), Settings.with_defaults(None)
        state = State(FIRST_POPULATION)
        while True:
            evolution = Evolution(self._archive.length, state.size, settings, seed, False)
            while state.size == evolution.size:
                state = evolution.propose(state)
                assert state.offspring is not None
                scores: list[float] = []
                for start in range(0, state.size, _BATCH):
                    scores += yield from_matrix(
                        unpack(state.offspring, start, min(start + _BATCH, state.size))
                    )
                state = renew_if_spent(state.scores, evolution.accept(state, np.array(scores)), True)
                self.history = state.history[-_REMEMBERED:]
                state = state._replace(history=self.history)
