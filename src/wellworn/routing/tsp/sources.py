"""Where the members of a population come from, and how many there is time for."""

from collections.abc import Callable, Sequence

from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.circuit import Ints
from wellworn.routing.tsp.prospects import LARGE
from wellworn.routing.tsp.team import Team
from wellworn.routing.tsp.worker import Loop, Pace, Worker

WALK_EVERY = 3
"""Crossover needs variety more than quality, and remembered loops may all share a wrong shape."""
MOST_MEMBERS, MOST_NODES = 200, 4_000_000
"""In one population. The nodes of all its members bound its memory."""
BREEDING, DIRECTED_BREEDING, DOUBLING_SIZE = 9, 48, 15_000
"""The work that breeding takes for each node of each member, and the size at which that doubles."""
MEETINGS = 1.35
"""Breeding takes so much longer on threads, which wait for each other after each deal."""
HEAD_START_DEPTH = 5


def head_starts(team: Team, nearest: Candidates) -> Callable[[], list[list[Ints]]]:
    """Rough loops, which the other workers build in about the time that the lead ranks the legs."""

    def build(_: int, worker: Worker) -> list[Ints]:
        team.budget.check()
        worker.use(nearest, HEAD_START_DEPTH)
        return [worker.scattered().nodes for _ in range(2 if nearest.costs.size < LARGE else 1)]

    return team.meanwhile(build)


class Sources:
    def __init__(
        self, candidates: Candidates, begun: Sequence[Ints], first: Ints, remembered: Sequence[Ints]
    ) -> None:
        """`begun` are the head starts, and `first` is the best loop so far."""
        self.candidates, self._drawn = candidates, 0
        self._begun, self._first, self._remembered = begun, first, remembered

    def population(self, team: Team, reserve: float, show: Callable[[Loop], None]) -> list[Loop]:
        """As many loops as can still be bred, with the work `reserve` to spare on each worker."""
        size, directed = self.candidates.costs.size, self.candidates.costs.directed
        most = max(min(MOST_MEMBERS, size, MOST_NODES // size), len(team))
        breeding = (DIRECTED_BREEDING if directed else BREEDING) * size * (1 + size / DOUBLING_SIZE)
        breeding *= MEETINGS if len(team) > 1 else 1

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
        """After the head starts come the remembered loops, the most similar leading."""
        if number < len(self._begun):
            return worker.polished(self._begun[number])
        number -= len(self._begun)
        walks, turn = divmod(number, WALK_EVERY)
        if turn == WALK_EVERY - 1:
            return worker.walked()
        if number - walks < len(self._remembered):
            return worker.adapted(self._remembered[number - walks])
        return worker.scattered() if number else worker.polished(self._first)
