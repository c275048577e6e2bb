"""The page and the workbook of a tour or a fleet: a summary by vehicle, and each driver's sheet."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.display import counted, figure
from wellworn.core.result import Result
from wellworn.core.times.writing import clock_text
from wellworn.plans.reports.report import Lane, Report, Share, by_lane, name_heading, plain_report
from wellworn.plans.table import LEARNED, ROLE
from wellworn.plans.violation import too_late
from wellworn.routing.fields.stops import ORDER_FIELDS, PLACE_FIELDS
from wellworn.routing.formats.handout import Handout
from wellworn.routing.formats.loading import loading_lists
from wellworn.routing.formats.locating import FOUND, FOUND_AXES, is_at_house
from wellworn.routing.formats.stop_columns import DAY, FACTS, ORDER, PART, PROMISE, STATE
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Evaluation, Route

FIRST_COLUMNS = (
    "position",
    "name",
    ORDER,
    PART,
    "role",
    STATE,
    "arrival",
    PROMISE,
    "waiting",
    "late by",
    "departure",
    "break",
)
OF_VEHICLE = ("vehicle", "vehicle type", "vehicle name", DAY)
COORDINATES = ("latitude", "longitude", "latitude and longitude", "x", "y", "z")
"""The roles of the columns that a driver needs least, which therefore come last."""


def report_of(
    instance: Instance, schedule: Evaluation, handout: Handout, result: Result[Any]
) -> Report:
    routes = schedule.routes
    roles = [pair for table in result.column_reports for pair in table.used.items()]
    coordinates = {title for title, role in roles if role in COORDINATES}
    coordinates |= {*FOUND_AXES}
    table, ours = handout.table, _our_headings(instance, name_heading(result, "name"))
    ours[ORDER] = name_heading(result, ORDER, role=ORDER_FIELDS["order"].noun)
    ours = {title: heading for title, heading in ours.items() if title not in table.carried}
    own = _own_headings(table.carried, coordinates)
    addresses = {title for title, role in roles if role == PLACE_FIELDS["address"].noun}
    # The address and the load come straight after the times, where no page is too narrow for them.
    front = {title: heading for title, heading in ours.items() if title in FIRST_COLUMNS}
    for wanted in (addresses, instance.sites.load_titles) if addresses else ():
        front |= {title: own[title] for title in own if table.carried[title] in wanted}
    report = plain_report(
        result,
        table,
        title=handout.title,
        summary=handout.summary,
        headings=front | ours | own,
        names=[
            "name",
            *[ORDER, PART] * bool(instance.orders),
            *OF_VEHICLE[1:],
            *filter(None, [instance.sites.family]),
        ],
        notes={
            "Under way": too_late(schedule.unavoidable),
            "Balance": [str(result.balance)] if result.balance else [],
        },
    )
    if addresses and FOUND in table.carried:  # A driver needs them only where a house is not known.
        rows = {row for row, cell in enumerate(table.columns[FOUND]) if is_at_house(cell or "")}
        titles = [title for title, own in table.carried.items() if own in (*coordinates, FOUND)]
        report = replace(report, unprinted=dict.fromkeys(titles, rows))
    if not instance.is_fleet:
        return report
    lanes, first = list[Lane](), 0
    for route in routes:
        name, length = instance.vehicle_names[route.vehicle], len(route.visits)
        shared = {title: table.ours[title][first] for title in OF_VEHICLE if title in table.ours}
        caption, figures = _caption(instance, route), _figures(instance, [route])
        lanes.append(Lane(name, length, caption, figures, handout.colour(len(lanes)), shared))
        first += length
    shown = {
        t: own
        for t, own in report.sheets[0].headings.items()
        if table.carried.get(t) not in (*coordinates, FOUND)
    }
    lists = loading_lists(instance, routes, table, shown, _units(instance))
    visits = np.array(table.rows, int)
    continued = (
        np.flatnonzero(instance.orders.continues(visits) & instance.is_stop[visits])
        if instance.orders
        else IDLE
    )
    failed = {row for row, role in enumerate(table.ours[ROLE]) if role == "failed"}
    report = replace(
        report,
        lists=list(lists),
        hidden=[FACTS] * (FACTS in table.ours),
        flagged={*report.flagged, *failed},
        continued={*continued.tolist()},
    )
    return by_lane(report, lanes, _figures(instance, routes), ("vehicle", "stop"))


def _own_headings(carried: Mapping[str, str], last: Collection[str]) -> dict[str, str]:
    """The heading of each of the user's columns, in the order that a driver needs them."""
    pairs = sorted(carried.items(), key=lambda pair: pair[1] in last)
    # A column that pinned a stop must not look as if changing it moved the stop.
    return {title: title if "vehicle" in title.casefold() else mine for title, mine in pairs}


def _our_headings(instance: Instance, name_title: str) -> dict[str, str]:
    """The columns that tell of the plan, in the order that a driver needs them."""
    ours = {title: title for title in FIRST_COLUMNS} | {"position": "#", "name": name_title}
    for number, unit in enumerate(_units(instance), 1):
        ours["on board" if instance.stops.units == 1 else f"on board {number}"] = f"on board{unit}"
    ours |= {title: title + " (km)" * instance.sites.in_km for title in ("leg", "total")}
    return ours | {LEARNED: LEARNED}


def _units(instance: Instance) -> list[str]:
    """What follows a heading for each unit of load, such as " (Pallets)"."""
    titles, count = instance.sites.load_titles, instance.stops.units
    # Of "Weight (kg)" the unit is enough, unless another title has the same.
    for units in ([re.sub(r".+[(\[](.+)[)\]]$", r"\1", title) for title in titles], titles):
        if len({*units}) == count:
            return [f" ({unit})" for unit in units]
    return [f" {number}" if count > 1 else "" for number in range(1, count + 1)]


def _figures(instance: Instance, routes: Sequence[Route]) -> dict[str, Any]:
    """A row of the summary. A vehicle's load is the most that it has on board at once."""
    figures: dict[str, Any] = {
        "stops": sum(instance.visit_count(route.visits) for route in routes),
        "km" if instance.sites.in_km else "distance": math.fsum(route.distance for route in routes),
    }
    if timetables := [route.timetable for route in routes if route.timetable]:
        time = clock_text if instance.clock else float
        figures["start"] = time(min(own.starts[0] for own in timetables))
        figures["end"] = time(max(own.departures[-1] for own in timetables))
        figures["hours" if instance.clock else "time"] = time(sum(t.duration for t in timetables))
    for index, unit in enumerate(_units(instance)):
        load = math.fsum(route.loads[:, index].max() for route in routes)
        capacity = sum(instance.vehicles[route.vehicle].capacity[index] for route in routes)
        figures[f"load{unit}"] = load
        fill = Share(load / capacity) if 0 < capacity < math.inf else None
        figures[f"fill{unit if instance.stops.units > 1 else ''}"] = fill
    return figures


def _caption(instance: Instance, route: Route) -> str:
    stops = counted(instance.visit_count(route.visits), "stop")
    km, distance = f"{route.distance:.1f} km", f"distance {figure(route.distance)}"
    parts = [stops, km if instance.sites.in_km else distance]
    if week := instance.week:
        parts.insert(0, week.days[week.day_of[route.vehicle]].in_full)
    if own := route.timetable:
        parts.append(" to ".join(map(instance.time_text, (own.starts[0], own.departures[-1]))))
    return " · ".join(parts)
