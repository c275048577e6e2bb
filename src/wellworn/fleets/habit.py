"""The plan that people are used to, how closely another follows it, and the closest one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from wellworn.core.problem import Case, Experience
from wellworn.fleet import END_OF_ROUTE, Fleet
from wellworn.fleets.recollection import recalled
from wellworn.routing.model.sites import Name, Rows
from wellworn.routing.reuse.changes import Changes
from wellworn.routing.tsp.habit import key_names

NEW = -1
IDLE: Rows = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class FleetChanges(Changes):
    reassigned: list[Name] = field(default_factory=list)
    """The stops that another vehicle serves."""

    def lists(self) -> dict[str, Sequence[Name]]:
        return {**super().lists(), "reassigned": self.reassigned}


class Habit:
    """Plans are compared on the stops that they share: a new stop on the way breaks no leg."""

    def __init__(self, fleet: Fleet, experience: Experience, case: Case) -> None:
        self.fleet = fleet
        self.routes = recalled(fleet, experience, case, habit=True)
        keys = case.habit[case.habit != END_OF_ROUTE]
        self._dropped = key_names(experience, case, keys[experience.places(case)[keys] < 0])
        self._vehicle = _vehicles(self.routes, len(fleet))
        self._places = np.full(len(fleet), NEW, np.int32)
        in_order = np.concatenate([IDLE, *self.routes])
        self._places[in_order] = np.arange(len(in_order))
        self._legs = self._legs_of(self.routes)

    def follow(self, routes: list[Rows], *, idling: bool) -> list[Rows]:
        """The same routes, with the usual vehicle and direction wherever that costs nothing.

        With `idling`, a vehicle may stay at home although a later one of its type goes out.
        """
        followed = [IDLE] * len(self.fleet.type_of)
        for kind in range(len(self.fleet.types)):
            vehicles = np.flatnonzero(self.fleet.type_of == kind).tolist()
            own = [routes[v] for v in vehicles if v < len(routes) and len(routes[v])]
            usable = max(len(own), len(self.routes) - vehicles[0] if idling else 0)
            for vehicle, rows in self._matched(own, vehicles[:usable]):
                followed[vehicle] = rows
        while followed and not len(followed[-1]):
            followed.pop()
        return self._turned(followed)

    def kept(self, routes: list[Rows]) -> float:
        """The share of the habit's legs that a plan takes, in the same direction."""
        return len(self._legs & self._legs_of(routes)) / len(self._legs) if self._legs else 1.0

    def likeness(self, routes: list[Rows]) -> float:
        """Legs kept, less the share of the stops that change vehicle."""
        return self.kept(routes) - len(self._reassigned(routes)) / len(self.fleet)

    def changes(self, routes: list[Rows], extra: float) -> FleetChanges:
        reassigned, rows = self._reassigned(routes), np.concatenate([IDLE, *routes])
        rows = rows[~np.isin(rows, reassigned)]
        plan, others = self.fleet.plan([rows, reassigned])
        return FleetChanges(
            self._dropped, self.kept(routes), extra, plan, self._places[rows], others
        )

    def _reassigned(self, routes: list[Rows]) -> Rows:
        changed = _vehicles(routes, len(self.fleet)) != self._vehicle
        return np.flatnonzero(changed & (self._vehicle != NEW))

    def _legs_of(self, routes: list[Rows]) -> set[tuple[int, int]]:
        depot, legs = self.fleet.depot, set[tuple[int, int]]()
        for rows in routes:
            if shared := rows[self._places[rows] != NEW].tolist():
                legs.update(
                    zip([depot, *shared], shared + [depot] * self.fleet.closed, strict=False)
                )
        return legs

    def _matched(self, routes: list[Rows], vehicles: list[int]) -> Iterator[tuple[int, Rows]]:
        """Greedily, the pairs that share the most stops first."""
        shared = np.zeros((len(routes), len(vehicles)), np.int32)
        for counts, rows in zip(shared, routes, strict=True):
            usual = self._vehicle[rows] - vehicles[0]
            np.add.at(counts, usual[(usual >= 0) & (usual < len(vehicles))], 1)
        for _ in routes:
            route, place = divmod(int(shared.argmax()), len(vehicles))
            shared[route] = shared[:, place] = -1
            yield vehicles[place], routes[route]

    def _turned(self, routes: list[Rows]) -> list[Rows]:
        fleet = self.fleet
        if fleet.timed or not fleet.closed:
            return routes
        turned = list(routes)
        for vehicle, rows in enumerate(routes):
            forth, back = (len(self._legs & self._legs_of([way])) for way in (rows, rows[::-1]))
            if back > forth and self._reversible(rows):
                turned[vehicle] = rows[::-1]
        return turned

    def _reversible(self, rows: Rows) -> bool:
        fleet = self.fleet
        a, b = np.append(fleet.depot, rows), np.append(rows, fleet.depot)
        return all((of(a, b) == of(b, a)).all() for of in (fleet.sites.legs, fleet.travel))


def _vehicles(routes: list[Rows], size: int) -> Rows:
    vehicles = np.full(size, NEW)
    for vehicle, rows in enumerate(routes):
        vehicles[rows] = vehicle
    return vehicles
