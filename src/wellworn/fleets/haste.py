"""A plan for when the time limit is too short even to set the search up."""

import math
from contextlib import suppress

import numpy as np

from wellworn.core.errors import InputError
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.fleet import Fleet
from wellworn.fleets.finding import Finding
from wellworn.fleets.vehicles import VehicleType
from wellworn.routing.model.sites import Rows
from wellworn.tour import Tour

SETUP_SECONDS_PER_LEG = 2e-7
LEAST_SETUP_SECONDS = 0.2
"""A set-up shorter than this is worth its far better plan, whatever the limit."""
TOUR_SHARE = 0.5


def in_haste(fleet: Fleet, options: Options) -> bool:
    return SETUP_SECONDS_PER_LEG * len(fleet) ** 2 > max(options.remaining, LEAST_SETUP_SECONDS)


def hasty_plan(fleet: Fleet, options: Options, found: Finding) -> list[Rows] | None:
    """None if it breaks a rule, such as the number of vehicles."""
    with suppress(InputError):
        if fleet.timed:
            routes, how = _soonest_first(fleet), "each vehicle went on to the soonest stop"
        else:
            routes, how = _cut_tour(fleet, options, found), "one tour was cut into routes"
        fleet.total(routes)
        found.notes.append(f"The time was too short for a search, so {how}.")
        return routes
    return None


def _cut_tour(fleet: Fleet, options: Options, found: Finding) -> list[Rows]:
    """One tour of all stops, cut wherever a vehicle is full."""
    hurried = Options(seconds=TOUR_SHARE * max(options.remaining, 0), seed=options.seed)
    tour = Tour(fleet.sites, start=fleet.names[fleet.depot])
    outcome = tour.search(Experience(), hurried)
    found.interrupted = outcome.interrupted
    rows = tour.rows(outcome.solution)[1:]
    routes: list[Rows] = []
    for kind in fleet.type_of.tolist():
        loads = np.cumsum(fleet.demand[rows], axis=0)
        count = np.count_nonzero((loads <= fleet.types[kind].capacity).all(axis=1))
        routes.append(rows[:count])
        if not len(rows := rows[count:]):
            break
    return routes


def _soonest_first(fleet: Fleet) -> list[Rows]:
    """After Solomon's nearest neighbour in time (1987)."""
    waiting = np.delete(np.arange(len(fleet)), fleet.depot)
    routes: list[Rows] = []
    for kind in fleet.types:
        last = len(routes) + kind.count
        while len(routes) < last and len(waiting) and len(route := _route(fleet, kind, waiting)):
            routes.append(route)
            waiting = np.setdiff1d(waiting, route, assume_unique=True)
        routes += [waiting[:0]] * (last - len(routes) if len(waiting) else 0)
    return routes


def _route(fleet: Fleet, kind: VehicleType, waiting: Rows) -> Rows:
    """Go on to the stop where service can start soonest, as long as the way home stays open."""
    depot = np.array([fleet.depot])
    opens, closes = fleet.windows[waiting].T
    to_end = fleet.service[waiting] + (fleet.travel(waiting, depot) if fleet.closed else 0)
    latest = np.minimum(closes, fleet.windows[fleet.depot, 1] - to_end)
    here, time, room = depot, fleet.windows[fleet.depot, 0], kind.capacity
    route: list[int] = []
    possible = np.arange(len(waiting))
    while True:
        away = fleet.service[here] + fleet.travel(here, waiting[possible])
        starts = np.maximum(time + away, opens[possible])
        fits = (starts <= latest[possible]) & (fleet.demand[waiting[possible]] <= room).all(axis=1)
        if not route:
            fits &= away + to_end <= kind.shift
        if not fits.any():
            return waiting[route]
        soonest = np.where(fits, starts, math.inf).argmin()
        time, fits[soonest] = starts[soonest], False
        if not route:  # The shift begins just in time for the first stop.
            latest = np.minimum(latest, time - away[soonest] + kind.shift - to_end)
        route.append(possible[soonest])
        here, possible = waiting[route[-1:]], possible[fits]
        room = room - fleet.demand[here[0]]
