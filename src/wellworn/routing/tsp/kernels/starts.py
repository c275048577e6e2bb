"""First loops for the local search: a greedy walk, or a remembered loop adapted to today."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.routing.tsp.kernels.lin_kernighan import LinKernighan

ABSENT = -1


class Starts:
    """Each method loads the search's route and wakes the nodes that are worth improving."""

    def __init__(self, search: LinKernighan, rng: Rng, window: int) -> None:
        """Where no candidate serves, a `window` of nodes with close numbers is searched."""
        self.search, self.rng = search, rng
        self.size = self.search.size
        self.window = window
        self.loop = np.empty(self.size, np.int32)
        self.after, self.before = np.empty(self.size, np.int32), np.empty(self.size, np.int32)
        self.onward = np.empty(self.size, np.int64)  # The cost from each node to the one after it.

    def walk(self) -> None:
        """From a random node, go on to the nearest one that is not yet visited."""
        with cython.nogil:
            for node in range(self.size):  # A ring of the unvisited nodes, by number.
                self._link(node, (node + 1) % self.size)
            node = self.rng.below(self.size)
            for i in range(self.size - 1):
                self.loop[i] = node
                self._link(self.before[node], self.after[node])
                following = self._nearest_unvisited(node)
                self.after[node], node = ABSENT, following
            self.loop[self.size - 1] = node
            self.search.route.load(self.loop)
            self.search.work += self.size
            self.search.wake_all(self.loop)

    def adapt(self, remembered: NDArray[np.int32]) -> None:
        """Keep the order of the remembered nodes, and insert the rest where each costs least.

        Repeats and entries of -1 are passed over. With nothing remembered, this is random
        insertion, which finds good ways between clusters.
        """
        with cython.nogil:
            node = self._skeleton(remembered)
            missing = 0
            for new in range(self.size):  # List the missing nodes in random order.
                if self.after[new] == ABSENT:
                    i = self.rng.below(missing + 1)
                    self.loop[missing], self.loop[i] = self.loop[i], new
                    missing += 1
            for i in range(missing):
                self._insert(self.loop[i])
            for i in range(self.size):
                self.loop[i], node = node, self.after[node]
            self.search.route.load(self.loop)
            self.search.work += 2 * (self.size + missing)

    def _nearest_unvisited(self, node: int) -> int:
        """The first candidate that is left, or else the best of a window on either side."""
        for rank in range(self.search.outgoing.width):
            other = self.search.outgoing.nodes[node, rank]
            if other >= 0 and self.after[other] != ABSENT:
                return other
        up, down = self.after[node], self.before[node]
        nearest, lowest = up, INT64_MAX
        for _ in range(self.window):
            for side in range(2):
                other = up if side else down
                cost = self.search.costs.between(node, other)
                if cost < lowest:
                    nearest, lowest = other, cost
            if up == down or self.after[up] == down:
                break
            up, down = self.after[up], self.before[down]
        return nearest

    def _skeleton(self, remembered: NDArray[np.int32]) -> int:
        """Link the remembered nodes into a ring, and return one of them."""
        for node in range(self.size):
            self.after[node] = ABSENT
        first, last, skipped = ABSENT, ABSENT, False
        for i in range(len(remembered)):
            node = remembered[i]
            if node < 0:
                skipped = True
            elif first == ABSENT:
                first = last = node
            elif self.after[node] == ABSENT and node != last:
                self._add_leg(last, node)
                if skipped:
                    self.search.wake(last)
                    self.search.wake(node)
                last, skipped = node, False
        if first == ABSENT:
            first = last = self.rng.below(self.size)
        self._add_leg(last, first)
        self.search.wake(first)
        self.search.wake(last)
        return first

    def _insert(self, node: int) -> None:
        self.detour = INT64_MAX
        self._try_candidates(node)
        if self.detour == INT64_MAX:
            self._try_window(node)
        self._add_leg(node, self.after[self.spot])
        self._add_leg(self.spot, node)
        self.search.wake(node)

    def _try_candidates(self, node: int) -> None:
        for rank in range(self.search.outgoing.width):
            a, b = self.search.incoming.nodes[node, rank], self.search.outgoing.nodes[node, rank]
            if a >= 0 and self.after[a] != ABSENT:
                onward = self.search.costs.between(node, self.after[a])
                self._consider(a, self.search.incoming.scores[node, rank] + onward)
            if b >= 0 and self.after[b] != ABSENT:
                inward = self.search.costs.between(self.before[b], node)
                self._consider(self.before[b], inward + self.search.outgoing.scores[node, rank])

    def _try_window(self, node: int) -> None:
        """After each of the nodes in the ring whose numbers are closest."""
        tried = 0
        for turn in range(1, self.size):  # One up, one down, two up, two down, and so on.
            a = node + (turn + 1) // 2 if turn & 1 else node - turn // 2
            a += self.size if a < 0 else 0
            a -= self.size if a >= self.size else 0
            if self.after[a] != ABSENT:
                onward = self.search.costs.between(node, self.after[a])
                self._consider(a, self.search.costs.between(a, node) + onward)
                tried += 1
                if tried == self.window:
                    return

    def _consider(self, a: int, new_legs: int) -> None:
        """Keep the spot after `a` if the detour through the two new legs is the least yet."""
        if new_legs - self.onward[a] < self.detour:
            self.spot, self.detour = a, new_legs - self.onward[a]

    def _add_leg(self, a: int, b: int) -> None:
        self._link(a, b)
        self.onward[a] = self.search.costs.between(a, b)

    def _link(self, a: int, b: int) -> None:
        self.after[a], self.before[b] = b, a
