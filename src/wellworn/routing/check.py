"""The checker: a plan's schedule, cost and broken rules, in the user's own numbers.

It shares no code with the engines, so a fault in a search cannot yield a wrong plan.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError
from wellworn.plans.violation import Violation
from wellworn.routing.calls import TOLERANCE, Call
from wellworn.routing.loads import loads_along, trips_along
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import (
    IDLE,
    Evaluation,
    Plan,
    Route,
    TakenBreak,
    Timetable,
    padded,
)
from wellworn.routing.model.progress import Progress
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import FIRST_STOP, NOWHERE, VehicleType
from wellworn.routing.timetable import (
    best_timetable,
    joined,
    onward_timetable,
    placed,
)
from wellworn.routing.waiting import with_usual_times

Rule: TypeAlias = Literal[
    "unassigned",
    "repeated",
    "vehicles",
    "driver",
    "required",
    "forbidden",
    "capacity",
    "window",
    "hours",
    "shift",
    "break",
    "skills",
    "day",
    "pinned",
    "done",
    "on board",
    "not loaded",
    "shipment",
    "reload",
    "max_stops",
    "max_distance",
]
ROUTES_KEPT = 4
"""For each vehicle. A solve weighs the old plan, the cheapest, the corrected and the steady one."""


def check(instance: Instance, plan: Plan) -> Evaluation:
    plan = padded(plan, instance.progress)
    driven = [
        _driven(instance, vehicle, rows)
        for vehicle, rows in enumerate(plan[: len(instance.vehicles)])
        if len(rows) or vehicle in instance.progress or not instance.is_fleet
    ]
    visits = np.bincount(np.concatenate([IDLE, *plan]), minlength=len(instance))
    not_once = ((visits != 1) & instance.is_stop).nonzero()[0].tolist()
    unassigned = [row for row in not_once if not visits[row]]
    violations = [
        *_coverage(instance, plan, [row for row in not_once if visits[row]], unassigned),
        *_assignments(instance, plan),
        *(violation for drive in driven for violation in drive.violations),
    ]
    routes = [drive.route for drive in driven]
    prizes = [prize for row in unassigned if (prize := instance.stops.prize[row]) < math.inf]
    cost = _sum([route.cost for route in routes] + prizes)
    unavoidable = [violation for drive in driven for violation in drive.unavoidable]
    return Evaluation(routes, np.array(unassigned, np.intp), violations, cost, unavoidable)


class _Driven(NamedTuple):
    route: Route
    violations: list[Violation]
    unavoidable: list[Violation]


def _driven(instance: Instance, vehicle: int, rows: Rows) -> _Driven:
    """Plans that are checked in turn mostly share their routes, so the latest are kept."""
    latest, key = instance.last_driven.get(vehicle, {}), tuple(rows.tolist())
    if key not in latest:
        drive = Drive(instance, vehicle, rows)
        driven = _Driven(drive.route, [*drive.violations()], drive.unavoidable)
        latest = dict([*latest.items(), (key, driven)][-ROUTES_KEPT:])
        instance.last_driven[vehicle] = latest
    return cast(_Driven, latest[key])


def path(vehicle: VehicleType, rows: Rows) -> Rows:
    """All the visits of a route, with its start and its end."""
    if vehicle.start == vehicle.end and not len(rows):
        return np.array([vehicle.start], np.int32)
    last = rows[: len(rows) > 1] if vehicle.end == FIRST_STOP else [vehicle.end]
    whole = np.concatenate(([vehicle.start], rows, last), dtype=np.int32)
    return whole[int(vehicle.start == NOWHERE) : len(whole) - (vehicle.end == NOWHERE)]


def windows_and_service(instance: Instance, kind: VehicleType, rows: Rows) -> tuple[Floats, Floats]:
    """Each row's windows and service time in this route.

    A visit that begins in time is in time for all its orders, and takes its site's service once.
    """
    windows, service = instance.stops.windows.take(rows, 0), instance.stops.service[rows]
    if instance.orders:
        if (service > instance.orders.site_service[rows]).any():
            is_sound = windows[..., 0] <= windows[..., 1]
            windows[..., 1] += is_sound * _time_into_visit(instance, kind, rows)[:, None]
        service -= instance.orders.saved_service(rows)
    if kind.service_factor != 1:
        service[instance.is_stop[rows]] *= kind.service_factor
    return windows, service


def calls_along(
    instance: Instance,
    kind: VehicleType,
    rows: Rows,
    travel: Floats,
    windows: Floats,
    service: Floats,
) -> list[Call]:
    """A route's rows as the timetable takes them."""
    columns = travel, windows, instance.stops.late[rows], service
    cutoffs = _cutoffs(instance, kind, rows).tolist() if instance.orders else [math.inf] * len(rows)
    return list(zip(*(column.tolist() for column in columns), cutoffs, strict=True))


def _cutoffs(instance: Instance, kind: VehicleType, rows: Rows) -> Floats:
    assert instance.orders
    cutoffs = instance.orders.cutoff[rows]
    return (
        cutoffs + _time_into_visit(instance, kind, rows) if np.isfinite(cutoffs).any() else cutoffs
    )


def _time_into_visit(instance: Instance, kind: VehicleType, rows: Rows) -> Floats:
    """The service of the orders before each row in its visit. One that is done counts for none."""
    assert instance.orders
    service = instance.stops.service[rows] - instance.orders.site_service[rows]
    if not instance.progress:  # Otherwise the rows are only those that are ahead.
        service[[row in instance.done_rows for row in rows.tolist()]] = 0
    before = (np.cumsum(service) - service) * kind.service_factor
    return before - np.maximum.accumulate(np.where(instance.orders.continues(rows), 0, before))


def _coverage(
    instance: Instance, plan: Plan, repeated: list[int], unassigned: list[int]
) -> Iterator[Violation]:
    names = instance.sites.names
    for row in repeated:
        message = f"the plan visits {names[row]!r} more than once"
        yield Violation("repeated", message, stop=names[row])
    for row in unassigned:
        if instance.stops.prize[row] == math.inf:
            yield Violation("unassigned", f"the plan leaves out {names[row]!r}", stop=names[row])
    there = len(instance.vehicles)
    if extra := [vehicle for vehicle in range(there, len(plan)) if len(plan[vehicle])]:
        message = f"the plan needs {extra[-1] + 1} vehicles, and there are {there}"
        yield Violation("vehicles", message, amount=extra[-1] + 1 - there)


def _assignments(instance: Instance, plan: Plan) -> Iterator[Violation]:
    """The rules on which vehicle serves a stop."""
    names = instance.sites.names
    for vehicle, done in instance.done.items():
        if vehicle >= len(plan) or not np.array_equal(plan[vehicle][: len(done)], done):
            name = instance.vehicle_names[vehicle]
            begun = np.append([instance.vehicles[vehicle].start], done)[instance.is_fleet :]
            who = name if instance.is_fleet else "the plan"
            message = f"{who} must begin with {instance.sites.named(begun)}"
            yield Violation("done", message, name)
    for vehicle in instance.at_home(plan):
        name = instance.vehicle_names[vehicle]
        yield Violation("required", f"{name} is required, and stays at home", name)
    for vehicle, rows in enumerate(plan if instance.progress or instance.finished else ()):
        yield from _goings_on(instance, vehicle, rows)
    if not (instance.pinned or instance.shipments or instance.stops.skills):
        return
    places = {
        row: (vehicle, position)
        for vehicle, rows in enumerate(plan[: len(instance.vehicles)])
        for position, row in enumerate(rows.tolist())
    }

    def violation(rule: Rule, row: int, cause: str) -> Violation:
        name = instance.vehicle_names[places[row][0]]
        return Violation(rule, f"{name} serves {names[row]!r}, {cause}", name, names[row])

    for row, vehicle in instance.pinned.items():
        if row in places and places[row][0] != vehicle:
            rule: Rule = "on board" if row in instance.on_board else "pinned"
            where = "on board of" if row in instance.on_board else "pinned to"
            yield violation(rule, row, f"which is {where} {instance.vehicle_names[vehicle]}")
    for row, skills in instance.stops.skills.items():
        if row in places and (lacking := skills - instance.vehicles[places[row][0]].skills):
            yield violation("skills", row, f"which needs {', '.join(sorted(lacking))}")
    for origin, destination, _ in instance.shipments:
        first, second = places.get(origin), places.get(destination)
        has_goods = first and second and first[0] == second[0] and first < second
        if second and (not has_goods or destination in instance.lost):
            yield violation("shipment", destination, f"without the goods from {names[origin]!r}")
        elif first and not second and _is_owed(instance, destination):
            yield violation("shipment", origin, f"and never delivers to {names[destination]!r}")


def _is_owed(instance: Instance, destination: int) -> bool:
    """Whether collected goods must go there, although no other rule says so."""
    return instance.stops.prize[destination] < math.inf and destination not in instance.lost


def _goings_on(instance: Instance, vehicle: int, rows: Rows) -> Iterator[Violation]:
    """A vehicle goes on only if it can, and to a depot that it is bound for before all else."""
    rest, progress = rows[len(instance.done.get(vehicle, ())) :], instance.progress.get(vehicle)
    if not len(rest) or vehicle >= len(instance.vehicles):
        return
    name, end = instance.vehicle_names[vehicle], instance.vehicles[vehicle].end
    stop = instance.sites.names[rest[0]]
    if why := instance.finished.get(vehicle):
        yield Violation("done", f"{name} {why}, and cannot go on to {stop!r}", name, stop)
    elif progress and progress.bound_for == end != rest[0]:
        home = instance.sites.names[end]
        yield Violation("done", f"{name} must call at {home!r} before {stop!r}", name, stop)


class Drive:
    """One vehicle's route, with the rules that concern it alone."""

    def __init__(self, instance: Instance, vehicle: int, rows: Rows) -> None:
        instance = instance.for_vehicle(vehicle)
        self.instance, self.vehicle, self.rows = instance, vehicle, rows
        self.kind = kind = instance.vehicles[vehicle]
        self.visits = visits = path(kind, rows)
        self.progress = progress = instance.progress.get(vehicle)
        if progress and not len(rows):  # It has left, so it must come back.
            home = IDLE if kind.end == NOWHERE else [kind.end]
            self.visits = visits = np.concatenate((progress.visits[:1], home), dtype=np.int32)
        outward = visits[: len(visits) - (kind.end != NOWHERE)]  # A return is no reload.
        if progress and not np.array_equal(outward[: len(progress.visits)], progress.visits):
            self.progress = progress = None
        self.made = len(progress.visits) if progress else 0
        """The number of visits that are behind it."""
        self.unavoidable: list[Violation] = []
        self.reloads = (~instance.is_stop.take(rows)).nonzero()[0] + (kind.start != NOWHERE)
        self.trips = trips_along(instance, visits, kind.end != NOWHERE)
        legs = np.concatenate(([0], instance.sites.legs(visits[:-1], visits[1:])))
        self.is_forbidden = np.isinf(legs)
        timetable = self._timetable() if instance.has_timetable else None
        distance = _sum(legs.data)
        cost = kind.fixed_cost + (kind.cost_per_distance and kind.cost_per_distance * distance)
        if timetable:
            cost += self._time_cost(timetable)
        loads = loads_along(instance, vehicle, visits, progress, self.trips)
        self.route = Route(vehicle, visits, legs, loads, timetable, distance, cost)

    def violations(self) -> Iterator[Violation]:
        route, kind, names = self.route, self.kind, self.instance.sites.names
        for leg in self.is_forbidden.nonzero()[0].tolist():
            origin, target = self.visits[leg - 1 : leg + 1]
            cause = f"goes from {names[origin]!r} to {names[target]!r}, which is forbidden"
            yield self._violation("forbidden", cause, target)
        for row in self.visits[self.reloads].tolist():
            if row != kind.reload:
                cause = f"visits {names[row]!r} more than once, and may not reload there"
                yield self._violation("reload", cause, row)
        yield from self._wrong_days()
        yield from self._overloads()
        if (
            kind.max_stops < len(self.rows)
            and (stops := self.instance.visit_count(self.rows)) > kind.max_stops
        ):
            cause = f"makes {stops} stops, and may make {kind.max_stops:.0f}"
            yield self._violation("max_stops", cause, None, stops - kind.max_stops)
        if math.inf > route.distance > kind.max_distance * TOLERANCE:
            cause = f"goes {route.distance:.12g}, and may go {kind.max_distance:.12g}"
            yield self._violation("max_distance", cause, None, route.distance - kind.max_distance)
        if route.timetable and self.instance.is_timed:
            overruns = list(self._overruns(route.timetable))
            if self._has_no_choice():
                self.unavoidable += overruns
            else:
                yield from overruns
        if self.progress:
            yield from self._missing_goods(self.progress)

    def _wrong_days(self) -> Iterator[Violation]:
        instance, week = self.instance, self.instance.week
        begun = len(instance.done.get(self.vehicle, ())) if self.progress else 0
        for row in self.rows[begun:].tolist() if week else ():
            if week and instance.is_stop[row] and (why := week.obstacle(row, self.vehicle)):
                rule: Rule = "pinned" if week.allowed[row, week.day_of[self.vehicle]] else "day"
                yield self._violation(
                    rule, f"serves {instance.sites.names[row]!r}, which {why}", row
                )

    def _has_no_choice(self) -> bool:
        """Whether the route is only what has happened, or is locked, and then the way home."""
        instance, vehicle = self.instance, self.vehicle
        is_given = vehicle in instance.locked or (self.progress and instance.now is not None)
        return bool(is_given) and len(self.rows) == len(instance.done.get(vehicle, ()))

    def _overloads(self) -> Iterator[Violation]:
        instance, titles = self.instance, self.instance.sites.load_titles
        for unit, held in enumerate(self.kind.capacity):
            loads = self.route.loads[:, unit]
            if orders := instance.orders:  # A visit unloads before it loads.
                loads = loads.copy()
                loads[1:-1][orders.continues(self.visits)[2:]] = 0
            if (load := float(loads.max())) <= held * TOLERANCE:
                continue
            is_new = loads > held * TOLERANCE
            if self.progress and instance.now is not None:
                is_new &= loads > self._carried(self.progress)[:, unit] * TOLERANCE
            load = float(loads[is_new].max()) if is_new.any() else load
            name = f" of {titles[unit]}" if unit < len(titles) and titles[unit] else ""
            name = name or f" of unit {unit + 1}" * (instance.stops.units > 1)
            cause = f"carries {load:.12g}{name} and holds {held:.12g}"
            row = self.visits[(loads == load).argmax()]
            violation = self._violation("capacity", cause, row, load - held)
            if is_new.any():
                yield violation
            else:
                self.unavoidable.append(violation)

    def _carried(self, progress: Progress) -> Floats:
        """The loads that it has had, and then to the end of its trip the one that it has now."""
        trips = trips_along(self.instance, progress.visits, False)
        past = loads_along(self.instance, self.vehicle, progress.visits, progress, trips)
        carried = np.zeros_like(self.route.loads)
        carried[: dict(self.trips)[progress.trip]] = past[-1]
        carried[: self.made] = past
        return carried

    def _missing_goods(self, progress: Progress) -> Iterator[Violation]:
        instance = self.instance
        for row in self.visits[self.made : dict(self.trips)[progress.trip]].tolist():
            if instance.is_stop[row] and instance.is_unloaded(row, progress):
                cause = f"has left without the goods for {instance.sites.names[row]!r}"
                yield self._violation("not loaded", cause, row)

    def _timetable(self) -> Timetable:
        instance, visits, made = self.instance, self.visits, self.made
        travel = np.concatenate(([0], instance.travel(visits[:-1], visits[1:])))
        self.is_forbidden |= np.isinf(travel)
        travel[self.is_forbidden] = 0
        ahead, release = visits[made:], instance.stops.release
        windows, service = windows_and_service(instance, self.kind, ahead)
        for first, last in self.trips:
            if first >= made:
                opens = windows[first - made, :, 0]
                np.maximum(opens, release[visits[first:last]].max(), out=opens)
        if self.kind.end != NOWHERE:
            service[-1:] = 0  # A depot's service is the loading.
        calls = calls_along(instance, self.kind, ahead, travel[made:], windows, service)
        if not (usual := instance.usual_times):
            return self._timed(calls)
        spans = usual.windows(instance.site_names[row] for row in ahead.tolist())
        is_plain = ~instance.is_stop[ahead]
        if instance.orders:
            is_plain |= instance.orders.continues(visits)[made:]
        if self.progress and self.progress.arrived is not None:
            is_plain[:1] = True
        spans[is_plain] = -math.inf, math.inf
        longest = usual.longest_wait
        return with_usual_times(calls, spans.tolist(), longest, self._timed, self._is_no_worse)

    def _timed(self, calls: list[Call]) -> Timetable:
        if self.progress:
            return self._resumed(self.progress, list(calls))
        timetable = best_timetable(calls, self.kind)
        if rested := [TakenBreak(-1, *own) for own in self.instance.rested.get(self.vehicle, ())]:
            return timetable._replace(breaks=[*rested, *timetable.breaks])
        return timetable

    def _is_no_worse(self, timetable: Timetable, other: Timetable) -> bool:
        if self._time_cost(timetable) > self._time_cost(other) * TOLERANCE:
            return False
        return not (self.instance.is_timed and any(self._overruns(timetable)))

    def _time_cost(self, timetable: Timetable) -> float:
        pay = self.kind.time_cost(timetable.starts[0], timetable.departures[-1])
        return timetable.lateness_cost + pay

    def _resumed(self, progress: Progress, calls: list[Call]) -> Timetable:
        """The times so far, and then the best for the rest."""
        past, made = progress.timetable, self.made
        is_there = progress.arrived is not None and progress.bound_for in self.visits[made:][:1]
        if is_there:
            calls[0] = 0, *calls[0][1:]
        rest = onward_timetable(calls, self.kind, past.starts[0], progress.free)
        arrivals, starts, departures = joined(past, made, rest)
        breaks = [own._replace(after=max(own.after, is_there) + made - 1) for own in rest.breaks]
        if progress.arrived is not None and is_there:
            arrivals[made] = progress.arrived
            if len(calls) == 1 and self.kind.end != NOWHERE:
                starts[made] = departures[made] = progress.arrived
            breaks = [*placed([own[1:] for own in past.breaks], arrivals[: made + 1]), *breaks]
        else:
            breaks = [*past.breaks, *breaks]
        return Timetable(arrivals, starts, departures, breaks, rest.lateness_cost)

    def _overruns(self, timetable: Timetable) -> Iterator[Violation]:
        stops, kind, text = self.instance.stops, self.kind, self.instance.time_text
        starts, ahead = np.array(timetable.starts[self.made :]), self.visits[self.made :]
        windows, _ = windows_and_service(self.instance, kind, ahead)
        is_open = windows[..., 0] <= starts[:, None] * TOLERANCE
        closings = windows[..., 1].max(axis=1, where=is_open, initial=0)
        closings[stops.late[ahead] < math.inf] = math.inf
        if self.instance.orders:
            closings = np.minimum(closings, _cutoffs(self.instance, kind, ahead))
        for visit in (starts > closings * TOLERANCE).nonzero()[0].tolist():
            row, start, closing = ahead[visit], starts[visit], closings[visit]
            name = self.instance.sites.names[row]
            cause = f"reaches {name!r} at {text(start)}, after {text(closing)}"
            given = (self.instance.given or self.instance).for_vehicle(self.vehicle)
            if (given.stops.windows[row] != stops.windows[row]).any():
                cause += ", which is too late to promise its window"
            yield self._violation("window", cause, row, start - closing)
        breaks = timetable.breaks[len(timetable.breaks) - len(kind.breaks) :]
        for (_, latest, _), (_, start, _) in zip(kind.breaks, breaks, strict=True):
            if start > latest * TOLERANCE:
                cause = f"begins a break at {text(start)}, after {text(latest)}"
                yield self._violation("break", cause, None, start - latest)
        first, last = timetable.starts[0], timetable.departures[-1]
        end = max([last, *(start + length for _, start, length in breaks)])
        if end > kind.latest_end * TOLERANCE:
            cause = f"ends at {text(end)}, and its day ends at {text(kind.latest_end)}"
            yield self._violation("hours", cause, None, end - kind.latest_end)
        if last > (first + kind.shift) * TOLERANCE:
            cause = f"is out for {text(last - first)}, and its shift is {text(kind.shift)}"
            yield self._violation("shift", cause, None, last - first - kind.shift)

    def _violation(
        self, rule: Rule, cause: str, row: int | None, amount: float | None = None
    ) -> Violation:
        instance, name = self.instance, self.instance.vehicle_names[self.vehicle]
        return Violation(
            rule,
            f"{name if instance.is_fleet else 'the plan'} {cause}",
            name,
            None if row is None else instance.sites.names[row],
            None if amount is None else float(amount),
        )


def _sum(costs: Iterable[float]) -> float:
    """Correctly rounded, so that routes with the same legs cost the same."""
    try:
        return math.fsum(costs)
    except OverflowError:
        raise InputError(
            "the costs are too large to add up", remedy="write inf for 'never'"
        ) from None
