"""Plans that people made or edited, read back with the problems that they solve."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Source, Table, naming, read_text, suffix_of
from wellworn.files.dates import rows_by_day
from wellworn.files.grid import is_path, plain
from wellworn.files.numbers import Notation
from wellworn.sites.layout import Layout
from wellworn.sites.stops import count_known, is_written_plan, name_columns
from wellworn.tours.reading import TourReader
from wellworn.tours.tour import Tour
from wellworn.tours.tsplib import Tsplib, node_numbers

ROUTES = [
    f"{route} {part}"
    for route in ("route", "tour", "round", "trip", "vehicle", "truck", "van", "driver")
    for part in ("", "id", "no", "number", "name")
]
PERHAPS_POSITIONS = ("order", "no", "nr", "number", "rank", "step", "stopno", "stopnumber")


def read_plans(source: Source, reader: TourReader, *, dated: bool = True) -> Iterator[Tour]:
    """A tour for each plan in a table, the oldest first, with its stops in the order of visits.

    With `dated`, a column of dates parts the table into days.
    """
    opened, layout = reader.open(source), reader.sites.layout
    if isinstance(opened, Tsplib):
        raise InputError(f"{source}: a TSPLIB tour holds no costs; give its problem as --problem")
    table = reader.sites.table(opened)
    plans = {"": table}
    if not is_written_plan(table):
        if (dated or layout.date) and (title := layout.column(table, "date")):
            plans = {day: table.take(rows) for day, rows in rows_by_day(table, title).items()}
        if title := _route_column(table, plans.values(), layout):
            plans = {
                f"{day} {route}".strip(): part
                for day, plan in plans.items()
                for route, part in _parted(plan, title).items()
            }
    for label, plan in plans.items():
        shape = {**_written_shape(plan), **({"label": label} if label else {}), **reader.shape}
        with naming(table.source):
            sites = reader.sites.sites(_in_order(plan, reader), *reader.ends(shape), planned=True)
        with naming(f"{table.source}, {label}" if label else table.source):
            tour = reader.build(Tour, sites, source, shape)
            tour.evaluate(tour.names)
        yield tour


def read_plan(source: Source, tour: Tour, reader: TourReader | None = None) -> list[str]:
    """The order in which a tour file, a table or the output of --json visits a known tour."""
    reader = reader or TourReader()
    if is_path(source) and suffix_of(source) == ".json":
        try:
            return list(map(str, json.loads(read_text(source))["solution"]))
        except (json.JSONDecodeError, LookupError, TypeError):
            raise InputError(f"{source}: this is not the --json output for one plan") from None
    opened = reader.open(source)
    if isinstance(opened, Tsplib):
        names = dict(zip(node_numbers(tour.sites), tour.sites.texts, strict=True))
        return [names.get(node, node) for node in opened.tour()]
    table = _in_order(reader.sites.table(opened), reader)
    titles = name_columns(table, reader.sites.layout) or list(table.columns)
    known = set(tour.sites.texts)
    return table.texts(max(titles, key=lambda title: count_known(table, title, known)))


def _route_column(table: Table, days: Iterable[Table], layout: Layout) -> str | None:
    if layout.route is not None:
        return layout.column(table, "route")
    title = table.find("route", ROUTES)
    return title if title and any(len({*day.columns[title]} - {""}) > 1 for day in days) else None


def _parted(table: Table, title: str) -> dict[str, Table]:
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(table.texts(title)):
        rows.setdefault(cell, []).append(row)
    return {cell: table.take(part) for cell, part in rows.items()}


def _written_shape(table: Table) -> dict[str, Any]:
    """The start, end and prefix that a plan of ours records."""
    if not is_written_plan(table):
        return {}
    roles = list(zip(table.columns["role"], table.columns["name"], strict=True))
    shape: dict[str, Any] = {role: name for role, name in roles if role in ("start", "end")}
    shape["prefix"] = [name for role, name in roles if role == "locked"]
    return {**shape, "closed": "return" in table.columns["role"]}


def _in_order(table: Table, reader: TourReader) -> Table:
    """Positions rule, except in a plan of ours whose rows were moved and not renumbered."""
    layout = reader.sites.layout
    if is_written_plan(table):
        table = table.take([i for i, role in enumerate(table.columns["role"]) if role != "return"])
        if not layout.position and not _renumbered(table):
            return table
    if layout.position == "":
        return table
    if (title := layout.column(table, "position")) is None:
        _refuse_doubtful_positions(table, layout)
        return table
    positions = table.matrix([title], thousands=False)[:, 0]
    order = np.argsort(positions, kind="stable")
    for tie in np.flatnonzero(np.diff(positions[order]) == 0)[:1]:
        cause = "repeats a position; if a day has several routes, name their column with --route"
        raise table.error(order[tie + 1], f"{title!r} {cause}")
    return table.take(order.tolist())


def _refuse_doubtful_positions(table: Table, layout: Layout) -> None:
    """A column such as "Order" may number the visits, or be none of our business."""
    counted = [str(row + 1) for row in range(len(table))]
    names = name_columns(table, layout)[:1] or list(table.columns)[:1]
    for title, cells in table.columns.items():
        shuffled = list(cells) != counted and set(cells) == set(counted)
        if shuffled and plain(title) in PERHAPS_POSITIONS and title not in names:
            raise InputError(
                f"{table.source}: if {title!r} gives the order of visits, say --position "
                f"{title!r}; if the rows do, say --position ''"
            )


def _renumbered(table: Table) -> bool:
    """Whether the positions have left the order in which the legs added up to the totals."""
    parse = Notation(thousands=False).parse
    positions, legs, totals = (parse(table.columns[key]) for key in ("position", "leg", "total"))
    if np.isnan(positions).any():
        return False  # A row was typed in where it belongs.
    if np.isnan(totals).any():
        return True  # A row was typed in and given a number.
    along_rows = np.allclose(np.diff(totals), legs[1:], rtol=0, atol=1e-3 * np.abs(totals).max())
    ordered = totals[np.argsort(positions, kind="stable")]
    return bool(along_rows or ((np.diff(ordered) < 0).any() and legs.min() >= 0))
