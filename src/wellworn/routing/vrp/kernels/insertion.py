"""Greedy insertion with blinks: a stop goes where it costs least, but some places are overlooked.

Each place is tested in constant time, from the times and loads that its two visits keep. For a
simple fleet that test is exact. Otherwise it gives a lower bound, and the evaluator prices only
the places whose bound beats the best so far.

With rush hours, places are listed by the fastest hour, and the cheapest are then tested at the pace
of their own time. What they add to a route's duration is an estimate.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.core.structs import struct
from wellworn.routing.vrp.kernels.accepted_plans import AcceptedPlans

NONE = -1
CANDIDATE = struct(("f8", "cost"), ("i4", "after unused"))


class Insertion:
    """The cheapest placement of a stop, alone or with a reload, or of a shipment's two ends."""

    best: Any
    barred: Any
    cheapest: int

    def __init__(
        self,
        accepted: AcceptedPlans,
        neighbours: NDArray[np.int32],
        thresholds: Any,
        rng: Rng,
        tuning: Any,
    ) -> None:
        self.accepted, self.solution, self.data = accepted, accepted.solution, accepted.data
        self.visits, self.routes = self.solution.visits, self.solution.routes
        self.evaluator, self.rng = self.solution.evaluator, rng
        self.neighbours = neighbours
        self.alone, self.reach = thresholds.idle_vehicles, thresholds.all_routes
        self.width = min(tuning.insertion_neighbours, neighbours.shape[1])
        self.blink_interval, self.widest_scan = tuning.blink_interval, tuning.widest_scan
        self.barred[0], self.barred[1] = INFINITY, 0.0  # By whether a stop fits.
        self.short_route = tuning.short_route
        self.sifted = np.zeros(self.width + 1, np.int32)
        self.candidates = np.zeros(len(self.visits) + 2 * self.width + 1, CANDIDATE)
        self.load_price, self.habit_price, self.balance_price = INFINITY, 0.0, 0.0
        self.forbidden_price = 0.0
        """What a route with a forbidden leg pays on top of `data.forbidden`."""
        self.insertions = self.work = self.until_blink = 0

    def insert(self, stop: int, bound: float) -> bool:
        """Insert a stop, or the shipment that begins at it, if that adds less than `bound`."""
        self.seek(stop, bound, False)
        self.seek_further()
        return self.apply()

    def seek(self, stop: int, bound: float, may_blink: bool) -> float:
        """The cost of the stop's best placement nearby, or `bound` if none costs less."""
        self._begin(stop, bound, may_blink)
        for i in range(self.solution.route_count):
            vehicle = self.solution.touched_routes[i]
            if self.routes[vehicle].size <= self.short_route:
                self._in_route(vehicle)
        self._test_candidates()
        self._beside_neighbours()
        self._test_candidates()
        if self.habit_price and self.data.usual_vehicles[stop, 0] >= 0:
            vehicle = self.data.usual_vehicles[stop, 0]
            is_needed = not self.routes[vehicle].size or self.least > self.reach[stop]
            if is_needed and self.accepted.may_use[vehicle]:
                self._in_route(vehicle)
        for type in range(len(self.data.types) if self.least > self.alone[stop] else 0):
            vehicle = self.accepted.idle(type)
            if vehicle >= 0:
                self._in_route(vehicle)
        self._test_candidates()
        return self.least

    def seek_further(self) -> None:
        """Try all routes too, if that placement is dear."""
        if self.least > self.reach[self.stop]:
            self._in_all_routes()

    def insert_into(self, stop: int, vehicle: int) -> bool:
        """Insert a stop into this vehicle's route if it can be, whatever that costs."""
        self._begin(stop, INFINITY, False)
        self._in_route(vehicle)
        self._test_candidates()
        return self.apply()

    def open_route(self, stop: int) -> bool:
        """Send a stop out on an idle vehicle of a random type."""
        vehicle = self.accepted.idle(self.rng.below(len(self.data.types)))
        return vehicle >= 0 and self.insert_into(stop, vehicle)

    def send_out(self, stop: int) -> bool:
        """Give a stop to the required vehicle at home that serves it cheapest, with no excess."""
        price, self.load_price = self.load_price, INFINITY
        self._begin(stop, INFINITY, True)
        for i in range(len(self.data.required)):
            vehicle = self.data.required[i]
            if not self.routes[vehicle].size and self.accepted.may_use[vehicle]:
                self._in_route(vehicle)
        self._test_candidates()
        self.load_price = price
        return self.apply()

    def insert_anywhere(self, stop: int) -> None:
        """Insert a stop at random, untested, for routes that have no feasible parts."""
        type = self.rng.below(len(self.data.types))
        first = self.accepted.first_of_type[type]
        count = min(self.accepted.in_use[type] + 1, self.accepted.first_of_type[type + 1] - first)
        vehicle = self.accepted.vehicles[first + self.rng.below(count)]
        node = self.solution.start(vehicle)
        while self.visits[self.visits[node].next].is_locked:
            node = self.visits[node].next
        self.solution.insert(stop, self._random_visit(node))
        if self.data.locations[stop].partner >= 0:
            self.solution.insert(self.data.locations[stop].partner, self._random_visit(stop))
        if self.data.types[type].reload >= 0 and self.rng.below(2):
            self.solution.insert(self.solution.spare_reload(vehicle), self._random_visit(node))
            self.solution.drop_empty_trips(vehicle)
        self.solution.update_route(vehicle)

    def _random_visit(self, after: int) -> int:
        """A random visit from this one on, but not the route's end."""
        chosen, node, count = after, self.visits[after].next, 1
        while self.visits[node].next >= 0:
            count += 1
            chosen = chosen if self.rng.below(count) else node
            node = self.visits[node].next
        return chosen

    def _begin(self, stop: int, bound: float, may_blink: bool) -> None:
        place = cython.address(self.data.locations[stop])
        self.stop, self.demand, self.least, self.best.first = stop, place.demand, bound, NONE
        self.by_route = place.partner >= 0 or self.data.has_reloads
        self.may_blink, self.count, self.lowest = may_blink, 0, INFINITY
        self.insertions += 1

    def apply(self) -> bool:
        """Make the best placement that was found, if there is one."""
        if self.best.first == NONE:
            return False
        after = self.best.after_first
        following = self.visits[after].next
        if max(self.best.first, self.best.second) >= self.data.stops:
            self.solution.spare_reload(self.visits[after].vehicle)
        self.solution.insert(self.best.first, after)
        if self.best.second != NONE:
            self.solution.insert(self.best.second, self.best.after_second)
        self.solution.update(after, following)
        return True

    def _beside_neighbours(self) -> None:
        """Weigh the places beside the stop's neighbours.

        Most neighbours are absent, or in a route that is full or was tried. They are sifted out
        first by arithmetic, since no processor could predict those branches.
        """
        count = 0
        affordable = self.least / self.load_price if self.load_price < INFINITY else 0.0
        for rank in range(self.width):
            self.sifted[count] = node = self.neighbours[self.stop, rank]
            vehicle = self.visits[node].vehicle
            route = cython.address(self.routes[max(vehicle, 0)])
            has_room = (self.demand - route.room) * route.pressure <= affordable
            count += (vehicle >= 0) & (route.scanned != self.insertions) & has_room
        self.work += self.width // 2 + 2 * count
        for i in range(count):
            visit = cython.address(self.visits[self.sifted[i]])
            if self.by_route:
                self._in_route(visit.vehicle)
            elif (surcharge := self.surcharge(self.stop, visit.vehicle)) < self.least:
                self._list_places(visit.previous, 2, surcharge)

    def _in_all_routes(self) -> None:
        """Weigh the places of as many routes as `widest_scan` allows, from a random one on."""
        until = self.work + self.widest_scan
        for type in range(len(self.data.types)):
            first, count = self.accepted.first_of_type[type], self.accepted.in_use[type]
            offset = self.rng.below(count)
            for i in range(count):
                if self.work > until:
                    return
                self._in_route(self.accepted.vehicles[first + (offset + i) % count])
                self._test_candidates()

    def _in_route(self, vehicle: int) -> None:
        self.work += 1
        if self.routes[vehicle].scanned == self.insertions:
            return
        self.routes[vehicle].scanned = self.insertions
        node, surcharge = self.routes[vehicle].start, self.surcharge(self.stop, vehicle)
        if not self.routes[vehicle].size:  # An idle vehicle's cost counts for nothing so far.
            kind = cython.address(self.data.types[self.routes[vehicle].type])
            surcharge += kind.fixed_cost + kind.distance_cost * self.visits[node].leg
            surcharge += self.habit_price * self.routes[vehicle].habit_penalty
        if surcharge >= self.least:
            return
        place = cython.address(self.data.locations[self.stop])
        if place.partner < 0:
            self._list_places(node, len(self.visits), surcharge)
        if self.by_route:
            self._test_candidates()
            while self.visits[node].next >= 0 and self.visits[node].departure <= place.closes:
                self.work += 1
                if place.partner >= 0:
                    self._weigh_shipment(node, surcharge)
                else:
                    self._with_reload(node, surcharge)
                node = self.visits[node].next

    def _list_places(self, node: int, most: int, surcharge: float) -> None:
        # As constants, the flags let the compiler make a tight loop for each usual case.
        if self.habit_price or not self.data.is_dense:
            self._list_along(
                node, most, surcharge, self.data.is_timed, False, self.data.has_factors
            )
        elif self.data.has_factors:
            self._list_along(node, most, surcharge, True, True, True)
        elif self.data.is_timed:
            self._list_along(node, most, surcharge, True, True, False)
        else:
            self._list_along(node, most, surcharge, False, True, False)

    def _list_along(
        self,
        node: int,
        most: int,
        surcharge: float,
        is_timed: bool,
        is_plain: bool,
        has_factors: bool,
    ) -> None:
        """List the places from this visit on that may beat the best, with no branch on a cost."""
        stop, visits, candidates = (
            self.stop,
            cython.address(self.visits[0]),
            cython.address(self.candidates[0]),
        )
        count, cheapest, lowest, least = self.count, self.cheapest, self.lowest, self.least
        before, places = cython.address(visits[node]), 0
        rate, closes = self.routes[before.vehicle].distance_cost, self.data.locations[stop].closes
        kind = self._kind(before)
        inward = outward = cython.NULL
        if is_plain:
            inward = cython.address(self.data.inward[stop, 0])
            outward = cython.address(self.data.distances[stop, 0])
        out = 0.0 if is_plain else self._distance_to(before.location, stop)
        while places < most and before.next >= 0 and (not is_timed or before.departure <= closes):
            following = cython.address(visits[before.next])
            if is_plain:
                into, out = inward[before.location], outward[following.location]
            else:
                into = out if self.data.is_symmetric else self._distance_to(before.location, stop)
                out = self._distance(stop, following.location)
            cost = surcharge + rate * (into + out - before.leg)
            if not is_plain and self.habit_price:
                cost += self._leg_surcharge(before.location, stop, following.location)
            if is_timed:
                may_fit = self._fits(kind, before, stop, following, into, out, has_factors, False)
                cost += self.barred[may_fit]
            candidates[count].cost, candidates[count].after = cost, node
            cheapest = count if cost < lowest else cheapest
            lowest = min(lowest, cost)
            count += cost < least
            node, before, places = before.next, following, places + 1
        self.count, self.cheapest, self.lowest = count, cheapest, lowest
        self.work += places

    def _test_candidates(self) -> None:
        """Test the listed places from the cheapest up, until no other can beat the best."""
        while self.lowest < self.least:
            candidate = cython.address(self.candidates[self.cheapest])
            self._test(candidate.after, candidate.cost)
            if self.least <= self.lowest:
                break
            self.count -= 1
            candidate[0], cheapest, lowest = self.candidates[self.count], 0, INFINITY
            for i in range(self.count):
                cheapest = i if self.candidates[i].cost < lowest else cheapest
                lowest = min(lowest, self.candidates[i].cost)
            self.cheapest, self.lowest = cheapest, lowest
            self.work += self.count // 4
        self.count, self.lowest = 0, INFINITY

    def fits(self, before: Any, stop: int, following: Any, into: float, out: float) -> bool:
        """Whether the windows let a stop come between two visits, by legs of these distances."""
        kind = self._kind(before)
        if not self.data.has_factors:
            return self._fits(kind, before, stop, following, into, out, False, False)
        return self._fits(kind, before, stop, following, into, out, True, False) and (
            not self.data.has_rush_hours
            or self._fits(kind, before, stop, following, into, out, True, True)
        )

    def _fits(
        self,
        kind: Any,
        before: Any,
        stop: int,
        following: Any,
        into: float,
        out: float,
        has_factors: bool,
        has_rush_hours: bool,
    ) -> bool:
        place = cython.address(self.data.locations[stop])
        service = place.service * kind.service_factor if has_factors else place.service
        into = self._travel(kind, before.location, stop, into, has_factors)
        out = self._travel(kind, stop, following.location, out, has_factors)
        into = self._driving(kind, before.departure, into, has_rush_hours)
        start = max(before.departure + into, place.opens)
        out = self._driving(kind, start + service, out, has_rush_hours)
        return start <= min(following.latest - out - service, place.closes)

    def surcharge(self, stop: int, vehicle: int) -> float:
        """What a stop costs on this vehicle, wherever it goes in the route."""
        route, place = (
            cython.address(self.routes[vehicle]),
            cython.address(self.data.locations[stop]),
        )
        surcharge = self.overload(route, place.demand - route.room)
        if self.data.is_restricted:
            is_full = route.size + (place.partner >= 0) >= self.data.types[route.type].max_stops
            if is_full or not self.data.allowed[place.kind, route.type]:
                return INFINITY
        if self.habit_price:
            surcharge += self.habit_price * self.data.vehicle_penalty(stop, vehicle)
            if place.partner >= 0:
                surcharge += self.habit_price * self.data.vehicle_penalty(place.partner, vehicle)
        if self.balance_price:
            if self.data.duties[vehicle].is_barred:
                return INFINITY
            surcharge += self.unevenness(route, self.least_work(stop, route))
        return surcharge

    def least_work(self, stop: int, route: Any) -> float:
        """What a stop adds to a route's work at any place in it. Its service may fill a wait."""
        place = cython.address(self.data.locations[stop])
        if self.data.balances_amounts:
            other = self.data.amounts[place.partner] if place.partner >= 0 else 0.0
            return self.data.amounts[stop] + other
        service = place.service * self.data.types[route.type].service_factor
        return max(route.busy + service - route.duration, 0.0)

    def unevenness(self, route: Any, added: float) -> float:
        """The price of more work on a route."""
        imbalance = self.data.imbalance(self.visits[route.start].vehicle, route.work + added)
        return self.balance_price * (imbalance - route.imbalance)

    def _longer_day(self, route: Any, duration: float) -> float:
        """The price of a route's new duration, less the part that `surcharge` has of it."""
        least = self.unevenness(route, self.least_work(self.stop, route))
        return self.unevenness(route, duration - route.duration) - least

    def overload(self, route: Any, added: float) -> float:
        """The price of more excess on a route."""
        return self.load_price * route.pressure * added if added > 0 else 0.0

    def _distance(self, a: int, b: int) -> float:
        return self.data.distances[a, b] if self.data.is_dense else self.data.distance(a, b)

    def _distance_to(self, a: int, stop: int) -> float:
        return self.data.inward[stop, a] if self.data.is_dense else self.data.distance(a, stop)

    def _leg_surcharge(self, a: int, between: int, b: int) -> float:
        added = self.data.leg_penalty(a, between) + self.data.leg_penalty(between, b)
        return self.habit_price * (added - self.data.leg_penalty(a, b))

    def _test(self, after: int, cost: float) -> None:
        before = cython.address(self.visits[after])
        into = self._distance_to(before.location, self.stop)
        out = self._distance(self.stop, self.visits[before.next].location)
        if self.data.has_rush_hours and not self._fits(
            self._kind(before),
            before,
            self.stop,
            cython.address(self.visits[before.next]),
            into,
            out,
            True,
            True,
        ):
            return
        extra = self._time_bound(before, into, out) if self.data.has_time_rules else 0.0
        if extra == INFINITY:
            return
        if not self.data.needs_labels:  # The bound is exact.
            cost, extra = cost + extra, 0.0
        if self.data.has_load_rules:
            extra += self._load_bound(before)
        if cost + extra < self.least:
            trial = self.best
            trial.first, trial.after_first, trial.second = self.stop, after, NONE
            self._consider(trial, into + out - before.leg, cost)

    def _time_bound(self, before: Any, into: float, out: float) -> float:
        """The least that the stop adds in lateness, pay and overtime. Infinite if it cannot fit."""
        following = cython.address(self.visits[before.next])
        place = cython.address(self.data.locations[self.stop])
        kind = self._kind(before)
        service = place.service * kind.service_factor
        into = self._duration(kind, before.departure, before.location, self.stop, into)
        start = max(before.departure + into, place.opens)
        out = self._duration(kind, start + service, self.stop, following.location, out)
        latest = min(following.latest - out - service, place.closes)
        if place.release > self.visits[before.trip].latest:
            return INFINITY
        route, first = (
            cython.address(self.routes[before.vehicle]),
            self.routes[before.vehicle].start,
        )
        replaced = self._driving(kind, before.departure, before.travel, self.data.has_rush_hours)
        ahead = route.busy - before.elapsed - replaced + out + service
        end = max(self.visits[first + 1].departure, start + ahead)
        setting_out = min(self.visits[first].latest, latest - before.elapsed - into)
        duration = max(before.elapsed + into + ahead, end - setting_out) + route.misjudged
        if self.data.has_exact_departures:  # No estimate may bar a place.
            duration = 0
        overtime = duration - max(route.duration, kind.shift)
        extra = kind.time_cost * max(duration - route.duration, 0.0)
        extra += self.overload(route, kind.overtime_weight * overtime)
        if self.balance_price and self.data.balances_hours:
            extra += self._longer_day(route, max(duration, route.duration))
        return extra + (place.late * (start - place.due) if start > place.due else 0.0)

    def _load_bound(self, before: Any) -> float:
        place = cython.address(self.data.locations[self.stop])
        route = cython.address(self.routes[before.vehicle])
        capacity = self.data.types[route.type].capacity
        collected = before.peak_after + place.pickup + place.shipped
        peak = max(before.peak_before + place.demand, collected)
        return self.overload(route, peak - max(capacity, before.peak_before, before.peak_after))

    def _with_reload(self, after: int, surcharge: float) -> None:
        """Weigh the stop and a new reload, in either order, unless that leaves a trip empty."""
        before = cython.address(self.visits[after])
        route = cython.address(self.routes[before.vehicle])
        following, depot = (
            cython.address(self.visits[before.next]),
            self.data.types[route.type].reload,
        )
        trial, kind = self.best, self._kind(before)
        for side in range(2 if depot >= 0 else 0):
            if (before.next if side else after) >= self.data.stops:
                continue
            here, there = (self.stop, depot) if side else (depot, self.stop)
            into, between = self._distance(before.location, here), self._distance(here, there)
            out = self._distance(there, following.location)
            added = into + between + out - before.leg
            cost = surcharge + route.distance_cost * added
            if self.habit_price:
                cost += self._leg_surcharge(before.location, here, following.location)
                cost += self._leg_surcharge(here, there, following.location)
            if cost >= self.least:
                continue
            time = self._departure(kind, before.departure, before.location, here, into)
            time = self._departure(kind, time, here, there, between)
            if self._arrives(kind, time, there, following, out):
                reload = self.solution.spare_reload(before.vehicle)
                trial.first, trial.second = (self.stop, reload) if side else (reload, self.stop)
                trial.after_first, trial.after_second = after, trial.first
                self._consider(trial, added, cost)

    def _weigh_shipment(self, after: int, surcharge: float) -> None:
        """Weigh the origin after this visit, with the destination at each place from there on."""
        visit = cython.address(self.visits[after])
        route = cython.address(self.routes[visit.vehicle])
        origin = cython.address(self.data.locations[self.stop])
        into = self._distance_to(visit.location, self.stop)
        leg = self._distance(self.stop, self.visits[visit.next].location)
        detour = into + leg - visit.leg
        surcharge += route.distance_cost * detour
        self.work += 1
        if self.habit_price:
            surcharge += self._leg_surcharge(
                visit.location, self.stop, self.visits[visit.next].location
            )
        if surcharge >= self.least:
            return
        kind = self._kind(visit)
        time = self._departure(kind, visit.departure, visit.location, self.stop, into)
        held = max(kind.capacity, visit.peak_before, visit.peak_after)
        trial, node, here, peak = self.best, self.stop, self.stop, visit.load
        trial.first, trial.after_first, trial.second = self.stop, after, origin.partner
        while time <= self.data.locations[origin.partner].closes and time < INFINITY:
            overload = self.overload(route, peak + origin.shipped - held)
            if surcharge + overload >= self.least:
                return
            following = cython.address(self.visits[visit.next])
            into = self._distance_to(here, origin.partner)
            out = self._distance(origin.partner, following.location)
            cost = surcharge + route.distance_cost * (into + out - leg)
            self.work += 2
            if self.habit_price:
                cost += self._leg_surcharge(here, origin.partner, following.location)
            if cost + overload < self.least:
                delivered = self._departure(kind, time, here, origin.partner, into)
                if self._arrives(kind, delivered, origin.partner, following, out):
                    trial.after_second = node
                    self._consider(trial, detour + into + out - leg, cost)
            if following.next < 0 or not self._arrives(kind, time, here, following, leg):
                return
            time = self._departure(kind, time, here, following.location, leg)
            node, visit = visit.next, following
            here, leg, peak = visit.location, visit.leg, max(peak, visit.load)

    def _departure(self, kind: Any, time: float, a: int, b: int, distance: float) -> float:
        """The departure from `b`, given that from `a`. Infinite if it comes too late."""
        if not self.data.is_timed:
            return time
        place = cython.address(self.data.locations[b])
        start = max(time + self._duration(kind, time, a, b, distance), place.opens)
        service = place.service * kind.service_factor if b < self.data.stops else place.service
        return start + service if start <= place.closes else INFINITY

    def _arrives(self, kind: Any, time: float, a: int, visit: Any, distance: float) -> bool:
        if not self.data.is_timed:
            return True
        return (
            time < INFINITY
            and time + self._duration(kind, time, a, visit.location, distance) <= visit.latest
        )

    def _kind(self, visit: Any) -> Any:
        return cython.address(self.data.types[self.routes[visit.vehicle].type])

    def _duration(self, kind: Any, time: float, a: int, b: int, distance: float) -> float:
        """How long a leg takes, if it begins then."""
        travel = self._travel(kind, a, b, distance, self.data.has_factors)
        return self._driving(kind, time, travel, self.data.has_rush_hours)

    def _travel(self, kind: Any, a: int, b: int, distance: float, has_factors: bool) -> float:
        """`ProblemData.travel`, where the compiler can inline it."""
        if self.data.has_durations:
            plain = self.data.durations[a, b]
        else:
            plain = self.data.time_per_distance * distance
        return (
            plain * (kind.slowdown if plain > 0 else kind.service_factor) if has_factors else plain
        )

    def _driving(self, kind: Any, time: float, travel: float, has_rush_hours: bool) -> float:
        return self.data.paces.duration(kind.pace, time, travel) if has_rush_hours else travel

    def _consider(self, trial: Any, detour: float, cost: float) -> None:
        """Keep a placement if it is the best so far. `cost` lacks what the evaluator adds."""
        before = cython.address(self.visits[trial.after_first])
        route = cython.address(self.routes[before.vehicle])
        if self.visits[before.next].is_locked:
            return
        if route.distance + detour > self.data.types[route.type].max_distance:
            return
        if route.distance + detour >= self.data.forbidden and not route.is_forbidden:
            price = self.data.forbidden + self.forbidden_price
            cost += INFINITY if self.load_price == INFINITY else price
        self.until_blink -= 1
        if self.until_blink < 0 and self.may_blink:
            self.until_blink = self.rng.below(2 * self.blink_interval)
            return
        # Where no excess is allowed, an estimate does not show that the shift is kept.
        kind, is_doubtful = (
            self._kind(before),
            self.data.has_rush_hours and not self.data.needs_labels,
        )
        is_doubtful = is_doubtful and self.load_price == INFINITY and kind.shift < INFINITY
        if self.solution.needs_evaluator or self.data.has_usual_times or is_doubtful:
            first = before[0]
            self._splice(trial.first, trial.after_first, kind)
            if trial.second != NONE:
                second = self.visits[trial.after_second]
                self._splice(trial.second, trial.after_second, kind)
            cost += self._evaluated(self.solution.start(first.vehicle), route, is_doubtful)
            if trial.second != NONE:
                self.visits[trial.after_second] = second
            self.visits[trial.after_first] = first
        if cost < self.least:
            self.least, self.best = cost, trial

    def _evaluated(self, start: int, route: Any, is_doubtful: bool) -> float:
        """What a spliced placement adds that only the whole route tells. Infinite if it fails."""
        cost = 0.0
        if is_doubtful and (
            not self.evaluator.time_at_pace(start, route.type) or self.evaluator.excess
        ):
            return INFINITY
        if self.solution.needs_evaluator:
            if not self.evaluator.evaluate(start, route.type):
                return INFINITY
            cost += self.overload(route, self.evaluator.excess - route.evaluated_excess)
            if self.data.needs_labels:
                cost += self.evaluator.time_cost - route.time_cost
                if self.balance_price and self.data.balances_hours:
                    cost += self._longer_day(route, self.evaluator.duration)
        if self.data.has_usual_times:
            cost += self.habit_price * (self.solution.time_penalty(start) - route.time_penalty)
        return cost

    def _splice(self, node: int, after: int, kind: Any) -> None:
        """Link a node in just far enough for the evaluator, and past the journal."""
        before, visit = cython.address(self.visits[after]), cython.address(self.visits[node])
        visit.next, before.next = before.next, node
        if self.data.needs_labels or self.data.has_rush_hours:
            a, b, c = before.location, visit.location, self.visits[visit.next].location
            before.travel = self._travel(kind, a, b, self._distance(a, b), self.data.has_factors)
            visit.travel = self._travel(kind, b, c, self._distance(b, c), self.data.has_factors)
