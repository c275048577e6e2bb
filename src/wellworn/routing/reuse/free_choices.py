"""The choices that cost nothing follow the habit: which vehicle takes a route, and which way."""

import math

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.kernels.assignment import Assignment
from wellworn.routing.check import Drive, path
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import FIRST_STOP
from wellworn.routing.reuse.territories import Territories
from wellworn.routing.reuse.usual_plan import UsualPlan

MOST_MATCHED = 1_500
"""Routes. A matching takes a matrix of them."""
BARRED = 2**50


def with_usual_directions(usual: UsualPlan, plan: Plan) -> Plan:
    if not usual.instance.is_order_free:
        return plan
    return [
        _in_usual_order(usual, *route) if len(route[1]) > 1 else route[1]
        for route in enumerate(plan)
    ]


def with_usual_vehicles(
    instance: Instance, territories: Territories | None, plan: Plan, *, idling: bool = True
) -> Plan:
    """The routes, matched optimally to their own vehicles and to those of their stops.

    With `idling`, an unnamed vehicle may stay at home although a later one goes out.
    """
    if territories is None or sum(len(rows) > 0 for rows in plan) > MOST_MATCHED:
        return plan
    own = [vehicle for vehicle, rows in enumerate(plan) if len(rows)]
    usual = np.unique(territories.vehicles[territories.vehicles >= 0]).tolist()
    vehicles = own + [v for v in usual if v not in own and (idling or instance.vehicles[v].name)]
    if not own:
        return plan
    column = np.full(len(instance.vehicles) + 1, len(vehicles))
    column[vehicles] = np.arange(len(vehicles))
    rows = np.concatenate(plan)
    routes = np.repeat(np.arange(len(own)), [len(plan[vehicle]) for vehicle in own])
    gains = np.zeros((len(vehicles), len(vehicles) + 1))
    savings = territories.penalties[rows, -1:] - territories.penalties[rows, :-1]
    np.add.at(gains, (routes[:, None], column[territories.vehicles[rows]]), savings)
    costs = np.rint(-(2**20) * gains[:, :-1]).astype(np.int64) - np.eye(
        len(vehicles), dtype=np.int64
    )

    groups = instance.interchangeable[vehicles]
    is_free = (groups[:, None] == groups) | (np.arange(len(vehicles)) >= len(own))[:, None]
    if not (instance.pinned or instance.progress or instance.finished):
        for route, other in np.argwhere(~is_free & (costs < costs.diagonal()[:, None])).tolist():
            is_free[route, other] = _can_take(
                instance, own[route], vehicles[other], plan[own[route]]
            )
    is_free[len(own) :, : len(own)] &= ~np.isin(own, instance.required)
    matching = Assignment(np.where(is_free, costs, BARRED))
    matching.run(2**62)
    followed = {
        vehicles[to]: plan[vehicle]
        for vehicle, to in zip(own, matching.columns_of_rows, strict=False)
    }
    return [followed.get(vehicle, IDLE) for vehicle in range(max(followed) + 1)]


def _can_take(instance: Instance, own: int, other: int, rows: Rows) -> bool:
    """Whether a vehicle of another type can drive a route, and for no more."""
    skills = instance.vehicles[other].skills
    if not all(instance.stops.skills.get(row, skills) <= skills for row in rows.tolist()):
        return False
    drive = Drive(instance, other, rows)
    return not any(drive.violations()) and drive.route.cost <= Drive(instance, own, rows).route.cost


def _in_usual_order(usual: UsualPlan, vehicle: int, rows: Rows) -> Rows:
    """Turn a route round if that costs nothing, and order the stops that share a point."""
    instance, kind = usual.instance, usual.instance.vehicles[vehicle]
    fixed = len(instance.done.get(vehicle, ())) or kind.end == FIRST_STOP
    ways = [rows, np.concatenate((rows[:fixed], rows[fixed:][::-1]))]
    if instance.sites.matrix is not None or kind.start != kind.end or vehicle in instance.done:
        paths = [path(kind, way) for way in ways]
        forth, back = (math.fsum(instance.sites.legs(p[:-1], p[1:]).tolist()) for p in paths)
        ways = ways if forth == back else ways[:1]
    if instance.sites.matrix is None and instance.sites.points is not None:
        ways = [_twins_in_order(way, fixed, instance.sites.points, usual.places) for way in ways]
    return max(ways, key=lambda way: usual.count_kept([(vehicle, way)]))


def _twins_in_order(rows: Rows, fixed: int, points: Floats, places: Rows) -> Rows:
    at = points.take(rows, 0).T.copy()  # NumPy is slow along a short last axis.
    is_new = np.ones(len(rows), bool)
    is_new[fixed + 1 :] = (at[:, fixed + 1 :] != at[:, fixed:-1]).any(axis=0)
    return rows if is_new.all() else rows[np.lexsort((places.take(rows), is_new.cumsum()))]
