"""A plan for when the time limit is too short even to set the search up."""

import numpy as np

from wellworn.errors import InputError
from wellworn.fleets.fleet import Fleet
from wellworn.options import Options
from wellworn.problem import Experience
from wellworn.sites.sites import Rows
from wellworn.tours import Tour

SETUP_SECONDS_PER_LEG = 2e-7
LEAST_SETUP_SECONDS = 0.2
"""A set-up shorter than this is worth its far better plan, whatever the limit."""
TOUR_SHARE = 0.5


def in_haste(fleet: Fleet, options: Options) -> bool:
    return SETUP_SECONDS_PER_LEG * len(fleet) ** 2 > max(options.remaining, LEAST_SETUP_SECONDS)


def cut_tour(fleet: Fleet, options: Options) -> list[Rows] | None:
    """One tour of all stops, cut wherever a vehicle is full. None if that breaks a rule."""
    hurried = Options(seconds=TOUR_SHARE * max(options.remaining, 0), seed=options.seed)
    try:
        tour = Tour(fleet.sites, start=fleet.names[fleet.depot])
        rows = tour.rows(tour.search(Experience(), hurried).solution)[1:]
        routes: list[Rows] = []
        for kind in fleet.type_of.tolist():
            loads = np.cumsum(fleet.demand[rows], axis=0)
            count = np.count_nonzero((loads <= fleet.types[kind].capacity).all(axis=1))
            routes.append(rows[:count])
            if not len(rows := rows[count:]):
                break
        fleet.evaluate(fleet.plan(routes))
    except InputError:
        return None
    return routes
