"""What a table says of demands and of vehicles."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wellworn.core.clock import minutes
from wellworn.core.errors import InputError, option
from wellworn.io import Table
from wellworn.io.grid import plain
from wellworn.io.routing.roles import DEMAND, VEHICLE_ROLES
from wellworn.io.routing.unused_columns import refuse_vehicle_rules
from wellworn.io.routing.windows import read_times
from wellworn.io.table import TOTALS
from wellworn.io.titles import unit_of, words
from wellworn.routing.model.vehicles import Vehicle
from wellworn.routing.travel.metrics import Floats


def demand_titles(table: Table, chosen: Sequence[str]) -> list[str]:
    titles = [table.require("demand", (), title) for title in chosen]
    if not titles:
        titles = DEMAND.candidates(table)
        titles = [title for title in titles if plain(title) == "demand"] or titles
        if len(titles) > 1:
            raise InputError(f"say which of {titles} the capacity is for, with {option('demand')}")
    return [table.use(title, DEMAND.name) for title in titles]


def vehicle_types(table: Table, units: Sequence[str], clock: bool, shared: bool) -> list[Vehicle]:
    """A row for each type. With a `shared` capacity, a type needs none of its own."""
    # Capacities come first, since one may be titled as a demand is, such as "Quantity".
    limits = _capacity_titles(table, units, shared)
    fields: dict[str, Sequence[Any]] = {}
    if title := VEHICLE_ROLES["count"].take(table):
        fields["count"] = table.numbers(title, empty=1).tolist()
    if title := VEHICLE_ROLES["fixed_cost"].take(table):
        fields["fixed_cost"] = _or_none(table.numbers(title, empty=math.nan))
    if title := VEHICLE_ROLES["shift"].take(table):
        shifts = read_times(table, title, clock)
        bare = np.array([minutes(cell) is None for cell in table.columns[title]])
        if clock and not unit_of(title) and (unclear := bare & (shifts <= 24)).any():
            cause = f"{title!r} could be hours or minutes; write it as 8:00"
            raise table.error(int(unclear.argmax()), cause)
        fields["shift"] = _or_none(shifts)
    if title := VEHICLE_ROLES["type"].take(table):
        fields["name"] = table.columns[title]
        for row, name in enumerate(table.columns[title]):
            if plain(name) in TOTALS:
                raise table.error(row, f"{name!r} looks like a sum and no vehicle; delete the row")
    refuse_vehicle_rules(table)
    if limits:
        fields["capacity"] = _capacities(table, limits, shared)
    rows = ({field: cells[row] for field, cells in fields.items()} for row in range(len(table)))
    return [Vehicle(**row) for row in rows if row.get("count") != 0]


def _capacity_titles(table: Table, units: Sequence[str], shared: bool) -> list[str]:
    """With several units, capacities are titled as the demands are, or as "Max" and that title."""
    if len(units) < 2 and (title := VEHICLE_ROLES["capacity"].take(table)):
        return [title]
    bare = {
        tuple(word for word in words(title) if word not in ("max", "maximum", "capacity")): title
        for title in table.titles
    }
    found = [bare.get(tuple(words(unit))) or table.find(unit, [unit]) for unit in units]
    if shared and not any(found):
        return []
    if None in found:
        raise table.missing(f"for the capacity in {units[found.index(None)]!r}")
    return [table.use(title, "capacity") for title in found if title]


def _capacities(table: Table, titles: Sequence[str], shared: bool) -> list[list[float] | None]:
    capacities = table.matrix(titles, empty=math.inf).tolist()
    given = [any(table.columns[title][row] for title in titles) for row in range(len(table))]
    if not (shared or all(given)):
        raise table.error(given.index(False), f"{titles[0]!r} is empty; write inf for no limit")
    return [capacity if own else None for capacity, own in zip(capacities, given, strict=True)]


def _or_none(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]
