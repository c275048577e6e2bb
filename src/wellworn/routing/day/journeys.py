"""Each vehicle's facts in order, checked against the rules of routes and against each other."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from wellworn.core.errors import InputError
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.visits import Contradiction, check_times
from wellworn.routing.timetable import opening


@dataclass
class Journey:
    """What is known of one vehicle's day."""

    vehicle: int
    calls: list[Fact] = field(default_factory=list)
    """Its visits from its start on, and last any that it is on its way to."""
    numbers: list[int | None] = field(default_factory=list)
    """Each call's place among the instance's facts. One that is only implied has none."""
    breaks: list[Fact] = field(default_factory=list)
    is_over: bool = False
    """Whether `done` says that it is back for the day."""

    def add(self, call: Fact, number: int | None) -> None:
        if self.calls and self.calls[-1].is_ahead:  # It turned off, or this is the arrival.
            del self.calls[-1], self.numbers[-1]
        self.calls.append(call)
        self.numbers.append(number)

    def waiting(self, instance: Instance, time: float) -> list[int]:
        """The calls of its last visit that still wait for a window at that time."""
        timed = [index for index, call in enumerate(self.calls) if call.times]
        if not timed or self.is_over:
            return []
        visit = self.calls[timed[-1] :]
        sites = {instance.site_names[call.row] for call in visit}
        if len(sites) > 1 or visit[0].is_ahead or not instance.is_stop[visit[0].row]:
            return []
        waiting, start = [], visit[0].times[-1]
        for index, call in enumerate(visit, timed[-1]):
            if call.started is call.left is None and not call.failed:
                start = opening(instance.stops.windows[call.row].tolist(), start)
                waiting += [index] * (start > max(time, visit[0].times[-1]))
        return waiting

    def stated(self, *calls: int) -> list[int]:
        return [number for call in calls if (number := self.numbers[call]) is not None]


def journeys_of(instance: Instance, turned_round: Collection[int] = ()) -> dict[int, Journey]:
    """The journeys, without the drives that are given up: to those stops, or to no purpose.

    A breakdown also ends a wait for a window, and leaves those orders unserved.
    """
    check_times(instance)
    failed = {fact.row for fact in instance.facts if fact.failed}
    given_up = _reached(instance)
    given_up |= {own.destination for own in instance.shipments if own.origin in failed}
    given_up = given_up.union(turned_round).difference(instance.depots)
    journeys: dict[int, Journey] = {}
    for number, fact in enumerate(instance.facts):
        journey = journeys.setdefault(fact.vehicle, Journey(fact.vehicle))
        if fact.is_break:
            journey.breaks.append(fact)
        elif not (fact.is_ahead and (fact.row in given_up or fact.vehicle in instance.broken_down)):
            journey.add(fact, number)
    for vehicle, rows in instance.done.items():
        journey = journeys.setdefault(vehicle, Journey(vehicle))
        if journey.calls:
            who = instance.vehicle_names[vehicle]
            raise InputError(f"{who} has both visits and a list in done", remedy="give only one")
        journey.is_over = not instance.is_stop[rows[-1]]
        for row in rows[: len(rows) - journey.is_over].tolist():
            journey.add(Fact(vehicle, row), None)
    for journey in journeys.values():
        if (end := instance.broken_down.get(journey.vehicle)) is not None:
            for index in reversed(journey.waiting(instance, end)):
                del journey.calls[index], journey.numbers[index]
        _begin_at_start(instance, journey)
        _check_route(instance, journey)
    _check_stops(instance, journeys)
    return journeys


def _reached(instance: Instance) -> set[int]:
    """The rows that some vehicle has come to, but for those where it broke down while it waited."""
    broken = {vehicle: Journey(vehicle) for vehicle in instance.broken_down}
    reached = set()
    for number, fact in enumerate(instance.facts):
        if fact.is_ahead or fact.is_break:
            continue
        if fact.vehicle in broken:
            broken[fact.vehicle].add(fact, number)
        else:
            reached.add(fact.row)
    for vehicle, journey in broken.items():
        waiting = journey.waiting(instance, instance.broken_down[vehicle])
        reached |= {call.row for index, call in enumerate(journey.calls) if index not in waiting}
    return reached


def has_loaded(call: Fact) -> bool:
    """Whether a call at a depot has begun a trip."""
    return call.left is not None or call.loaded is not None


def _begin_at_start(instance: Instance, journey: Journey) -> None:
    start, calls = instance.vehicles[journey.vehicle].start, journey.calls
    if not calls or start == NOWHERE:
        return
    if calls[0].row != start or calls[0].is_ahead:
        calls.insert(0, Fact(journey.vehicle, start))
        journey.numbers.insert(0, None)
    elif len(calls) == 1 and not has_loaded(calls[0]):
        del calls[0], journey.numbers[0]


def _check_route(instance: Instance, journey: Journey) -> None:
    kind, who = instance.vehicles[journey.vehicle], instance.vehicle_names[journey.vehicle]
    rows, names = [call.row for call in journey.calls], instance.sites.names
    for index, row in enumerate(rows):
        if instance.is_stop[row] or row == kind.reload or (not index and row == kind.start):
            continue
        if row != kind.end or index + 1 < len(rows):
            cause = f"{who} calls at {names[row]!r}, where it may not reload"
            raise Contradiction(cause, journey.stated(*range(len(rows))[index : index + 2]))
    legs = np.array(rows[:-1], np.int32), np.array(rows[1:], np.int32)
    is_forbidden = np.isinf(instance.sites.legs(*legs) + instance.travel(*legs))
    for leg in np.flatnonzero(is_forbidden).tolist():
        ends = f"{names[rows[leg]]!r} to {names[rows[leg + 1]]!r}"
        raise Contradiction(f"{who} takes a forbidden leg, {ends}", journey.stated(leg, leg + 1))


def _check_stops(instance: Instance, journeys: dict[int, Journey]) -> None:
    """A stop has one visit, and goods are delivered only by the vehicle that has them."""
    names, who = instance.sites.names, instance.vehicle_names
    visited: dict[int, tuple[Journey, int]] = {}
    for journey, index in _calls_at_stops(instance, journeys):
        row = journey.calls[index].row
        if row in visited:
            other, earlier = visited[row]
            by = " and ".join(dict.fromkeys((who[other.vehicle], who[journey.vehicle])))
            raise Contradiction(
                f"{names[row]!r} is visited more than once, by {by}",
                other.stated(earlier) + journey.stated(index),
                "keep the last visit" if other.calls[earlier].failed else "",
            )
        visited[row] = journey, index
    for origin, destination, _ in instance.shipments:
        if destination in visited:
            journey, index = visited[destination]
            other, earlier = visited.get(origin, (journey, index))
            if other is not journey or earlier >= index or other.calls[earlier].failed:
                late, early = names[destination], names[origin]
                cause = f"{who[journey.vehicle]} has {late!r}, but not {early!r} first"
                raise Contradiction(cause, other.stated(earlier) + journey.stated(index))
    holders: dict[int, tuple[Journey, int]] = {}
    for journey in journeys.values():
        for first, last in trips_of(instance, journey):
            _check_loaded(instance, journey, first, last)
            is_gone = journey.vehicle in instance.broken_down or instance.is_over(journey.vehicle)
            if last < len(journey.calls) or is_gone:
                continue
            for row in journey.calls[first].loaded or ():
                other, index = visited.get(row) or holders.setdefault(row, (journey, first))
                if other is not journey or index < first:
                    deed = "serves" if row in visited else "has loaded"
                    cause = f"{names[row]!r} is on board of {who[journey.vehicle]}, but "
                    cause += f"{who[other.vehicle]} {deed} it"
                    visits = other.stated(index) + journey.stated(first)
                    raise Contradiction(cause, visits, on_board=row)


def trips_of(instance: Instance, journey: Journey) -> list[tuple[int, int]]:
    """The first call of each trip, and the one past its last. A depot ahead ends no trip yet."""
    calls = journey.calls
    depots = [
        i for i, call in enumerate(calls) if not (instance.is_stop[call.row] or call.is_ahead)
    ]
    return list(pairwise(sorted({0, *depots, len(calls)})))


def _check_loaded(instance: Instance, journey: Journey, first: int, last: int) -> None:
    if (loaded := journey.calls[first].loaded) is None:
        return
    for index, call in enumerate(journey.calls[first:last], first):
        if call.row not in loaded and instance.deliveries([call.row]):
            who, name = instance.vehicle_names[journey.vehicle], instance.sites.names[call.row]
            cause = f"{who} serves {name!r}, but did not load it"
            raise Contradiction(cause, journey.stated(first, index))


def _calls_at_stops(
    instance: Instance, journeys: dict[int, Journey]
) -> Iterator[tuple[Journey, int]]:
    for journey in journeys.values():
        for index, call in enumerate(journey.calls):
            if instance.is_stop[call.row]:
                yield journey, index
