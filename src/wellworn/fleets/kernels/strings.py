"""Annealing by string removals, after Christiaens and Vanden Berghe (2020).

A step removes a string of stops from each of a few neighbouring routes, and puts each stop back
where it costs least. Unlike in the paper, a vehicle may be overloaded at a price.

No single stop repays the fixed cost of a better vehicle. So in a mixed fleet some steps are
trades: they empty whole routes, and send the first of their stops out on an idle vehicle.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.fleets.kernels.rings import Rings

MEAN_REMOVED, LONGEST_STRING, LONGEST_TRADED = 10, 10, 50
SPLIT_RATE, SPLIT_END = 0.5, 0.1
BLINK_RATE = 0.01


class Strings:
    def __init__(
        self,
        rings: Rings,
        inward: NDArray[np.int64],
        nearest: NDArray[np.int32],
        seed: int,
        trade_rate: float,
    ) -> None:
        """`inward` is the costs transposed. `nearest` lists stops by their distance from each."""
        self.rings, self.inward, self.nearest, self.rng = rings, inward, nearest, Rng(seed)
        self.stops, self.trade_rate = rings.first_depot - 1, trade_rate
        # The first `count` of each are in use: the stops that this step took out, the nodes that
        # they came after, and the same stops in the order of their ranks.
        self.removed, self.origins, self.waiting = np.zeros((3, self.stops), np.int32)
        self.ranks = np.zeros(self.stops)
        self.ruined_at = np.zeros(rings.vehicles, np.int64)
        self.count = self.steps = 0
        self.best, self.best_cost = np.array(rings.next), INFINITY

    def anneal(
        self, steps: int, heat: float, prices: NDArray[np.float64]
    ) -> tuple[int, NDArray[np.int64]]:
        """The places weighed, and for each unit the steps after which no vehicle had too much."""
        self.prices, self.weighed, self.held = prices, 0, np.zeros(len(prices), np.int64)
        with cython.nogil:
            for _ in range(steps):
                self._step(heat)
        return self.weighed, np.asarray(self.held)

    def _step(self, heat: float) -> None:
        self.steps += 1
        limit = self.rings.cost + self._penalty() - heat * log(1 - self.rng.uniform())
        trading = self.trade_rate > 0 and self.rng.uniform() < self.trade_rate
        self._ruin(trading)
        self._line_up()
        for i in range(self.count):
            stop = self.waiting[i]
            place = self._idle_depot() if trading and i == 0 else -1
            self.rings.insert(stop, place if place >= 0 else self._cheapest_place(stop))
        self._keep_if_best()
        if self.rings.cost + self._penalty() > limit:
            self._undo()
        for unit in range(self.rings.units):
            self.held[unit] += self.rings.excess[unit] == 0

    def _ruin(self, whole_routes: bool) -> None:
        used = 0
        for vehicle in range(self.rings.vehicles):
            used += self.rings.length[vehicle] > 0
        longest = min(LONGEST_STRING, self.stops // used)
        most_strings = 4.0 * MEAN_REMOVED / (1 + longest) - 1
        strings = 1 + cython.cast(cython.int, most_strings * self.rng.uniform())
        centre, self.count = 1 + self.rng.below(self.stops), 0
        for rank in range(self.nearest.shape[1]):
            stop = self.nearest[centre, rank]
            vehicle = self.rings.vehicle[stop]
            if vehicle >= 0 and self.ruined_at[vehicle] != self.steps:
                self.ruined_at[vehicle] = self.steps
                length = self.rings.length[vehicle]
                if not whole_routes or length > LONGEST_TRADED:
                    length = 1 + self.rng.below(min(longest, length))
                self._remove_string(stop, length)
                strings -= 1
                if strings == 0:
                    return

    def _remove_string(self, stop: int, length: int) -> None:
        """Remove `length` stops around this one. A split string spares some in its middle."""
        others, spared = self.rings.length[self.rings.vehicle[stop]] - length, 0
        if length > 1 and others > 0 and self.rng.uniform() < SPLIT_RATE:
            spared = 1
            while spared < others and self.rng.uniform() > SPLIT_END:
                spared += 1
        following = self._first_of_string(stop, length + spared)
        gap = 1 + self.rng.below(length - 1)
        for i in range(length + spared):
            stop, following = following, self.rings.next[following]
            if not gap <= i < gap + spared:
                self.removed[self.count] = stop
                self.origins[self.count] = self.rings.previous[stop]
                self.count += 1
                self.rings.remove(stop)

    def _first_of_string(self, stop: int, length: int) -> int:
        """Where a random string begins that has this stop in it, and not the depot."""
        first = last = stop
        leading = self.rng.below(length)
        for grown in range(length - 1):
            at_start = self.rings.previous[first] >= self.rings.first_depot
            at_end = self.rings.next[last] >= self.rings.first_depot
            if at_end or (grown < leading and not at_start):
                first = self.rings.previous[first]
            else:
                last = self.rings.next[last]
        return first

    def _line_up(self) -> None:
        """In 11 steps, 4 go at random, 4 heaviest first, 2 farthest first and 1 nearest first."""
        rule = self.rng.below(11)
        for i in range(self.count):
            stop, rank = self.removed[i], self.rng.uniform()
            if rule >= 8:
                rank += self.rings.costs[0, stop] * (1 if rule == 10 else -1)
            elif rule >= 4:
                for unit in range(self.rings.units):
                    rank -= self.prices[unit] * self.rings.demand[stop, unit]
            j = i
            while j > 0 and self.ranks[j - 1] > rank:
                self.waiting[j], self.ranks[j] = self.waiting[j - 1], self.ranks[j - 1]
                j -= 1
            self.waiting[j], self.ranks[j] = stop, rank

    def _idle_depot(self) -> int:
        """That of a random vehicle with no stops, or -1 if all are out."""
        depot, idle = -1, 0
        for vehicle in range(self.rings.vehicles):
            if self.rings.length[vehicle] == 0:
                idle += 1
                if self.rng.below(idle) == 0:
                    depot = self.rings.first_depot + vehicle
        return depot

    def _cheapest_place(self, stop: int) -> int:
        """The node to put the stop after. Now and then it blinks, and overlooks a better one."""
        least, place = INFINITY, -1
        for vehicle in range(self.rings.vehicles):
            surcharge = self._surcharge(stop, vehicle)
            if surcharge >= least:
                continue
            node, here = self.rings.first_depot + vehicle, 0
            for _ in range(self.rings.length[vehicle] + 1):
                following = self.rings.next[node]
                there = self.rings.location[following]
                legs = self.inward[stop, here] + self.rings.costs[stop, there]
                cost = surcharge + (legs - self.rings.leg[node])
                if cost < least and (place < 0 or self.rng.uniform() > BLINK_RATE):
                    least, place = cost, node
                node, here = following, there
            self.weighed += self.rings.length[vehicle]
        self.weighed += self.rings.vehicles
        return place

    def _surcharge(self, stop: int, vehicle: int) -> float:
        """What the stop costs on this vehicle, wherever it goes in the route."""
        surcharge = 0.0
        if self.rings.length[vehicle] == 0:
            surcharge += self.rings.fixed_costs[vehicle]
        for unit in range(self.rings.units):
            over = self.rings.demand[stop, unit] - max(self.rings.room[vehicle, unit], 0)
            surcharge += self.prices[unit] * max(over, 0)
        return surcharge

    def _penalty(self) -> float:
        penalty = 0.0
        for unit in range(self.rings.units):
            penalty += self.prices[unit] * self.rings.excess[unit]
        return penalty

    def _keep_if_best(self) -> None:
        if self.rings.cost < self.best_cost and self._penalty() == 0:
            self.best_cost = self.rings.cost
            for node in range(self.best.shape[0]):
                self.best[node] = self.rings.next[node]

    def _undo(self) -> None:
        for i in range(self.count):
            self.rings.remove(self.removed[i])
        for i in range(self.count - 1, -1, -1):
            self.rings.insert(self.removed[i], self.origins[i])
