"""Node penalties that make the lightest 1-tree resemble a loop, found on all scales at once.

A plain subgradient method moves each node by itself, and takes thousands of steps to shift a
whole cluster. Here every group that Borůvka's method formed, from one node to half the map, has
its own stride: it grows while the group keeps too many or too few legs, and shrinks when that
changes. A few dozen steps come close to the Held-Karp bound.
"""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.routing.tsp.kernels.one_tree import OneTree

GROWTH, SHRINKAGE = 1.3, 0.6


class Ascent:
    """Side 0 is the legs that leave a group and side 1 those that enter; undirected, they add."""

    def __init__(self, tree: OneTree, directed: bool, stride: float, limit: int) -> None:
        """No penalty grows past `limit`, whatever the legs are."""
        self.tree, self.directed, self.limit = tree, directed, limit
        self.top = self.tree.groups - 1
        self.parents = np.array(self.tree.parents)
        self.parents[self.tree.special] = self.top
        self.strides = np.full((2, self.top), stride)
        self.signs = np.zeros((2, self.top), np.int32)
        self.surplus, self.shifts = np.zeros(self.top + 1, np.int32), np.zeros(self.top + 1)
        self.best_bound, self.best_penalties = self.tree.bound, np.array(self.tree.penalties)

    def climb(self, steps: int) -> None:
        with cython.nogil:
            for _ in range(steps):
                self._step(0)
                if self.directed:
                    self._step(1)
                else:
                    self.tree.penalties[1, :] = self.tree.penalties[0, :]
                self.tree.span()
                if self.tree.bound > self.best_bound:
                    self.best_bound = self.tree.bound
                    self.best_penalties[:, :] = self.tree.penalties

    def finish(self) -> NDArray[np.int64]:
        """Leave the tree at the best penalties that were seen, and return them."""
        if self.tree.bound < self.best_bound:
            self.tree.penalties[:, :] = self.best_penalties
            self.tree.span()
        return np.asarray(self.best_penalties)

    def _step(self, side: int) -> None:
        self.surplus[:] = 0
        for node in range(self.tree.size):
            self.surplus[node] = self.tree.degrees[side, node] - 1
            if not self.directed:
                self.surplus[node] += self.tree.degrees[1, node] - 1
        for group in range(self.top):
            self.surplus[self.parents[group]] += self.surplus[group]
        for group in range(self.top - 1, -1, -1):
            sign = max(-1, min(self.surplus[group], 1))
            if sign:
                if self.signs[side, group]:
                    factor = GROWTH if sign == self.signs[side, group] else SHRINKAGE
                    self.strides[side, group] *= factor
                self.signs[side, group] = sign
            self.shifts[group] = self.shifts[self.parents[group]] + sign * self.strides[side, group]
        for node in range(self.tree.size):
            shift = max(-self.limit, min(self.shifts[node], self.limit))
            penalty = self.tree.penalties[side, node] + cython.cast(cython.longlong, shift)
            self.tree.penalties[side, node] = max(-self.limit, min(penalty, self.limit))
