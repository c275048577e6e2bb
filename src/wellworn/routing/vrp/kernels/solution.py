"""A plan as doubly linked lists, with a journal that undoes the changes of one step.

The first nodes are the stops, numbered as their locations. Then each vehicle has a start and an
end, and the rest are spare visits to a depot, for reloads.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.routing.vrp.kernels.evaluator import RouteEvaluator
from wellworn.routing.vrp.kernels.problem_data import ROUTE, VISIT, ProblemData

ABSENT = -1


class Solution:
    """The current plan. Its moves change links only, so call `update` after them."""

    totals: Any
    """Over all routes. It and its copy are structs, which start as zeros."""

    def __init__(self, data: ProblemData) -> None:
        """Begin with all vehicles at home."""
        self.data, self.stops = data, data.stops
        vehicles = len(self.data.type_of)
        self.is_rich = data.has_time_rules or data.has_load_rules
        # Times at a pace are too dear to work out for visits that have not changed.
        self.is_local = not (data.has_load_rules if data.has_rush_hours else self.is_rich)
        self.needs_evaluator = data.needs_labels or data.has_load_rules
        self.first_reload = self.spare = data.stops + 2 * vehicles
        nodes = self.first_reload + (data.stops + 2) * data.has_reloads
        visits = np.zeros(nodes, VISIT)
        visits["vehicle"], visits["location"] = ABSENT, np.arange(nodes)
        self.visits, self.saved_visits = visits, np.empty(nodes, VISIT)
        self.routes, self.saved_routes = np.zeros((2, vehicles), ROUTE)
        self.touched_visits = np.empty(nodes, np.int32)
        self.touched_routes = np.empty(vehicles, np.int32)
        self.evaluator = RouteEvaluator(data, visits)
        self.step = self.work = self.visit_count = self.route_count = 0
        for vehicle in range(vehicles):
            self._park(vehicle)
        self.totals.idle = len(self.data.required) if self.data.has_duties else 0

    def _park(self, vehicle: int) -> None:
        start, route = self.start(vehicle), cython.address(self.routes[vehicle])
        route.type, route.start = self.data.type_of[vehicle], start
        kind = cython.address(self.data.types[route.type])
        route.distance_cost = kind.distance_cost
        self.visits[start].location, self.visits[start + 1].location = kind.start, kind.end
        self.visits[start].vehicle = self.visits[start + 1].vehicle = vehicle
        self.visits[start].previous = self.visits[start + 1].next = ABSENT
        self.visits[start + 1].latest = kind.latest_end
        self._join(start, start + 1, route)
        self.update_route(vehicle)

    def start(self, vehicle: int) -> int:
        """The vehicle's first node. Its end is the next by number."""
        return self.stops + 2 * vehicle

    def spare_reload(self, vehicle: int) -> int:
        """A node that is in no route, placed at the depot where this vehicle reloads."""
        while self.visits[self.spare].vehicle != ABSENT:
            self.spare = self.spare + 1 if self.spare + 1 < len(self.visits) else self.first_reload
        self._visit(self.spare).location = self.data.types[self.routes[vehicle].type].reload
        return self.spare

    def insert(self, node: int, after: int) -> None:
        vehicle, following = self.visits[after].vehicle, self.visits[after].next
        route = self._route(vehicle)
        self._cut(after, route)
        self._join(after, node, route)
        self._join(node, following, route)
        self.visits[node].vehicle = vehicle
        self._count_stop(node, vehicle, 1)

    def remove(self, node: int) -> None:
        visit = self._visit(node)
        route = self._route(visit.vehicle)
        self._cut(visit.previous, route)
        self._cut(node, route)
        self._join(visit.previous, visit.next, route)
        self._count_stop(node, visit.vehicle, -1)
        visit.vehicle = ABSENT

    def empty(self, vehicle: int) -> None:
        """Take all visits out of a route, locked ones too. Call `recount` after it."""
        start = self.start(vehicle)
        node = self.visits[start].next
        while node != start + 1:
            visit = self._visit(node)
            node, visit.vehicle, visit.is_locked = visit.next, ABSENT, False
        self._join(start, start + 1, self._route(vehicle))

    def extend(self, last: int, node: int) -> None:
        """Lay an empty route anew, from its start on to its end. Call `recount` after that."""
        vehicle = self.visits[last].vehicle
        self._join(last, node, self._route(vehicle))
        self.visits[node].vehicle = vehicle

    def swap_tails(self, a: int, b: int) -> None:
        """2-opt*: the visits after `a` and those after `b` change routes."""
        own, other = self.visits[a].vehicle, self.visits[b].vehicle
        own_tail, other_tail = self.visits[a].next, self.visits[b].next
        self._attach(a, other_tail, own)
        self._attach(b, own_tail, other)
        self.drop_empty_trips(own)
        self.drop_empty_trips(other)
        self.recount(own)
        self.recount(other)

    def _attach(self, after: int, tail: int, vehicle: int) -> None:
        """Link the visits from `tail` on, up to their route's end, into this vehicle's route."""
        route = self._route(vehicle)
        reload = self.data.types[route.type].reload
        while not self.stops <= tail < self.first_reload:
            following = self.visits[tail].next
            stays = tail < self.stops or self.visits[tail].location == reload
            self._visit(tail).vehicle = vehicle if stays else ABSENT
            if stays:
                self._join(after, tail, route)
                after = tail
            tail = following
        self._join(after, self.start(vehicle) + 1, route)

    def reverse(self, after: int, last: int) -> None:
        """2-opt: turn round the visits that follow `after`, up to `last`."""
        vehicle, end, node = self.visits[after].vehicle, self.visits[last].next, last
        route, before = self._route(vehicle), after
        while node != after:
            following = self.visits[node].previous
            self._join(before, node, route)
            before, node = node, following
        self._join(before, end, route)
        self.recount(vehicle)

    def drop_empty_trips(self, vehicle: int) -> None:
        node = self.visits[self.start(vehicle)].next
        while self.data.has_reloads and self.visits[node].next >= 0:
            visit = self.visits[node]
            if node >= self.stops and max(visit.previous, visit.next) >= self.stops:
                self.remove(node)
            node = visit.next

    def close_gap(self, vehicle: int, first: int, last: int) -> None:
        """Update a route after removals between these two visits."""
        if self.is_local:
            self.update(first, last)
        else:
            self.drop_empty_trips(vehicle)
            self.update_route(vehicle)

    def recount(self, vehicle: int) -> None:
        """Add up a route afresh, and update it. This also clears the drift of rounding."""
        route, node = self._route(vehicle), self.start(vehicle)
        route.distance = route.load = route.habit_penalty = route.work = 0
        self._resize(route, vehicle, 0)
        route.misfits = 0
        while self.visits[node].next >= 0:
            following = self.visits[node].next
            route.distance += self.visits[node].leg
            if self.data.has_habit:
                here, there = self.visits[node].location, self.visits[following].location
                route.habit_penalty += self.data.leg_penalty(here, there)
            self._count_stop(node, vehicle, 1)
            node = following
        self.work += route.size
        self.update_route(vehicle)

    def update_route(self, vehicle: int) -> None:
        self.update(self.start(vehicle), self.start(vehicle) + 1)

    def update(self, first: int, last: int) -> None:
        """Bring a route's times and cost up to date, after changes between these two visits."""
        vehicle = self.visits[first].vehicle
        route = self._route(vehicle)
        kind = cython.address(self.data.types[route.type])
        if not self.is_local or route.is_late:
            first, last = self.start(vehicle), self.start(vehicle) + 1
        if self.data.has_factors:  # As a constant, the flag costs other days nothing.
            self._push(first, last, True)
        else:
            self._push(first, last, False)
        self._count_route(route, -1)
        route.cost = route.time_cost = route.excess = route.duration = route.counted_penalty = 0
        route.evaluated_excess = route.time_penalty = route.misjudged = 0
        route.is_broken = route.is_forbidden = route.is_stranded = False
        if route.size:
            self._price(route, self.start(vehicle))
        route.pressure = max(self.data.pressure_per_cost * route.cost, self.data.least_pressure)
        route.room = INFINITY if self.data.has_load_rules else max(kind.capacity - route.load, 0.0)
        self._count_route(route, 1)
        if self.data.has_balance:
            self._count_imbalance(route, vehicle)

    def _count_imbalance(self, route: Any, vehicle: int) -> None:
        if self.data.balances_hours:
            route.work = route.duration
        self.totals.imbalance -= route.imbalance
        route.imbalance = self.data.imbalance(vehicle, route.work)
        self.totals.imbalance += route.imbalance

    def route_records(self) -> Any:
        """A copy of each vehicle's `ROUTE`."""
        return np.array(self.routes)

    def _price(self, route: Any, start: int) -> None:
        kind = cython.address(self.data.types[route.type])
        route.is_broken = route.is_late or route.misfits or route.size > kind.max_stops
        if self.data.has_duties:
            route.is_broken |= self.data.duties[self.visits[start].vehicle].is_barred
        surcharge = 0.0
        if route.distance >= self.data.forbidden:
            route.is_stranded = self.visits[self.visits[start + 1].previous].is_locked
            route.is_forbidden, surcharge = not route.is_stranded, self.data.forbidden
        route.is_broken |= route.distance > kind.max_distance and not route.is_stranded
        if self.needs_evaluator and not route.is_broken:
            route.is_broken = not self.evaluator.evaluate(start, route.type)
            if not route.is_broken:
                route.excess = route.evaluated_excess = self.evaluator.excess
                route.time_cost, route.duration = self.evaluator.time_cost, self.evaluator.duration
        if self.data.has_time_rules and not self.data.needs_labels:
            self._price_duration(route, start)
        if not self.data.has_load_rules:
            route.excess += max(route.load - kind.capacity, 0.0)
        route.cost = kind.fixed_cost + kind.distance_cost * route.distance + route.time_cost
        route.cost += surcharge
        route.time_penalty = self.time_penalty(start) if self.data.has_usual_times else 0.0
        route.counted_penalty = route.habit_penalty + route.time_penalty

    def _price_duration(self, route: Any, start: int) -> None:
        """The pay and the excess of a route that needs no labels."""
        kind = cython.address(self.data.types[route.type])
        span = self.visits[start + 1].departure - self.visits[start].latest
        route.duration = max(route.busy, span)
        excess = kind.overtime_weight * max(route.duration - kind.shift, 0.0)
        if self.data.has_rush_hours and not route.is_broken:
            duration, excess = self._duration_at_pace(route, start), 0.0
            if duration > kind.shift and self.evaluator.time_at_pace(start, route.type):
                duration, excess = self.evaluator.duration, self.evaluator.excess
            elif duration > kind.shift:
                route.is_broken = True
            route.duration, route.misjudged = duration, duration - route.duration
        route.time_cost = kind.time_cost * route.duration
        route.excess += excess

    def _duration_at_pace(self, route: Any, start: int) -> float:
        """From the departure that the visits' times suggest, which mostly saves the evaluator."""
        kind, visit = (
            cython.address(self.data.types[route.type]),
            cython.address(self.visits[start]),
        )
        departure = min(self.visits[start + 1].departure - route.busy, visit.latest)
        if kind.time_cost:
            departure = self.data.paces.quickest(kind.pace, departure, visit.latest, route.busy)
        time = departure
        while visit.next >= 0:
            time += self._service(kind, visit.location, True)
            time += self.data.paces.duration(kind.pace, time, visit.travel)
            visit = cython.address(self.visits[visit.next])
            time = max(time, self.data.locations[visit.location].opens)
        self.work += route.size
        return time - departure

    def time_penalty(self, start: int) -> float:
        """For the stops of a route that miss their usual time, though it waits where it can.

        It is an estimate: each break is taken as soon as it may be.
        """
        route = cython.address(self.routes[self.visits[start].vehicle])
        kind = cython.address(self.data.types[route.type])
        spare = 0.0 if kind.time_cost else min(kind.shift, kind.regular_shift) - route.duration
        here, node = kind.start, self.visits[start].next
        time, missed, pause = kind.earliest + self.data.locations[here].service, 0, kind.first_break
        while self.visits[node].next >= 0:
            visit = cython.address(self.visits[node])
            place = cython.address(self.data.locations[visit.location])
            time += self.data.leg_time(kind, time, here, visit.location)
            if pause < kind.first_break + kind.breaks and time > self.data.breaks[pause].earliest:
                time, pause = time + self.data.breaks[pause].length, pause + 1
            time = max(time, place.opens)
            wait = self.data.usual_times[visit.location, 0] - time
            latest = visit.latest if self.data.is_timed and visit.vehicle >= 0 else place.closes
            is_first = node == self.visits[start].next  # Then the vehicle sets out later.
            if 0 < wait <= latest - time and (
                is_first or wait <= min(self.data.longest_wait, spare)
            ):
                time, spare = time + wait, spare - wait * (not is_first)
            else:
                missed += wait > 0 or time > self.data.usual_times[visit.location, 1]
            time += self._service(kind, visit.location, True)
            here, node = visit.location, visit.next
            self.work += 1
        return missed * self.data.missed_time_penalty

    def begin(self) -> None:
        self.step += 1
        self.visit_count = self.route_count = 0
        self.saved_totals = self.totals

    def undo(self) -> None:
        for i in range(self.visit_count):
            self.visits[self.touched_visits[i]] = self.saved_visits[i]
        for i in range(self.route_count):
            self.routes[self.touched_routes[i]] = self.saved_routes[i]
        self.totals = self.saved_totals
        self.work += self.visit_count

    def _visit(self, node: int) -> Any:
        """The visit, to be changed. The journal keeps what it was when the step began."""
        visit = cython.address(self.visits[node])
        if visit.step != self.step:
            self.saved_visits[self.visit_count] = visit[0]
            self.touched_visits[self.visit_count] = node
            self.visit_count += 1
            visit.step = self.step
        return visit

    def _route(self, vehicle: int) -> Any:
        route = cython.address(self.routes[vehicle])
        if route.step != self.step:
            self.saved_routes[self.route_count] = route[0]
            self.touched_routes[self.route_count] = vehicle
            self.route_count += 1
            route.step = self.step
        return route

    def _join(self, a: int, b: int, route: Any) -> None:
        origin, target = self._visit(a), self._visit(b)
        origin.next, target.previous = b, a
        origin.leg = self.data.distance(origin.location, target.location)
        route.distance += origin.leg
        if self.data.is_timed:
            kind = cython.address(self.data.types[route.type])
            origin.travel = self.data.travel(kind, origin.location, target.location, origin.leg)
        if self.data.has_habit:
            route.habit_penalty += self.data.leg_penalty(origin.location, target.location)

    def _cut(self, a: int, route: Any) -> None:
        origin = cython.address(self.visits[a])
        route.distance -= origin.leg
        if self.data.has_habit:
            route.habit_penalty -= self.data.leg_penalty(
                origin.location, self.visits[origin.next].location
            )

    def _count_stop(self, node: int, vehicle: int, sign: int) -> None:
        if node >= self.stops:
            return
        route, stop = (
            cython.address(self.routes[vehicle]),
            cython.address(self.data.locations[node]),
        )
        self._resize(route, vehicle, route.size + sign)
        route.load += sign * stop.demand
        if self.data.balances_amounts:
            route.work += sign * self.data.amounts[node]
        if self.data.is_restricted:
            route.misfits += sign * (1 - self.data.allowed[stop.kind, route.type])
        if self.data.has_habit:
            route.habit_penalty += sign * self.data.vehicle_penalty(node, vehicle)

    def _resize(self, route: Any, vehicle: int, size: int) -> None:
        if self.data.has_duties and self.data.duties[vehicle].is_required:
            self.totals.idle += (size == 0) - (route.size == 0)
        route.size = size

    def _count_route(self, route: Any, sign: int) -> None:
        self.totals.cost += sign * route.cost
        self.totals.routes += sign * (route.cost != 0)  # Each that goes out has some fixed cost.
        self.totals.habit_penalty += sign * route.counted_penalty
        self.totals.overloaded += sign * (route.excess > 0)
        self.totals.excess = (
            self.totals.excess + sign * route.pressure * route.excess
            if self.totals.overloaded
            else 0
        )
        self.totals.forbidden += sign * route.is_forbidden
        self.totals.stranded += sign * route.is_stranded
        self.totals.broken += sign * route.is_broken

    def _service(self, kind: Any, location: int, has_factors: bool) -> float:
        service = self.data.locations[location].service
        return service * kind.service_factor if has_factors and location < self.stops else service

    def _driving(self, pace: int, time: float, visit: Any, has_factors: bool) -> float:
        """How long the leg from a visit takes, if it begins then."""
        if has_factors and self.data.has_rush_hours:
            return self.data.paces.duration(pace, time, visit.travel)
        return visit.travel

    def _push(self, first: int, last: int, has_factors: bool) -> None:
        """Bring the times and the loads of a route's visits up to date."""
        vehicle = self.visits[first].vehicle
        if self.data.is_timed:
            self.routes[vehicle].is_late = self._push_forward(first, last, has_factors)
            self._push_backward(first, last, has_factors)
        if self.is_rich:
            self._profile(vehicle, has_factors)

    def _push_forward(self, first: int, last: int, has_factors: bool) -> bool:
        """Set the earliest departures, as far as they change. Whether some visit is too late.

        Breaks and the gaps between windows are left to the evaluator, so these are lower bounds.
        """
        visit = cython.address(self.visits[first])
        kind = cython.address(self.data.types[self.routes[visit.vehicle].type])
        if visit.previous < 0:
            visit = self._visit(first)
            visit.departure = kind.earliest + self.data.locations[kind.start].service
        is_past = is_late = False
        while visit.next >= 0:
            node, time = visit.next, visit.departure
            time += self._driving(kind.pace, time, visit, has_factors)
            visit = cython.address(self.visits[node])
            place = cython.address(self.data.locations[visit.location])
            start = max(time, place.opens)
            is_late |= start > (place.closes if visit.next >= 0 else kind.latest_end)
            time = (
                start + self._service(kind, visit.location, has_factors)
                if visit.next >= 0
                else start
            )
            is_past |= node == last
            if is_past and time == visit.departure:
                break
            self._visit(node).departure = time
            self.work += 1
        return is_late

    def _push_backward(self, first: int, last: int, has_factors: bool) -> None:
        """Set the latest starts, as far as they change."""
        visit, is_past = cython.address(self.visits[last]), False
        kind = cython.address(self.data.types[self.routes[visit.vehicle].type])
        while visit.previous >= 0:
            node, latest = visit.previous, visit.latest
            visit = cython.address(self.visits[node])
            place = cython.address(self.data.locations[visit.location])
            if has_factors and self.data.has_rush_hours:
                latest -= self.data.paces.duration_until(kind.pace, latest, visit.travel)
            else:
                latest -= visit.travel
            latest = min(latest - self._service(kind, visit.location, has_factors), place.closes)
            is_past |= node == first
            if is_past and latest == visit.latest:
                break
            self._visit(node).latest = latest
            self.work += 1

    def _profile(self, vehicle: int, has_factors: bool) -> None:
        """Set the elapsed times, and the loads of the first unit, that bound an insertion."""
        node = trip = self.start(vehicle)
        kind = cython.address(self.data.types[self.routes[vehicle].type])
        elapsed = aboard = load = peak = 0.0
        while self.visits[node].next >= 0:
            visit = self._visit(node)
            place = cython.address(self.data.locations[visit.location])
            if node >= self.stops:
                trip, end, load = node, visit.next, aboard
                while self.data.has_load_rules and end < self.stops:
                    load += self.data.locations[end].demand
                    end = self.visits[end].next
                peak = load
            aboard += place.shipped
            load += place.pickup + place.shipped - place.demand
            peak = max(peak, load)
            visit.trip, visit.load, visit.peak_before = trip, load, peak
            visit.elapsed = elapsed + self._service(kind, visit.location, has_factors)
            elapsed = visit.elapsed + self._driving(kind.pace, visit.departure, visit, has_factors)
            node = visit.next
            self.work += 1
        self.routes[vehicle].busy = elapsed
        while self.data.has_load_rules and self.visits[node].previous >= 0:
            peak = self.visits[node].peak_after if node < self.stops else 0.0
            node = self.visits[node].previous
            self.visits[node].peak_after = max(peak, self.visits[node].load)
