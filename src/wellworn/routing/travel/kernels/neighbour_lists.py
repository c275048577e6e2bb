"""Neighbour lists: for each node, the k others with the lowest cost or alpha value."""

import cython
import numpy as np
from cython.cimports.libc.stdint import INT64_MAX
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs

SLACK = 0.3
"""A long edge is promising if its alpha value is under this share of its length."""


class NeighbourLists:
    """Each row rises by score. Empty places hold node -1 and the highest score there is."""

    def __init__(self, size: int, width: int) -> None:
        self.size, self.width = size, width
        self.nodes = np.full((size, width), -1, np.int32)
        self.scores = np.full((size, width), INT64_MAX, np.int64)

    @property
    def table(self) -> NDArray[np.int32]:
        return np.asarray(self.nodes)

    @property
    def bars(self) -> NDArray[np.int64]:
        return np.asarray(self.scores)[:, self.width - 1]

    def within(self, score: int, count: int) -> NDArray[np.int32]:
        """The first `count` columns of the table, with -1 wherever the score is higher."""
        return np.where(np.asarray(self.scores)[:, :count] <= score, self.table[:, :count], -1)

    def bar(self, a: int) -> int:
        """The worst score in the list of `a`, which a new entry must beat."""
        return self.scores[a, self.width - 1]

    def offer(self, a: int, b: int, score: int) -> None:
        if score >= self.bar(a):
            return
        for i in range(self.width):
            if self.nodes[a, i] == b:
                return
        i = self.width - 1
        while i and self.scores[a, i - 1] > score:
            self.nodes[a, i], self.scores[a, i] = self.nodes[a, i - 1], self.scores[a, i - 1]
            i -= 1
        self.nodes[a, i], self.scores[a, i] = b, score

    def offer_legs(
        self, origins: NDArray[np.int32], targets: NDArray[np.int32], scores: NDArray[np.int64]
    ) -> None:
        with cython.nogil:
            for leg in range(len(scores)):
                self.offer(origins[leg], targets[leg], scores[leg])

    def price(
        self, ranked: "NeighbourLists", costs: Costs, incoming: bool, count: int, long_leg: int
    ) -> None:
        """Fill these lists, ranked by cost, from lists that are ranked by alpha-nearness.

        The first `count` are taken, and any long edge whose alpha is small for its length: there
        are few such edges, they decide the shape of the tour, and short ones outrank them.
        """
        with cython.nogil:
            for a in range(ranked.size):
                for i in range(ranked.width):
                    b = ranked.nodes[a, i]
                    if b < 0:
                        break
                    origin, target = (b, a) if incoming else (a, b)
                    length = costs.plain(origin, target)
                    if i < count or (length > long_leg and ranked.scores[a, i] < SLACK * length):
                        self.offer(a, b, costs.between(origin, target))

    def scan(self, costs: Costs, incoming: bool, first: int, stop: int) -> None:
        """Offer every edge of the matrix that leaves one of the nodes first to stop - 1."""
        for a in range(first, stop):
            b = a
            for _ in range(self.size - 1):  # Start past `a`, so that ties spread over all nodes.
                b = b + 1 if b + 1 < self.size else 0
                cost = costs.matrix[a, b] + costs.leaving[a] + costs.entering[b]
                if incoming:
                    self.offer(b, a, cost)
                else:
                    self.offer(a, b, cost)
