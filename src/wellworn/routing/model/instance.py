"""A whole routing problem: the sites, what the stops need, and the vehicles."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.display import figure
from wellworn.core.errors import InputError
from wellworn.core.times.writing import clock_text
from wellworn.routing.model.learned import Learned
from wellworn.routing.model.orders import Orders
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.progress import Fact, Progress
from wellworn.routing.model.sites import Name, Rows, Sites
from wellworn.routing.model.stops import Shipment, Stops
from wellworn.routing.model.usual_times import UsualTimes
from wellworn.routing.model.vehicles import NOWHERE, VehicleType, vehicle_names
from wellworn.routing.model.week import Week


@dataclass(frozen=True, eq=False)
class Instance:
    """A routing problem as checked data.

    Sites are known by their row, and vehicles by their place in `vehicles`.
    """

    sites: Sites
    stops: Stops
    vehicles: Sequence[VehicleType]
    """One entry a vehicle. Those of one type share an object."""
    depots: Sequence[int]
    """The sites that are no stops."""
    shipments: Sequence[Shipment] = ()
    pinned: Mapping[int, int] = field(default_factory=dict)
    """The vehicle that a stop must have."""
    done: Mapping[int, Rows] = field(default_factory=dict)
    """The visits that a vehicle's route must begin with."""
    now: float | None = None
    """The time of replanning."""
    durations: Floats | None = None
    speed: float | None = None
    """Distance an hour. With neither this nor `durations`, travel takes as long as it costs."""
    clock: bool = False
    """Whether times are minutes, and are shown as on a clock."""
    zones: NDArray[np.str_] | None = None
    """For each site, the name of its zone or "". Only the memory uses them."""
    is_fleet: bool = True
    """Whether it is a fleet. A tour's one vehicle goes out even with no stop between its ends."""
    orders: Orders | None = None
    """If there are orders, `sites` has a row for each, and this tells which site it is for."""
    week: Week | None = None
    """If it has days. Then `stops` has each row's windows on its first day: see `on_day`."""
    facts: Sequence[Fact] = ()
    visited_on: date | None = None
    """The date that the times of the facts had, if any."""
    broken_down: Mapping[int, float] = field(default_factory=dict)
    locked: Mapping[int, Rows] = field(default_factory=dict)
    """The routes that must stay as they are."""
    usual_times: UsualTimes | None = None
    """Vehicles wait for them where that costs nothing. They are no rule."""
    learned: Learned | None = None
    given: "Instance | None" = None
    """If its times are learned ones, those, and the day as it was stated with the user's."""

    # `day.resuming` works out the rest from the facts.
    progress: Mapping[int, Progress] = field(default_factory=dict)
    """For each vehicle that has begun its day."""
    rested: Mapping[int, Sequence[tuple[float, float]]] = field(default_factory=dict)
    """The start and length of each break that one of the others has taken."""
    finished: Mapping[int, str] = field(default_factory=dict)
    """The vehicles that take no more stops, each with the words for why."""
    on_board: Mapping[int, int] = field(default_factory=dict)
    """The vehicle that has a stop's goods from the depot."""
    unloaded: frozenset[int] = frozenset()
    """The stops whose goods are known to be at the depot."""
    turned_round: frozenset[int] = frozenset()
    """The stops that a vehicle had set off for, and has no room for since a delivery failed."""

    def __len__(self) -> int:
        return len(self.sites)

    @property
    def places(self) -> Sites:
        """The depots and the customers, each once."""
        return self.orders.places if self.orders else self.sites

    @cached_property
    def site_names(self) -> Sequence[Name]:
        """The name of each row's site."""
        return self.places.named(self.orders.place_of) if self.orders else self.sites.names

    def visit_count(self, rows: Rows) -> int:
        """The number of visits to customers in a route."""
        is_stop = self.is_stop[rows]
        return int((is_stop & ~self.orders.continues(rows) if self.orders else is_stop).sum())

    @cached_property
    def types(self) -> list[VehicleType]:
        return list(dict.fromkeys(self.vehicles))

    @cached_property
    def vehicle_names(self) -> list[str]:
        return self.week.names if self.week else vehicle_names(self.vehicles)

    @property
    def has_days(self) -> bool:
        """Whether it has several, so that each vehicle is a driver on one of them."""
        return self.week is not None and len(self.week.days) > 1

    @property
    def has_named_vehicles(self) -> bool:
        """Whether plans know its vehicles by name, and not by their place in the list."""
        return self.has_days or any(kind.name for kind in self.types)

    def on_day(self, day: int) -> "Instance":
        """The instance with that day's windows. Goods are released on their stop's first day."""
        week, stops = self.week, self.stops
        if not week or week.is_wanted is None or not (week.hours or stops.release.any()):
            return self
        if day not in self._days:
            stops = replace(stops, release=stops.release * (week.allowed.argmax(axis=1) >= day))
            orders = self.orders
            if week.hours:
                stops = replace(stops, windows=week.hours.windows[day])
                orders = orders and replace(orders, cutoff=week.hours.cutoff[day])
            self._days[day] = replace(self, stops=stops, orders=orders)
        return self._days[day]

    def for_vehicle(self, vehicle: int) -> "Instance":
        return self.on_day(self.week.day_of[vehicle]) if self.week else self

    @cached_property
    def _days(self) -> dict[int, "Instance"]:
        return {}

    def is_over(self, vehicle: int) -> bool:
        """Whether the vehicle's day is one before that of `now`."""
        return self.week is not None and self.week.day_of[vehicle] < self.week.today

    def may_serve(self, row: int, vehicle: int) -> bool:
        """Whether a vehicle has the skills, the day and the driver that a stop needs."""
        skills = self.vehicles[vehicle].skills
        has_skills = self.stops.skills.get(row, skills) <= skills
        return has_skills and (not self.week or self.week.allows(row, vehicle))

    def with_pins(self, pinned: Mapping[Name, Any]) -> "Instance":
        """The instance with more pins. In a week, a driver's name leaves the day open."""
        week, sites = self.week, self.sites
        pinned = self.orders.by_part(pinned) if self.orders else pinned
        names = dict(zip(sites.rows(pinned).tolist(), map(str, pinned.values()), strict=True))
        for row in names.keys() & self.depots:
            raise InputError(f"the depot {sites.names[row]!r} cannot be pinned")
        if week and self.has_days:
            drivers = {row: names.pop(row) for row in [*names] if names[row] in week.vehicles_of}
            kept = {row: own for row, own in week.pinned.items() if row not in names}
            week = replace(week, pinned=kept | drivers)
        pins = {row: self.vehicle_number(name) for row, name in names.items()}
        return replace(self, pinned={**self.pinned, **pins}, week=week)

    @cached_property
    def required(self) -> list[int]:
        """The vehicles that must go out. One that is locked, or whose day is over, is excused."""
        if not any(kind.required for kind in self.types):
            return []
        has_time = (self.now is None or own.earliest < own.latest_end for own in self.vehicles)
        return [
            vehicle
            for vehicle in compress(range(len(self.vehicles)), has_time)
            if self.vehicles[vehicle].required and vehicle not in self.finished
        ]

    def at_home(self, plan: Plan) -> list[int]:
        """The required vehicles that have not set out, and that the plan gives no stop."""
        waiting = (vehicle for vehicle in self.required if vehicle not in self.progress)
        return [v for v in waiting if v >= len(plan) or not self.is_stop[plan[v]].any()]

    @cached_property
    def last_driven(self) -> dict[int, Any]:
        """The checker's own: what it found for each vehicle's latest routes."""
        return {}

    @cached_property
    def interchangeable(self) -> NDArray[np.int32]:
        """A number for each vehicle, which those share that could take each other's routes."""
        numbers: dict[object, int] = {}
        labels = {"name", "is_unlimited"}
        rules = attrgetter(*(own.name for own in fields(VehicleType) if own.name not in labels))
        of_type = {kind: numbers.setdefault(rules(kind), len(numbers)) for kind in self.types}
        groups = np.array([of_type[kind] for kind in self.vehicles])
        pinned = sorted({*self.pinned.values(), *self.progress, *self.rested, *self.finished})
        if week := self.week:
            pinned += [v for own in {*week.pinned.values()} for v in week.vehicles_of[own].values()]
        groups[pinned] = len(numbers) + np.arange(len(pinned))
        groups = groups * len(week.days) + week.day_of if week else groups
        return np.unique(groups, return_inverse=True)[1].astype(np.int32)

    @cached_property
    def representatives(self) -> list[int]:
        """The first vehicle of each group of interchangeable ones."""
        return np.unique(self.interchangeable, return_index=True)[1].tolist()

    @cached_property
    def done_rows(self) -> set[int]:
        return {row for rows in self.done.values() for row in rows.tolist()}

    @cached_property
    def lost(self) -> set[int]:
        """The destinations of the shipments that could not be collected."""
        failed = frozenset[int]().union(*(own.failed for own in self.progress.values()))
        return {own.destination for own in self.shipments if own.origin in failed}

    def deliveries(self, rows: Iterable[int]) -> list[int]:
        """Those of these stops that get goods from a depot. With no loads at all, any may."""
        if self.stops.units:
            return [row for row in rows if self.stops.demand[row].any()]
        return [row for row in rows if self.is_stop[row]]

    def is_unloaded(self, row: int, progress: Progress) -> bool:
        """Whether a vehicle has set out on its current trip without that stop's goods."""
        is_late = self.stops.release[row] > progress.timetable.starts[progress.trip]
        has_it = row in progress.cargo or row == progress.bound_for
        return not has_it and (row in self.unloaded or bool(is_late))

    def route_on(self, vehicle: int, rest: Rows) -> Rows:
        """A vehicle's route if it goes on to these. One that is bound for home reloads there."""
        progress, end = self.progress.get(vehicle), self.vehicles[vehicle].end
        home = [end] if len(rest) and progress and progress.bound_for == end else IDLE
        return np.concatenate((self.done.get(vehicle, IDLE), home, rest), dtype=np.int32)

    @cached_property
    def is_stop(self) -> NDArray[np.bool_]:
        is_stop = np.ones(len(self), bool)
        is_stop[list(self.depots)] = False
        return is_stop

    @cached_property
    def shipped(self) -> Floats:
        """The load that each site adds by a shipment. At a destination it is negative."""
        shipped = np.zeros_like(self.stops.demand)
        for origin, destination, amount in self.shipments:
            shipped[origin] += amount
            shipped[destination] -= amount
        return shipped

    @cached_property
    def is_timed(self) -> bool:
        """Whether time can rule a plan out or change its cost."""
        windows = self.week.hours.windows if self.week and self.week.hours else self.stops.windows
        return bool(self.progress or windows[..., 1].min() < math.inf) or any(
            kind.latest_end < math.inf or kind.breaks or kind.minds_duration for kind in self.types
        )

    @cached_property
    def is_order_free(self) -> bool:
        """Whether only its legs tell one order of a route's stops from another."""
        reloads = any(kind.reload != NOWHERE for kind in self.types)
        return not (self.is_timed or reloads or self.shipments or self.stops.pickup.any())

    @property
    def has_timetable(self) -> bool:
        """Whether a plan's times mean anything to the user."""
        return self.clock or self.durations is not None or self.is_timed

    def vehicle_number(self, name: object) -> int:
        if self.week and str(name) not in self._vehicle_numbers:
            name = self.week.spelt(str(name))
        if str(name) not in self._vehicle_numbers:
            known = ", ".join(map(repr, self.vehicle_names[:5])) + ", ..." * (
                len(self.vehicles) > 5
            )
            raise InputError(f"there is no vehicle named {name!r}", remedy=f"there are {known}")
        return self._vehicle_numbers[str(name)]

    @cached_property
    def _vehicle_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.vehicle_names)}

    def travel(self, origins: Rows, targets: Rows) -> Floats:
        """The plain time from each origin to its target. The two arrays of rows broadcast."""
        if self.durations is not None:
            return self.durations[origins, targets]
        legs = self.sites.legs(origins, targets)
        return legs if self.speed is None else legs * 60 / self.speed

    def without_idle_reloads(self, route: Rows) -> Rows:
        """The route, less the reloads of trips that have lost all their stops."""
        is_stop = self.is_stop[route]
        route = route[is_stop | np.append(False, is_stop[:-1])] if len(route) else route
        return route if not len(route) or self.is_stop[route[-1]] else route[:-1]

    def time_text(self, time: float) -> str:
        return clock_text(time) if self.clock and time < math.inf else figure(time)
