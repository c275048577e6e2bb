"""The 2-opt move, the only one of the 1995 paper: reverse a section of the tour."""

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.tsp.kernels.array_tour import ArrayTour


class Sections:
    """A tour whose first `fixed` nodes, one at least, stay where they are.

    Reversing b..c in a, b..c, d takes out a-b and c-d, and puts in a-c and b-d. With directed
    costs every edge between b and c changes as well, and running sums price that at once.
    """

    def __init__(self, costs: Costs, tour: NDArray[np.int32], fixed: int) -> None:
        self.costs, self.size, self.fixed = costs, len(tour), fixed
        self.array = ArrayTour(len(tour))
        self.array.load(tour)
        self.turning = np.zeros(len(tour), np.int64)
        self._sum_turning(1)

    def tour(self) -> NDArray[np.int32]:
        return np.array([self.array.at(i) for i in range(self.size)], np.int32)

    def change(self, first: int, last: int) -> int:
        """What it would add to reverse the nodes at positions `first` to `last`."""
        a, b = self.array.at(first - 1), self.array.at(first)
        c, d = self.array.at(last), self.array.at(last + 1)
        entering = self.costs.plain(a, c) + self.costs.plain(b, d)
        leaving = self.costs.plain(a, b) + self.costs.plain(c, d)
        return entering - leaving + self.turning[last] - self.turning[first]

    def reverse(self, first: int, last: int) -> None:
        self.array.reverse(first, last + 1)
        self._sum_turning(first)

    def _sum_turning(self, start: int) -> None:
        """`turning[i]` is what it adds to travel every edge up to position i the other way."""
        if self.costs.directed:
            for i in range(start, self.size):
                a, b = self.array.at(i - 1), self.array.at(i)
                extra = self.costs.plain(b, a) - self.costs.plain(a, b)
                self.turning[i] = self.turning[i - 1] + extra
