"""Proofs that a stop, or all of them together, cannot be served, or a vehicle cannot go out."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.display import counted
from wellworn.core.times.pace import STEADY
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import NOWHERE, VehicleType

MARGIN = 1 + 1e-9
MOST_FOR_SHORTEST_PATHS = 5_000
MOST_EXPLAINED = 20
TRIANGULAR = ("euclidean", "great-circle")
"""Metrics in which no detour is shorter than the direct way."""

Measure: TypeAlias = Literal["distance", "time", "driving"]
"""A way's plain time runs from the start of service to the arrival. Driving leaves service out."""


def hopeless_stops(instance: Instance) -> dict[int, str]:
    """For each stop that no plan can serve, the reason of the vehicle that comes nearest."""
    ways = Ways(instance)
    reasons = _Obstacles(ways, shortest=False).reasons()
    if reasons and not ways.is_direct_shortest:
        reasons = _Obstacles(ways, shortest=True).reasons()
    names = instance.sites.names
    for origin, destination, _ in instance.shipments:
        for end, other in ((origin, destination), (destination, origin)):
            if other in reasons and end not in reasons and end not in instance.done_rows:
                reasons[end] = f"its shipment's other end, {names[other]!r}, cannot be served"
    return reasons


def overload(instance: Instance, is_needed: NDArray[np.bool_]) -> str | None:
    """Why all vehicles together are too few for these stops."""
    vehicles, stops = instance.vehicles, instance.stops
    sites = (
        len(np.unique(instance.orders.place_of[is_needed])) if instance.orders else is_needed.sum()
    )
    if (most := sum(kind.max_stops for kind in vehicles)) < sites:
        return f"there are {sites:,} stops, and all vehicles may make {most:,.0f}"
    if any(kind.reload != NOWHERE for kind in instance.types):
        return None
    counts = np.bincount(instance.interchangeable)
    held = counts @ np.array([vehicles[first].capacity for first in instance.representatives])
    for needed in (stops.demand[is_needed].sum(axis=0), stops.pickup[is_needed].sum(axis=0)):
        if (needed > held * MARGIN).any():
            return f"the stops need {_amounts(needed)}, and all vehicles hold {_amounts(held)}"
    return None


def too_little_work(jobs: int, vehicles: int) -> str:
    if not jobs:
        return "no work is left"
    return f"there is work for {jobs} of {counted(vehicles, 'required vehicle')}"


def hopeless_vehicles(instance: Instance, idle: Sequence[int]) -> dict[int, str]:
    """Why these required vehicles stay at home, as far as that can be proved."""
    is_open = instance.is_stop.copy()
    is_open[[*instance.done_rows]] = False
    jobs = int(is_open.sum() - sum(is_open[own.origin] for own in instance.shipments))
    waiting = sum(vehicle not in instance.done for vehicle in instance.required)
    reasons = dict.fromkeys(idle, too_little_work(jobs, waiting)) if jobs < waiting else {}
    ways, rows = Ways(instance), np.flatnonzero(is_open)
    for vehicle in idle[: MOST_EXPLAINED * bool(jobs)]:
        causes = _Obstacles(ways, shortest=False).causes(vehicle, rows)
        if causes and not ways.is_direct_shortest:
            causes = _Obstacles(ways, shortest=True).causes(vehicle, rows)
        if causes:
            reasons[vehicle] = f"each stop {' or '.join(causes)}"
    return reasons


class Ways:
    """The distances or times between a depot and every site: direct, or by way of any others."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.rows, sites = instance, np.arange(len(instance)), instance.sites
        self.has_matrix = sites.matrix is not None or instance.durations is not None
        self.is_direct_shortest = not self.has_matrix and sites.metric in TRIANGULAR
        self.between = cache(self._between)

    @cached_property
    def refunds(self) -> Floats:
        """The most of each site's service that the next leg takes off again, as bundles have it."""
        durations = self.instance.durations
        return np.zeros(len(self.rows)) if durations is None else -durations.min(axis=1, initial=0)

    def _between(self, depot: int, *, outward: bool, measure: Measure, shortest: bool) -> Floats:
        """The direct or shortest ways between a depot and every site, by Dijkstra's method."""
        if depot == NOWHERE:
            return self.instance.stops.service * (measure == "time" and not outward)
        if shortest and not self.has_matrix and len(self.rows) > MOST_FOR_SHORTEST_PATHS:
            return np.zeros(len(self.rows))
        reached, waiting = self.legs(depot, outward=outward, measure=measure), self.rows != depot
        for _ in range(len(self.rows) - 1 if shortest else 0):
            nearest = np.flatnonzero(waiting)[reached[waiting].argmin()]
            waiting[nearest] = False
            onward = self.legs(nearest, outward=outward, measure=measure)
            np.minimum(reached, reached[nearest] + onward, out=reached)
        return reached

    def legs(self, site: int, *, outward: bool, measure: Measure) -> Floats:
        """The direct legs from a site to every other, or to it. A forbidden one is infinite."""
        instance, here = self.instance, np.array([site])
        ends: tuple[Rows, Rows] = (here, self.rows) if outward else (self.rows, here)
        distances = instance.sites.legs(*ends)
        if measure == "distance" and instance.durations is None:
            return distances
        travel = instance.travel(*ends)
        legs = distances if measure == "distance" else np.maximum(travel, 0)
        if measure == "time":
            legs = travel + instance.stops.service[ends[0]]
        return np.where(np.isinf(distances + travel), math.inf, legs)


class _Test(NamedTuple):
    cause: str
    """What a stop that fails is or does, for this vehicle."""
    fails: NDArray[np.bool_]
    why: Callable[[int], str]
    bound: Any = 0.0
    """The lower bound that `why` names. Only the least of all vehicles' is true of the stop."""


class _Obstacles:
    def __init__(self, ways: Ways, *, shortest: bool) -> None:
        self.ways, self.instance, self.shortest = ways, ways.instance, shortest

    def reasons(self) -> dict[int, str]:
        instance = self.instance
        is_open = instance.is_stop.copy()
        is_open[list(instance.done_rows)] = False
        passed, least = np.full(len(instance), -1), np.full(len(instance), math.inf)
        nearest: dict[int, tuple[VehicleType, int]] = {}
        for vehicle in instance.representatives:
            rows, kind = np.flatnonzero(is_open), instance.vehicles[vehicle]
            if not len(rows):
                break
            tests = list(self._tests(kind, vehicle, rows))
            fails = np.array([test.fails for test in tests])
            is_open[rows[~fails.any(axis=0)]] = False
            first = fails.argmax(axis=0)
            bound = np.choose(first, [test.bound for test in tests])
            is_nearer = (first > passed[rows]) | (first == passed[rows]) & (bound < least[rows])
            is_nearer &= fails.any(axis=0)
            passed[rows[is_nearer]], least[rows[is_nearer]] = first[is_nearer], bound[is_nearer]
            nearest |= dict.fromkeys(rows[is_nearer].tolist(), (kind, vehicle))
        return {
            row: next(
                why(0)
                for _, fails, why, _ in self._tests(*nearest[row], np.array([row]))
                if fails[0]
            )
            for row in np.flatnonzero(is_open).tolist()
        }

    def causes(self, vehicle: int, rows: Rows) -> list[str]:
        """The rules that bar all these stops from a vehicle. It is empty if one is not barred."""
        tests = list(self._tests(self.instance.vehicles[vehicle], vehicle, rows))
        fails = np.array([test.fails for test in tests])
        firsts = np.unique(fails.argmax(axis=0)) if fails.any(axis=0).all() else ()
        return list(dict.fromkeys(tests[first].cause for first in firsts))

    def _tests(self, kind: VehicleType, vehicle: int, rows: Rows) -> Iterator[_Test]:
        """For each rule, which of these stops it bars from this vehicle, and how to say so."""
        instance, stops, text = self.instance, self.instance.stops, self.instance.time_text
        is_barred = np.zeros((2, len(instance)), bool)
        is_barred[0, [row for row, own in instance.pinned.items() if own != vehicle]] = True
        is_barred[1, [row for row, own in stops.skills.items() if not own <= kind.skills]] = True
        yield _Test(
            "is one more than it may make",
            np.full(len(rows), kind.max_stops == 0),
            lambda _: "no vehicle can take another stop",
        )
        yield _Test(
            "is bound to another vehicle",
            is_barred[0, rows],
            lambda _: "it is pinned to a vehicle that cannot serve it",
        )
        yield _Test(
            "needs a skill or a day that it lacks",
            is_barred[1, rows],
            lambda i: f"skills: no vehicle for it has {', '.join(sorted(stops.skills[rows[i]]))}",
        )
        shipped = instance.shipped[rows]
        load = np.maximum(
            stops.demand[rows] - shipped.clip(max=0), stops.pickup[rows] + shipped.clip(min=0)
        )
        yield _Test(
            "is too heavy for it",
            (load > np.multiply(kind.capacity, MARGIN)).any(axis=1),
            lambda i: f"too heavy: no vehicle holds {_amounts(load[i])}",
        )
        matrix = instance.sites.matrix
        if self.ways.has_matrix or kind.max_distance < math.inf:
            distance = np.add(*self._out_and_back(kind, rows, "distance"))
            yield _Test(
                "takes a forbidden leg",
                np.isinf(distance),
                lambda _: "every way to it or from it takes a forbidden leg",
            )
            is_far = distance > kind.max_distance * MARGIN
            yield _Test(
                "is too far for it",
                is_far & (matrix is None or not is_far.any() or matrix.min() >= 0),
                lambda i: (
                    f"too far: it is at least {distance[i]:.12g} there and back, "
                    "more than a vehicle may go"
                ),
                distance,
            )
        if not instance.is_timed:
            return
        opens, closes = stops.windows[..., 0].min(axis=1), stops.windows[..., 1].max(axis=1)
        leaving = np.maximum(
            stops.release[rows], max(kind.earliest, opens[kind.start] * (kind.start >= 0))
        )
        if kind.reload not in (NOWHERE, kind.start):  # Its goods may come from the other depot.
            leaving = np.full(len(rows), kind.earliest)
        first, end, duration = self._alone(kind, rows, leaving, opens[rows])
        yield _Test(
            "closes before it can come",
            (first > closes[rows] * MARGIN) & np.isinf(stops.late[rows]),
            lambda i: (
                f"window out of reach: it closes at {text(closes[rows[i]])}, "
                f"and none comes before {text(first[i])}"
            ),
            first,
        )
        last = min(kind.latest_end, closes[kind.end] if kind.end >= 0 else math.inf)
        yield _Test(
            "would end its day too late",
            end > last * MARGIN,
            lambda i: (
                f"window out of reach: a route with it ends at {text(end[i])} at the "
                f"earliest, and that vehicle's day at {text(last)}"
            ),
            end,
        )
        yield _Test(
            "takes longer than its shift",
            duration > kind.shift * MARGIN,
            lambda i: (
                f"too far: serving it alone takes at least {text(duration[i])}, more than a shift"
            ),
            duration,
        )

    def _alone(
        self, kind: VehicleType, rows: Rows, leaving: Floats, opens: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Bounds for any route with a stop: the start there, the route's end, and its duration."""
        if kind.pace == STEADY and kind.service_factor == 1:
            out, back = self._out_and_back(kind, rows, "time")
            first = np.maximum(leaving + out, opens)
            return first, first + back, out + back
        # All paces share the ways that are shortest to drive. To stop on one never helps.
        out, back = self._out_and_back(kind, rows, "driving")
        service, arrival = self.instance.stops.service, np.vectorize(kind.pace.arrival, [float])
        loading = 0 if kind.start == NOWHERE else service[kind.start]
        stay = np.maximum(service[rows] - self.ways.refunds[rows], 0) * kind.service_factor
        first = np.maximum(arrival(leaving + loading, out), opens)
        return first, arrival(first + stay, back), loading + stay + (out + back) * kind.pace.least

    def _out_and_back(self, kind: VehicleType, rows: Rows, measure: Measure) -> Iterator[Floats]:
        for depot, outward in ((kind.start, True), (kind.end, False)):
            ways = self.ways.between(
                depot, outward=outward, measure=measure, shortest=self.shortest
            )
            yield ways[rows]


def _amounts(amounts: Floats) -> str:
    return " / ".join(f"{amount:.12g}" for amount in amounts)
