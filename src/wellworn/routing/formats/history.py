"""Reading plans back: those that wellworn wrote, edited or not, and tables of past routes."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from wellworn.core.errors import InputError, option
from wellworn.routing.fields.stops import HISTORY_FIELDS
from wellworn.routing.formats.drivers import Routes, as_solution, with_drivers
from wellworn.routing.formats.order_names import Fits, has_orders, order_cells
from wellworn.routing.formats.plan_days import on_their_days, with_days
from wellworn.routing.formats.plan_order import (
    GPX_NUMBER,
    GPX_VEHICLE,
    ROUTES,
    column_of_stops,
    in_order,
    is_written_by_fleet,
    left_out,
    vehicle_labels,
    visits_by_vehicle,
    without_unplanned,
)
from wellworn.routing.formats.reader import ProblemData, ProblemReader
from wellworn.routing.formats.stamp_columns import in_stamp_order
from wellworn.routing.formats.stop_columns import (
    ORDER,
    is_written_plan,
)
from wellworn.routing.formats.tsplib import Tsplib, node_numbers
from wellworn.routing.model.instance import Instance
from wellworn.tables.grid import Grid, Source, is_path, is_text_file
from wellworn.tables.table import Table
from wellworn.tables.text import read_text, suffix_of
from wellworn.tables.times import rows_by_day
from wellworn.tables.titles import folded
from wellworn.tables.tsplib import is_tsplib

_LABEL = re.compile(r"(?:vehicle (?=\d+\b))?(.*?)(: load [^:]*)?")


def read_plans(
    source: Source, reader: ProblemReader, *, dated: bool = True
) -> Iterator[tuple[ProblemData, Routes]]:
    """Each plan in a table with its problem, the oldest first. Dates part it if `dated`."""
    if isinstance(opened := _open(source, reader), Tsplib):
        raise InputError(
            "a TSPLIB tour holds no costs",
            remedy=f"give its problem as {option('problem')}",
            at=source,
        )
    table = reader.sites.orders(reader.table(opened), planned=True)
    with suppress(InputError):  # Stamps that cannot be read teach no times, which is told there.
        table = in_stamp_order(table, reader.options.get("time_zone"))
    plans = _by_day(table, dated)
    idle = _idle(with_days(table)) if reader.is_fleet else {}
    spellings = {folded(label): label for label in idle}
    outings = sum(len({*vehicle_labels(plan)}) for plan in plans.values()) if idle else 0
    for label, plan in (plans if reader.is_fleet else _by_route(table, plans)).items():
        data = reader.from_table(plan, source, planned=True)
        if reader.is_fleet:
            driven = _routes(with_days(plan), data.site_of)
            if len(plans) > 1 and outings == len(idle) > 2 * len(driven):
                # Labels that never recur are those of routes, and tell nothing of who drove.
                routes = {str(number): own for number, own in enumerate(driven.values(), 1)}
            else:
                routes = idle | {spellings[folded(name)]: own for name, own in driven.items()}
            data = replace(data, reports=[plan.report(), *data.reports[1:]])
            data = data if is_written_by_fleet(table) else with_drivers(data, routes)
        else:
            routes = {"": _visits(plan, data.sites.texts)}
        yield _labelled(data, label), routes


def read_days(source: Source, reader: ProblemReader) -> Iterator[ProblemData]:
    """The problem of each day, the oldest first. A fleet's table need not say who drove."""
    if reader.is_fleet and not isinstance(opened := _open(source, reader), Tsplib):
        table = reader.table(opened)
        if not table.find("vehicle", ROUTES, table.answer("route")):
            for label, day in _by_day(table, dated=True).items():
                yield _labelled(reader.from_table(day, source), label)
            return
    yield from (data for data, _ in read_plans(source, reader))


def read_plan(source: Source, instance: Instance, reader: ProblemReader) -> Any:
    """A known problem's solution in a table, a .tour or .sol file, or our JSON or VROOM's."""
    suffix, texts = suffix_of(source) if is_path(source) else "", instance.sites.texts
    if suffix == ".json":
        from wellworn.routing.formats.vroom_response import routes_in

        try:
            printed = json.loads(read_text(source))
            return list(printed["solution"]) if "solution" in printed else routes_in(printed)
        except (ValueError, LookupError, TypeError):
            raise InputError("this is not the JSON output for one plan", at=source) from None
    if suffix == ".sol" and instance.is_fleet:
        from vrplib.parse import parse_solution

        text, by_row = read_text(source).expandtabs(1), dict(enumerate(instance.sites.names))
        try:
            return [[by_row[row] for row in route] for route in parse_solution(text)["routes"]]
        except (ValueError, LookupError):
            raise InputError(f"routes list stops from 1 to {len(texts) - 1}", at=source) from None
    if isinstance(opened := _open(source, reader), Tsplib):
        names = dict(zip(node_numbers(instance.sites), texts, strict=True))
        return [names.get(node, node) for node in opened.tour()]
    table = reader.table(opened)
    if instance.is_fleet:
        table = with_days(table, instance.week) if instance.week else table
        site_of = dict(zip(texts, map(str, instance.site_names), strict=True))
        return as_solution(
            _idle(table) | _routes(table, site_of, on_their_days(instance)), instance
        )
    return in_order(table).texts(column_of_stops(table, texts))


def is_written(source: Source, reader: ProblemReader) -> bool:
    grid = _open(source, reader)
    return not isinstance(grid, Tsplib) and is_written_plan(reader.table(grid))


class WrittenStops(NamedTuple):
    visited: set[str]
    left_out: set[str]
    amounts: list[dict[str, float]]
    """Each column of numbers, by the names of its rows. The loads are among them."""


def written_fleet_stops(source: Source, reader: ProblemReader) -> WrittenStops | None:
    """The stops or orders of a fleet's written plan. None for any other file."""
    grid = _open(source, reader)
    if isinstance(grid, Tsplib) or not any({"vehicle", GPX_VEHICLE} & {*c} for _, c in grid.head):
        return None  # Told without reading the files that all days share.
    if not is_written_by_fleet(table := reader.table(grid)):
        return None
    table = without_unplanned(table, planned=True)
    names, missed = table.columns["name"], left_out(table)
    if has_orders(table):
        names = [
            order or name for order, name in zip(order_cells(table, ORDER), names, strict=True)
        ]
    amounts = []
    for title in table.columns:
        with suppress(InputError):
            amounts.append(dict(zip(names, table.numbers(title, empty=0).tolist(), strict=True)))
    absent = {names[row] for row in missed}
    return WrittenStops({*names} - absent, absent, amounts)


def _labelled(data: ProblemData, label: str) -> ProblemData:
    if not label:
        return data
    arguments = {**data.arguments, "label": label}
    return replace(data, arguments=arguments, source=data.source._replace(part=label))


def _visits(tour: Table, stops: Sequence[str]) -> list[str]:
    """A tour's stops with their second visits. Options may have added some at either end."""
    title = next((title for title in tour.columns if tour.used.get(title) == "name"), None)
    if title is None or is_written_plan(tour):
        return list(stops)
    listed = [name for name, _ in groupby(in_order(tour).texts(title))]
    if len(listed) > 1 and listed[-1] == listed[0]:
        listed.pop()
    first = stops.index(listed[0])
    return [*stops[:first], *listed, *stops[first + len({*listed}) :]]


def _open(source: Source, reader: ProblemReader) -> Tsplib | Grid:
    text = read_text(source, reader.options.get("encoding")) if is_text_file(source) else None
    if text is not None and is_tsplib(text):
        return Tsplib.parse(str(source), text)
    grid = reader.sites.grid(source, text=text)
    is_gpx = text is not None and suffix_of(source) == ".gpx"
    return _with_gpx_vehicles(grid, text) if text and is_gpx and reader.is_fleet else grid


def _with_gpx_vehicles(grid: Grid, text: str) -> Grid:
    """The points of a fleet's GPX, with the name and the number of their vehicle."""
    from xml.etree import ElementTree

    routes = ElementTree.fromstring(text).findall("{*}rte")
    labels = [_LABEL.fullmatch(route.findtext("{*}name", "")) for route in routes]
    column = [[GPX_VEHICLE, GPX_NUMBER]]
    for route, label in zip(routes, labels, strict=True):
        if not (label and (label[2] or route.findtext("{*}type") == "vehicle" or label.start(1))):
            return grid
        column += [[label[1], route.findtext("{*}number", "")]] * len(route.findall("{*}rtept"))
    if len(column) == 1:
        return grid
    rows = zip(grid.rows(), column, strict=True)
    return replace(grid, content=[(line, [*own, *cells]) for (line, cells), own in rows])


def _by_day(table: Table, dated: bool) -> dict[str, Table]:
    """The days of a table with their labels. One with no dates, or a written plan, is one day."""
    dated = (dated or bool(table.answer("date"))) and not is_written_plan(table)
    if dated and (title := HISTORY_FIELDS["date"].find(table)):
        days = rows_by_day(table, table.use(title, "day"))
        return {day: table.take(rows).apart() for day, rows in days.items()}
    return {"": table}


def _by_route(table: Table, days: dict[str, Table]) -> dict[str, Table]:
    """The tours of these days: one for each route of a day that has several."""
    title = None if is_written_plan(table) else table.find("route", ROUTES, table.answer("route"))
    if not title or table.answer("route") == "":
        return days
    if not (
        table.answer("route") or any(len({*day.columns[title]} - {""}) > 1 for day in days.values())
    ):
        return days
    return {
        f"{label} {route}".strip(): part
        for label, day in days.items()
        for route, part in day.groups(day.use(title, "route")).items()
    }


def _idle(table: Table) -> Routes:
    """An empty route for each vehicle: by their numbers if they have any, or else by name.

    A stored fleet has no names, so those in a written plan stand in the places of their numbers.
    """
    labels = sorted({*vehicle_labels(table)}, key=lambda label: (len(label), label))
    if not is_written_by_fleet(table):
        return {label: [] for label in labels}
    columns = table.columns
    names = columns.get("vehicle name", columns.get(GPX_VEHICLE, ()))
    numbers = columns.get("vehicle", columns.get(GPX_NUMBER, ()))
    roles = columns.get("role", [""] * len(table))
    rows = sorted(zip(roles, names, numbers, strict=False), key=lambda row: row[0] == "start")
    number_of = {name: number for _, name, number in rows if number}
    places = {number_of.get(label, label): label for label in labels}
    last = max((int(n) for n in places if n.isdecimal() and len(n) < 7), default=0)
    numbered = [places.get(str(n), f"{n} (idle)") for n in range(1, last + 1)]
    return {label: [] for label in (*numbered, *labels)}


def _routes(table: Table, site_of: Mapping[str, str], fits: Fits | None = None) -> Routes:
    title, parts = visits_by_vehicle(table, site_of, whole=True, fits=fits)
    routes = {label: part.texts(title) for label, part in parts.items()}
    if not is_written_plan(table):
        return routes
    return {
        label: [
            n
            for n, role in zip(visits, parts[label].columns["role"], strict=True)
            if role not in ("start", "end", "return")
        ]
        for label, visits in routes.items()
    }
