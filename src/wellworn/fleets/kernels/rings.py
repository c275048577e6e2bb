"""A plan as linked lists, which keeps count of its cost and its excess load."""

import numpy as np
from numpy.typing import NDArray

OUT = -1


class Rings:
    """Nodes below `first_depot` are locations. From there on, each is one vehicle's depot.

    A route is a ring through its depot. A stop that is in no route has the vehicle `OUT`.
    """

    def __init__(
        self,
        costs: NDArray[np.int64],
        demand: NDArray[np.int64],
        capacities: NDArray[np.int64],
        fixed_costs: NDArray[np.int64],
    ) -> None:
        """`capacities` and `fixed_costs` have a row for each vehicle."""
        self.costs, self.demand, self.fixed_costs = costs, demand, fixed_costs
        self.first_depot, self.vehicles, self.units = len(costs), len(capacities), demand.shape[1]
        nodes = np.arange(self.first_depot + self.vehicles, dtype=np.int32)
        self.next, self.previous = nodes.copy(), nodes.copy()
        self.location = np.where(nodes < self.first_depot, nodes, 0)
        self.vehicle = np.maximum(nodes - self.first_depot, OUT)
        self.leg = np.zeros(len(nodes), np.int64)  # The cost from each node to the next.
        self.length = np.zeros(self.vehicles, np.int32)
        self.room = capacities.copy()
        self.excess = np.zeros(self.units, np.int64)
        self.cost = 0

    def insert(self, stop: int, after: int) -> None:
        before, vehicle = self.next[after], self.vehicle[after]
        self.cost -= self.leg[after]
        self._join(after, stop)
        self._join(stop, before)
        self.vehicle[stop] = vehicle
        self._load(stop, vehicle, 1)

    def remove(self, stop: int) -> None:
        after = self.previous[stop]
        self.cost -= self.leg[after] + self.leg[stop]
        self._join(after, self.next[stop])
        self._load(stop, self.vehicle[stop], -1)
        self.vehicle[stop] = OUT

    def _join(self, a: int, b: int) -> None:
        self.next[a], self.previous[b] = b, a
        self.leg[a] = self.costs[self.location[a], self.location[b]]
        self.cost += self.leg[a]

    def _load(self, stop: int, vehicle: int, sign: int) -> None:
        if self.length[vehicle] == 0 or self.length[vehicle] + sign == 0:
            self.cost += sign * self.fixed_costs[vehicle]
        self.length[vehicle] += sign
        for unit in range(self.units):
            room = self.room[vehicle, unit]
            left = room - sign * self.demand[stop, unit]
            self.room[vehicle, unit] = left
            self.excess[unit] += min(room, 0) - min(left, 0)
