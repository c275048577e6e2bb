"""Plans that people made or edited, read back with the problems that they solve."""

from collections.abc import Iterable, Iterator
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.io import Source, Table, naming, suffix_of
from wellworn.io.grid import is_path
from wellworn.io.routing.layout import Layout
from wellworn.io.routing.plans import (
    ROUTES,
    by_day,
    column_of_stops,
    in_order,
    parted,
    printed_solution,
)
from wellworn.io.routing.stops import is_written_plan
from wellworn.io.routing.tour_reader import TourReader
from wellworn.io.routing.tsplib import Tsplib, node_numbers
from wellworn.tour import Tour


def read_plans(
    source: Source, reader: TourReader, *, dated: bool = True, checked: bool = True
) -> Iterator[Tour]:
    """A tour for each plan in a table, the oldest first, with its stops in the order of visits.

    With `dated`, a column of dates parts the table into days. With `checked`, the order must be
    a valid plan.
    """
    opened, layout = reader.open(source), reader.sites.layout
    if isinstance(opened, Tsplib):
        raise InputError(
            f"{source}: a TSPLIB tour holds no costs; give its problem as {option('problem')}"
        )
    table = reader.sites.table(opened)
    plans = by_day(table, layout, dated)
    if not is_written_plan(table) and (title := _route_column(table, plans.values(), layout)):
        plans = {
            f"{day} {route}".strip(): part
            for day, plan in plans.items()
            for route, part in parted(plan, plan.use(title, "route")).items()
        }
    for label, plan in plans.items():
        shape = {**_written_shape(plan), **({"label": label} if label else {}), **reader.shape}
        with naming(table.source):
            sites = reader.sites.sites(in_order(plan, layout), *reader.ends(shape), planned=True)
            reports = reader.sites.account(plan, sites, planned=True)
        with naming(f"{table.source}, {label}" if label else table.source):
            tour = reader.build(Tour, sites, reports, source, shape)
            if checked:
                tour.evaluate(tour.names)
        yield tour


def read_plan(source: Source, tour: Tour, reader: TourReader | None = None) -> list[str]:
    """The order in which a tour file, a table or the output of --json visits a known tour."""
    reader = reader or TourReader()
    if is_path(source) and suffix_of(source) == ".json":
        return list(map(str, printed_solution(source)))
    opened = reader.open(source)
    if isinstance(opened, Tsplib):
        names = dict(zip(node_numbers(tour.sites), tour.sites.texts, strict=True))
        return [names.get(node, node) for node in opened.tour()]
    table = in_order(reader.sites.table(opened), reader.sites.layout)
    return table.texts(column_of_stops(table, reader.sites.layout, tour.sites.texts))


def _route_column(table: Table, days: Iterable[Table], layout: Layout) -> str | None:
    if layout.route is not None:
        return layout.column(table, "route")
    title = table.find("route", ROUTES)
    return title if title and any(len({*day.columns[title]} - {""}) > 1 for day in days) else None


def _written_shape(table: Table) -> dict[str, Any]:
    """The start, end and prefix that a plan of ours records."""
    if not is_written_plan(table):
        return {}
    roles = list(zip(table.columns["role"], table.columns["name"], strict=True))
    shape: dict[str, Any] = {role: name for role, name in roles if role in ("start", "end")}
    shape["prefix"] = [name for role, name in roles if role == "locked"]
    return {**shape, "closed": "return" in table.columns["role"]}
