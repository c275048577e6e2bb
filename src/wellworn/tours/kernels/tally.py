"""How often remembered loops used each leg, among those that visited both of its ends."""

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.tours.kernels.costs import Costs
from wellworn.tours.kernels.shortlist import Shortlist

MAX_CASES = 64
SLOTS = 16
SHORTCUT, PRIOR = 0.5, 0.5


class Tally:
    """Side 0 holds the legs that leave a node, and side 1 those that enter it if directed."""

    def __init__(self, costs: Costs, nearest: Shortlist) -> None:
        self.costs, self.nearest = costs, nearest
        self.present = np.zeros(costs.size, np.uint64)
        self.others = np.full((1 + costs.directed, costs.size, SLOTS), -1, np.int32)
        self.uses = np.zeros((1 + costs.directed, costs.size, SLOTS), np.float32)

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
                self._count(0, last, node, weight)
                self._count(self.costs.directed, node, last, weight)
            last, weight = node, 1.0
        return True

    def rank(self, ranking: Shortlist, nearest: Shortlist, side: int) -> None:
        """Offer legs by their share of use. Being near counts as part of one more loop."""
        for a in range(self.costs.size):
            for i in range(nearest.width):
                if nearest.nodes[a, i] >= 0:
                    self._count(side, a, nearest.nodes[a, i], PRIOR / (1 + i))
            for slot in range(SLOTS):
                b = self.others[side, a, slot]
                if b < 0:
                    break
                together, count = self.present[a] & self.present[b], 1
                while together:
                    together &= together - 1
                    count += 1
                share = self.uses[side, a, slot] / count
                ranking.offer(a, b, -cython.cast(cython.longlong, 1e6 * share))

    def _fits(self, remembered: NDArray[np.int32]) -> bool:
        """Whether a third of its legs are short today. Unrelated problems may share names."""
        last, legs, near = -1, 0, 0
        for i in range(len(remembered)):
            node = remembered[i]
            if node >= 0 and node != last:
                if last >= 0:
                    legs += 1
                    near += 1 if self.costs.between(last, node) <= self.nearest.bar(last) else 0
                last = node
                if legs == 64 and near > 40:
                    break
        return legs > 0 and 3 * near >= legs

    def _count(self, side: int, a: int, b: int, weight: float) -> None:
        for slot in range(SLOTS):
            if self.others[side, a, slot] == b or self.others[side, a, slot] < 0:
                self.others[side, a, slot] = b
                self.uses[side, a, slot] += weight
                return
