"""From the arguments of a `Fleet` to an `Instance`. Whatever is unclear is an `InputError`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from numbers import Real
from typing import Any

import numpy as np

from wellworn.core.amounts import (
    LARGEST_AMOUNT,
    amount,
    by_row,
    is_blank,
    is_sequence,
    label,
    numbers,
    per_row,
)
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, Subject, concerning
from wellworn.core.named import Named
from wellworn.core.times.pace import STEADY, Pace
from wellworn.routing.fields.stops import AMOUNTS
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.order_book import OrderBook, with_orders
from wellworn.routing.model.sites import Name, Sites
from wellworn.routing.model.slowdowns import pace_of
from wellworn.routing.model.stops import Shipment, Stops
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.vehicles import NOWHERE, Break, Overtime, Vehicle, VehicleType
from wellworn.routing.model.visits import with_facts
from wellworn.routing.model.zones import checked_zones
from wellworn.tables.field import Type

MOST_STOPS = 50_000
MOST_VEHICLES = 100_000
"""Of one type."""
MOST_BREAKS = 10


def fleet_instance(
    sites: Sites,
    *,
    depot: Name | None,
    vehicles: Any,
    shared: Vehicle,
    closed: bool,
    shipments: Any,
    pinned: Any,
    done: Any,
    now: Any,
    durations: Any,
    speed: Any,
    slowdown: Any,
    clock: bool,
    zones: Any,
    orders: Any = None,
    visits: Any = None,
    broken_down: Any = None,
    **rules: Any,
) -> Instance:
    """`shared` has what vehicles take where they say nothing, and `rules` the stops' own."""
    times, main = DayTimes(), 0 if depot is None else int(sites.rows([depot])[0])
    durations = None if durations is None else times.lengths(durations, "durations")
    pace = pace_of(slowdown, times)
    if sites.minutes is not None and durations is None and speed is None:
        # One factor for all is part of the roads' times.
        factor, pace = (1, pace) if pace.edges else (pace.factors[0], STEADY)
        durations = _slowed(sites.minutes, factor)
    listed = _listed_vehicles(vehicles, replace(shared, start=sites.names[main]))
    book = None if orders is None else OrderBook.of(orders)
    loads = _shipments(() if shipments is None else shipments, sites if book is None else book)
    units = len(loads[0].amount) if loads else 0
    if book is not None:
        own = _order_rules(book, times, units, rules)
        units = own.units
    stops = _stops(sites, times, units, rules)
    types = []
    for row, vehicle in enumerate(listed):
        with concerning("vehicle", row):
            types.append(_vehicle_type(row, vehicle, sites, stops, times, closed, pace))
    depots = {row for kind in types for row in (kind.start, kind.end, kind.reload)} - {NOWHERE}
    if depot is not None:
        depots.add(main)
    if (count := len(sites) - len(depots)) > MOST_STOPS:
        raise InputError(f"{count:,} stops are more than a fleet's {MOST_STOPS:,}")
    counts = [_vehicle_count(vehicle, count, row) for row, vehicle in enumerate(listed)]
    if sum(counts) > MOST_VEHICLES * 10:
        raise InputError(f"{sum(counts):,} vehicles are more than {MOST_VEHICLES * 10:,} in all")
    instance = Instance(
        sites,
        stops,
        list(chain.from_iterable(map(repeat, types, counts))),
        sorted(depots),
        loads if book is None else (),
        now=None if now is None else times.moment(now, "now"),
        clock=bool(clock) or times.on_clock or sites.by_road,
        zones=checked_zones(zones, sites),
    )
    _clear_depots(instance, main, rules)
    if book is not None:
        instance = with_orders(instance, book, own, loads)
    _check_shipments(instance)
    if pinned is not None or done is not None:
        instance = assigned(
            instance, {} if pinned is None else pinned, {} if done is None else done
        )
    instance = with_facts(instance, visits, broken_down, times)
    instance = replace(instance, clock=instance.clock or times.on_clock)
    return _with_travel(instance, sites, durations, speed)


def _order_rules(
    book: OrderBook, times: DayTimes, units: int, of_sites: Mapping[str, Any]
) -> Stops:
    if len(book) > MOST_STOPS:
        raise InputError(f"{len(book):,} orders are more than a fleet's {MOST_STOPS:,}")
    for rule in ("demand", "pickup"):
        if of_sites[rule] is not None:
            raise InputError(f"with orders, a site has no {rule}", remedy="give it to an Order")
    return _stops(book, times, units, book.signed_rules())


def _stops(sites: Named, times: DayTimes, units: int, given: Mapping[str, Any]) -> Stops:
    """`units` is how many the shipments have, in case no stop has a demand or a pickup."""
    given = {rule: values for rule, values in given.items() if values is not None}
    fields: dict[str, Any] = {}
    for rule in given.keys() & {"demand", "pickup"}:
        first = next(iter(given[rule].values()), 0) if isinstance(given[rule], Mapping) else 0
        values = numbers(by_row(given[rule], sites, np.zeros_like(numbers(first, rule))), rule)
        blank = 0 if rule == "pickup" else None  # A blank demand is more likely a slip.
        fields[rule] = per_row(values, rule, sites, missing=blank, units=True)
        units = fields[rule].shape[1]
    for rule in ("demand", "pickup"):
        if fields.setdefault(rule, np.zeros((len(sites), units))).shape[1] != units:
            raise InputError("demand and pickup must have the same number of units")
    if "windows" in given:
        fields["windows"] = times.windows(given["windows"], sites)
    for rule, field in AMOUNTS.items():
        if rule in given:
            read = {Type.LENGTH: times.lengths, Type.MOMENT: times.moments}.get(field.type, numbers)
            values = read(by_row(given[rule], sites), rule)
            fields[rule] = per_row(values, field.noun, sites, missing=field.default)
    if "skills" in given:
        listed = by_row(given["skills"], sites)
        if isinstance(listed, str) or not isinstance(listed, Iterable):
            listed = []
        if len(listed := list(listed)) != len(sites):
            raise InputError(f"skills needs a list, or None, for each of the {len(sites)} rows")
        fields["skills"] = {row: own for row, cell in enumerate(listed) if (own := _skills(cell))}
    return replace(Stops.without_rules(len(sites)), **fields)


def _shipments(given: Any, sites: Named) -> list[Shipment]:
    shipments: list[Shipment] = []
    ends: set[int] = set()
    for shipment in given if isinstance(given, Iterable) else [given]:
        if not is_sequence(shipment) or len(shipment) != 3:
            raise InputError(f"a shipment is (origin, destination, amount), not {shipment!r}")
        origin, destination = sites.rows(shipment[:2]).tolist()
        load = numbers(shipment[2], "a shipment's amount").ravel()
        if not (len(load) and ((load >= 0) & (load <= LARGEST_AMOUNT)).all()):
            raise InputError(f"a shipment's amount must be 0 or more, not {shipment[2]!r}")
        for row in (origin, destination):
            if row in ends:
                raise InputError(
                    f"{sites.names[row]!r} is named twice in shipments",
                    remedy="a stop is visited once, so give each end of each shipment a row of "
                    "its own",
                )
            ends.add(row)
        shipments.append(Shipment(origin, destination, load))
    return shipments


def _listed_vehicles(vehicles: Any, shared: Vehicle) -> list[Vehicle]:
    """Each with what it leaves out taken from `shared`."""
    if not isinstance(vehicles, Iterable):
        vehicles = [vehicles if isinstance(vehicles, Vehicle) else Vehicle(count=vehicles)]
    listed = list(vehicles)
    if not listed or not all(isinstance(vehicle, Vehicle) for vehicle in listed):
        raise InputError(f"vehicles must be a count or a list of Vehicle, not {vehicles!r}")
    defaults = {
        field: getattr(shared, field) for field in ("capacity", "fixed_cost", "shift", "start")
    }
    return [
        replace(own, **{k: value for k, value in defaults.items() if getattr(own, k) is None})
        for own in listed
    ]


def _vehicle_type(
    index: int,
    vehicle: Vehicle,
    sites: Sites,
    stops: Stops,
    times: DayTimes,
    closed: bool,
    pace: Pace,
) -> VehicleType:
    def row(site: Name) -> int:
        return NOWHERE if site is False or site is None else int(sites.rows([site])[0])

    start = row(vehicle.start)
    reload = bool(vehicle.reload) if isinstance(vehicle.reload, np.bool_) else vehicle.reload
    end = start if vehicle.end is None and closed else row(vehicle.end)
    if reload is True and start == NOWHERE:
        raise InputError("a vehicle with no start must name the site where it reloads")
    earliest, latest = times.span(vehicle.hours, "a vehicle's hours")
    with concerning("vehicle", index, "breaks"):
        breaks = _breaks(vehicle.breaks, times, earliest, latest)
    shift, overtime = times.length(vehicle.shift, "shift", limit=True), None
    if not is_blank(vehicle.overtime) and min(latest, shift) < math.inf:
        overtime = Overtime(amount(vehicle.overtime, "overtime"), latest, shift)
        latest = shift = math.inf
    if end == NOWHERE and start != NOWHERE:  # The depot's day also ends an open route.
        latest = min(latest, stops.windows[start, 0, 1])
    if (max_stops := amount(vehicle.max_stops, "max_stops", limit=True)) % 1 > 0:
        raise InputError(f"max_stops must be a whole number, not {vehicle.max_stops!r}")
    with concerning("vehicle", index, "capacity"):
        capacity = _capacity(vehicle.capacity, stops.units)
    with concerning("vehicle", index, "slowdown"):
        pace = pace.combined(pace_of(vehicle.slowdown, times))
    return VehicleType(
        start=start,
        end=end,
        reload=start if reload is True else row(reload),
        name="" if is_blank(vehicle.name) else str(vehicle.name),
        is_unlimited=vehicle.count is None,
        capacity=capacity,
        skills=_skills(vehicle.skills),
        fixed_cost=0.0 if vehicle.fixed_cost is None else amount(vehicle.fixed_cost, "fixed_cost"),
        cost_per_distance=amount(vehicle.cost_per_distance, "cost_per_distance"),
        cost_per_hour=amount(vehicle.cost_per_hour, "cost_per_hour"),
        earliest=earliest,
        latest_end=latest,
        shift=shift,
        overtime=overtime,
        breaks=breaks,
        max_stops=max_stops,
        max_distance=amount(vehicle.max_distance, "max_distance", limit=True),
        pace=pace,
        required=_is_required(vehicle, index),
    )


def _is_required(vehicle: Vehicle, row: int) -> bool:
    about = Subject("vehicle", row, "required")
    if is_blank(vehicle.required):
        return False
    if vehicle.required not in (True, False):
        raise InputError(f"required is True or False, not {vehicle.required!r}", about=about)
    if vehicle.required and vehicle.count is None:
        raise InputError("required vehicles need a count", remedy="say how many", about=about)
    return bool(vehicle.required)


def _vehicle_count(vehicle: Vehicle, stops: int, row: int) -> int:
    count: Any = max(stops, 1) if vehicle.count is None else vehicle.count
    if not (isinstance(count, Real) and 1 <= float(count) <= MOST_VEHICLES and count % 1 == 0):
        cause = f"a count of vehicles must be from 1 to {MOST_VEHICLES:,}, not {count!r}"
        raise InputError(cause, about=Subject("vehicle", row, "count"))
    return int(float(count))


def _check_shipments(instance: Instance) -> None:
    stops, names = instance.stops, instance.sites.names
    for origin, destination, load in instance.shipments:
        if len(load) != stops.units:
            raise InputError(f"the shipment from {names[origin]!r} needs {stops.units} amounts")
        for row in {origin, destination}.intersection(instance.depots):
            raise InputError(
                f"a shipment cannot begin or end at the depot {names[row]!r}",
                remedy="use demand or pickup, or add a stop at the same place",
            )


def _clear_depots(instance: Instance, main: int, given: Mapping[str, Any]) -> None:
    """A depot has no order of its own, and takes no share of a value that is given for all."""
    stops, names = instance.stops, instance.sites.names
    for row in instance.depots:
        for rule in ("demand", "pickup", "service"):
            if not (isinstance(given[rule], Mapping) or np.ndim(given[rule])):
                getattr(stops, rule)[row] = 0
        if row != main and (stops.demand[row].any() or stops.pickup[row].any()):
            raise InputError(
                f"{names[row]!r} has a load of its own, but vehicles start, end or reload there, "
                "so it is no stop",
                remedy="give the stop another row",
                about=Subject("stop", row, "demand"),
            )
        if (stops.windows[row] != stops.windows[row, 0]).any():
            raise InputError(
                f"the depot {names[row]!r} can have only one window",
                about=Subject("stop", row, "window"),
            )
        stops.demand[row] = stops.pickup[row] = stops.release[row] = 0
        stops.late[row] = math.inf


def assigned(instance: Instance, pinned: Any, done: Any) -> Instance:
    """With the stops that must have a certain vehicle, and those that have had their visit."""
    if not (isinstance(pinned, Mapping) and isinstance(done, Mapping)):
        raise InputError("pinned is {stop: vehicle}, and done is {vehicle: [stops]}")
    sites, number = instance.sites, instance.vehicle_number
    pinned = {stop: vehicle for stop, vehicle in pinned.items() if not is_blank(vehicle)}
    visits = {}
    for vehicle, names in done.items():
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise InputError(f"done needs a list of stops for {vehicle!r}, not {names!r}")
        rows, own = sites.rows(names), number(vehicle)
        if len(stops := np.flatnonzero(instance.is_stop[rows])):
            visits[own] = rows[stops[0] : stops[-1] + 2]  # A depot at the end says that it is back.
            if visits[own][-1] == instance.vehicles[own].reload:
                raise InputError(
                    f"done ends at the depot where {vehicle!r} reloads",
                    remedy="add the first stop of its next trip, or leave the depot out",
                )
            _check_reloads(instance, own, visits[own][:-1].tolist())
    return replace(instance.with_pins(pinned), done=visits)


def _check_reloads(instance: Instance, vehicle: int, done: list[int]) -> None:
    """The engine has a place for a depot between two stops only where the vehicle reloads."""
    for before, row in pairwise(done):
        if instance.is_stop[row]:
            continue
        who, depot = instance.vehicle_names[vehicle], instance.sites.names[row]
        if row != instance.vehicles[vehicle].reload:
            raise InputError(
                f"the list of what is done has {who} call at {depot!r}, where it may not reload"
            )
        if row == before:
            raise InputError(f"the list of what is done has {who} call at {depot!r} twice in a row")


def _slowed(minutes: Floats, factor: float) -> Floats:
    from wellworn.routing.travel.roads.network import in_thousandths

    return minutes if factor == 1 else in_thousandths(minutes * factor)


def _with_travel(
    instance: Instance, sites: Sites, durations: Floats | None, speed: Any
) -> Instance:
    """`durations` are between `sites`, which may have several orders each, or none."""
    if durations is not None and speed is not None:
        raise InputError("give durations or a speed, not both")
    if speed is not None:
        if (value := numbers(speed, "speed")).ndim or not 0 < value < math.inf:
            raise InputError(f"speed must be one number above 0, not {speed!r}")
        instance = replace(instance, speed=float(value), clock=True)
    elif durations is not None:
        if (shape := durations.shape) != (len(sites), len(sites)):
            raise InputError(f"durations must be {len(sites)} by {len(sites)}, not {shape}")
        np.fill_diagonal(durations, 0)
        if instance.orders:
            rows = sites.rows(instance.site_names)
            durations = durations[np.ix_(rows, rows)]
        instance = replace(instance, durations=durations)
    elif instance.clock or (
        sites.matrix is None and sites.metric == "great-circle" and instance.is_timed
    ):
        raise InputError(
            "times need a speed, in distance an hour, or a matrix of durations in minutes, or roads"
        )
    matrix: Floats | None = instance.durations
    if matrix is None and instance.is_timed:
        matrix = instance.sites.matrix
    if matrix is not None and not matrix.min() >= 0:
        origin, target = (instance.site_names[row] for row in np.argwhere(~(matrix >= 0))[0])
        raise InputError(f"the time from {origin!r} to {target!r} is missing or negative")
    return instance


def _capacity(given: Any, units: int) -> tuple[float, ...]:
    capacity = numbers([math.inf] * units if given is None else given, "capacity").ravel()
    if len(capacity) != units:
        raise InputError(
            f"capacity has {len(capacity)} numbers and a stop's demand has {units}",
            remedy="give one of each for every unit, and several types of vehicle as a list of "
            "Vehicle",
        )
    if not (capacity >= 0).all():
        raise InputError(f"a capacity must be 0 or more, not {given}")
    return tuple(np.where(capacity > LARGEST_AMOUNT, math.inf, capacity).tolist())


def _skills(given: Any) -> frozenset[str]:
    """One name, several, or none."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return frozenset(map(label, given if several else [given])) - {""}


def _breaks(given: Any, times: DayTimes, earliest: float, latest: float) -> tuple[Break, ...]:
    breaks = sorted(_listed_breaks(() if given is None else given, times))
    if len(breaks) > MOST_BREAKS:
        raise InputError(f"a vehicle has {len(breaks)} breaks, and the limit is {MOST_BREAKS}")
    for pause in breaks:
        start = max(earliest, pause.earliest)
        earliest = start + pause.length
        if start > pause.latest or earliest > latest:
            raise InputError("a vehicle's breaks must fit into its hours, one after the other")
    return tuple(breaks)


def _listed_breaks(given: Sequence[Any], times: DayTimes) -> Iterator[Break]:
    for pause in given if is_sequence(given) else [given]:
        if is_sequence(pause) and len(pause) == 3:
            pause = pause[:2], pause[2]
        is_pair = is_sequence(pause) and len(pause) == 2
        if not (is_pair and (is_sequence(pause[0]) or isinstance(pause[0], str))):
            raise InputError(
                f"breaks is a list, and each is ((earliest, latest), length), not {pause!r}"
            )
        window = times.span(pause[0], "a break's window")
        yield Break(*window, times.length(pause[1], "a break's length"))
