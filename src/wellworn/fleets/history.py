"""Fleet plans that people made or edited, read back with the problems that they solve."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from wellworn.errors import InputError
from wellworn.files import Source, Table, naming, read_text, suffix_of
from wellworn.files.grid import is_path
from wellworn.fleets.fleet import Fleet, Plan
from wellworn.fleets.reading import FleetReader
from wellworn.sites.layout import Layout
from wellworn.sites.plans import (
    ROUTES,
    adds_up,
    by_day,
    column_of_stops,
    in_order,
    parted,
    printed_solution,
)
from wellworn.sites.stops import is_written_plan


def read_plans(
    source: Source, reader: FleetReader, *, dated: bool = True
) -> Iterator[tuple[Fleet, Plan]]:
    """Each day of a table that has a column of vehicles, the oldest first."""
    layout = reader.sites.layout
    table = reader.sites.table(reader.sites.grid(source, layout.sheet))
    days = by_day(table, layout, dated)
    vehicles = _vehicles(table, layout)
    for label, day in days.items():
        fleet = reader.from_table(Fleet, day, source, planned=True)
        fleet.label = label or fleet.label
        with naming(f"{table.source}, {label}" if label else table.source):
            plan = _routes(day, layout, fleet, vehicles)
            fleet.evaluate(plan)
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
    sites = (reader or FleetReader()).sites
    table = sites.table(sites.grid(source, sites.layout.sheet))
    return _routes(table, sites.layout, fleet, _vehicles(table, sites.layout))


def _by_vehicle(table: Table, layout: Layout) -> dict[str, Table]:
    """Bo and BO are one driver."""
    if (title := table.find("vehicle", ["vehicle", *ROUTES], layout.route)) is None:
        raise table.missing("of vehicles (name it with --route)")
    labels = [label.casefold() for label in table.columns[title]]
    return parted(replace(table, columns={**table.columns, title: labels}), title)


def _vehicles(table: Table, layout: Layout) -> Sequence[str]:
    """The vehicles in the fleet's order: by their numbers if they have any, or else by name."""
    labels = set(_by_vehicle(table, layout))
    if is_written_plan(table) and all(label.isdecimal() and len(label) < 7 for label in labels):
        labels |= set(map(str, range(1, max(map(int, labels)))))
    return sorted(labels, key=lambda label: (len(label), label))


def _routes(table: Table, layout: Layout, fleet: Fleet, vehicles: Sequence[str]) -> Plan:
    title = column_of_stops(table, layout, fleet.sites.texts)
    parts = _by_vehicle(table, layout)
    if len(fleet.types) == 1 and len(vehicles) > len(fleet.type_of):
        vehicles = [vehicle for vehicle in vehicles if vehicle in parts]
    depot = fleet.sites.texts[fleet.depot]
    visits = (_in_order(parts[v], layout).texts(title) if v in parts else [] for v in vehicles)
    return [[name for name in names if name != depot] for names in visits]


def _in_order(route: Table, layout: Layout) -> Table:
    """Rows that went from one vehicle to another bring positions that mean nothing here."""
    if is_written_plan(route) and not layout.position and not adds_up(route):
        positions = route.columns["position"]
        if set(positions) != set(map(str, range(len(route)))) and all(map(str.isdigit, positions)):
            return route
    return in_order(route, layout)
