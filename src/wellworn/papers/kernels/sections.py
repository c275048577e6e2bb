"""The one move of the 1995 paper: reversing a section of the tour."""

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.tsp.kernels.route import Route


class Sections:
    """A loop whose first `fixed` nodes, one at least, stay where they are.

    Reversing b..c in a, b..c, d takes out a-b and c-d, and puts in a-c and b-d. With directed
    costs every leg between b and c changes as well, and running sums price that at once.
    """

    def __init__(self, costs: Costs, loop: NDArray[np.int32], fixed: int) -> None:
        self.costs, self.size, self.fixed = costs, len(loop), fixed
        self.route = Route(len(loop))
        self.route.load(loop)
        self.turning = np.zeros(len(loop), np.int64)
        self._sum_turning(1)

    def loop(self) -> NDArray[np.int32]:
        return np.array([self.route.at(i) for i in range(self.size)], np.int32)

    def change(self, first: int, last: int) -> int:
        """What it would add to reverse the nodes at positions `first` to `last`."""
        a, b = self.route.at(first - 1), self.route.at(first)
        c, d = self.route.at(last), self.route.at(last + 1)
        entering = self.costs.plain(a, c) + self.costs.plain(b, d)
        leaving = self.costs.plain(a, b) + self.costs.plain(c, d)
        return entering - leaving + self.turning[last] - self.turning[first]

    def reverse(self, first: int, last: int) -> None:
        self.route.reverse(first, last + 1)
        self._sum_turning(first)

    def _sum_turning(self, start: int) -> None:
        """`turning[i]` is what it adds to travel every leg up to position i the other way."""
        if self.costs.directed:
            for i in range(start, self.size):
                a, b = self.route.at(i - 1), self.route.at(i)
                extra = self.costs.plain(b, a) - self.costs.plain(a, b)
                self.turning[i] = self.turning[i - 1] + extra
