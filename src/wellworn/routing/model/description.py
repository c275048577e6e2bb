"""An instance as the arrays that the memory stores, and the arguments that state it again.

Everything is in the order of the keys. A rule that is not in use has no array, so a problem keeps
its digest when a release adds rules. With orders, only the geometry and the durations are by site,
and the rest is in the order of the orders' names.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from wellworn.core.problem import Array, Arrays
from wellworn.core.times.pace import STEADY, Pace
from wellworn.routing.fields.stops import AMOUNTS
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.orders import Orders
from wellworn.routing.model.progress import TIMES, Fact
from wellworn.routing.model.sites import Name, Sites
from wellworn.routing.model.stored_week import week_arrays
from wellworn.routing.model.vehicles import NOWHERE, Vehicle, VehicleType, vehicle_names
from wellworn.routing.model.visits import Visit

OPTIONAL_RULES = {"pickup": 0} | {k: one.default for k, one in AMOUNTS.items() if k != "service"}
"""Those that have an array only where some stop departs from this default."""
NO_TIME = -1
LIMITS = (
    "cost_per_distance",
    "cost_per_hour",
    "earliest",
    "latest_end",
    "max_stops",
    "max_distance",
)


def fleet_arrays(instance: Instance, depot: int, closed: bool) -> dict[str, Array]:
    """A fleet's rules as arrays to store. Vehicles start at the row `depot` by default."""
    sites, stops, order = instance.sites, instance.stops, instance.sites.by_name
    key_of_row = np.append(sites.key_of_row, np.int32(NOWHERE))
    counts = [len(list(group)) for _, group in groupby(instance.vehicles)]
    types, windows, orders = instance.types, stops.windows[order], instance.orders
    arrays = {
        "rules": np.array([key_of_row[depot], closed, instance.speed or 0], float),
        "vehicles": np.array(
            [[n, k.fixed_cost, k.shift, *k.capacity] for n, k in zip(counts, types, strict=True)]
        ),
        "demand": stops.demand[order],
        "windows": windows[:, 0] if windows.shape[1] == 1 else windows,
        "service": stops.service[order],
        **instance.places.geometry(),
    }
    if instance.durations is not None:
        rows = orders.first_rows[orders.places.by_name] if orders else order
        arrays["durations"] = instance.durations[np.ix_(rows, rows)]
    if orders:
        arrays["order sites"] = orders.places.key_of_row[orders.place_of[order]]
        arrays["site rules"] = np.column_stack((orders.site_service, orders.cutoff))[order]
    for rule, default in OPTIONAL_RULES.items():
        if (getattr(stops, rule) != default).any():
            arrays[rule] = getattr(stops, rule)[order]

    def limits(kind: VehicleType) -> list[float]:
        return [
            *key_of_row[[kind.start, kind.end, kind.reload]],
            *(getattr(kind, f) for f in LIMITS),
        ]

    usual = VehicleType(start=depot, end=depot if closed else NOWHERE)
    usual = usual if closed else replace(usual, latest_end=stops.windows[depot, 0, 1])
    tables = {
        "limits": []
        if all(limits(k) == limits(usual) for k in types)
        else list(map(limits, types)),
        "breaks": [(type, *pause) for type, kind in enumerate(types) for pause in kind.breaks],
        "overtime": [(type, *kind.overtime) for type, kind in enumerate(types) if kind.overtime],
        "paces": [
            (type, *spell)
            for type, kind in enumerate(types)
            if kind.pace != STEADY
            for spell in kind.pace.spells
        ],
        "service factors": [kind.service_factor for kind in types]
        * any(kind.service_factor != 1 for kind in types),
        "required": [type for type, kind in enumerate(types) if kind.required],
        "shipments": sorted((*key_of_row[[a, b]], *load) for a, b, load in instance.shipments),
        "pinned": sorted((key_of_row[row], vehicle) for row, vehicle in instance.pinned.items()),
        "done": [(v, key) for v in sorted(instance.done) for key in key_of_row[instance.done[v]]],
        "now": [] if instance.now is None else [instance.now],
        "visits": [_stored(fact, key_of_row) for fact in instance.facts],
        "loaded": [
            (visit, key_of_row[row])
            for visit, own in enumerate(instance.facts)
            for row in own.loaded or ()
        ],
        "cancelled": [
            (visit, *own.amounts)
            for visit, fact in enumerate(instance.facts)
            for own in fact.cancelled
        ],
        "broken down": sorted(instance.broken_down.items()),
        "locked": [
            (v, key) for v in sorted(instance.locked) for key in key_of_row[instance.locked[v]]
        ],
    }
    arrays |= {name: np.array(rows, float) for name, rows in tables.items() if rows}
    if skills := sorted(frozenset().union(*stops.skills.values())):
        owners = [stops.skills.get(row, ()) for row in order.tolist()] + [k.skills for k in types]
        arrays["skills"] = np.array([[skill in own for skill in skills] for own in owners])
    return arrays | week_arrays(instance)


def _stored(fact: Fact, key_of_row: Array) -> list[float]:
    times = (NO_TIME if time is None else time for time in fact[2:6])
    return [fact.vehicle, key_of_row[fact.row], fact.failed, fact.loaded is not None, *times]


def stored_orders(places: Sites, arrays: Arrays) -> tuple[Orders, Arrays]:
    """The sites of a stored day's orders, and its arrays as those of a day of stops.

    A window that closes before it opens is turned round, as no stop may be given one.
    """
    orders = Orders(places, rows := arrays["order sites"], *arrays["site rules"].T)
    arrays = {**arrays, "windows": np.sort(arrays["windows"])}
    if "durations" not in arrays:
        return orders, arrays
    return orders, {**arrays, "durations": arrays["durations"][np.ix_(rows, rows)]}


def with_service_factors(instance: Instance, factors: Array) -> Instance:
    """A restored day with each type's stored `service_factor`, which no argument states."""
    pairs = zip(instance.types, factors.tolist(), strict=True)
    types = {kind: replace(kind, service_factor=factor) for kind, factor in pairs}
    return replace(instance, vehicles=[types[kind] for kind in instance.vehicles])


def fleet_arguments(
    keys: Sequence[str], arrays: Arrays, type_names: Array | None, names: Sequence[str] = ()
) -> dict[str, Any]:
    """A fleet's arguments from its stored arrays, with times and skills as plain numbers.

    "locked" is for `revised`. `names` are the vehicles', if they do not follow from their types'.
    """

    def rows(name: str) -> list[Any]:
        return arrays[name].tolist() if name in arrays else []

    def site(key: float) -> Name:
        return False if key == NOWHERE else keys[int(key)]

    depot, closed, speed = arrays["rules"].tolist()
    skills = [list(map(str, np.flatnonzero(own))) for own in rows("skills")]
    vehicles = []
    for type, (count, fixed_cost, shift, *capacity) in enumerate(rows("vehicles")):
        vehicle = Vehicle(
            name="" if type_names is None else str(type_names[type]),
            count=int(count),
            fixed_cost=fixed_cost,
            shift=shift if shift < math.inf else None,
            capacity=capacity or None,
            breaks=[pause for own, *pause in rows("breaks") if own == type],
            skills=skills[len(keys) + type] if skills else (),
            required=type in rows("required"),
        )
        if "limits" in arrays:
            start, end, reload, *values = arrays["limits"][type].tolist()
            given: dict[str, Any] = dict(zip(LIMITS, values, strict=True))
            given["hours"] = given.pop("earliest"), given.pop("latest_end")
            vehicle = replace(
                vehicle, start=site(start), end=site(end), reload=site(reload), **given
            )
        for _, price, end, shift in (own for own in rows("overtime") if own[0] == type):
            hours = vehicle.hours[0] if vehicle.hours else 0, end
            vehicle = replace(vehicle, overtime=price, hours=hours, shift=shift)
        if spells := [(start, factor) for own, start, factor in rows("paces") if own == type]:
            vehicle = replace(vehicle, slowdown=Pace.of(spells))
        vehicles.append(vehicle)
    kinds = [(VehicleType(start=0, end=0, name=own.name), own.count or 0) for own in vehicles]
    names = names or vehicle_names([kind for kind, count in kinds for _ in range(count)])

    def routes(name: str) -> dict[str, list[Name]]:
        groups = groupby(rows(name), lambda visit: visit[0])
        return {names[int(vehicle)]: [site(key) for _, key in own] for vehicle, own in groups}

    loaded = {
        visit: [site(key) for _, key in own]
        for visit, own in groupby(rows("loaded"), lambda pair: pair[0])
    }
    amounts: dict[str, Any] = {}
    for visit, *load in rows("cancelled"):  # Their names are not stored.
        amounts[name := f"(cancelled order {len(amounts) + 1})"] = load
        loaded.setdefault(visit, []).append(name)
    visits = [
        Visit(
            names[int(vehicle)],
            None if key == NOWHERE else site(key),
            failed=bool(failed),
            loaded=loaded.get(visit, []) if has_load else None,
            amounts=amounts,
            estimated=True,  # Those that were recorded have taught their times already.
            **{name: time for name, time in zip(TIMES, times, strict=True) if time != NO_TIME},
        )
        for visit, (vehicle, key, failed, has_load, *times) in enumerate(rows("visits"))
    ]
    return {
        **{
            rule: arrays.get(rule)
            for rule in ("demand", "windows", "service", "durations", *OPTIONAL_RULES)
        },
        "depot": None if depot == NOWHERE else site(depot),
        "vehicles": vehicles,
        "speed": speed or None,
        "closed": bool(closed),
        "skills": skills[: len(keys)] or None,
        "shipments": [(site(a), site(b), load) for a, b, *load in rows("shipments")],
        "pinned": {site(key): names[int(vehicle)] for key, vehicle in rows("pinned")},
        "done": routes("done"),
        "locked": routes("locked"),
        "visits": visits,
        "broken_down": {names[int(vehicle)]: time for vehicle, time in rows("broken down")},
        "now": next(iter(rows("now")), None),
    }
