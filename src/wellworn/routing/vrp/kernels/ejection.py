"""Ejection: a stop that has no cheap place takes that of another, which a nearby route can serve.

Where routes are full of load, time or stops, greedy insertion sends the last stops far away, and
the step is lost. An exchange is only estimated here, from the tightest unit of load, the windows
and the shift. The insertions that follow it test every rule.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.routing.vrp.kernels.insertion import Insertion

NONE = -1


class Ejection:
    def __init__(self, insertion: Insertion, tuning: Any) -> None:
        self.insertion, self.solution, self.data = insertion, insertion.solution, insertion.data
        self.visits, self.routes = self.solution.visits, self.solution.routes
        self.neighbours = self.insertion.neighbours
        self.width = min(tuning.ejection_neighbours, self.neighbours.shape[1])
        self.home_width = min(tuning.home_neighbours, self.neighbours.shape[1])
        self.most_routes = tuning.ejecting_routes
        self.tried_at = np.zeros(len(self.routes), np.int64)

    def choose(self, stop: int, least: float) -> int:
        """The stop that should make way for this one, if that costs under `least` in all, or -1."""
        self.stop, self.least, self.chosen = stop, least, NONE
        routes = self.most_routes
        for rank in range(self.width if self.data.locations[stop].partner < 0 else 0):
            node = self.neighbours[stop, rank]
            vehicle = self.visits[node].vehicle
            if vehicle < 0 or self.tried_at[vehicle] == self.insertion.insertions:
                continue
            self.tried_at[vehicle] = self.insertion.insertions
            if self._is_full(node):
                self._in_trip(node)
                if not (routes := routes - 1):
                    break
        self.insertion.work += self.width
        return self.chosen

    def _is_full(self, near: int) -> bool:
        """Whether the route of this neighbour lacks the room or the time for the stop."""
        route = cython.address(self.routes[self.visits[near].vehicle])
        kind = cython.address(self.data.types[route.type])
        if self._load(near) + self._size(self.stop) > kind.capacity or route.size >= kind.max_stops:
            return True
        if not self.data.is_timed:
            return False
        detour, service = self._beside(near, self.stop), self.data.locations[self.stop].service
        return detour == INFINITY or self._overtime(route, detour, service) > 0

    def _in_trip(self, near: int) -> None:
        """Weigh each stop of this neighbour's trip. Ours takes its place, or joins `near`."""
        stop, vehicle = self.stop, self.visits[near].vehicle
        route = cython.address(self.routes[vehicle])
        place = cython.address(self.data.locations[stop])
        if self.data.is_restricted and not self.data.allowed[place.kind, route.type]:
            return
        over = self._load(near) - self.data.types[route.type].capacity
        had, over = max(over, 0.0), over + self._size(stop)
        after, other = near, self.visits[near].previous
        entry, second = self._detour(after, stop), self._detour(other, stop)
        if second < entry:
            entry, after = second, other
        first = self.visits[near].trip if self.data.has_reloads else route.start
        before = cython.address(self.visits[first])
        while (node := before.next) < self.data.stops:
            visit = cython.address(self.visits[node])
            cost = self.insertion.overload(route, max(over - self._size(node), 0.0) - had)
            if cost < self.least and not visit.is_locked and self.data.locations[node].partner < 0:
                beside = entry if node != after and visit.previous != after else INFINITY
                cost += self._exchange(before, visit, beside)
                if cost < self.least:
                    cost += self._elsewhere(node, vehicle)
                if cost < self.least:
                    self.least, self.chosen = cost, node
            self.insertion.work += 2
            before = visit

    def _exchange(self, before: Any, visit: Any, beside: float) -> float:
        """What it adds to swap a visit for the stop: in place, or for the detour `beside`."""
        stop, following = self.stop, cython.address(self.visits[visit.next])
        route = cython.address(self.routes[visit.vehicle])
        moved = beside + self._distance(before.location, following.location)
        detour = min(self._via(before, stop, following), moved) - before.leg - visit.leg
        if detour == INFINITY:
            return INFINITY
        cost = route.distance_cost * detour
        if self.data.has_time_rules:
            saved = self.data.locations[visit.location].service
            cost += self._overtime(route, detour, self.data.locations[stop].service - saved)
        if self.insertion.habit_price:
            penalty = self.data.vehicle_penalty(stop, visit.vehicle)
            penalty -= self.data.vehicle_penalty(visit.location, visit.vehicle)
            cost += self.insertion.habit_price * penalty
        if self.insertion.balance_price:
            added = self.insertion.least_work(stop, route)
            added -= self.insertion.least_work(visit.location, route)
            cost += self.insertion.unevenness(route, added)
        return cost

    def _elsewhere(self, stop: int, own: int) -> float:
        """An ejected stop's cost: by its nearest neighbour whose route has room, or left out."""
        place = cython.address(self.data.locations[stop])
        for rank in range(self.home_width):
            node = self.neighbours[stop, rank]
            vehicle = self.visits[node].vehicle
            route = cython.address(self.routes[max(vehicle, 0)])
            if (vehicle >= 0) & (vehicle != own) & (route.room >= place.demand):
                self.insertion.work += 4
                if (cost := self._joining(node, stop)) < INFINITY:
                    return min(cost, place.prize)
        self.insertion.work += self.home_width // 2
        return place.prize

    def _joining(self, near: int, stop: int) -> float:
        """A stop's cost beside this neighbour."""
        if (detour := self._beside(near, stop)) == INFINITY:
            return INFINITY
        vehicle = self.visits[near].vehicle
        route = cython.address(self.routes[vehicle])
        cost = self.insertion.surcharge(stop, vehicle) + route.distance_cost * detour
        if self.data.has_time_rules:
            cost += self._overtime(route, detour, self.data.locations[stop].service)
        if self.data.has_load_rules:
            load = self._load(near) + self._size(stop)
            cost += self.insertion.overload(route, load - self.data.types[route.type].capacity)
        return cost

    def _overtime(self, route: Any, detour: float, service: float) -> float:
        """The price of the time by which a route would pass its shift, or pass it further."""
        kind = cython.address(self.data.types[route.type])
        driving = detour * self.data.time_per_distance * kind.slowdown
        duration = route.duration + driving + service * kind.service_factor
        overtime = duration - max(kind.shift, route.duration)
        return self.insertion.overload(route, kind.overtime_weight * overtime)

    def _load(self, node: int) -> float:
        """The most that is on board during this visit's trip."""
        visit = cython.address(self.visits[node])
        if self.data.has_load_rules:
            return max(visit.peak_before, visit.peak_after)
        return self.routes[visit.vehicle].load

    def _size(self, stop: int) -> float:
        return max(self.data.locations[stop].demand, self.data.locations[stop].pickup)

    def _beside(self, near: int, stop: int) -> float:
        return min(self._detour(near, stop), self._detour(self.visits[near].previous, stop))

    def _detour(self, after: int, stop: int) -> float:
        before = cython.address(self.visits[after])
        return self._via(before, stop, cython.address(self.visits[before.next])) - before.leg

    def _via(self, before: Any, stop: int, following: Any) -> float:
        """The distance between two visits by way of a stop. Infinite if the windows forbid it."""
        into, out = self._distance(before.location, stop), self._distance(stop, following.location)
        if self.data.is_timed and not self.insertion.fits(before, stop, following, into, out):
            return INFINITY
        return into + out

    def _distance(self, a: int, b: int) -> float:
        return self.data.distances[a, b] if self.data.is_dense else self.data.distance(a, b)
