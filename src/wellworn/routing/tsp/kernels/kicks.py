"""Iterated local search: shake one neighbourhood, descend, and keep the result unless worse."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX

from wellworn.core.kernels.rng import Rng
from wellworn.routing.tsp.kernels.lin_kernighan import LinKernighan

LONGEST_STRETCH = 100


class Kicks:
    def __init__(self, search: LinKernighan, rng: Rng) -> None:
        self.search, self.route, self.rng = search, search.route, rng
        self.cuts = np.zeros(4, np.int32)

    def run(self, work: int) -> None:
        until = self.search.work + work
        with cython.nogil:
            while self.search.work < until:
                self.search.work += 8
                self.route.mark()
                self.search.gained = -self._double_bridge()
                self.search.descend(INT64_MAX)
                if self.search.gained < 0:
                    self.route.undo()

    def _double_bridge(self) -> int:
        """Turn stretches A B C D into C B A D, which no chain of steps undoes. Gives the cost."""
        self.route.view(self.rng.below(self.route.size), 1)
        longest = min(LONGEST_STRETCH, (self.route.size - 1) // 3)
        for i in range(1, 4):
            self.cuts[i] = self.cuts[i - 1] + 1 + self.rng.below(longest)
        cost = 0
        for i in range(4):
            before = self.route.at(self.cuts[i] - 1)
            after, across = self.route.at(self.cuts[i]), self.route.at(self.cuts[(i + 2) % 4])
            cost += self.search.costs.between(before, across)
            cost -= self.search.costs.between(before, after)
            self.search.wake(before)
            self.search.wake(after)
        for i in range(3):
            self.route.reverse(self.cuts[i], self.cuts[i + 1])
        self.route.reverse(0, self.cuts[3])
        return cost
