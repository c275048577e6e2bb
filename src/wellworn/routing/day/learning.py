"""A day in the terms of the learner of times, and that day with the times it has learned."""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats, median
from wellworn.core.problem import Array
from wellworn.core.times.clock import DAY
from wellworn.core.times.pace import Pace
from wellworn.learning.lessons import Lessons
from wellworn.learning.model import Located, TimeModel
from wellworn.learning.places import Sites
from wellworn.learning.stamps import keys_of
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.learned import Learned
from wellworn.routing.model.vehicles import VehicleType
from wellworn.routing.travel.metrics import EARTH_KM

MOST_PLACED = 3000
"""With more rows and no matrix, one factor stands for all legs, so that none need be made."""
LEGS_SAMPLED = 2000
NEAR_KM, NEAR_SHARE = 0.1, 1 / 400
"""Two positions so close are one place. On a plane it is a share of the day's extent."""


def learned_for(day: Instance, lessons: Lessons, confidence: float | None) -> Learned | None:
    """None if the day has no times, or lies where nothing was stamped."""
    model = lessons.model
    if not day.has_timetable or model.is_elsewhere(at := model.locate(sites_of(day)[0])):
        return None
    service, site_service, visits = _stays(day, model, at)
    durations, drives, factor = _ways(day, model, at)
    promise = lessons.record.promise(confidence) if confidence else None
    notes = [str(lessons), *([lessons.record.claim(confidence)] if confidence else ())]
    vehicles = _vehicles(day, model, factor)
    return Learned(service, site_service, durations, vehicles, visits, drives, promise, notes)


def with_learned(day: Instance, learned: Learned) -> Instance:
    """The day as it was stated, with those times in place of the user's."""
    has_matrix = learned.durations is not None
    return replace(
        day,
        stops=replace(day.stops, service=learned.service),
        orders=day.orders and replace(day.orders, site_service=learned.site_service),
        vehicles=learned.vehicles,
        durations=learned.durations if has_matrix else day.durations,
        speed=None if has_matrix else day.speed,
        learned=learned,
        given=day,
    )


def sites_of(day: Instance) -> tuple[Sites, float]:
    """The day's `places` as the learner knows them, and how near two are if they are one."""
    places = day.places
    points, near = np.full((len(places), 3), math.nan), 0.0
    if (degrees := places.degrees) is not None:
        points, near = on_earth(degrees), NEAR_KM
    elif places.points is not None:
        points = np.pad(places.points, ((0, 0), (0, 3 - places.points.shape[1])))
        near = NEAR_SHARE * float(np.ptp(points, axis=0).max())
    # Where rows have only numbers, another day's row of that number is somewhere else.
    is_numbered = near and [*places.texts] == [*map(str, range(len(places)))]
    return Sites(keys_of([""] * len(places) if is_numbered else places.texts), points), near


def on_earth(degrees: Floats) -> Floats:
    """Latitudes and longitudes as points in space, in km."""
    lat, lon = np.radians(degrees).T
    axes = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)
    return EARTH_KM * np.column_stack(axes)


def lane_of(day: Instance, vehicle: int) -> tuple[str, str]:
    """A vehicle's name, and that of its type if that is another."""
    name = day.week.drivers[vehicle] if day.week else day.vehicle_names[vehicle]
    kind = day.vehicles[vehicle].name
    return name, kind * (kind != name)


def usual_factor(pace: Pace) -> float:
    return median(list(map(pace.at, range(0, int(DAY), 60)))) if pace.edges else pace.factors[0]


def _stays(day: Instance, model: TimeModel, at: Located) -> tuple[Floats, Floats, Array]:
    """A visit's learned time is shared among its orders as the user's is.

    In a week, a site's orders are taken to share a visit if they share their first day.
    """
    stops, places = day.stops, day.orders.place_of if day.orders else np.arange(len(day))
    keys = places * len(day.week.days) + day.week.allowed.argmax(axis=1) if day.week else places
    _, firsts, visit_of = np.unique(keys, return_index=True, return_inverse=True)
    shared = day.orders.site_service if day.orders else np.zeros(len(day))
    given = shared[firsts] + np.bincount(visit_of, stops.service - shared)
    is_stop = day.is_stop[firsts]
    sizes = np.full(is_stop.sum(), math.nan)
    for loads in (stops.demand + stops.pickup + np.abs(day.shipped)).T[::-1]:
        own = np.bincount(visit_of, loads)[is_stop].astype(float)
        sizes = own if own.any() and model.knows_size(median(own[own > 0])) else sizes
    learned, visits = given.copy(), np.zeros(len(given), int)
    customers = at.take(places[firsts[is_stop]])
    learned[is_stop], visits[is_stop] = model.stay_times(customers, given[is_stop], sizes)
    opens = stops.windows[firsts[is_stop], :, 0].min(axis=1)
    learned[is_stop] = model.without_waits(customers, learned[is_stop], opens)
    scale = np.divide(learned, given, out=np.ones(len(given)), where=given > 0)[visit_of]
    added = np.where(given > 0, 0, learned)[visit_of]
    return stops.service * scale + added, shared * scale + added, visits[visit_of]


def _ways(
    day: Instance, model: TimeModel, at: Located
) -> tuple[Floats | None, dict[tuple[int, int], int], float]:
    """The matrix of times and the stamps of its legs, or else a factor for all legs."""
    rows = day.orders.first_rows if day.orders else np.arange(len(day))
    if not model.ways.levels:
        return None, {}, 1.0
    if len(day) > MOST_PLACED and day.durations is None and day.sites.matrix is None:
        starts, ends = np.random.default_rng(0).integers(len(rows), size=(2, LEGS_SAMPLED))
        given = day.travel(rows[starts], rows[ends])
        learned = model.way_times(at.take(starts), at.take(ends), given).times
        return None, {}, median(learned[given > 0] / given[given > 0]) if given.any() else 1.0
    times, drives = model.way_matrix(at, np.maximum(day.travel(rows[:, None], rows), 0))
    np.fill_diagonal(times, 0)
    if day.orders:
        times = times[np.ix_(day.orders.place_of, day.orders.place_of)]
    return times, drives, 1.0


def _vehicles(day: Instance, model: TimeModel, factor: float) -> list[VehicleType]:
    """Those that stay alike still share one type."""
    lanes = [
        ("", kind.name) if kind.is_unlimited else lane_of(day, vehicle)
        for vehicle, kind in enumerate(day.vehicles)
    ]
    own = model.lanes(*map(keys_of, zip(*lanes, strict=True)))
    usual = {kind: usual_factor(kind.pace) for kind in day.types}
    hours = {kind: model.pace(kind.pace.scaled(1 / usual[kind])) for kind in day.types}
    ways = factor * model.way_factors(own, np.array([usual[kind] for kind in day.vehicles]))
    alike = [*zip(day.vehicles, ways.tolist(), model.stay_factors(own).tolist(), strict=True)]
    types = {
        (kind, way, stay): replace(kind, pace=hours[kind].scaled(way), service_factor=stay)
        for kind, way, stay in dict.fromkeys(alike)
    }
    return [types[key] for key in alike]
