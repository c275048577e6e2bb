"""What is left of a day that is under way, as an instance with ordinary rules.

The stops that are done become depots, at which no vehicle calls. Each vehicle that is out begins
with a new stop, its anchor, which lies where the vehicle is and lasts from the start of its trip
until it is free. What it has on board is collected at the anchor, as a shipment is. So the kernels
need not know of the past, and only a vehicle that loads again takes goods from the depot.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.routing.loads import loads_along, trips_along
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan, padded
from wellworn.routing.model.progress import Progress
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.stops import Shipment, Stops
from wellworn.routing.model.vehicles import NOWHERE, VehicleType

INSTANT = 1e-9
"""The share of the time by which a trip that has begun is sure to have begun before now."""
LAST_NAME = "\U0010ffff"
"""New stops are named to come last, so all others keep the keys that the memory knows."""


class Remainder:
    def __init__(self, whole: Instance) -> None:
        self.whole = self.instance = whole
        self._rows = list(range(len(whole)))
        """The whole day's row for each of its own."""
        out = {v: own for v, own in whole.progress.items() if v not in whole.finished}
        self._begun = {vehicle: self._anchored(own) for vehicle, own in out.items()}
        if out or whole.finished:
            self.instance = self._restated(out)

    def part_of(self, plan: Plan) -> Plan:
        """What is left of a plan that fits the facts."""
        if self.instance is self.whole:
            return plan
        done, routes = self.whole.done, enumerate(padded(plan, self._begun))
        return [
            np.append(self._begun.get(v, IDLE), self._after(v, rows[len(done.get(v, ())) :]))
            for v, rows in routes
        ]

    def in_whole(self, plan: Plan) -> Plan:
        if self.instance is self.whole:
            return plan
        return [self._in_whole(*route) for route in enumerate(padded(plan, self.whole.done))]

    def _in_whole(self, vehicle: int, rows: Rows) -> Rows:
        rest = self._after(vehicle, rows[len(self._begun.get(vehicle, ())) :])
        return self.whole.route_on(vehicle, rest)

    def _after(self, vehicle: int, rest: Rows) -> Rows:
        """The rest of a route. One that begins with a reload needs no second straight after it."""
        begun = self._begun.get(vehicle, IDLE)
        return rest[1:] if len(begun) == 3 and len(rest) and rest[0] == begun[1] else rest

    def _anchored(self, progress: Progress) -> Rows:
        """The visits that a vehicle must begin with.

        The kernels keep a reload only between two stops, so one that is due gets a stop after it.
        """
        ahead, last = progress.bound_for, int(progress.visits[-1])
        begun = [self._new_stop(last if ahead is None or progress.arrived is None else ahead)]
        if ahead is not None:
            begun += [ahead] if self.whole.is_stop[ahead] else [ahead, self._new_stop(ahead)]
        return np.array(begun, np.int32)

    def _new_stop(self, row: int) -> int:
        self._rows.append(row)
        return len(self._rows) - 1

    def _restated(self, out: dict[int, Progress]) -> Instance:
        whole, rows = self.whole, np.array(self._rows)
        new = range(len(whole), len(rows))
        self._gone = gone = (whole.done_rows | whole.lost) - {own.bound_for for own in out.values()}
        nothing = np.zeros((len(new), whole.stops.units))
        blank = replace(Stops.without_rules(len(new)), demand=nothing, pickup=nothing)
        self._stops = stops = whole.stops.joined(blank)
        stops.demand[list(gone)] = stops.pickup[list(gone)] = 0
        self._shipments = [own for own in whole.shipments if gone.isdisjoint(own[:2])]
        self._loading = math.inf
        """When the goods that are still at the depot can be loaded."""
        if unloaded := list(whole.unloaded):
            self._loading = max(whole.now or 0, INSTANT)
            stops.release[unloaded] = np.maximum(stops.release[unloaded], self._loading)
        vehicles = list(whole.vehicles)
        for vehicle in whole.finished:
            held = vehicles[vehicle].capacity
            vehicles[vehicle] = VehicleType(start=NOWHERE, end=NOWHERE, capacity=held, max_stops=0)
        pinned = {row: vehicle for row, vehicle in whole.pinned.items() if row not in gone}
        for vehicle, progress in out.items():
            vehicles[vehicle] = self._going_on(vehicle, progress)
            pinned |= {row: vehicle for row in self._begun[vehicle].tolist() if row in new}
        if orders := whole.orders and whole.orders.take(rows):
            orders.site_service[new], orders.cutoff[new] = 0, math.inf
        names = [*whole.sites.names, *(f"{LAST_NAME}{row}" for row in new)]
        return Instance(
            replace(replace(whole.sites, columns={}, minutes=None).subset(rows), names=names),
            stops,
            vehicles,
            sorted({*whole.depots, *gone}),
            self._shipments,
            pinned,
            self._begun,
            durations=None if whole.durations is None else whole.durations[np.ix_(rows, rows)],
            speed=whole.speed,
            clock=whole.clock,
            orders=orders,
        )

    def _going_on(self, vehicle: int, progress: Progress) -> VehicleType:
        """Give the anchor its times, and return the vehicle with what is left of its limits."""
        whole, stops, begun = self.whole, self._stops, self._begun[vehicle]
        anchor, times, kind = int(begun[0]), progress.timetable, self._loaded(vehicle, progress)
        start = min(times.starts[progress.trip], self._loading * (1 - INSTANT))
        stops.windows[anchor] = start
        stops.service[anchor] = (progress.free - start) / kind.service_factor
        if len(begun) == 2:
            stops.release[begun], stops.prize[begun] = 0, math.inf
        if kind.max_distance < math.inf:
            driven = np.append(progress.visits, self._rows[anchor])
            distance = float(whole.sites.legs(driven[:-1], driven[1:]).sum())
            kind = replace(kind, max_distance=kind.max_distance - distance)
        stops_left = kind.max_stops - whole.visit_count(progress.visits)
        return replace(
            kind.after(start - times.starts[0]),
            start=NOWHERE,
            earliest=start,
            max_stops=stops_left + 1 + (len(begun) == 3),
        )

    def _loaded(self, vehicle: int, progress: Progress) -> VehicleType:
        """Give the anchor its loads: it delivers the trip's peak, and collects what is on board."""
        whole, stops, kind = self.whole, self._stops, self.whole.vehicles[vehicle]
        anchor, served = int(self._begun[vehicle][0]), {*progress.visits.tolist()} - progress.failed
        collected = [(b, load) for a, b, load in whole.shipments if a in served and b not in served]
        goods = [(row, whole.stops.demand[row]) for row in progress.cargo]
        kept = stuck = np.zeros(stops.units)
        for row, load in collected + goods:
            if row in self._gone:  # It can no longer be delivered, so it only takes room.
                stuck = stuck + load
            else:
                kept = kept + load
                self._shipments.append(Shipment(anchor, row, load))
        stops.demand[list(progress.cargo)] = stops.release[list(progress.cargo)] = 0
        trips = trips_along(whole, progress.visits, False)
        loads = loads_along(whole, vehicle, progress.visits, progress, trips)[progress.trip :]
        held, peak = np.array(kind.capacity), loads.max(axis=0)
        if whole.now is not None:  # An overload that has happened must not stop the deliveries.
            if (loads[-1] > held).any() and len(self._begun[vehicle]) < 3:
                held, kind = np.maximum(held, loads[-1]), replace(kind, reload=NOWHERE)
            peak = np.minimum(peak, held)
        stops.demand[anchor] = np.maximum(peak - stuck, 0)
        stops.pickup[anchor] = np.maximum(loads[-1] - kept - stuck, 0)
        return replace(kind, capacity=tuple(np.maximum(held - stuck, 0).tolist()))
