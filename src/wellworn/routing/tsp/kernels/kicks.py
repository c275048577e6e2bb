"""Chained Lin-Kernighan (Martin, Otto and Felten, 1991), with local double-bridge kicks.

Each kick is followed by a local search, and undone if the tour is then longer.
"""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX

from wellworn.core.kernels.rng import Rng
from wellworn.routing.tsp.kernels.lin_kernighan import LinKernighan

LONGEST_SEGMENT = 100


class DoubleBridgeKicks:
    def __init__(self, search: LinKernighan, rng: Rng) -> None:
        self.search, self.tour, self.rng = search, search.tour, rng
        self.cuts = np.zeros(4, np.int32)

    def run(self, work: int) -> None:
        until = self.search.work + work
        with cython.nogil:
            while self.search.work < until:
                self.search.work += 8
                self.tour.mark()
                self.search.gained = -self._double_bridge()
                self.search.descend(INT64_MAX)
                if self.search.gained < 0:
                    self.tour.undo()

    def _double_bridge(self) -> int:
        """Turn segments A B C D into C B A D, which no sequential move undoes. Gives the cost."""
        self.tour.view(self.rng.below(self.tour.size), 1)
        longest = min(LONGEST_SEGMENT, (self.tour.size - 1) // 3)
        for i in range(1, 4):
            self.cuts[i] = self.cuts[i - 1] + 1 + self.rng.below(longest)
        cost = 0
        for i in range(4):
            before = self.tour.at(self.cuts[i] - 1)
            after, across = self.tour.at(self.cuts[i]), self.tour.at(self.cuts[(i + 2) % 4])
            cost += self.search.costs.between(before, across)
            cost -= self.search.costs.between(before, after)
            self.search.activate(before)
            self.search.activate(after)
        for i in range(3):
            self.tour.reverse(self.cuts[i], self.cuts[i + 1])
        self.tour.reverse(0, self.cuts[3])
        return cost
