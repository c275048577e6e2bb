"""The exact evaluation of one route, for the rules that no test in constant time covers.

Loads are followed trip by trip. Times are found by labelling: a label is one way to have driven
the route so far, given the choice of a window at each stop and of a leg for each break. It keeps
its forward time slack (Savelsbergh, 1992), from which the shortest duration follows.

Where a route's duration matters, a soft window is a soft limit on the departure: to set out past
it shortens a later wait, at the price of lateness. Each label has a linked list of those limits.

With rush hours, slack is no longer one number, and `departures` times the route instead.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.core.structs import struct
from wellworn.routing.vrp.kernels.departures import Departures
from wellworn.routing.vrp.kernels.problem_data import ProblemData

MOST_LABELS, NONE = 64, -1
# `time` is the end of the last visit, and `busy` the time since setting out, less waiting.
# `cost` is the lateness that it has however early it sets out, and `soft_limit` its last one.
LABEL = struct(("f8", "time busy latest_start cost"), ("i4", "breaks soft_limit"))
# Each unit of time by which the vehicle sets out after `departure` costs `price`.
SOFT_LIMIT = struct(("f8", "departure price"), ("i4", "before"))


class RouteEvaluator:
    """An evaluator that reads only a visit's location, next and travel, so trials set no more."""

    def __init__(self, data: ProblemData, visits: NDArray[np.void]) -> None:
        self.data, self.visits = data, visits
        if data.has_rush_hours:
            self.departures = Departures(data, visits)
        # Two generations of labels. The newer has `count` of them, from `first`.
        self.labels = np.zeros(2 * MOST_LABELS, LABEL)
        self.soft_limits = np.empty(MOST_LABELS * len(visits) * data.has_soft_windows, SOFT_LIMIT)
        self.seen = np.zeros(data.stops, np.int64)
        self.evaluations = self.work = self.first = self.count = self.first_limit = (
            self.limit_count
        ) = 0
        self.excess = self.time_cost = self.duration = 0.0

    def evaluate(self, start: int, type: int) -> bool:
        """Whether the route keeps its rules. Sets `excess`, `time_cost` and `duration`.

        It counts loads only if `has_load_rules`, and times only if `needs_labels`.
        """
        self.evaluations += 1
        self.excess = self.time_cost = self.duration = 0
        if self.data.needs_labels and not (
            self.time_at_pace(start, type)
            if self.data.has_rush_hours
            # As a constant, the flag lets the compiler drop soft limits from days that have none.
            else self._schedule(start, type, True)
            if self.data.has_soft_windows
            else self._schedule(start, type, False)
        ):
            return False
        if self.data.has_load_rules:
            for unit in range(self.data.capacities.shape[1]):
                self.excess += self._excess_load(start, type, unit)
        return not self.data.has_shipments or self._shipments_are_paired(start)

    def time_at_pace(self, start: int, type: int) -> bool:
        """`evaluate` for the times alone, on a day with rush hours."""
        self.work += self.departures.time_route(start, type)
        self.excess, self.time_cost = self.departures.best.excess, self.departures.best.cost
        self.duration = self.departures.best.duration
        return self.excess < INFINITY

    def _shipments_are_paired(self, start: int) -> bool:
        node = self.visits[start].next
        while node >= 0:
            if node < self.data.stops:
                self.seen[node] = self.evaluations
                stop = cython.address(self.data.locations[node])
                if stop.is_destination and self.seen[stop.partner] != self.evaluations:
                    return False
            node = self.visits[node].next
        return True

    def _excess_load(self, start: int, type: int, unit: int) -> float:
        """A trip peaks at its demand plus the highest `rise` of the load since it set out."""
        excess = aboard = change = rise = demand = 0.0
        node = self.visits[start].next
        while node >= 0:
            if node < self.data.stops:
                demand += self.data.loads[node, 0, unit]
                change += self.data.loads[node, 1, unit] - self.data.loads[node, 0, unit]
                aboard += self.data.loads[node, 2, unit]
                rise = max(rise, change + aboard)
            else:
                excess += max(demand + rise - self.data.capacities[type, unit], 0.0)
                demand, change, rise = 0.0, 0.0, aboard  # Only shipments stay on through a reload.
            self.work += 1
            node = self.visits[node].next
        return excess

    def _release(self, depot: int) -> float:
        """The time when the goods are ready for the trip that sets out from this visit."""
        release, node = 0.0, self.visits[depot].next
        while self.data.has_releases and 0 <= node < self.data.stops:
            release = max(release, self.data.locations[node].release)
            node = self.visits[node].next
        return release

    def _schedule(self, start: int, type: int, is_soft: bool) -> bool:
        kind = cython.address(self.data.types[type])
        self.minds_duration = kind.shift < INFINITY or kind.time_cost + kind.overtime_cost > 0
        self.minds_duration |= self.data.balances_hours
        self.service_factor = kind.service_factor
        self.first = self.count = self.first_limit = self.limit_count = 0
        label, opens = self.labels[0], self._release(start)
        label.busy, label.cost, label.latest_start, label.soft_limit = 0, 0, INFINITY, NONE
        for taken in range(kind.breaks + 1):
            label.time, label.breaks = self.data.breaks[kind.first_break + taken].ready, taken
            self._serve(label, kind.start, opens, False, is_soft)
        visit = cython.address(self.visits[start])
        while visit.next >= 0 and self.count:
            node, travel = visit.next, visit.travel
            visit = cython.address(self.visits[node])
            opens = 0.0 if node < self.data.stops else self._release(node)
            old, count = self.first, self.count
            self.first, self.count = MOST_LABELS - old, 0
            self.first_limit = self.limit_count
            self.work += 2 * count
            for i in range(old, old + count):
                self._drive(self.labels[i], travel, visit, opens, kind, is_soft)
        return self._finish(kind)

    def _drive(
        self, label: Any, travel: float, visit: Any, opens: float, kind: Any, is_soft: bool
    ) -> None:
        """Go on to a visit, with none of the next breaks on the way, or one, and so on."""
        free, busy = label.time, label.busy
        label.time += travel
        label.busy += travel
        self._serve(label, visit.location, opens, visit.next < 0, is_soft)
        for taken in range(label.breaks, kind.breaks):
            pause = cython.address(self.data.breaks[kind.first_break + taken])
            if free > pause.latest:
                return
            label.latest_start = min(label.latest_start, pause.latest - busy)
            free = max(free, pause.earliest) + pause.length
            busy += pause.length
            label.time = max(label.time, pause.earliest) + pause.length
            label.busy, label.breaks = busy + travel, taken + 1
            self._serve(label, visit.location, opens, visit.next < 0, is_soft)

    def _serve(self, arrived: Any, here: int, opens: float, is_end: bool, is_soft: bool) -> None:
        """Add a label for each window that can be used."""
        place = cython.address(self.data.locations[here])
        service = 0.0 if is_end else place.service
        if here < self.data.stops:
            service *= self.service_factor
        for window in range(place.windows):
            label, closes = arrived, self.data.windows[here, window, 1]
            start = max(arrived.time, opens, self.data.windows[here, window, 0])
            if start > closes:
                if not is_soft or place.late == INFINITY or start > place.closes:
                    continue
                label.cost += place.late * (start - closes)
            departure = max(closes, start) - label.busy
            if not is_soft or place.late == INFINITY:
                label.latest_start = min(label.latest_start, departure)
            elif place.late > 0 and self.minds_duration:
                label.soft_limit = self._add_limit(label.soft_limit, departure, place.late)
                if label.soft_limit == NONE:
                    continue
            label.time = start + service
            label.busy += service
            self._keep(label, is_soft)

    def _add_limit(self, last: int, departure: float, price: float) -> int:
        """Extend a list of soft limits, and return its new end, or `NONE` if there is no room."""
        used = self.first_limit  # Reuse those of this visit's dropped labels.
        for i in range(self.first, self.first + self.count):
            used = max(used, self.labels[i].soft_limit + 1)
        if used == len(self.soft_limits):
            return NONE
        limit = cython.address(self.soft_limits[used])
        limit.departure, limit.price, limit.before = departure, price, last
        self.limit_count = used + 1
        return used

    def _keep(self, label: Any, is_soft: bool) -> None:
        kept = self.first
        for i in range(self.first, self.first + self.count):
            if self._dominates(self.labels[i], label, is_soft):
                return  # Dominance is transitive, so nothing has been dropped yet.
            if not self._dominates(label, self.labels[i], is_soft):
                self.labels[kept] = self.labels[i]
                kept += 1
        if kept < self.first + MOST_LABELS:
            self.labels[kept] = label
            self.count = kept + 1 - self.first

    def _dominates(self, a: Any, b: Any, is_soft: bool) -> bool:
        if a.breaks != b.breaks or a.time > b.time + self.data.instant or a.cost > b.cost:
            return False
        return not self.minds_duration or (
            a.busy <= b.busy + self.data.instant
            and a.latest_start + self.data.instant >= b.latest_start
            and (
                not is_soft
                or a.soft_limit == b.soft_limit
                or self._dearer_by(a.soft_limit, b.soft_limit, b.latest_start) <= b.cost - a.cost
            )
        )

    def _dearer_by(self, ours: int, theirs: int, latest: float) -> float:
        """The most that a departure up to `latest` costs by one list of limits over another."""
        extra = 0.0
        while ours != theirs:  # Both lists have an entry for the same visits.
            own = cython.address(self.soft_limits[ours])
            other = cython.address(self.soft_limits[theirs])
            if (later := min(other.departure, latest) - self.data.instant) > own.departure:
                extra += own.price * (later - own.departure)
            ours, theirs = own.before, other.before
        return extra

    def _finish(self, kind: Any) -> bool:
        """Choose the label and departure with the least overtime, and among those the cheapest.

        `duration` is that with no lateness added, as insertions are bounded from it.
        """
        self.excess = INFINITY
        for i in range(self.first, self.first + self.count):
            label = cython.address(self.labels[i])
            deadline = self.data.breaks[kind.first_break + label.breaks].deadline
            latest_start = min(label.latest_start, deadline - label.busy)
            duration = longest = max(label.busy, label.time - latest_start)
            cost, late = label.cost, max(label.time - kind.regular_end, 0.0)
            regular = kind.regular_shift + late  # No shorter duration saves any overtime.
            if label.soft_limit != NONE:
                latest_start = min(latest_start, label.time - label.busy)
                departure = min(self._next_limit(label.soft_limit, -INFINITY), latest_start)
                longest = max(duration, label.time - departure)
                departure = max(departure, min(label.time - kind.shift, latest_start))
                if kind.overtime_cost > 0:
                    departure = self._cheapest_departure(
                        label.soft_limit,
                        departure,
                        min(label.time - regular, latest_start),
                        kind.time_cost + kind.overtime_cost,
                    )
                departure = self._cheapest_departure(
                    label.soft_limit, departure, latest_start, kind.time_cost
                )
                if longest > label.time - departure:
                    cost += self._delay_cost(label.soft_limit, departure)
                # The shift is kept exactly, whatever rounding makes of the departure.
                duration = max(duration, min(label.time - departure, kind.shift))
            cost += kind.time_cost * duration
            cost += kind.overtime_cost * (late + max(duration - regular, 0.0))
            excess = kind.overtime_weight * max(duration - kind.shift, 0.0)
            is_better = excess < self.excess or (excess == self.excess and cost < self.time_cost)
            if is_better and label.time <= deadline:
                self.excess, self.time_cost, self.duration = excess, cost, longest
        return self.excess < INFINITY

    def _next_limit(self, last: int, time: float) -> float:
        """The first soft limit after this time."""
        first = INFINITY
        while last != NONE:
            limit = cython.address(self.soft_limits[last])
            if time < limit.departure < first:
                first = limit.departure
            last = limit.before
        return first

    def _cheapest_departure(self, last: int, earliest: float, latest: float, pay: float) -> float:
        """The departure with the least lateness and pay. Their sum is convex in it."""
        while pay > 0 and earliest < latest:
            later = min(self._next_limit(last, earliest), latest)
            added = self._delay_cost(last, later) - self._delay_cost(last, earliest)
            if added >= pay * (later - earliest):
                break
            earliest = later
        return earliest

    def _delay_cost(self, last: int, departure: float) -> float:
        """The lateness that setting out at this time adds."""
        cost = 0.0
        while last != NONE:
            limit = cython.address(self.soft_limits[last])
            cost += limit.price * max(departure - limit.departure, 0.0)
            last = limit.before
            self.work += 1
        return cost
