"""The plan that people are used to, and how closely another follows it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from wellworn.core.problem import Case, Experience
from wellworn.routing.check import path
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Plan
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import FIRST_STOP
from wellworn.routing.reuse.cases import END_OF_ROUTE, recalled_plan, recalled_rows
from wellworn.routing.reuse.changes import Changes

NEW = -1


class Habit:
    """Plans are compared on the stops that they share: a new stop on the way breaks no leg."""

    def __init__(self, instance: Instance, experience: Experience, case: Case) -> None:
        self.instance = instance
        self.plan = recalled_plan(instance, experience, case, case.habit)[: len(instance.vehicles)]
        keys = case.habit[case.habit != END_OF_ROUTE]
        rows = recalled_rows(instance, experience, case, keys)
        gone = case.key_ids.take(keys[rows < 0], mode="clip")
        self._dropped = [experience.key_names[key] for key in gone.tolist()]
        self._is_shared = ~instance.is_stop
        self._is_shared[rows[rows >= 0]] = True
        in_order = np.concatenate([IDLE, *self.plan])
        self._places = np.full(len(instance), NEW, np.int32)
        self._places[in_order] = np.arange(len(in_order))
        origins, targets = self._legs(enumerate(self.plan))
        self._leg_count = len(origins)
        # A depot has several legs each way, so each leg is also known by its other end.
        self._next, self._previous = np.full((2, len(instance)), NEW, np.int32)
        self._next[origins], self._previous[targets] = targets, origins

    def follow(self, plan: Plan, *, idling: bool = False) -> Plan:
        """The same routes, with the usual vehicle and order wherever that costs nothing.

        With `idling`, a vehicle may stay at home although a later one of its type goes out.
        """
        if len(self.instance.vehicles) > 1:
            plan = self._with_usual_vehicles(plan, idling)
        if not self.instance.is_order_free:
            return plan
        return [
            self._in_usual_order(*route) if len(route[1]) > 1 else route[1]
            for route in enumerate(plan)
        ]

    def kept(self, plan: Plan) -> float:
        """The share of the habit's legs that a plan takes, in the same direction."""
        return self._count_kept(enumerate(plan)) / self._leg_count if self._leg_count else 1.0

    def likeness(self, plan: Plan) -> float:
        """Legs kept, less the share of the stops that change vehicle."""
        return self.kept(plan) - len(self._reassigned(plan)) / len(self.instance)

    def changes(self, plan: Plan, extra: float) -> Changes:
        instance, rows, reassigned = self.instance, np.concatenate([IDLE, *plan]), None
        rows = rows[instance.is_stop[rows]]
        if instance.is_fleet:
            reassigned = self._reassigned(plan)
            rows = rows[~np.isin(rows, reassigned)]
        places = self._places[rows]
        if instance.vehicles[0].end == FIRST_STOP and places[0] > 0:  # It may begin anywhere.
            places = np.where(places < 0, places, (places - places[0]) % len(self.plan[0]))
        names = instance.sites.names
        return Changes(self._dropped, self.kept(plan), extra, names, rows, places, reassigned)

    @cached_property
    def _vehicles(self) -> Rows:
        return _vehicle_of_stop(self.instance, self.plan)

    def _reassigned(self, plan: Plan) -> Rows:
        if len(self.instance.vehicles) == 1:
            return IDLE
        vehicles = _vehicle_of_stop(self.instance, plan)
        return np.flatnonzero(
            (vehicles != self._vehicles) & (np.minimum(vehicles, self._vehicles) >= 0)
        )

    def _legs(self, routes: Iterator[tuple[int, Rows]]) -> tuple[Rows, Rows]:
        paths = [
            path(self.instance.vehicles[vehicle], shared)
            for vehicle, rows in routes
            if len(shared := rows[self._is_shared[rows]])
        ]
        origins = np.concatenate([IDLE, *(visits[:-1] for visits in paths)])
        return origins, np.concatenate([IDLE, *(visits[1:] for visits in paths)])

    def _count_kept(self, routes: Iterator[tuple[int, Rows]]) -> int:
        origins, targets = self._legs(routes)
        is_kept = (self._next[origins] == targets) | (self._previous[targets] == origins)
        return int(np.count_nonzero(is_kept))

    def _with_usual_vehicles(self, plan: Plan, idling: bool) -> Plan:
        instance, followed = self.instance, dict[int, Rows]()
        groups: dict[int, list[int]] = defaultdict(list)
        for vehicle, group in enumerate(instance.interchangeable.tolist()):
            groups[group].append(vehicle)
        for vehicles in groups.values():
            routes = [plan[v] for v in vehicles if v < len(plan) and len(plan[v])]
            named = sum(vehicle < len(self.plan) for vehicle in vehicles) if idling else 0
            followed.update(self._matched(routes, vehicles[: max(len(routes), named)]))
        return [followed.get(vehicle, IDLE) for vehicle in range(max(followed, default=-1) + 1)]

    def _matched(self, routes: Sequence[Rows], vehicles: list[int]) -> Iterator[tuple[int, Rows]]:
        """Greedily, the pairs that share the most stops first."""
        shared = [
            (-count, route, vehicle)
            for route, rows in enumerate(routes)
            for vehicle, count in zip(
                *np.unique(self._vehicles[rows], return_counts=True), strict=True
            )
        ]
        free, unmatched = dict.fromkeys(vehicles), dict(enumerate(routes))
        for _, route, vehicle in sorted(shared):
            if vehicle in free and route in unmatched:
                del free[vehicle]
                yield int(vehicle), unmatched.pop(route)
        yield from zip(free, unmatched.values(), strict=False)

    def _in_usual_order(self, vehicle: int, rows: Rows) -> Rows:
        """Turn a route round if that costs nothing, and order the stops that share a point."""
        instance, kind = self.instance, self.instance.vehicles[vehicle]
        fixed = len(instance.done.get(vehicle, ())) or kind.end == FIRST_STOP
        ways = [rows, np.concatenate((rows[:fixed], rows[fixed:][::-1]))]
        if instance.sites.matrix is not None or kind.start != kind.end or vehicle in instance.done:
            paths = [path(kind, way) for way in ways]
            forth, back = (math.fsum(instance.sites.legs(p[:-1], p[1:]).tolist()) for p in paths)
            ways = ways if forth == back else ways[:1]
        if instance.sites.matrix is None and instance.sites.points is not None:
            ways = [self._twins_in_order(way, fixed, instance.sites.points) for way in ways]
        return max(ways, key=lambda way: self._count_kept(iter([(vehicle, way)])))

    def _twins_in_order(self, rows: Rows, fixed: int, points: np.ndarray) -> Rows:
        at = points.take(rows, 0)
        is_new = np.ones(len(rows), bool)
        is_new[fixed + 1 :] = (at[fixed + 1 :] != at[fixed:-1]).any(axis=1)
        return rows if is_new.all() else rows[np.lexsort((self._places[rows], is_new.cumsum()))]


def _vehicle_of_stop(instance: Instance, plan: Plan) -> Rows:
    vehicles = np.full(len(instance), NEW)
    for vehicle, rows in enumerate(plan):
        vehicles[rows] = vehicle
    return np.where(instance.is_stop, vehicles, NEW)
