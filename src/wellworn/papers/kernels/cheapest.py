"""Cheapest insertion, the 1995 paper's Add-cities: insert the city that adds least to the tour."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX, INT64_MIN
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs

UNKNOWN = -1


class CheapestInsertion:
    """The first `placed` nodes of `tour` are the skeleton. Nothing parts its first `fixed`.

    Each waiting node keeps the node that it would best follow, and the price. When that edge
    goes, the price still bounds all older edges, so the node is looked at again only once that
    bound is the lowest.
    """

    def __init__(self, costs: Costs, tour: NDArray[np.int32], placed: int, fixed: int) -> None:
        self.costs, self.nodes, self.placed, self.fixed = costs, tour.copy(), placed, fixed
        following = np.empty_like(tour)
        following[tour[:placed]] = np.roll(tour[:placed], -1)
        self.following = following
        self.after = np.full(len(tour), UNKNOWN, np.int32)
        self.price = np.full(len(tour), INT64_MIN, np.int64)

    def tour(self) -> NDArray[np.int32]:
        """The tour so far, and then any nodes that still wait."""
        tour = self.nodes.copy()
        for i in range(1, self.placed):
            tour[i] = self.following[tour[i - 1]]
        return np.asarray(tour)

    def advance(self, steps: int) -> bool:
        """Each step inserts a node or finds its best place. False once none waits."""
        with cython.nogil:
            for _ in range(steps):
                if self.placed < self.costs.size:
                    self._step()
        return self.placed < self.costs.size

    def _step(self) -> None:
        best = self.placed
        for i in range(self.placed, self.costs.size):
            if self.price[self.nodes[i]] < self.price[self.nodes[best]]:
                best = i
        node = self.nodes[best]
        if self.after[node] == UNKNOWN:
            self.price[node] = INT64_MAX
            for i in range(self.fixed - 1, self.placed):
                self._offer(node, self.nodes[i])
        else:
            self.nodes[best], self.nodes[self.placed] = self.nodes[self.placed], node
            self.placed += 1
            self._insert(node, self.after[node])

    def _insert(self, node: int, before: int) -> None:
        self.following[node] = self.following[before]
        self.following[before] = node
        for i in range(self.placed, self.costs.size):
            waiting = self.nodes[i]
            if self.after[waiting] == before:
                self.after[waiting] = UNKNOWN
            self._offer(waiting, before)
            self._offer(waiting, node)

    def _offer(self, node: int, a: int) -> None:
        b = self.following[a]
        price = self.costs.plain(a, node) + self.costs.plain(node, b) - self.costs.plain(a, b)
        if price <= self.price[node]:
            self.after[node], self.price[node] = a, price
