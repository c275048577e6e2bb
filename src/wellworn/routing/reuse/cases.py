"""Plans as the memory stores them, and stored plans cut down to today's stops.

A stored plan lists keys. A tour's includes its start and its end. A fleet's ends each route with a
negative mark: -1 for a vehicle that is known by its place, and otherwise a hash of its name.

On a day with orders the keys are still the sites, so habits outlast order numbers. Its plan lists
places in the feature "orders", and the feature "order sites" has the key for each of those.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.core.names import normalised
from wellworn.core.problem import (
    EXTENT,
    LEAST_OVERLAP,
    ORDERED,
    Array,
    Arrays,
    Case,
    Description,
    Experience,
)
from wellworn.core.times.dates import day_of
from wellworn.core.times.days import SHORT_NAMES
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.solutions import tour_order
from wellworn.routing.model.stored_week import week_features
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.week import ON

UNNAMED = -1
STANDING_GIVEN_PLANS = 8
RECALLED_GIVEN_PLANS = 64
RECALLED_LATEST = 8
"""For a fleet, whose customers should keep last week's driver however that week differed."""
ZONE_KEY = "\x1fzone "
"""Zones are keys too, after the sites, so that cases are recalled by them."""

_numbers_by_mark: WeakKeyDictionary[Instance, dict[int, int]] = WeakKeyDictionary()


def described(
    instance: Instance, kind: str, arrays: Arrays, label: str, recall: int
) -> Description:
    """An instance as the memory sees it.

    Names of vehicles and zones are features, since they do not change the problem.
    """
    features = _extent(instance) | _ordered(instance)
    if any(kind.name for kind in instance.types):
        features["vehicles"] = np.array([kind.name for kind in instance.types])
    if marks := {_mark(instance, vehicle) for vehicle in instance.broken_down} - {UNNAMED}:
        features["broken down"] = np.array(sorted(marks))
    features |= week_features(instance)
    if instance.orders:
        features |= {"orders": np.array(instance.sites.keys), "order sites": arrays["order sites"]}
    description = Description(
        kind,
        instance.places.keys,
        arrays,
        features,
        label,
        recall=recall,
        recall_given=RECALLED_GIVEN_PLANS,
        recall_latest=RECALLED_LATEST * instance.is_fleet,
        least_overlap=LEAST_OVERLAP,
        accepts=_is_plan if instance.is_fleet else _is_order,
    )
    if instance.zones is None:
        return description
    features["zones"] = instance.zones[instance.sites.by_name]
    zone_keys = [ZONE_KEY + zone for zone in sorted({*instance.zones.tolist()} - {""})]
    return replace(
        description, keys=[*description.keys, *zone_keys], least_overlap=LEAST_OVERLAP / 100
    )


def _extent(instance: Instance) -> dict[str, Array]:
    if (points := instance.places.points) is None:
        return {}
    x, y = points[:, 0], points[:, 1]
    return {EXTENT: np.array([x.min(), y.min(), x.max(), y.max()])}


def _ordered(instance: Instance) -> dict[str, Array]:
    """A hash of each site's loads."""
    if not instance.stops.units:
        return {}
    loads = (instance.stops.demand - instance.stops.pickup).sum(axis=1)
    loads = np.bincount(instance.orders.place_of, loads) if instance.orders else loads
    bits = loads[instance.places.by_name].view(np.uint64)
    return {ORDERED: ((bits ^ bits >> 32) * np.uint64(0x9E3779B97F4A7C15) >> 48).astype(np.uint16)}


def site_keys(description: Description) -> list[str]:
    return [key for key in description.keys if not key.startswith(ZONE_KEY)]


def encoded(instance: Instance, plan: Plan) -> Array:
    key_of_row = instance.sites.key_of_row
    if not instance.is_fleet:
        keys = key_of_row[tour_order(instance, plan)]
        if len(keys) > len(instance):  # A stop was visited twice, and its first visit counts.
            keys = keys[np.sort(np.unique(keys, return_index=True)[1])]
        return keys
    # A named vehicle that stays at home is listed too, as it could have gone.
    named = [v for v, kind in enumerate(instance.vehicles) if kind.name and not kind.is_unlimited]
    routes = [*plan, *[IDLE] * (max(named, default=-1) + 1 - len(plan))]
    return np.array(
        [
            key
            for vehicle, rows in enumerate(routes)
            if len(rows) or not (instance.has_days and instance.vehicles[vehicle].is_unlimited)
            for key in (*key_of_row[rows].tolist(), _mark(instance, vehicle))
        ],
        np.int32,
    )


@lru_cache(2**16)
def name_mark(name: str) -> int:
    return UNNAMED - 1 - zlib.crc32(normalised(name).casefold().encode(errors="replace")) % 2**30


def is_week(case: Case) -> bool:
    return "week" in case.features


def weekday_of(case: Case) -> str:
    """That of a single day, if it was named or its label has a date."""
    if is_week(case) or "weekday" in case.features:
        return str(case.features.get("weekday", ""))
    return SHORT_NAMES[date.weekday()] if (date := day_of(case.label, ahead=True)) else ""


def marked_vehicles(instance: Instance, marks: Array, case: Case) -> Rows:
    """Today's vehicle for each route of a stored plan. For one that is gone, its mark stays."""
    if instance.has_days != is_week(case) and instance.has_named_vehicles:
        return _between_day_and_week(instance, marks, case)
    if instance not in _numbers_by_mark:
        numbers = range(len(instance.vehicles) if instance.has_named_vehicles else 0)
        _numbers_by_mark[instance] = {_mark(instance, vehicle): vehicle for vehicle in numbers}
    if not (numbers_by_mark := _numbers_by_mark[instance]):
        return np.arange(len(marks))
    listed = enumerate(marks.tolist())
    return np.array(
        [at if mark == UNNAMED else numbers_by_mark.get(mark, mark) for at, mark in listed], int
    )


def _between_day_and_week(instance: Instance, marks: Array, case: Case) -> Rows:
    """A day's drivers are those of its weekday in a week, and a week's are themselves on a day."""
    if instance.week and instance.has_days:
        week, day = instance.week, weekday_of(case)
        drivers = [*week.vehicles_of, *map(str, case.features.get("vehicles", ()))] if day else []
        numbers = {name_mark(own): name_mark(f"{own}{ON}{day}") for own in drivers}
        that_day = (v for v, own in enumerate(week.day_of) if week.labels[own] == day)
        numbers |= {name_mark(week.drivers[vehicle]): vehicle for vehicle in that_day}
    else:
        names = enumerate(instance.vehicle_names)
        days = case.features["week"].tolist()
        numbers = {name_mark(f"{name}{ON}{day}"): n for n, name in names for day in days}
    listed = enumerate(marks.tolist(), 1)
    named = (name_mark(f"vehicle {at}") if mark == UNNAMED else mark for at, mark in listed)
    return np.array([numbers.get(mark, mark) for mark in named], int)


def recalled_rows(instance: Instance, experience: Experience, case: Case, keys: Array) -> Rows:
    """Today's row for each of a case's keys, or -1 for one that is gone."""
    return instance.sites.row_of_key.take(experience.places(case).take(keys, mode="clip"))


def recalled_visits(
    instance: Instance, experience: Experience, case: Case, keys: Array
) -> tuple[Array, Rows]:
    """A stored plan with an entry for each of today's orders at its sites, and those rows.

    The row is -1 for a mark and for a site that is gone. An order that the case has keeps its
    place, and any other joins the first visit to its site: in a week, the first that it may have.
    """
    if not instance.orders and "orders" not in case.features:
        return keys, np.where(keys < 0, -1, recalled_rows(instance, experience, case, keys))
    places = instance.places.row_of_key.take(experience.places(case))
    known = _same_orders(instance, case, places)
    own = known.take(keys, mode="clip").tolist()
    places = np.where(keys < 0, -1, places.take(stored_sites(case, keys), mode="clip")).tolist()
    rows_at = instance.orders.rows_at if instance.orders else [[r] for r in range(len(instance))]
    depots = {*instance.depots}
    seen = {*known.tolist(), *depots}
    counts, rows = list[int](), list[int]()
    turns = _turns(instance, case, keys, places) if instance.has_days else {}
    for turn, (place, row) in enumerate(zip(places, own, strict=True)):
        here = [-1]
        if place >= 0:
            there = rows_at[place]
            here = [row] if row >= 0 else there[:1] * (there[0] in depots)
            here += [other for other in there if other not in seen and turns.get(other, 0) <= turn]
            seen.update(here)
        counts.append(len(here))
        rows += here
    return keys.repeat(counts), np.array(rows, np.int32)


def _turns(instance: Instance, case: Case, keys: Array, places: list[int]) -> dict[int, int]:
    """For each order, the first entry of a stored plan at its site that is on one of its days."""
    is_mark, turns = keys < 0, dict[int, int]()
    vehicles = marked_vehicles(instance, keys[is_mark], case)[np.cumsum(is_mark) - is_mark]
    for turn, (place, vehicle) in enumerate(zip(places, vehicles.tolist(), strict=True)):
        rows = (
            instance.orders.rows_at[place] if instance.orders and min(place, vehicle) >= 0 else ()
        )
        turns |= {
            row: turn for row in rows if row not in turns and instance.may_serve(row, vehicle)
        }
    return turns


def stored_sites(case: Case, keys: Array) -> Array:
    """The case's key for the site of each entry of one of its plans."""
    return (
        case.features["order sites"].take(keys, mode="clip") if "orders" in case.features else keys
    )


def _same_orders(instance: Instance, case: Case, places: Rows) -> Rows:
    """Today's row for each of a case's orders, or -1. `places` are today's for the case's sites."""
    if not (instance.orders and "orders" in case.features):
        return np.array([-1])
    rows = instance.sites.exact_rows(case.features["orders"].tolist())
    sites = places.take(case.features["order sites"], mode="clip")
    return np.where(instance.orders.place_of[rows] == sites, rows, -1)


def recalled_plan(instance: Instance, experience: Experience, case: Case, keys: Array) -> Plan:
    """One of a case's plans, without the stops that are gone. New ones are missing.

    The route of a vehicle that is gone goes to one that the plan leaves at home.
    """
    keys, rows = recalled_visits(instance, experience, case, keys)
    if not instance.is_fleet:
        vehicle = instance.vehicles[0]
        if vehicle.start == vehicle.end != NOWHERE:  # A round may have begun at another stop.
            cut = (rows == vehicle.start).argmax()
            rows = np.concatenate((rows[cut:], rows[:cut]))
        rows = rows[rows >= 0]
        return [rows[instance.is_stop.take(rows)]]
    is_mark = keys < 0
    is_kept = ~is_mark & (rows >= 0)
    rows, bounds = rows[is_kept], [0, *np.cumsum(is_kept)[is_mark].tolist()]
    if instance.is_stop[rows].all():
        routes = [rows[first:last] for first, last in pairwise(bounds)]
    else:
        routes = [instance.without_idle_reloads(rows[a:b]) for a, b in pairwise(bounds)]
    vehicles = marked_vehicles(instance, keys[is_mark], case).tolist()
    used = [pair for pair in zip(vehicles, routes, strict=True) if len(pair[1])]
    # A driver has a route on each day of a week, and the longest says most about today.
    own = {v: route for v, route in sorted(used, key=lambda pair: len(pair[1])) if v >= 0}
    spare = [vehicle for vehicle in range(len(used)) if vehicle not in own]
    own.update(zip(spare, (route for vehicle, route in used if vehicle < 0), strict=False))
    return [own.get(vehicle, IDLE) for vehicle in range(max(own, default=-1) + 1)]


def standing_plans(instance: Instance, experience: Experience) -> Iterator[Plan]:
    """Plans for these very stops, which may be valid as they stand. No answer may be worse."""
    pairs = zip(experience.cases, experience.overlaps, strict=True)
    alike = [case for case, overlap in pairs if overlap == 1]
    given = [case for case in alike[1:] if case.habit_given][:STANDING_GIVEN_PLANS]
    if same := experience.same:
        yield recalled_plan(instance, experience, same, same.habit)
        if same.solution is not same.habit:
            yield recalled_plan(instance, experience, same, same.solution)
    for case in alike[:1] + given:
        if case is not same:
            yield recalled_plan(instance, experience, case, case.habit)


def _mark(instance: Instance, vehicle: int) -> int:
    is_named = instance.has_days or instance.vehicles[vehicle].name
    return name_mark(instance.vehicle_names[vehicle]) if is_named else UNNAMED


def _plans(case: Case) -> list[Array]:
    return [case.solution, case.habit, *(use.solution for use in case.uses)]


def _site_count(case: Case) -> int:
    zones = case.features.get("zones")
    if zones is not None and (zones.dtype.kind != "U" or zones.ndim != 1):
        raise ValueError("its zones are no names")
    if (orders := case.features.get("orders")) is None:
        return len(case.key_ids if zones is None else zones)
    sites = case.features["order sites"]
    if (
        orders.dtype.kind != "U"
        or sites.dtype != np.int32
        or not orders.shape == sites.shape == (sites.size,)
    ):
        raise ValueError("its orders have no names or no sites")
    return len(orders)


def _is_order(case: Case) -> bool:
    return all(
        plan.dtype == np.int32 and plan.shape == (_site_count(case),) for plan in _plans(case)
    )


def _is_plan(case: Case) -> bool:
    return all(
        plan.dtype == np.int32
        and plan.ndim == 1
        and (not len(plan) or (plan.max() < _site_count(case) and plan[-1] < 0))
        for plan in _plans(case)
    )
