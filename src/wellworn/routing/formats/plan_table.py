"""A plan as a table, with a row for each visit."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from wellworn.core.times.differences import in_cells
from wellworn.plans.table import LEARNED, Aside, PlanTable
from wellworn.plans.violation import broken_rules
from wellworn.routing.day.learned_visits import differences
from wellworn.routing.day.promising import promised, true_windows
from wellworn.routing.formats.fact_columns import fact_columns
from wellworn.routing.formats.stop_columns import DAY, ORDER, PART, PLAN_TITLES, PROMISE
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Route, Timetable
from wellworn.routing.model.sites import Sites
from wellworn.routing.model.vehicles import FIRST_STOP, NOWHERE
from wellworn.tables.frames import as_text
from wellworn.tables.numbers import Exact

OCCASIONAL = ("waiting", "late by", "break", LEARNED)
"""These columns are there only if some visit has such a thing."""


def plan_table(
    instance: Instance,
    schedule: Evaluation,
    left_out: Mapping[Any, str],
    aside: Mapping[str, Aside],
) -> PlanTable:
    """The plan's table. `leg` is the cost of getting to a visit, so `total` ends at the route's."""
    table: dict[str, list[Any]] = defaultdict(list)
    for route in schedule.routes:
        for title, cells in _columns(instance.for_vehicle(route.vehicle), route).items():
            table[title] += cells
    table = {
        title: cells for title, cells in table.items() if title not in OCCASIONAL or any(cells)
    }
    table = table or {
        title: [] for title in (*[DAY] * bool(instance.week), "vehicle", *PLAN_TITLES)
    }
    table |= fact_columns(instance, schedule.routes)
    rows = [row for route in schedule.routes for row in route.visits.tolist()]
    own, labels = _own_columns(instance.sites), {}
    if instance.orders:
        labels = {"name": instance.site_names} | _order_columns(instance, range(len(instance)))
        own |= _loads_of_parts(instance, own)
        table |= {title: [] for title in labels if title not in table}
    lanes = [instance.vehicle_names[r.vehicle] for r in schedule.routes for _ in r.visits.tolist()]
    broken = broken_rules(schedule.violations)
    return PlanTable(
        table, "name", rows, instance.sites, own, left_out, labels, broken, lanes, aside
    )


def _loads_of_parts(instance: Instance, own: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """The user's columns of loads, in which a part of an order has its own amount."""
    assert instance.orders
    columns, stops = {}, instance.stops
    for unit, title in enumerate(instance.sites.load_titles if instance.orders.parts else ()):
        columns[title] = cells = list(own[title])
        for row in instance.orders.parts:
            sign = "-" * str(cells[row]).startswith("-")
            cells[row] = Exact(f"{sign}{stops.demand[row, unit] or stops.pickup[row, unit]:.12g}")
    return columns


def _order_columns(instance: Instance, rows: Sequence[int]) -> dict[str, list[Any]]:
    """The order of each row, and which part of it if any order is split. A depot has none."""
    assert instance.orders
    parts, names = instance.orders.parts, instance.sites.names
    cells = [parts.get(row, (names[row] if instance.is_stop[row] else "", "")) for row in rows]
    columns: dict[str, list[Any]] = {
        ORDER: [order for order, _ in cells],
        PART: [part for _, part in cells],
    }
    return columns if parts else {ORDER: columns[ORDER]}


def _own_columns(sites: Sites) -> dict[str, Sequence[Any]]:
    """The user's columns or, for stops that came from no table, their positions."""
    if sites.columns or sites.points is None or (sites.matrix is not None and not sites.by_road):
        return dict(sites.columns)
    titles = {"great-circle": ("lat", "lon"), "euclidean": ("x", "y", "z")}.get(sites.metric, ())
    axes = zip(titles, sites.points.T.tolist(), strict=False)
    return {title: list(map(as_text, axis)) for title, axis in axes}


def _columns(instance: Instance, route: Route) -> dict[str, list[Any]]:
    count, legs, first = len(route.visits), route.legs.tolist(), int(not instance.is_fleet)
    columns: dict[str, list[Any]] = {}
    number, driver = route.vehicle, instance.vehicle_names[route.vehicle]
    if week := instance.week:
        day, driver = week.days[week.day_of[number]], week.drivers[number]
        columns[DAY] = [day.key if isinstance(day.key, str) else str(day)] * count
        number = week.driver_numbers[driver]
    if instance.is_fleet:
        columns["vehicle"] = [number + 1] * count
    if any(kind.name for kind in instance.types):
        columns["vehicle type"] = [instance.vehicles[route.vehicle].name] * count
        columns["vehicle name"] = [driver] * count
    names = [instance.site_names[row] for row in route.visits.tolist()]
    positions = list(range(first, first + count))
    ours = positions, names, legs, list(accumulate(legs)), _roles(instance, route)
    columns.update(zip(PLAN_TITLES, ours, strict=True))
    if instance.orders:
        columns |= _order_columns(instance, route.visits.tolist())
    for unit, loads in enumerate(route.loads.T.tolist(), 1):
        title = "on board" if instance.stops.units == 1 else f"on board {unit}"
        columns[title] = [float(f"{load:.12g}") for load in loads]
    return columns | (_times(instance, route, route.timetable) if route.timetable else {})


def _times(instance: Instance, route: Route, timetable: Timetable) -> dict[str, list[Any]]:
    text = instance.time_text

    def moments(times: Sequence[float]) -> list[Any]:
        return list(map(text, times)) if instance.clock else [*times]

    def lengths(times: Any) -> list[str]:
        least = 0.5 if instance.clock else 1e-9
        return [text(time) if least < time < math.inf else "" for time in times.tolist()]

    windows, starts = true_windows(instance, route)
    closings = windows[..., 1].max(
        axis=1, where=windows[..., 0] <= starts[:, None] + 1e-9, initial=0
    )
    breaks: list[list[str]] = [[] for _ in starts]
    for after, start, length in timetable.breaks:
        breaks[max(after, 0)].append(f"{text(start)}-{text(start + length)}")
    promises = {}
    if instance.learned and instance.learned.promise:
        times = promised(instance, route).tolist()
        blank = "" if instance.clock else None
        promises[PROMISE] = [blank if math.isnan(own) else moments([own])[0] for own in times]
    return {
        "arrival": moments(timetable.arrivals),
        **promises,
        "waiting": lengths(starts - timetable.arrivals),
        "late by": lengths(starts - closings),
        "departure": moments(np.maximum(timetable.departures, starts).tolist()),
        "break": list(map("; ".join, breaks)),
        **(
            {LEARNED: in_cells(differences(instance, route), len(starts))}
            if instance.learned
            else {}
        ),
    }


def _roles(instance: Instance, route: Route) -> list[str]:
    """The role of each visit, by which a plan that comes back is known for the same problem."""
    kind = instance.vehicles[route.vehicle]
    done, first = len(instance.done.get(route.vehicle, ())), int(kind.start != NOWHERE)
    roles = ["locked" * (index < first + done) for index in range(len(route.visits))]
    if progress := instance.progress.get(route.vehicle):
        for index, row in enumerate(progress.visits.tolist()):
            if row in progress.failed:
                roles[index] = "failed"
    for index in np.flatnonzero(~instance.is_stop[route.visits]).tolist():
        roles[index] = "reload"
    if kind.end != NOWHERE and len(roles) > 1:
        roles[-1] = "return" if kind.end in (kind.start, FIRST_STOP) else "end"
    if first:
        roles[0] = "start"
    return roles
