"""The few legs a node that the search may add."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists
from wellworn.routing.tsp.circuit import Ints

MOST_CANDIDATES = 12
NO_LEG_IS_LONG = 2**62
NO_LEGS: Ints = np.empty((0, 0), np.int32)


class Legs(NamedTuple):
    origins: Ints
    targets: Ints

    @classmethod
    def along(cls, loop: Ints) -> "Legs":
        return cls(loop, np.concatenate((loop[1:], loop[:1])))

    @classmethod
    def listed(cls, table: Ints) -> "Legs":
        """From each row's node to the nodes in that row, but for -1."""
        filled = table >= 0
        return cls(np.nonzero(filled)[0].astype(np.int32), table[filled])

    @classmethod
    def union(cls, parts: list["Legs"], directed: bool) -> "Legs":
        """Each leg once, in the order of its higher node."""
        origins, targets = map(np.concatenate, zip(*parts, strict=True))
        high, low = np.maximum(origins, targets).astype(np.int64), np.minimum(origins, targets)
        # One sortable number a leg: its higher node, its lower node, and a bit for its direction.
        codes = np.sort(high << 32 | low << 1 | (directed & (origins > targets)))
        codes = codes[np.concatenate(([True], codes[1:] != codes[:-1]))]
        high, low = (codes >> 32).astype(np.int32), codes.astype(np.int32) >> 1
        falling = (codes & 1) == 1
        return cls(np.where(falling, high, low), np.where(falling, low, high))

    def where(self, chosen: NDArray[np.bool_]) -> "Legs":
        return Legs(self.origins[chosen], self.targets[chosen])

    def neighbours(self, size: int) -> Ints:
        """For each node, up to two others to which these legs tie it, in either direction."""
        found, ties = NeighbourLists(size, 2), np.zeros(len(self.origins), np.int64)
        found.offer_legs(*self, ties)
        found.offer_legs(*self.reversed(), ties)
        return found.table

    def reversed(self) -> "Legs":
        return Legs(self.targets, self.origins)


class Candidates(NamedTuple):
    """For each node, the best legs that leave it and that enter it. Undirected, they are one.

    The kernels search lists that are ranked by cost.
    """

    costs: Costs
    outgoing: NeighbourLists
    incoming: NeighbourLists
    trusted: Ints = NO_LEGS
    """For each node, where the legs lead that are not worth starting a search from."""
    settled: Ints = NO_LEGS
    """For each node, up to two neighbours from which a search does not part it."""

    @classmethod
    def empty(cls, costs: Costs, width: int = MOST_CANDIDATES) -> "Candidates":
        outgoing = NeighbourLists(costs.size, width)
        return cls(
            costs, outgoing, NeighbourLists(costs.size, width) if costs.directed else outgoing
        )

    def offer(self, legs: Legs, scores: NDArray[np.int64] | None = None) -> "Candidates":
        """Rank legs by their scores, or else by their costs."""
        scores = self.costs.of_legs(*legs) if scores is None else scores
        self.outgoing.offer_legs(legs.origins, legs.targets, scores)
        self.incoming.offer_legs(legs.targets, legs.origins, scores)
        return self

    def top(self, count: int, long_leg: int = NO_LEG_IS_LONG) -> "Candidates":
        """Each node's first legs, and its promising long ones, ranked by cost."""
        priced = Candidates.empty(self.costs)
        priced.outgoing.price(self.outgoing, self.costs, False, count, long_leg)
        if self.costs.directed:
            priced.incoming.price(self.incoming, self.costs, True, count, long_leg)
        return priced
