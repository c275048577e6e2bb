"""A fleet's plan as a table, a picture or a file."""

from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from wellworn.core.display import figure
from wellworn.core.result import Result
from wellworn.fleet import Fleet
from wellworn.fleets.checking import Trip, drive, route_rows
from wellworn.io import write_text
from wellworn.io.routing.handout import Handout, cost_text, with_own_columns
from wellworn.io.routing.stops import PLAN_TITLES
from wellworn.io.routing.tour_writing import change_lines
from wellworn.io.routing.writing import SUFFIXES, check_output, write_handout
from wellworn.io.text import PathLike

FLEET_SUFFIXES = (*SUFFIXES, ".sol")


def tabulate(fleet: Fleet, trips: list[Trip]) -> dict[str, list[Any]]:
    """A row for each visit, vehicle after vehicle."""
    table: dict[str, list[Any]] = defaultdict(list)
    for trip in trips:
        for title, cells in _columns(fleet, trip).items():
            table[title] += cells
    visits = [row for trip in trips for row in trip.visits.tolist()]
    return with_own_columns(table or {title: [] for title in PLAN_TITLES}, fleet.sites, visits)


def summary(fleet: Fleet, result: Result[Any]) -> str:
    assert result.cost is not None
    stops, used = len(fleet) - 1, sum(map(bool, result.solution))
    priced = any(kind.fixed_cost for kind in fleet.types)
    total = figure(result.cost) if priced else cost_text(fleet.sites, result.cost)
    counts = f"{stops:,} stop{'s' * (stops != 1)}, {used:,} vehicle{'s' * (used != 1)}"
    return f"{counts}, total {total}, {result.status}"


def plot_plan(fleet: Fleet, result: Result[Any], axes: Any) -> Any:
    from wellworn.io.routing.pictures import plot

    return plot(_handout(fleet, result), axes)


def write_plan(fleet: Fleet, result: Result[Any], path: PathLike) -> None:
    check_output(path, fleet.sites, FLEET_SUFFIXES)
    if Path(path).suffix.lower() != ".sol":
        write_handout(_handout(fleet, result), path)
        return
    routes = enumerate(route_rows(fleet, result.solution), 1)
    lines = [f"Route #{number}: {' '.join(map(str, rows))}" for number, rows in routes]
    write_text(path, "\n".join([*lines, f"Cost {result.cost:.15g}\n"]))


def _columns(fleet: Fleet, trip: Trip) -> dict[str, list[Any]]:
    count = len(trip.visits)
    columns: dict[str, list[Any]] = {"vehicle": [trip.vehicle + 1] * count}
    if any(kind.name for kind in fleet.types):
        columns["vehicle type"] = [trip.type.name] * count
    ours = (
        list(range(count)),
        fleet.plan([trip.visits])[0],
        trip.legs,
        list(accumulate(trip.legs)),
        ["start"] + [""] * (count - 1 - fleet.closed) + ["return"] * fleet.closed,
    )
    columns.update(zip(PLAN_TITLES, ours, strict=True))
    still_to_come = np.cumsum(fleet.demand[trip.visits[:0:-1]], axis=0)[::-1]
    for unit, loads in enumerate(still_to_come.T.tolist(), 1):
        title = "on board" if len(trip.load) == 1 else f"on board {unit}"
        columns[title] = [float(f"{load:.12g}") for load in (*loads, 0)]
    if fleet.timed or fleet.clock or fleet.durations is not None:
        for title, times in (("arrival", trip.arrivals), ("departure", trip.departures)):
            columns[title] = list(map(fleet.time_text, times)) if fleet.clock else times
    return columns


def _label(trip: Trip) -> str:
    vehicle = f"{trip.type.name or 'vehicle'} {trip.vehicle + 1}"
    return f"{vehicle}: load {' / '.join(map(figure, trip.load))}" if len(trip.load) else vehicle


def _handout(fleet: Fleet, result: Result[Any]) -> Handout:
    trips = drive(fleet, result.solution)
    return Handout(
        title=fleet.label or "Plan",
        summary=summary(fleet, result),
        sites=fleet.sites,
        routes=[trip.visits for trip in trips] or [np.empty(0, np.int32)],
        table=tabulate(fleet, trips),
        changes=change_lines(result),
        labels=list(map(_label, trips)),
    )
