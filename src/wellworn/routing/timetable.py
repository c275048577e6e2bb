"""The checker's timetable: when a route is driven, given its windows, breaks and hours.

Which window to use at each stop, and on which leg to take each break, are choices. They are made
by labelling with dominance. A label keeps its forward time slack (Savelsbergh, 1992), so the
vehicle sets out just late enough to wait as little as it can, but never so late that it adds to a
stop's lateness.

A break may interrupt a drive or fill a wait. One that comes before the vehicle sets out, or after
it is back, must fit into its hours but is no part of its shift.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellworn.routing.model.plans import TakenBreak, Timetable
from wellworn.routing.model.vehicles import VehicleType

TOLERANCE = 1 + 1e-12
"""0.1 and 0.2 fit into 0.3, although their floats do not."""


class Call(NamedTuple):
    """One visit of a route."""

    travel: float
    """From the visit before."""
    windows: Sequence[Sequence[float]]
    late: float
    service: float


class _Label(NamedTuple):
    """One way to drive the route up to the end of a visit."""

    overrun: float
    """The time by which it misses windows and breaks that are rules."""
    time: float
    busy: float
    """The time since it set out, less all waiting."""
    latest_start: float
    lateness_cost: float
    breaks: int
    """How many are behind it."""
    opens: float
    """When the window that it chose for this visit opens."""
    before: "_Label | None"


def best_timetable(calls: Sequence[Call], vehicle: VehicleType) -> Timetable:
    """The cheapest timetable that keeps all rules or, if none does, the one that comes nearest."""
    labels = list(_setting_out(vehicle))
    for index, call in enumerate(calls):
        labels = [
            _served(arrived, window, call, label)
            for label in labels
            for arrived in (_driven(label, call.travel, vehicle) if index else [label])
            for window in call.windows
        ]
        if len(labels) > 1:
            labels = _undominated(labels)
    best = min((_home(label, vehicle) for label in labels), key=lambda at: _rank(at, vehicle))
    return _replay(best, calls, vehicle)


def _past(time: float, limit: float) -> float:
    return time - limit if time > limit * TOLERANCE else 0.0


def _setting_out(vehicle: VehicleType) -> Iterator[_Label]:
    """With none of the breaks behind it, with the first, and so on."""
    time, overrun = vehicle.earliest, 0.0
    for taken in range(len(vehicle.breaks) + 1):
        yield _Label(overrun, time, 0, math.inf, 0, taken, time, None)
        for earliest, latest, length in vehicle.breaks[taken : taken + 1]:
            overrun += _past(time, latest)
            time = max(time, earliest) + length


def _driven(label: _Label, travel: float, vehicle: VehicleType) -> Iterator[_Label]:
    """At the next visit, having taken none of the next breaks on the way, or one, and so on."""
    overrun, free, busy, latest_start, cost, taken, _, _ = label
    arrival = free + travel
    yield _Label(overrun, arrival, busy + travel, latest_start, cost, taken, 0, None)
    for earliest, latest, length in vehicle.breaks[taken:]:
        overrun += _past(free, latest)
        latest_start = min(latest_start, max(latest, free) - busy)
        free, arrival = max(free, earliest) + length, max(arrival, earliest) + length
        busy, taken = busy + length, taken + 1
        yield _Label(overrun, arrival, busy + travel, latest_start, cost, taken, 0, None)


def _served(arrived: _Label, window: Sequence[float], call: Call, before: _Label) -> _Label:
    overrun, arrival, busy, latest_start, cost, taken, _, _ = arrived
    opens, closes = window
    start = max(arrival, opens)
    if start > closes * TOLERANCE:
        if call.late < math.inf:
            cost += call.late * (start - closes)
        else:
            overrun += start - closes
    if call.late:
        latest_start = min(latest_start, max(closes, start) - busy)
    time, busy = start + call.service, busy + call.service
    return _Label(overrun, time, busy, latest_start, cost, taken, opens, before)


def _undominated(labels: list[_Label]) -> list[_Label]:
    labels.sort(key=lambda label: (*label[:3], -label.latest_start, label.lateness_cost))
    kept: list[_Label] = []
    for label in labels:
        if not any(_dominates(other, label) for other in kept):
            kept.append(label)
    return kept


def _dominates(a: _Label, b: _Label) -> bool:
    """`a` was sorted before `b`, so its overrun is no greater."""
    if a.breaks != b.breaks:
        return False
    return a.overrun < b.overrun or (
        a.time <= b.time * TOLERANCE
        and a.busy <= b.busy * TOLERANCE
        and a.latest_start * TOLERANCE >= b.latest_start
        and a.lateness_cost <= b.lateness_cost
    )


def _home(label: _Label, vehicle: VehicleType) -> _Label:
    """The breaks that are left are taken after the route, within the vehicle's hours."""
    deadline = vehicle.latest_end
    for _, latest, length in reversed(vehicle.breaks[label.breaks :]):
        deadline = min(deadline - length, latest)
    return label._replace(
        overrun=label.overrun + _past(label.time, deadline),
        latest_start=min(label.latest_start, max(deadline, label.time) - label.busy),
    )


def _start(label: _Label) -> float:
    return min(label.latest_start, label.time - label.busy)


def _rank(label: _Label, vehicle: VehicleType) -> tuple[float, ...]:
    start = _start(label)
    cost = label.lateness_cost + vehicle.cost_per_hour / 60 * (label.time - start)
    return label.overrun, _past(label.time, start + vehicle.shift), cost, label.time


def _replay(last: _Label, calls: Sequence[Call], vehicle: VehicleType) -> Timetable:
    """Drive the route with a label's choices. A break on the way begins as soon as it may."""
    chain = [last]
    while chain[-1].before is not None:
        chain.append(chain[-1].before)
    home, *chain = reversed(chain)
    breaks: list[TakenBreak] = []

    def rest(after: int, free: float, arrival: float, until: int) -> float:
        for earliest, _, length in vehicle.breaks[len(breaks) : until]:
            breaks.append(TakenBreak(after, max(free, earliest), length))
            free, arrival = max(free, earliest) + length, max(arrival, earliest) + length
        return arrival

    time = max(rest(-1, vehicle.earliest, vehicle.earliest, home.breaks), _start(last))
    arrivals, starts, departures = list[float](), list[float](), list[float]()
    for index, (call, label) in enumerate(zip(calls, chain, strict=True)):
        time += call.travel
        if label.breaks > len(breaks):
            time = rest(index - 1, departures[-1], time, label.breaks)
        arrivals.append(time)
        starts.append(time := max(time, label.opens))
        departures.append(time := time + call.service)
    rest(len(calls) - 1, time, time, len(vehicle.breaks))
    return Timetable(arrivals, starts, departures, breaks, last.lateness_cost)
