"""Fleet plans that people made or edited, read back with the problems that they solve."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any
from unicodedata import normalize

from wellworn.core.errors import InputError, option
from wellworn.fleet import Fleet
from wellworn.io import Grid, Source, Table, naming, read_text, suffix_of
from wellworn.io.grid import is_path
from wellworn.io.routing.fleet_reader import FleetReader
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.plans import (
    ROUTES,
    adds_up,
    by_day,
    column_of_stops,
    in_order,
    parted,
    printed_solution,
)
from wellworn.io.routing.stops import is_written_plan

GPX_VEHICLE = "vehicle (of the route)"
_LABEL = re.compile(r" (\d+)(?:: load .*)?$")


def read_plans(
    source: Source, reader: FleetReader, *, dated: bool = True
) -> Iterator[tuple[Fleet, list[Any]]]:
    """Each day of a table that has a column of vehicles, the oldest first."""
    layout = reader.sites.layout
    table = reader.table(_grid(source, reader))
    days = by_day(table, layout, dated)
    vehicles = _vehicles(table, layout)
    for label, day in days.items():
        fleet = reader.from_table(Fleet, day, source, planned=True)
        fleet.label = label or fleet.label
        with naming(f"{table.source}, {label}" if label else table.source):
            plan = _routes(day, layout, fleet, vehicles)
            fleet.evaluate(plan)
        # The vehicles and the order of visits have been taken since.
        fleet.column_reports = [
            day.report(),
            *fleet.column_reports[1:],
        ]
        yield fleet, plan


def read_plan(source: Source, fleet: Fleet, reader: FleetReader | None = None) -> list[Any]:
    """The routes of a known fleet in a VRPLIB solution, a table or the output of --json."""
    suffix = suffix_of(source) if is_path(source) else ""
    if suffix == ".json":
        return printed_solution(source)
    if suffix == ".sol":
        from vrplib.parse import parse_solution

        text, names = read_text(source).expandtabs(1), dict(enumerate(fleet.names))
        try:
            return [[names[row] for row in route] for route in parse_solution(text)["routes"]]
        except (ValueError, LookupError):
            raise InputError(f"{source}: routes list stops from 1 to {len(fleet) - 1}") from None
    reader = reader or FleetReader()
    table, layout = reader.table(_grid(source, reader)), reader.sites.layout
    return _routes(table, layout, fleet, _vehicles(table, layout))


def own_plan_stops(source: Source, reader: FleetReader) -> set[str] | None:
    """The names in a fleet's plan that wellworn wrote, or None for any other table."""
    grid = _grid(source, reader)
    if not any({"vehicle", GPX_VEHICLE}.intersection(cells) for _, cells in grid.head):
        return None  # Told without reading the files that all days share.
    table = reader.table(grid)
    return set(table.columns["name"]) if _is_own(table) else None


def _is_own(table: Table) -> bool:
    """A tour's plan may carry a column of vehicles too, but its positions begin at 1."""
    if is_written_plan(table):
        return "vehicle" in table.columns and "0" in table.columns["position"]
    return GPX_VEHICLE in table.columns


def _grid(source: Source, reader: FleetReader) -> Grid:
    """The points in the GPX of a fleet get the number of their vehicle."""
    grid = reader.sites.grid(source, reader.sites.layout.sheet)
    if not (is_path(source) and suffix_of(source) == ".gpx"):
        return grid
    from xml.etree import ElementTree

    routes = ElementTree.fromstring(read_text(source)).findall("{*}rte")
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


def _by_vehicle(table: Table, layout: Layout) -> dict[str, Table]:
    """Bo, BO and "Bo." are one driver."""
    if (title := table.find("vehicle", ["vehicle", *ROUTES], layout.route)) is None:
        raise table.missing(f"of vehicles (name it with {option('route')})")
    table.use(title, "vehicle")
    labels = [normalize("NFKC", label).casefold().rstrip(".") for label in table.columns[title]]
    return parted(replace(table, columns={**table.columns, title: labels}), title)


def _vehicles(table: Table, layout: Layout) -> Sequence[str]:
    """The vehicles in the fleet's order: by their numbers if they have any, or else by name."""
    labels = set(_by_vehicle(table, layout))
    if _is_own(table) and all(label.isdecimal() and len(label) < 7 for label in labels):
        labels |= set(map(str, range(1, max(map(int, labels)))))
    return sorted(labels, key=lambda label: (len(label), label))


def _routes(table: Table, layout: Layout, fleet: Fleet, vehicles: Sequence[str]) -> list[Any]:
    title = column_of_stops(table, layout, fleet.sites.texts)
    parts = _by_vehicle(table, layout)
    if len(fleet.instance.types) == 1 and len(vehicles) > len(fleet.instance.vehicles):
        vehicles = [vehicle for vehicle in vehicles if vehicle in parts]
    depot = fleet.sites.texts[fleet.depot]
    visits = (_in_order(parts[v], layout).texts(title) if v in parts else [] for v in vehicles)
    return [[name for name, _ in groupby(names) if name != depot] for names in visits]


def _in_order(route: Table, layout: Layout) -> Table:
    """Rows that went from one vehicle to another bring positions that mean nothing here."""
    if is_written_plan(route) and not layout.position and not adds_up(route):
        positions = route.columns["position"]
        if set(positions) != set(map(str, range(len(route)))) and all(map(str.isdigit, positions)):
            return route
    return in_order(route, layout)
