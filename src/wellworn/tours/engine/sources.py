"""Where the members of a population come from, and how many there is time for."""

from collections.abc import Callable, Sequence

from wellworn.tours.circuit import Ints
from wellworn.tours.engine.candidates import Candidates
from wellworn.tours.engine.team import Team
from wellworn.tours.engine.worker import Loop, Pace, Worker

WALK_EVERY = 3
"""Crossover needs variety more than quality, and remembered loops may all share a wrong shape."""
MOST_MEMBERS, MOST_NODES = 200, 4_000_000
"""In one population. The nodes of all its members bound its memory."""
BREEDING, DIRECTED_BREEDING, DOUBLING_SIZE = 6, 30, 8_000
"""The work that breeding takes for each node of each member, and the size at which that doubles."""


class Sources:
    def __init__(self, candidates: Candidates, first: Ints, remembered: Sequence[Ints]) -> None:
        """`first` is the best loop so far."""
        self.candidates, self._first, self._remembered = candidates, first, remembered
        self._drawn = 0

    def population(self, team: Team, reserve: float, show: Callable[[Loop], None]) -> list[Loop]:
        """As many loops as can still be bred, with the work `reserve` to spare on each worker."""
        size, directed = self.candidates.costs.size, self.candidates.costs.directed
        most = max(min(MOST_MEMBERS, size, MOST_NODES // size), len(team))
        breeding = (DIRECTED_BREEDING if directed else BREEDING) * size * (1 + size / DOUBLING_SIZE)

        def build(number: int, worker: Worker) -> list[Loop]:
            worker.use(self.candidates)
            loops, pace = [], Pace(worker)
            for member in range(self._drawn + number, self._drawn + most, len(team)):
                loops.append(self._member(member, worker))
                if worker is team.lead:
                    show(loops[-1])
                half_a_member = pace.work / len(loops) / 2  # So as to round to the nearest count.
                if not pace.allows(half_a_member + breeding * len(loops) + reserve):
                    break
            return loops

        loops = [loop for built in team.each(build) for loop in built]
        self._drawn += len(loops)
        return loops

    def _member(self, number: int, worker: Worker) -> Loop:
        """The remembered loops come first, the most similar leading."""
        walks, turn = divmod(number, WALK_EVERY)
        if turn == WALK_EVERY - 1:
            return worker.walked()
        if number - walks < len(self._remembered):
            return worker.adapted(self._remembered[number - walks])
        return worker.scattered() if number else worker.polished(self._first)
