"""Edge assembly crossover, EAX (Nagata and Kobayashi, 2013), with one AB-cycle an offspring.

Parent A is replaced at once by each offspring that gains enough. As no member is ever replaced
by another's offspring, the population stays diverse.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.tsp.kernels.ab_cycles import ABCycles
from wellworn.routing.tsp.kernels.offspring import EaxOffspring
from wellworn.routing.tsp.kernels.population import Population

COMPARISONS_PER_WORK = 20


class Eax:
    def __init__(
        self, costs: Costs, population: Population, outgoing: NeighbourLists, rng: Rng
    ) -> None:
        self.population = population
        self.cycles = ABCycles(costs, population, rng)
        self.offspring = EaxOffspring(costs, population, outgoing)

    def breed(
        self, members: NDArray[np.int32], generations: int, threshold: float
    ) -> tuple[int, int]:
        """Cross each member with another in each generation. Gives offspring accepted, and work.

        An offspring must gain more than `threshold` of the cost that its AB-cycle removes.
        """
        accepted, count = 0, len(members)
        self.offspring.work, self.max_work = 0, INFINITY
        with cython.nogil:
            for generation in range(generations):
                shift = 1 + generation % (count - 1)
                for i in range(count):
                    accepted += self._cross(members[i], members[(i + shift) % count], threshold)
        return accepted, self.offspring.work

    def absorb(self, member: int, max_work: float) -> int:
        """Cross one member with all the others until it gains no more. Gives the work."""
        self.offspring.work, self.max_work = 0, max_work
        with cython.nogil:
            accepted = 1
            while accepted:
                accepted = 0
                for other in range(self.population.count):
                    accepted += self._cross(member, other, 0)
        return self.offspring.work

    def _cross(self, a: int, b: int, threshold: float) -> int:
        """Try each AB-cycle of parents `a` and `b` on `a`, and count those accepted."""
        self.cycles.find(a, b)
        self.offspring.work += self.population.size // COMPARISONS_PER_WORK + self.cycles.differing
        accepted = 0
        for cycle in range(self.cycles.count):
            if self.cycles.gains[cycle] <= 0:
                continue
            least = cython.cast(cython.longlong, threshold * self.cycles.removed_cost(cycle))
            if self.cycles.gains[cycle] <= least:
                continue
            if self.offspring.work >= self.max_work:
                break
            if self.offspring.make(a, self.cycles, cycle) and self.offspring.gain > least:
                self.offspring.keep()
                accepted += 1
            else:
                self.offspring.undo()
        return accepted
