"""Where the members of a population come from."""

from collections.abc import Sequence
from functools import cached_property

from wellworn.tours.circuit import Ints
from wellworn.tours.engine.candidates import Candidates
from wellworn.tours.engine.prospects import Prospects
from wellworn.tours.engine.worker import Loop, Worker

COLD_EVERY = 8
"""Among remembered loops, in case the memory misleads."""
BLUNT_EVERY, WALK_EVERY = 4, 3
"""Among cold starts. Variety matters more to crossover than the quality of any one loop."""


class Sources:
    def __init__(
        self, prospects: Prospects, width: int, first: Ints, remembered: Sequence[Ints]
    ) -> None:
        """`width` is the number of candidates a node, and `first` the best loop so far."""
        self._prospects, self._width = prospects, width
        self._first, self._remembered = first, remembered
        self.sharp = prospects.sharp(width)

    def member(self, number: int, worker: Worker) -> Loop:
        """The remembered loops come first, the most similar leading."""
        case = number - number // COLD_EVERY
        if case < len(self._remembered) and (number + 1) % COLD_EVERY:
            worker.use(self.sharp)
            return worker.adapted(self._remembered[case])
        worker.use(self.sharp if (number + 1) % BLUNT_EVERY else self._blunt)
        if number == 0:
            return worker.polished(self._first)
        return worker.scattered() if number % WALK_EVERY else worker.walked()

    @cached_property
    def _blunt(self) -> Candidates:
        return self._prospects.blunt(self._width)
