"""Held and Karp's 1-trees (1971), and the legs that they recommend.

A 1-tree is a spanning tree with a special node attached by two legs; a loop is a 1-tree in which
every node has one way in and one way out. Penalising the nodes that have more makes the lightest
1-tree resemble the best loop. A leg's nearness (Helsgaun, 2000) is how much heavier the 1-tree
gets if it has to use that leg. Everything here works on a sparse list of legs.
"""

import numpy as np
from cython.cimports.libc.stdint import INT64_MAX, INT64_MIN
from numpy.typing import NDArray

from wellworn.routing.travel.kernels.costs import Costs


class OneTree:
    """The last node is the special one. The legs must hold a loop, and list that node's last.

    Groups 0 to size - 1 are the nodes, and each later group is a merger of earlier ones.
    """

    def __init__(
        self, costs: Costs, origins: NDArray[np.int32], targets: NDArray[np.int32]
    ) -> None:
        self.size, self.special = costs.size, costs.size - 1
        self.origins, self.targets = origins, targets
        self.legs = int(np.count_nonzero(np.maximum(origins, targets) < self.special))
        self.penalties = penalties = costs.penalties
        self.plain = costs.of_legs(origins, targets) - penalties[0, origins] - penalties[1, targets]
        self.weights = np.empty(self.legs, np.int64)
        self.live, self.live_origins, self.live_targets = np.empty((3, self.legs), np.int32)
        self.lightest, self.parents, self.leaders = np.zeros((3, 2 * self.size), np.int32)
        self.group_weights = np.empty(2 * self.size, np.int64)
        self.degrees = np.empty((2, self.size), np.int32)
        self.span()

    def nearness(self) -> NDArray[np.int64]:
        """For each leg. Those in the tree have zero or less."""
        nearness = np.empty(len(self.origins), np.int64)
        self._fill_nearness(nearness)
        return nearness

    def _fill_nearness(self, nearness: NDArray[np.int64]) -> None:
        for leg in range(self.legs):
            # The heaviest leg on the tree's path from a to b is the heaviest that a group of
            # either chose before the two met (King, 1997).
            displaced, a, b = INT64_MIN, self.origins[leg], self.targets[leg]
            while a != b:
                displaced = max(displaced, self.group_weights[a], self.group_weights[b])
                a, b = self.parents[a], self.parents[b]
            nearness[leg] = self._weight(leg) - displaced
        for leg in range(self.legs, len(nearness)):
            nearness[leg] = self._weight(leg) - self._weight(self.extra)

    def span(self) -> None:
        """Borůvka's method: each group of nodes takes its lightest leg, until one group is left."""
        self.bound = 0
        for node in range(self.size):
            self.degrees[0, node] = self.degrees[1, node] = 0
            self.bound -= self.penalties[0, node] + self.penalties[1, node]
        for leg in range(self.legs):
            self.live[leg], self.weights[leg] = leg, self._weight(leg)
            self.live_origins[leg], self.live_targets[leg] = self.origins[leg], self.targets[leg]
        first, count = 0, self.legs
        self.groups = self.size
        while count:
            stop = self.groups if first else self.special
            for group in range(first, stop):
                self.group_weights[group] = INT64_MAX
            for i in range(count):
                weight = self.weights[i]
                for end in range(2):
                    group = self.live_targets[i] if end else self.live_origins[i]
                    # A mask, as a branch would miss.
                    lighter = -1 if weight < self.group_weights[group] else 0
                    self.lightest[group] += (i - self.lightest[group]) & lighter
                    self.group_weights[group] = min(self.group_weights[group], weight)
            self._merge_groups(first, stop)
            kept = 0
            for i in range(count):
                a, b = self.parents[self.live_origins[i]], self.parents[self.live_targets[i]]
                self.live[kept], self.weights[kept] = self.live[i], self.weights[i]
                self.live_origins[kept], self.live_targets[kept] = a, b
                kept += 1 if a != b else 0
            first, count = max(stop, self.size), kept
        self._attach_special()

    def _merge_groups(self, first: int, stop: int) -> None:
        for group in range(first, stop):
            i = self.lightest[group]
            other = self.live_origins[i] + self.live_targets[i] - group
            if self.lightest[other] == i and group < other:  # Both chose it: a new group begins.
                self.leaders[group], self.parents[group] = group, self.groups
                self.groups += 1
            else:
                self.leaders[group] = other
                self._use(self.live[i])
        for group in range(first, stop):
            self.parents[group] = self.parents[self._leader(group)]

    def _leader(self, group: int) -> int:
        while self.leaders[group] != group:
            self.leaders[group] = self.leaders[self.leaders[group]]
            group = self.leaders[group]
        return group

    def _attach_special(self) -> None:
        lightest, self.extra = self.legs, self.legs + 1
        for leg in range(self.legs + 1, len(self.origins)):
            if self._weight(leg) < self._weight(lightest):
                lightest, self.extra = leg, lightest
            elif self._weight(leg) < self._weight(self.extra):
                self.extra = leg
        self._use(lightest)
        self._use(self.extra)

    def _use(self, leg: int) -> None:
        self.bound += self._weight(leg)
        self.degrees[0, self.origins[leg]] += 1
        self.degrees[1, self.targets[leg]] += 1

    def _weight(self, leg: int) -> int:
        penalty = self.penalties[0, self.origins[leg]] + self.penalties[1, self.targets[leg]]
        return self.plain[leg] + penalty
