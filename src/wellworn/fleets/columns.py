"""What a table says of demands, time windows, service times and vehicles."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Table
from wellworn.files.grid import plain
from wellworn.files.numbers import looks_numeric
from wellworn.fleets.clock import DAY, MINUTES_IN, date_of, minutes
from wellworn.fleets.vehicles import Vehicle
from wellworn.sites.metrics import Floats

SPELLINGS = {
    role: words.split()
    for role, words in {
        "demand": """demand quantity qty load amount weight volume pallets parcels boxes cases
            crates bottles units kg menge gewicht""",
        "earliest": """earliest earliesttime open opens opening opentime from start starttime ready
            readytime twearly twstart twfrom windowstart windowfrom windowopen timewindowstart
            timefrom notbefore after early von""",
        "latest": """latest latesttime close closes closing closetime to until end endtime due
            duetime duedate deadline twlate twend twto windowend windowto windowclose timewindowend
            timeto notafter before late bis""",
        "window": "window timewindow deliverywindow tw slot timeslot zeitfenster",
        "service": """service servicetime serviceduration serviceminutes servicemin servicemins
            stoptime dwell dwelltime unloading duration minutes""",
        "type": "name type vehicletype vehicle id",
        "count": "count number available vehicles",
        "capacity": "capacity cap payload maxload",
        "fixed_cost": "fixedcost fixedcosts cost",
        "shift": "shift shiftlength shiftlimit maxshift maxduration",
    }.items()
}
TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt")
_UNIT = re.compile(r"[(\[]\s*(\w+)\s*[)\]]\s*$")
_RANGE = re.compile(r"\s*(?:-|–|—|\bto\b|\bbis\b)\s*")


def find(table: Table, role: str, chosen: str | None = None) -> str | None:
    """An empty title says that there is no such column, whatever it looks like."""
    return None if chosen == "" else table.find(role, SPELLINGS[role], chosen)


def demand_titles(table: Table, chosen: Sequence[str]) -> list[str]:
    if chosen:
        return [table.require("demand", (), title) for title in chosen]
    titles = [title for title in table.columns if plain(title) in SPELLINGS["demand"]]
    titles = [title for title in titles if plain(title) == "demand"] or titles
    if len(titles) > 1:
        raise InputError(f"say which of {titles} the capacity is for, with --demand")
    return titles


def windows(table: Table, earliest: str | None, latest: str | None, clock: bool) -> Floats | None:
    """NaN where a window has no such end."""
    titles = [find(table, "earliest", earliest), find(table, "latest", latest)]
    if not any(titles) and (both := find(table, "window")):
        halves = [_RANGE.split(cell or "-") for cell in table.columns[both]]
        for row, half in enumerate(halves):
            if len(half) != 2:
                raise table.error(row, f"{both!r} needs two times, as in 8:00-12:00")
        ends = dict(zip(("earliest", "latest"), zip(*halves, strict=True), strict=True))
        table, titles = replace(table, columns=dict(ends)), list(ends)
    given = [title for title in titles if title]
    if not given:
        return None
    cells = [cell for title in given for cell in table.columns[title] if cell]
    # A workbook dates the hours past 24 from its own first day.
    dates = set(filter(None, map(date_of, cells)))
    if len(dates) > 1 or (dates and min(dates) < "1905"):
        raise InputError("windows must lie on one day; past midnight, write text such as 26:00")
    scale = _time_of_day_scale(table, given, cells) if clock else 1
    blank = np.full(len(table), math.nan)
    return np.column_stack([times(table, t, clock, scale) if t else blank for t in titles])


def times(table: Table, title: str, clock: bool, scale: float = 1) -> Floats:
    """NaN where empty. On a `clock`, bare numbers are minutes unless the title has a unit."""
    cells = table.columns[title]
    written = list(map(minutes, cells))
    if not clock and (rows := [row for row, time in enumerate(written) if time is not None]):
        cause = f"times such as {cells[rows[0]]!r} need --speed, or --durations in minutes"
        raise table.error(rows[0], cause)
    bare = [cell if time is None else "" for cell, time in zip(cells, written, strict=True)]
    values = replace(table, columns={title: bare}).numbers(title, empty=math.nan)
    scale = (_unit(title) or scale) if clock else 1
    return np.where(np.isnan(values), np.array(written, float), values * scale)


def vehicle_types(table: Table, units: Sequence[str], clock: bool, shared: bool) -> list[Vehicle]:
    """A row for each type. With a `shared` capacity, a type needs none of its own."""
    fields: dict[str, Sequence[Any]] = {}
    if title := find(table, "count"):
        fields["count"] = table.numbers(title, empty=1).tolist()
    if title := find(table, "fixed_cost"):
        fields["fixed_cost"] = _or_none(table.numbers(title, empty=math.nan))
    if title := find(table, "shift"):
        shifts = times(table, title, clock)
        bare = np.array([minutes(cell) is None for cell in table.columns[title]])
        if clock and not _unit(title) and (unclear := bare & (shifts <= 24)).any():
            cause = f"{title!r} could be hours or minutes; write it as 8:00"
            raise table.error(int(unclear.argmax()), cause)
        fields["shift"] = _or_none(shifts)
    if title := find(table, "type"):
        fields["name"] = table.columns[title]
        for row, name in enumerate(table.columns[title]):
            if plain(name) in TOTALS:
                raise table.error(row, f"{name!r} looks like a sum and no vehicle; delete the row")
    fields["capacity"] = _capacities(table, units, shared)
    rows = ({field: cells[row] for field, cells in fields.items()} for row in range(len(table)))
    return [Vehicle(**row) for row in rows if row.get("count") != 0]


def _capacities(table: Table, units: Sequence[str], shared: bool) -> list[list[float] | None]:
    """With several units, capacities are titled as the demands are."""
    if len(units) < 2 and (title := find(table, "capacity")):
        titles = [title]
    elif not units or (shared and not any(table.find(unit, [unit]) for unit in units)):
        return [None] * len(table)
    else:
        titles = [table.require(unit, (), unit) for unit in units]
    capacities = table.matrix(titles, empty=math.inf).tolist()
    given = [any(table.columns[title][row] for title in titles) for row in range(len(table))]
    if not (shared or all(given)):
        raise table.error(given.index(False), f"{titles[0]!r} is empty; write inf for no limit")
    return [capacity if own else None for capacity, own in zip(capacities, given, strict=True)]


def _or_none(values: Floats) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def _unit(title: str) -> float | None:
    return MINUTES_IN.get(match[1].lower()) if (match := _UNIT.search(title)) else None


def _time_of_day_scale(table: Table, titles: list[str], cells: list[str]) -> float:
    """The minutes in a bare 1. A spreadsheet that lost its format shows 12:00 as 0.5."""
    bare = [cell for cell in cells if looks_numeric(cell) and cell.strip("0.,")]
    if not bare or all(map(_unit, titles)):
        return 1
    values = table.grid.notation(bare).parse(bare)
    if values.max() <= 1:
        return DAY
    military = all(re.fullmatch(r"\d{1,2}[0-5]\d", cell) for cell in bare) and (
        values.max() > DAY or not (values % 50 % 30 % 15).any()
    )
    if values.max() <= 24 or military or any(minutes(cell) is not None for cell in cells):
        raise InputError(
            f"the time {bare[0]!r} could be minutes or an hour of the day; "
            "write it as 8:30, or put (min) or (h) after the column's title"
        )
    return 1
