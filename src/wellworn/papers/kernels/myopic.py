"""The nearest-neighbour heuristic, which the 1995 paper calls the Myopic tour."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs


class Myopic:
    """Sorts `tour` past its first `placed` nodes. Among equally near nodes the earliest wins."""

    def __init__(self, costs: Costs, tour: NDArray[np.int32], placed: int) -> None:
        self.costs, self.order, self.placed = costs, tour.copy(), placed

    def tour(self) -> NDArray[np.int32]:
        return np.array(self.order)

    def advance(self, steps: int) -> bool:
        """Place the next nodes. False once none remains."""
        stop = min(self.placed + steps, self.costs.size)
        with cython.nogil:
            for i in range(self.placed, stop):
                nearest = self._nearest_from(i)
                self.order[i], self.order[nearest] = self.order[nearest], self.order[i]
        self.placed = stop
        return stop < self.costs.size

    def _nearest_from(self, start: int) -> int:
        nearest, least = start, INT64_MAX
        for i in range(start, self.costs.size):
            cost = self.costs.plain(self.order[start - 1], self.order[i])
            if cost < least:
                nearest, least = i, cost
        return nearest
