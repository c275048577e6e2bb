"""Adjacent string removal (Christiaens and Vanden Berghe, 2020).

A step takes a string of consecutive stops out of each of a few routes near one seed stop. Strings
are short, so some steps first make a change that no string can. They exchange the tails of two
routes at the seed, turn part of its route round, give its route to another type of vehicle, split
it in two, or remove a whole route.
"""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.routing.vrp.kernels.accepted_plans import AcceptedPlans


class StringRemoval:
    """The ruin, which takes strings of stops out of the current plan.

    The first `count` of `waiting` are to be inserted. A shipment is listed by its origin.
    """

    def __init__(
        self, accepted: AcceptedPlans, neighbours: NDArray[np.int32], rng: Rng, tuning: Any
    ) -> None:
        self.accepted, self.solution, self.data = accepted, accepted.solution, accepted.data
        self.visits, self.neighbours, self.rng = self.solution.visits, neighbours, rng
        self.waiting, self.string = np.zeros(
            (2, len(self.visits) + tuning.most_ejections), np.int32
        )
        self.queued_at = np.zeros(self.data.stops, np.int64)
        self.ruined_at = np.zeros(len(self.solution.routes), np.int64)
        self.mean_removed, self.longest_string = tuning.mean_removed, tuning.longest_string
        self.string_share = tuning.string_share
        self.longest_share_string = tuning.longest_share_string
        self.split_rate, self.split_end = tuning.split_rate, tuning.split_end
        self.most_retried, self.tail_swap_rate = tuning.most_retried, tuning.tail_swap_rate
        self.stride, self.cursor = tuning.stride, 0
        self.tail_swap_neighbours = tuning.tail_swap_neighbours
        self.longest_removed_route = tuning.longest_removed_route
        self.route_split_rate = tuning.route_split_rate
        self.route_removal_rate = tuning.route_removal_rate
        self.trade_rate = tuning.trade_rate if len(self.data.types) > 1 else 0

    def ruin(self, temperature: float) -> None:
        """Remove strings near a seed, and queue the absent stops near it with them."""
        self.count = self.retried = 0
        seed = self._seed()
        if self.visits[seed].vehicle >= 0:
            draw = self.rng.uniform()
            if draw < self.tail_swap_rate:
                self._reconnect(seed)
            elif (draw := draw - self.tail_swap_rate) < self.trade_rate:
                self._trade(seed)
            elif (draw := draw - self.trade_rate) < self.route_split_rate:
                self._split(seed)
            elif draw - self.route_split_rate < self.route_removal_rate:
                self._remove_route(seed, temperature)
        size = self.accepted.own_count / (self.accepted.routes + 1e-9)
        longest = min(self.string_share * size, self.longest_share_string)
        longest = max(longest, min(self.longest_string, size))
        spread = max(4 * max(self.mean_removed, longest) / (1 + longest) - 1, 1)
        strings = 1 + cython.cast(cython.int, spread * self.rng.uniform())
        for rank in range(-1, self.neighbours.shape[1]):
            stop = self.neighbours[seed, rank] if rank >= 0 else seed
            vehicle = self.visits[stop].vehicle
            if vehicle < 0:
                self._retry(stop)
            elif self.ruined_at[vehicle] != self.solution.step and not self._is_fixed(stop):
                self.ruined_at[vehicle] = self.solution.step
                most = min(longest, self.solution.routes[vehicle].size)
                self._remove_string(stop, 1 + cython.cast(cython.int, most * self.rng.uniform()))
                strings -= 1
                if not strings:
                    break
        if self.accepted.missing_count:  # A missing stop may fit into a route that is far from it.
            self._retry(self.accepted.missing[self.rng.below(self.accepted.missing_count)])

    def _seed(self) -> int:
        if self.accepted.missing_count and self.rng.below(2):
            return self.accepted.missing[self.rng.below(self.accepted.missing_count)]
        self.cursor = (self.cursor + 1 + self.rng.below(self.stride)) % self.accepted.own_count
        return self.accepted.own_stops[self.cursor]

    def any_stop(self) -> int:
        return self.accepted.own_stops[self.rng.below(self.accepted.own_count)]

    def _retry(self, stop: int) -> None:
        is_waiting = self.accepted.is_own[stop] and self.visits[stop].vehicle < 0
        if is_waiting and self.retried < self.most_retried:
            self.retried += self._enqueue(stop)

    def _enqueue(self, stop: int) -> bool:
        place = cython.address(self.data.locations[stop])
        stop = place.partner if place.is_destination else stop
        if self.queued_at[stop] == self.solution.step:
            return False
        self.queued_at[stop], self.waiting[self.count] = self.solution.step, stop
        self.count += 1
        return True

    def _remove_string(self, stop: int, length: int) -> None:
        """Remove `length` visits around this one. A split string spares some in its middle."""
        vehicle = self.visits[stop].vehicle
        others, spared = self.solution.routes[vehicle].size - length, 0
        if length > 1 and others > 0 and self.rng.uniform() < self.split_rate:
            spared = 1
            while spared < others and self.rng.uniform() > self.split_end:
                spared += 1
        first, last = self.visits[stop].previous, self.visits[stop].next  # Just outside it.
        size, leading = 1, self.rng.below(length + spared)
        while size < length + spared and not (self._is_fixed(first) and self._is_fixed(last)):
            if self._is_fixed(last) or (size <= leading and not self._is_fixed(first)):
                first = self.visits[first].previous
            else:
                last = self.visits[last].next
            size += 1
        node = first
        for i in range(size):
            self.string[i] = node = self.visits[node].next
        gap = 1 + self.rng.below(length - 1)
        for i in range(size):
            if not gap <= i < gap + spared:
                self._remove(self.string[i])
        self.solution.close_gap(vehicle, first, last)

    def _is_fixed(self, node: int) -> bool:
        visit = cython.address(self.visits[node])
        return visit.previous < 0 or visit.next < 0 or visit.is_locked

    def _remove(self, node: int) -> None:
        """Remove a visit. A shipment leaves whole, and a reload stays half of the time."""
        if node >= self.data.stops:
            if self.rng.below(2):
                self.solution.remove(node)
        elif self._enqueue(node):
            self.solution.remove(node)
            if self.data.locations[node].partner >= 0:
                self.solution.remove(self.data.locations[node].partner)

    def _reconnect(self, stop: int) -> None:
        """Make a near stop follow this one: by 2-opt* between routes, or 2-opt within one."""
        width = min(self.neighbours.shape[1], self.tail_swap_neighbours)
        offset = self.rng.below(width)
        for rank in range(width):
            other = self.neighbours[stop, (offset + rank) % width]
            if self.visits[other].vehicle < 0 or not self._can_follow(stop, other):
                continue
            after = self.visits[other].previous
            if self.visits[other].vehicle != self.visits[stop].vehicle:
                if self._can_follow(after, self.visits[stop].next):
                    self.solution.swap_tails(stop, after)
                    return
            elif self.data.is_symmetric and not self.data.has_shipments and after != stop:
                node = stop
                while node >= 0 and node != other:
                    node = self.visits[node].next
                if node == other and not self.visits[self.visits[stop].next].is_locked:
                    self.solution.reverse(stop, other)
                    return

    def _split(self, stop: int) -> None:
        """Give the rest of this stop's route to an idle vehicle."""
        other = self.accepted.idle(self.rng.below(len(self.data.types)))
        if other >= 0 and not self.visits[self.visits[stop].next].is_locked:
            self.solution.swap_tails(stop, self.solution.start(other))

    def _remove_route(self, stop: int, temperature: float) -> None:
        """Remove the stop's route if it makes a loss, and else the shortest of those near it."""
        seed = stop
        if self.data.has_prizes and self._makes_a_loss(stop, temperature):
            self._remove_string(stop, 2 * self._size(stop))
            return
        for rank in range(self.neighbours.shape[1]):
            other = self.neighbours[seed, rank]
            if 0 < self._size(other) < self._size(stop) and not self._is_fixed(other):
                stop = other
        if self._size(stop) <= self.longest_removed_route and not self._is_fixed(stop):
            self._remove_string(stop, 2 * self._size(stop))

    def _makes_a_loss(self, stop: int, temperature: float) -> bool:
        """Whether its route costs more than its prizes, less the temperature for each stop."""
        if self._is_fixed(stop):
            return False
        vehicle = self.visits[stop].vehicle
        node, route = self.solution.start(vehicle), cython.address(self.solution.routes[vehicle])
        loss = route.cost - temperature * route.size
        while loss > 0 and (node := self.visits[node].next) >= 0:
            if node < self.data.stops and not self.data.locations[node].is_destination:
                loss -= self.data.locations[node].prize
        return loss > 0

    def _size(self, stop: int) -> int:
        vehicle = self.visits[stop].vehicle
        return self.solution.routes[vehicle].size if vehicle >= 0 else 0

    def _can_follow(self, a: int, b: int) -> bool:
        origin, target = cython.address(self.visits[a]), cython.address(self.visits[b])
        if target.is_locked or not self.data.is_timed:
            return not target.is_locked
        kind = cython.address(self.data.types[self.data.type_of[origin.vehicle]])
        travel = self.data.leg_time(kind, origin.departure, origin.location, target.location)
        return origin.departure + travel <= target.latest

    def _trade(self, stop: int) -> None:
        """Give this stop's route to a vehicle of a random type, in exchange for that one's."""
        vehicle, type = self.visits[stop].vehicle, self.rng.below(len(self.data.types))
        other = self.accepted.idle(type)
        if self.accepted.in_use[type] and (other < 0 or self.rng.below(2)):
            place = self.accepted.first_of_type[type] + self.rng.below(self.accepted.in_use[type])
            other = self.accepted.vehicles[place]
        if other >= 0 and other != vehicle:
            self.solution.swap_tails(self.solution.start(vehicle), self.solution.start(other))
