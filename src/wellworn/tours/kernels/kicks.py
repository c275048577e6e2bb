"""Iterated local search: shake one neighbourhood, descend, and keep the result unless worse."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX

from wellworn.tours.kernels.chance import Chance
from wellworn.tours.kernels.lin_kernighan import LinKernighan


class Kicks:
    def __init__(self, search: LinKernighan, chance: Chance, stride: int) -> None:
        """The cuts of a kick lie a random walk of `stride` candidate legs apart."""
        self.search, self.route, self.chance, self.stride = search, search.route, chance, stride
        self.cuts = np.zeros(4, np.int32)

    def run(self, work: int) -> None:
        until = self.search.work + work
        with cython.nogil:
            while self.search.work < until:
                self.search.work += 8
                if self._choose_cuts():
                    self.route.mark()
                    self.search.gained = -self._double_bridge()
                    self.search.descend(INT64_MAX)
                    if self.search.gained < 0:
                        self.route.undo()

    def _choose_cuts(self) -> bool:
        """View the route from a random node, and pick three later positions near it in space."""
        node = self.chance.below(self.route.size)
        self.route.view(node, 1)
        for i in range(1, 4):
            if self.mode:
                self.cuts[i] = (
                    self.cuts[i - 1] + 1 + self.chance.below(min(self.stride, self.route.size // 4))
                )
                continue
            for _ in range(self.stride):
                other = self.search.outgoing.nodes[
                    node, self.chance.below(self.search.outgoing.width)
                ]
                node = other if other >= 0 else self.route.next(node)
            self.cuts[i] = self.route.position(node)
        a, b, c = self.cuts[1], self.cuts[2], self.cuts[3]
        self.cuts[1], self.cuts[3] = min(a, b, c), max(a, b, c)
        self.cuts[2] = a + b + c - self.cuts[1] - self.cuts[3]
        return 0 < self.cuts[1] < self.cuts[2] < self.cuts[3]

    def _double_bridge(self) -> int:
        """Turn stretches A B C D into C B A D, which no chain of steps undoes. Gives the cost."""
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
