"""Reading plans back: those that wellworn wrote, edited or not, and tables of past routes."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias
from unicodedata import normalize

from wellworn.core.errors import InputError, option
from wellworn.io import Grid, Source, Table, read_text, suffix_of
from wellworn.io.dates import rows_by_day
from wellworn.io.grid import is_path, is_text_file
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.plan_order import adds_up, in_order
from wellworn.io.routing.reader import ProblemData, ProblemReader
from wellworn.io.routing.stop_columns import count_known, is_written_plan, name_columns
from wellworn.io.routing.tsplib import Tsplib, is_tsplib, node_numbers
from wellworn.routing.model.instance import Instance

Routes: TypeAlias = dict[str, list[str]]
"""The names that each vehicle visits, under its label in the table. A tour's label is empty."""

ROUTES = [
    f"{route} {part}"
    for route in ("route", "tour", "round", "trip", "vehicle", "truck", "van", "driver")
    for part in ("", "id", "no", "number", "name")
]
GPX_VEHICLE = "vehicle (of the route)"
_LABEL = re.compile(r" (\d+)(?:: load .*)?$")


def read_plans(
    source: Source, reader: ProblemReader, *, dated: bool = True
) -> Iterator[tuple[ProblemData, Routes]]:
    """Each plan in a table with its problem, the oldest first. Dates part it if `dated`."""
    if isinstance(opened := _open(source, reader), Tsplib):
        raise InputError(
            f"{source}: a TSPLIB tour holds no costs; give its problem as {option('problem')}"
        )
    table, layout = reader.table(opened), reader.layout
    plans = _by_day(table, layout, dated)
    idle = _idle(table, layout) if reader.is_fleet else {}
    for label, plan in (plans if reader.is_fleet else _by_route(table, plans, layout)).items():
        data = reader.from_table(plan, source, planned=True)
        routes = {"": list(data.sites.texts)}
        if reader.is_fleet:
            routes = idle | _routes(plan, layout, data.sites.texts)
            data = replace(data, reports=[plan.report(), *data.reports[1:]])
        if label:
            arguments = {**data.arguments, "label": label}
            data = replace(data, arguments=arguments, source=f"{data.source}, {label}")
        yield data, routes


def read_plan(source: Source, instance: Instance, reader: ProblemReader) -> Any:
    """A known problem's solution in a table, a .tour or .sol file, or our JSON or VROOM's."""
    suffix, texts = suffix_of(source) if is_path(source) else "", instance.sites.texts
    if suffix == ".json":
        from wellworn.io.routing.vroom_response import routes_in

        try:
            printed = json.loads(read_text(source))
            return list(printed["solution"]) if "solution" in printed else routes_in(printed)
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{source}: this is not the JSON output for one plan") from None
    if suffix == ".sol" and instance.is_fleet:
        from vrplib.parse import parse_solution

        text, by_row = read_text(source).expandtabs(1), dict(enumerate(instance.sites.names))
        try:
            return [[by_row[row] for row in route] for route in parse_solution(text)["routes"]]
        except (ValueError, LookupError):
            raise InputError(f"{source}: routes list stops from 1 to {len(texts) - 1}") from None
    if isinstance(opened := _open(source, reader), Tsplib):
        names = dict(zip(node_numbers(instance.sites), texts, strict=True))
        return [names.get(node, node) for node in opened.tour()]
    table, layout = reader.table(opened), reader.layout
    if instance.is_fleet:
        return as_solution(_idle(table, layout) | _routes(table, layout, texts), instance)
    return in_order(table, layout).texts(_column_of_stops(table, layout, texts))


def as_solution(routes: Routes, instance: Instance) -> list[Any]:
    if not instance.is_fleet:
        return routes[""]
    listed = list(routes.values())
    if len(instance.types) == 1 and len(listed) > len(instance.vehicles):
        listed = list(filter(None, listed))
    depots = {instance.sites.texts[row] for row in instance.depots}
    return [[name for name, _ in groupby(names) if name not in depots] for names in listed]


def written_fleet_stops(source: Source, reader: ProblemReader) -> set[str] | None:
    """The names in a fleet's plan that wellworn wrote, or None for any other file."""
    grid = _open(source, reader)
    if isinstance(grid, Tsplib) or not any({"vehicle", GPX_VEHICLE} & {*c} for _, c in grid.head):
        return None  # Told without reading the files that all days share.
    table = reader.table(grid)
    return set(table.columns["name"]) if _is_written_by_fleet(table) else None


def _is_written_by_fleet(table: Table) -> bool:
    """A tour's plan may carry a column of vehicles too, but its positions begin at 1."""
    if is_written_plan(table):
        return "vehicle" in table.columns and "0" in table.columns["position"]
    return GPX_VEHICLE in table.columns


def _open(source: Source, reader: ProblemReader) -> Tsplib | Grid:
    text = read_text(source, reader.layout.encoding) if is_text_file(source) else None
    if text is not None and is_tsplib(text):
        return Tsplib.parse(str(source), text)
    grid = reader.sites.grid(source, reader.layout.sheet, text)
    is_gpx = text is not None and suffix_of(source) == ".gpx"
    return _with_gpx_vehicles(grid, text) if text and is_gpx and reader.is_fleet else grid


def _with_gpx_vehicles(grid: Grid, text: str) -> Grid:
    """The points in the GPX of a fleet get the number of their vehicle."""
    from xml.etree import ElementTree

    routes = ElementTree.fromstring(text).findall("{*}rte")
    labels = [route.findtext("{*}name", "") for route in routes]
    numbers = [match[1] for label in labels if (match := _LABEL.search(label))]
    is_tour = len(routes) == 1 and not re.search(r"^vehicle \d+$|: load ", labels[0])
    if not routes or is_tour or len(numbers) < len(routes):
        return grid
    column = [GPX_VEHICLE]
    for route, number in zip(routes, numbers, strict=True):
        column += [number] * len(route.findall("{*}rtept"))
    rows = zip(grid.rows(), column, strict=True)
    return replace(grid, content=[(line, [cell, *cells]) for (line, cells), cell in rows])


def _by_day(table: Table, layout: Layout, dated: bool) -> dict[str, Table]:
    """The days of a table with their labels. One with no dates, or a written plan, is one day."""
    dated = (dated or bool(layout.date)) and not is_written_plan(table)
    if dated and (title := layout.column(table, "date")):
        days = rows_by_day(table, table.use(title, "day"))
        return {day: table.take(rows).apart() for day, rows in days.items()}
    return {"": table}


def _by_route(table: Table, days: dict[str, Table], layout: Layout) -> dict[str, Table]:
    """A day with several routes is several tours."""
    title = None if is_written_plan(table) else table.find("route", ROUTES, layout.route)
    if not title or layout.route == "":
        return days
    if not (layout.route or any(len({*day.columns[title]} - {""}) > 1 for day in days.values())):
        return days
    return {
        f"{label} {route}".strip(): part
        for label, day in days.items()
        for route, part in day.groups(day.use(title, "route")).items()
    }


def _by_vehicle(table: Table, layout: Layout) -> dict[str, Table]:
    """Bo, BO and "Bo." are one driver."""
    if (title := table.find("vehicle", ["vehicle", *ROUTES], layout.route)) is None:
        raise table.missing(f"of vehicles (name it with {option('route')})")
    labels = [normalize("NFKC", label).casefold().rstrip(".") for label in table.columns[title]]
    table.use(title, "vehicle")
    return replace(table, columns={**table.columns, title: labels}).groups(title)


def _idle(table: Table, layout: Layout) -> Routes:
    """An empty route for each vehicle: by their numbers if they have any, or else by name."""
    labels = set(_by_vehicle(table, layout))
    if _is_written_by_fleet(table) and all(one.isdecimal() and len(one) < 7 for one in labels):
        labels |= set(map(str, range(1, max(map(int, labels)))))
    return {label: [] for label in sorted(labels, key=lambda label: (len(label), label))}


def _routes(table: Table, layout: Layout, names: Iterable[str]) -> Routes:
    title, parts = _column_of_stops(table, layout, names), _by_vehicle(table, layout)
    return {label: _in_order(part, layout).texts(title) for label, part in parts.items()}


def _column_of_stops(table: Table, layout: Layout, names: Iterable[str]) -> str:
    """The title of the column that holds the most of these names."""
    known, titles = set(names), name_columns(table, layout) or list(table.columns)
    return table.use(max(titles, key=lambda title: count_known(table, title, known)), "name")


def _in_order(route: Table, layout: Layout) -> Table:
    """Rows that went from one vehicle to another bring positions that mean nothing here."""
    if is_written_plan(route) and not layout.position and not adds_up(route):
        positions = route.columns["position"]
        if set(positions) != set(map(str, range(len(route)))) and all(map(str.isdigit, positions)):
            return route
    return in_order(route, layout)
