"""Ways home for stranded vehicles: those whose last done stop has a forbidden leg to their end.

Greedy insertion finds a way through one more stop, but not through several, as no part of it pays.
So the first plan gives each such vehicle the shortest way that keeps its rules, by A* search.
"""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from wellworn.core.named import Rows
from wellworn.routing.check import Drive, check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.vrp.infeasibility import Ways

MENDED_LATER = ("shipment", "forbidden", "required")
"""Rules that a plan may break while it is only begun, and keep once it is whole."""
MOST_TRIED = 200
"""Partial ways for one vehicle. If none of them leads home, that is left to the annealing."""


def ways_home(instance: Instance) -> Plan:
    """A route for each stranded vehicle that has a way home. Empty if no vehicle has one."""
    ways, routes = Ways(instance), dict[int, Rows]()
    is_open = instance.is_stop.copy()
    is_open[list(instance.done_rows)] = False
    for vehicle, done in instance.done.items():
        if not Drive(instance, vehicle, done).is_forbidden[-1]:
            continue
        if (route := _way_home(ways, vehicle, is_open)) is not None:
            routes[vehicle], is_open[route] = route, False
    return [routes.get(vehicle, IDLE) for vehicle in range(max(routes, default=-1) + 1)]


def _way_home(ways: Ways, vehicle: int, is_open: NDArray[np.bool_]) -> Rows | None:
    instance, name = ways.instance, ways.instance.vehicle_names[vehicle]
    end = instance.vehicles[vehicle].end
    to_home = ways.between(end, outward=False, measure="distance", shortest=True)
    queue = [(0.0, 0.0, instance.done[vehicle].tolist())]
    for _ in range(MOST_TRIED):
        if not queue:
            break
        _, driven, visits = heapq.heappop(queue)
        route = np.array(visits, np.int32)
        violations = check(instance, [*[IDLE] * vehicle, route]).violations
        broken = {violation.rule for violation in violations if violation.vehicle == name}
        if not broken:
            return route
        if broken.issubset(MENDED_LATER):
            distance = driven + ways.legs(visits[-1], outward=True, measure="distance")
            estimate = np.where(is_open, distance + to_home, math.inf)
            estimate[route] = math.inf
            for row in np.argsort(estimate, kind="stable")[:MOST_TRIED].tolist():
                if estimate[row] < math.inf:
                    heapq.heappush(queue, (estimate[row], distance[row], [*visits, row]))
    return None
