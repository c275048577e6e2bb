"""Which vehicle has each row of a plan's table, and the order of its visits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from wellworn.core.errors import InputError, option
from wellworn.plans.order import Lanes, WrittenPlan, by_positions, by_rows
from wellworn.plans.positions import Spans, rounding_in
from wellworn.plans.table import POSITION, REASON, ROLE, left_out_rows, without_set_aside
from wellworn.routing.fields.stops import HISTORY_FIELDS
from wellworn.routing.formats.order_names import Fits, by_order, has_orders
from wellworn.routing.formats.stop_columns import (
    ORDER,
    VEHICLE_TITLES,
    CoordinateColumns,
    count_known,
    is_written_plan,
    name_columns,
)
from wellworn.tables.numbers import Notation
from wellworn.tables.table import Table
from wellworn.tables.titles import folded, plain

ROUTES = [
    f"{route} {part}"
    for route in ("route", "tour", "round", "trip", "vehicle", "truck", "van", "driver")
    for part in ("", "id", "no", "number", "name")
]
GPX_VEHICLE, GPX_NUMBER = "vehicle (of the route)", "number (of the route)"
PERHAPS_POSITIONS = ("order", "no", "nr", "number", "rank", "step", "stopno", "stopnumber")


def left_out(table: Table) -> set[int]:
    """The rows of a written plan that are in no route."""
    return left_out_rows(table, VEHICLE_TITLES) if is_written_plan(table) else set()


def written_unplaced(table: Table) -> dict[int, str]:
    """The rows that a written plan left out for want of a place, each with its reason."""
    if not ((rows := left_out(table)) and REASON in table.columns):
        return {}
    if (axes := CoordinateColumns.of(table)) is None:
        return {}
    points = table.columns[axes.titles[0]]
    if not all(cell for row, cell in enumerate(points) if row not in rows):
        return {}  # Its places are in a file of sites.
    reasons = table.columns[REASON]
    return {row: reasons[row] or "it has no place" for row in sorted(rows) if not points[row]}


def without_unplanned(table: Table, *, planned: bool) -> Table:
    """A written plan without what was set aside. As a list of work, it keeps what has cells."""
    table = without_set_aside(table, VEHICLE_TITLES, planned=planned)
    return table.without(written_unplaced(table)) if planned else table


def is_written_by_fleet(table: Table) -> bool:
    """Whether a table is a fleet's plan. A tour's may list vehicles too, but counts from 1."""
    if is_written_plan(table):
        return "vehicle" in table.columns and "0" in table.columns[POSITION]
    return GPX_VEHICLE in table.columns


def in_order(table: Table) -> Table:
    """The rows of one tour in the order of its visits."""
    table = table.without(left_out(table))
    return table.take(_ordered(table, [""] * len(table)).get("", []))


def by_vehicle(table: Table) -> dict[str, Table]:
    """The rows of each vehicle in the order of its visits."""
    table = table.without(left_out(table))
    lanes = _ordered(table, vehicle_labels(table))
    return {label: table.take(rows) for label, rows in lanes.items()}


def visits_by_vehicle(
    table: Table, site_of: Mapping[str, str], *, whole: bool = False, fits: Fits | None = None
) -> tuple[str, dict[str, Table]]:
    """The title of the names of the stops or orders, and each vehicle's rows in its order."""
    title = column_of_stops(table, {*site_of, *site_of.values()})
    return title, by_order(by_vehicle(table), title, site_of, whole=whole, fits=fits)


def column_of_stops(table: Table, names: Iterable[str]) -> str:
    """The title of the column that holds the most of these names."""
    known, titles = set(names), name_columns(table) or list(table.columns)
    return table.use(max(titles, key=lambda title: count_known(table, title, known)), "name")


def vehicle_labels(table: Table) -> list[str]:
    """The vehicle of each row that has one. Labels that differ in case take the first spelling."""
    table = table.without(left_out(table))
    if is_written_plan(table) and "vehicle name" in table.columns and not table.answer("route"):
        title = "vehicle name"
        table = replace(table, columns={title: _written_names(table)})
    else:
        own = next((t for t in ("vehicle", GPX_VEHICLE) if t in table.titles), None)
        if (
            found := table.find("vehicle", ["vehicle", *ROUTES], table.answer("route") or own)
        ) is None:
            raise table.missing(f"of vehicles (name it with {option('route')})")
        title = found
    spellings: dict[str, str] = {}
    return [
        spellings.setdefault(folded(own), own) for own in table.texts(table.use(title, "vehicle"))
    ]


def _ordered(table: Table, labels: Sequence[str]) -> Lanes:
    if is_written_plan(table):
        return _written_order(table, labels)
    if table.answer("position") == "":
        return by_rows(labels)
    if title := HISTORY_FIELDS["position"].find(table):
        remedy = f"name any column of routes with {option('route')}"
        return by_positions(table, table.use(title, "order of visits"), labels, remedy)
    for rows in (lanes := by_rows(labels)).values():
        _refuse_doubtful_positions(table.take(rows))
    return lanes


def _written_order(table: Table, labels: Sequence[str]) -> Lanes:
    """A written plan's routes without the way home. A fleet's starts and ends stay put."""
    roles = table.columns[ROLE]
    fixed = ("start", "end", "return") if is_written_by_fleet(table) else ("return",)
    ends = {row for row, role in enumerate(roles) if role in fixed}

    table.use(POSITION, "order of visits")
    if table.answer("position") is None:
        title = ORDER if has_orders(table) else "name"
        lanes = WrittenPlan(table, title, labels, lambda: _spans(table), ends).in_order()
    elif table.answer("position"):
        title = table.use(
            table.require("position", (), table.answer("position")), "order of visits"
        )
        lanes = by_positions(table, title, labels, "give each stop its own", ends)
    else:
        lanes = by_rows(labels, ends)
    for row in ends:
        if roles[row] != "return":
            rows = lanes[labels[row]]
            rows.insert(0 if roles[row] == "start" else len(rows), row)
    return lanes


def _spans(table: Table) -> Spans:
    legs, totals = (Notation(thousands=False).parse(table.columns[t]) for t in ("leg", "total"))
    slack, first = rounding_in(legs, totals), int(not is_written_by_fleet(table))
    return Spans((totals - legs).tolist(), totals.tolist(), slack, first, is_gapless=True)


def _written_names(table: Table) -> Sequence[str]:
    """The vehicle of each row, which a planner may have changed by its number, its name or both.

    The column that was not changed still parts the rows into the routes that were written.
    """
    names = table.columns["vehicle name"]
    numbers = table.columns.get("vehicle", [""] * len(table))
    own = {numbers[row]: names[row] for row in reversed(range(len(table))) if names[row]}
    own |= {numbers[r]: names[r] for r, role in enumerate(table.columns[ROLE]) if role == "start"}
    by_number = [own.get(n, n) if n else name for n, name in zip(numbers, names, strict=True)]
    by_name = [name or other for name, other in zip(names, by_number, strict=True)]

    if by_name == by_number:
        return by_name
    spans, cells = _spans(table), table.columns[POSITION]

    def signs_of_no_edit(labels: Sequence[str]) -> tuple[bool, bool]:
        routes = by_rows(labels).values()
        positions = ([cells[row] for row in rows if cells[row]] for rows in routes)
        are_counted = all({*held} == {*map(str, range(len(held)))} for held in positions)
        return all(map(spans.are_unbroken, routes)), are_counted

    if signs_of_no_edit(by_name) != signs_of_no_edit(by_number):
        return min(by_name, by_number, key=signs_of_no_edit)
    row = next(row for row, name in enumerate(by_name) if name != by_number[row])
    raise table.error(
        row,
        f"vehicle {numbers[row]} is not {names[row]!r}",
        f"make the two agree, or say {option('route', 'vehicle')} or "
        f"{option('route', 'vehicle name')}",
    )


def _refuse_doubtful_positions(table: Table) -> None:
    """Ask about a column such as "Order", which may or may not number the visits."""
    counted = [str(row + 1) for row in range(len(table))]
    names = name_columns(table)[:1] or list(table.columns)[:1]
    for title, cells in table.columns.items():
        shuffled = list(cells) != counted and set(cells) == set(counted)
        if shuffled and plain(title) in PERHAPS_POSITIONS and title not in (*names, *table.ignored):
            raise InputError(
                f"{title!r} may give the order of visits",
                remedy=f"if it does, say {option('position', title)}; "
                f"if the rows do, say {option('position', '')}",
                at=table.source,
            )
