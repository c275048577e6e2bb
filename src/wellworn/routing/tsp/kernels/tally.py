"""How often remembered loops used each leg, among those that visited both of its ends."""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.travel.kernels.neighbour_lists import NeighbourLists

MAX_CASES = 64
SLOTS = 12
SHORTCUT = 0.5
"""The weight of a leg that only skips stops which are gone today."""
TRIAL_LEGS, LEAST_SHORT = 100, 0.6


class Tally:
    """Each node has a few slots for the legs that leave it. The most similar cases fill them."""

    def __init__(self, costs: Costs, nearest: NeighbourLists) -> None:
        self.costs, self.nearest, self.cases = costs, nearest, 0
        self.present = np.zeros(costs.size, np.uint64)
        self.others = np.full((costs.size, SLOTS), -1, np.int32)
        self.uses = np.zeros((costs.size, SLOTS), np.float32)

    @property
    def table(self) -> NDArray[np.int32]:
        """For each node, the nodes that remembered legs lead to, and then -1."""
        return np.asarray(self.others)

    def add(self, remembered: NDArray[np.int32]) -> bool:
        """Count a loop, in which -1 is a stop that is gone. False if it does not fit today."""
        if not self._fits(remembered):
            return False
        bit = cython.cast(cython.ulonglong, 1) << self.cases
        self.cases += 1
        last, weight = remembered[len(remembered) - 1], 1.0
        for i in range(len(remembered)):
            node = remembered[i]
            if node < 0:
                weight = SHORTCUT
                continue
            self.present[node] |= bit
            if last >= 0 and last != node:
                self._count(last, node, weight)
            last, weight = node, 1.0
        return True

    def shares(self, origins: NDArray[np.int32], targets: NDArray[np.int32]) -> NDArray[np.float64]:
        """Each leg's uses, over one more than the number of loops that could have used it."""
        shares = np.zeros(len(origins))
        self._fill_shares(origins, targets, shares)
        return shares

    def _fill_shares(
        self, origins: NDArray[np.int32], targets: NDArray[np.int32], shares: NDArray[np.float64]
    ) -> None:
        for leg in range(len(shares)):
            a, b = self._ends(origins[leg], targets[leg])
            for slot in range(SLOTS):
                if self.others[a, slot] == b:
                    together, chances = self.present[a] & self.present[b], 1
                    while together:
                        together &= together - 1
                        chances += 1
                    shares[leg] = min(self.uses[a, slot] / chances, 1.0)

    def _fits(self, remembered: NDArray[np.int32]) -> bool:
        """Whether most of its first legs that still exist are short today.

        Unrelated problems may share names.
        """
        legs, short = 0, 0
        for i in range(1, len(remembered)):
            a, b = remembered[i - 1], remembered[i]
            if a >= 0 and b >= 0 and a != b:
                legs += 1
                short += 1 if self.costs.between(a, b) <= self.nearest.bar(a) else 0
                if legs == TRIAL_LEGS:
                    break
        return short > LEAST_SHORT * legs

    def _count(self, origin: int, target: int, weight: float) -> None:
        a, b = self._ends(origin, target)
        for slot in range(SLOTS):
            if self.others[a, slot] == b or self.others[a, slot] < 0:
                self.others[a, slot] = b
                self.uses[a, slot] += weight
                return

    def _ends(self, a: int, b: int) -> tuple[int, int]:
        """An undirected leg is kept by its lower node."""
        return (a, b) if self.costs.directed else (min(a, b), max(a, b))
