"""Edge assembly crossover (Nagata and Kobayashi, 2013)."""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.tours.kernels.chance import Chance
from wellworn.tours.kernels.child import Child
from wellworn.tours.kernels.costs import Costs
from wellworn.tours.kernels.differences import Differences
from wellworn.tours.kernels.population import Population
from wellworn.tours.kernels.shortlist import Shortlist

SLOTS = 32


class Crossover:
    """Replaces each parent by the child that gains most for the variety that it costs.

    Variety is the entropy of the population's legs. Their counts are hashed into a few slots a
    node: a rare collision only blurs a choice between children.
    """

    def __init__(
        self, costs: Costs, population: Population, outgoing: Shortlist, chance: Chance
    ) -> None:
        self.population, self.chance, self.directed = population, chance, costs.directed
        self.differences = Differences(costs, population, chance)
        self.child = Child(costs, population, outgoing)
        self.uses = np.zeros(SLOTS * costs.size, np.int16)
        shares = np.arange(2 * population.count + 3) / population.count
        self.entropy = -shares * np.log(np.maximum(shares, 1e-9))
        self.cycles = np.empty(costs.size, np.int32)
        self.brood, self.takes = 20, 1

    def breed(self, members: NDArray[np.int32], generations: int) -> int:
        """Cross each member with another, in each generation. Returns how many improved."""
        improved, count = 0, len(members)
        with cython.nogil:
            if self.mode < 2:
                self._count_legs(members)
            for generation in range(generations):
                shift = 1 + generation % (count - 1)
                for i in range(count):
                    improved += self._cross(members[i], members[(i + shift) % count])
            self.work += self.child.work
            self.child.work = 0
        return improved

    def _count_legs(self, members: NDArray[np.int32]) -> None:
        self.uses[:] = 0
        for k in range(len(members)):
            for i in range(2 * self.population.size):
                slot = self._slot(i >> 1, self.population.links[members[k], i])
                self.uses[slot] += i & 1 if self.directed else 1

    def _cross(self, a: int, b: int) -> bool:
        self.differences.find(a, b)
        self.work += self.population.size // 12 + self.differences.differing
        count = 0
        for cycle in range(self.differences.count):
            self.cycles[count] = cycle
            count += 1 if self.differences.gains[cycle] > 0 or self.mode & 1 else 0
        improved = False
        for _ in range(self.takes):
            best, highest = -1, 0.0
            for i in range(min(count, self.brood)):
                j = i + self.chance.below(count - i)
                self.cycles[i], self.cycles[j] = self.cycles[j], self.cycles[i]
                if (
                    self.child.make(
                        a, self.differences, self.cycles[i], -(1 << 60) if self.mode & 1 else 0
                    )
                    and self.child.gain > 0
                ):
                    merit = self._merit()
                    if merit > highest:
                        best, highest = self.cycles[i], merit
                self.child.undo()
            if best < 0:
                break
            self.child.make(a, self.differences, best, -(1 << 60))
            self._count_child(1)
            self.population.lengths[a] -= self.child.gain
            self.population.follow_links(a)
            self.work += self.population.size // 6
            improved = True
            break
        return improved

    def _merit(self) -> float:
        if self.mode & 2:
            return self.child.gain
        if self.mode & 4:
            return self.child.gain / (1.0 * self.child.cut_count)
        loss = -self._count_child(1)
        self._count_child(-1)
        return self.child.gain / max(loss, 1e-6)

    def _count_child(self, sign: int) -> float:
        """Count the child's legs in place of the parent's, or back. Gives the change in entropy."""
        change = 0.0
        top = len(self.entropy) - 1
        for i in range(self.child.changes):
            if self.directed and not self.child.log[i, 1]:
                continue
            for column in range(2, 4):
                slot = self._slot(self.child.log[i, 0], self.child.log[i, column])
                change -= self.entropy[min(max(self.uses[slot], 0), top)]
                self.uses[slot] += sign if column == 3 else -sign
                change += self.entropy[min(max(self.uses[slot], 0), top)]
        return change

    def _slot(self, a: int, b: int) -> int:
        return SLOTS * a + (b + (b >> 5) * 11) % SLOTS
