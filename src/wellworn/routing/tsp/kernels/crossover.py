"""Edge assembly crossover (Nagata and Kobayashi, 2013), taking every trade that pays enough."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.tsp.kernels.child import Child
from wellworn.routing.tsp.kernels.differences import Differences
from wellworn.routing.tsp.kernels.population import Population

COMPARISONS_PER_WORK = 20


class Crossover:
    """A parent is only ever replaced by its own child, which keeps the population varied."""

    def __init__(
        self, costs: Costs, population: Population, outgoing: NeighbourLists, rng: Rng
    ) -> None:
        self.population = population
        self.differences = Differences(costs, population, rng)
        self.child = Child(costs, population, outgoing)

    def breed(self, members: NDArray[np.int32], generations: int, margin: float) -> tuple[int, int]:
        """Cross each member with another in each generation. Gives the trades made and the work.

        A trade must save more than `margin` of the cost of the legs that it gives up.
        """
        trades, count = 0, len(members)
        self.child.work, self.most_work = 0, INFINITY
        with cython.nogil:
            for generation in range(generations):
                shift = 1 + generation % (count - 1)
                for i in range(count):
                    trades += self._cross(members[i], members[(i + shift) % count], margin)
        return trades, self.child.work

    def gather(self, member: int, most_work: float) -> int:
        """Let one member take all that the others can give it, within a limit. Gives the work."""
        self.child.work, self.most_work = 0, most_work
        with cython.nogil:
            trades = 1
            while trades:
                trades = 0
                for other in range(self.population.count):
                    trades += self._cross(member, other, 0)
        return self.child.work

    def _cross(self, a: int, b: int, margin: float) -> int:
        """Make every trade with `b` that pays `a` enough, and count them."""
        self.differences.find(a, b)
        self.child.work += self.population.size // COMPARISONS_PER_WORK + self.differences.differing
        trades = 0
        for cycle in range(self.differences.count):
            if self.differences.gains[cycle] <= 0:
                continue
            least = cython.cast(cython.longlong, margin * self.differences.stake(cycle))
            if self.differences.gains[cycle] <= least:
                continue
            if self.child.work >= self.most_work:
                break
            if self.child.make(a, self.differences, cycle) and self.child.gain > least:
                self.child.keep()
                trades += 1
            else:
                self.child.undo()
        return trades
