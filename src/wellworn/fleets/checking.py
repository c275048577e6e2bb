"""Driving a plan in the user's own numbers. Nothing here is shared with the search."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wellworn.core.errors import InputError
from wellworn.fleets.vehicles import VehicleType
from wellworn.routing.model.sites import Rows
from wellworn.routing.travel.metrics import Floats

if TYPE_CHECKING:
    from wellworn.fleet import Fleet

SLACK = 1 + 1e-12
"""0.1 and 0.2 fit into 0.3, although their floats do not."""


@dataclass(frozen=True)
class Trip:
    """One vehicle's day. Each list has an entry for every visit, those at the depot included."""

    vehicle: int
    type: VehicleType
    visits: Rows
    legs: list[float]
    load: Floats
    """What the vehicle leaves the depot with."""
    arrivals: list[float]
    starts: list[float]
    departures: list[float]


def route_rows(fleet: "Fleet", solution: Any) -> list[Rows]:
    """The rows of each route, if the plan serves every stop once with the vehicles there are."""
    routes: list[Any] = list(solution) if _is_list(solution) else [None]
    if not all(map(_is_list, routes)):
        raise InputError("a fleet's plan is a list of routes, each a list of names")
    rows: list[Rows] = [_without_ends(fleet.sites.rows(route), fleet.depot) for route in routes]
    while rows and not len(rows[-1]):
        rows.pop()
    visits = np.bincount(np.concatenate([[fleet.depot], *rows]), minlength=len(fleet))
    if visits.max() > 1:
        raise InputError(f"the plan visits {fleet.names[int(visits.argmax())]!r} more than once")
    if visits.min() == 0:
        raise InputError(f"the plan leaves out {fleet.names[int(visits.argmin())]!r}")
    if len(rows) > len(fleet.type_of):
        raise InputError(f"the plan needs {len(rows)} vehicles, and there are {len(fleet.type_of)}")
    return rows


def drive(fleet: "Fleet", solution: Any) -> list[Trip]:
    """The trips of a plan. Raises `InputError` at the first rule that it breaks."""
    routes = enumerate(route_rows(fleet, solution))
    return [_trip(fleet, vehicle, rows) for vehicle, rows in routes if len(rows)]


def _trip(fleet: "Fleet", vehicle: int, rows: Rows) -> Trip:
    kind, who = fleet.types[fleet.type_of[vehicle]], f"vehicle {vehicle + 1}"
    visits = np.concatenate(([fleet.depot], rows, [fleet.depot]))[: len(rows) + 1 + fleet.closed]
    legs = fleet.sites.legs(visits[:-1], visits[1:])
    travel = fleet.travel(visits[:-1], visits[1:])
    if (forbidden := np.isinf(legs) | np.isinf(travel)).any():
        leg = forbidden.argmax()
        origin, target = (fleet.names[row] for row in visits[leg : leg + 2])
        raise InputError(f"{who} goes from {origin!r} to {target!r}, which is forbidden")
    load = np.array([math.fsum(unit) for unit in fleet.demand[rows].T.tolist()])
    if (too_much := load > kind.capacity * SLACK).any():
        unit = too_much.argmax()
        raise InputError(f"{who} carries {load[unit]:.12g} and holds {kind.capacity[unit]:.12g}")

    arrivals, starts, departures = _timetable(fleet, visits, travel)
    for row, start in zip(visits.tolist(), starts, strict=True):
        if start > fleet.windows[row, 1] * SLACK:
            reached, closing = map(fleet.time_text, (start, fleet.windows[row, 1]))
            raise InputError(f"{who} reaches {fleet.names[row]!r} at {reached}, after {closing}")
    if departures[-1] > fleet.windows[fleet.depot, 1] * SLACK:
        raise InputError(f"{who} ends at {fleet.time_text(departures[-1])}, after the depot closes")
    if departures[-1] > (starts[0] + kind.shift) * SLACK:
        worked, shift = map(fleet.time_text, (departures[-1] - starts[0], kind.shift))
        raise InputError(f"{who} is out for {worked}, and its shift is {shift}")
    return Trip(vehicle, kind, visits, [0.0, *legs.tolist()], load, arrivals, starts, departures)


def _timetable(
    fleet: "Fleet", visits: Rows, travel: Floats
) -> tuple[list[float], list[float], list[float]]:
    """The vehicle sets out just late enough to wait as little as the windows allow."""
    opens, closes = fleet.windows[visits].T
    service = fleet.service[visits]
    if fleet.closed:
        service[-1] = 0  # The depot's service is the loading.
    busy = np.concatenate(([0], np.cumsum(service[:-1] + travel)))
    setting_out = max(opens[0], min((opens - busy).max(), (closes - busy).min()))
    starts = busy + np.maximum.accumulate(np.maximum(opens - busy, setting_out))
    departures = starts + service
    arrivals = np.concatenate((starts[:1], departures[:-1] + travel))
    return arrivals.tolist(), starts.tolist(), departures.tolist()


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _without_ends(rows: Rows, depot: int) -> Rows:
    """People write the depot down too."""
    rows = rows[1:] if len(rows) and rows[0] == depot else rows
    return rows[:-1] if len(rows) and rows[-1] == depot else rows
