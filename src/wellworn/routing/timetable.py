"""The checker's timetable: when a route is driven, given its windows, breaks and hours.

Which window to use at each stop, and on which leg to take each break, are choices. They are made
by labelling with dominance. A label keeps its forward time slack (Savelsbergh, 1992), so the
vehicle sets out just late enough to wait as little as it can. It adds to a stop's lateness only
to keep its shift, or where that costs less than the pay for waiting.

A break may interrupt a drive or fill a wait. One that comes before the vehicle sets out, or after
it is back, must fit into its hours but is no part of its shift.

Where the pace changes with the time of day, that slack is only a bound. Then `departure` chooses
when to set out, and the labels make the other choices.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from wellworn.routing.calls import TOLERANCE, Call
from wellworn.routing.departure import best_departure
from wellworn.routing.model.plans import TakenBreak, Timetable
from wellworn.routing.model.vehicles import VehicleType

SoftLimit: TypeAlias = tuple[float, float]
"""The latest departure that adds no lateness at a stop, and the price of lateness there."""
SCALE, WHOLE = 1e8, 1.5 * 2**52
"""Floats near WHOLE have no fraction, so adding it rounds. `round` took a third of a check."""


class _Label(NamedTuple):
    """One way to drive the route up to the end of a visit."""

    overrun: float
    """The time by which it misses windows and breaks that are rules."""
    time: float
    busy: float
    """The time since it set out, less all waiting, had it driven at its fastest."""
    latest_start: float
    """The latest departure that keeps the rules."""
    lateness_cost: float
    """However early it sets out."""
    soft_limits: tuple[SoftLimit, ...]
    breaks: int
    """How many are behind it."""
    opens: float
    """When the window that it chose for this visit opens."""
    before: "_Label | None"


def best_timetable(calls: Sequence[Call], vehicle: VehicleType) -> Timetable:
    """The cheapest timetable that keeps all rules or, if none does, the one that comes nearest.

    Once the departure is chosen, breaks are placed as they are for a vehicle under way. So where
    several legs are equally good, the passing of time does not move a break to another.
    """
    chosen = (_first_visit if vehicle.pace.edges else _labelled)(calls, vehicle)
    at_home = [pause for pause in chosen.breaks if pause.after < 0]
    if len(at_home) == len(vehicle.breaks) and not vehicle.pace.edges:
        return chosen
    out = replace(vehicle, breaks=vehicle.breaks[len(at_home) :])
    rest = onward_timetable(calls[1:], out, chosen.starts[0], chosen.departures[0])
    arrivals, starts, departures = joined(chosen, 1, rest)
    _, windows, late, *_ = calls[0]  # A route may begin at a stop.
    closes = max(closes for opens, closes in windows if opens <= starts[0] * TOLERANCE)
    cost = rest.lateness_cost + (late * _past(starts[0], closes) if late < math.inf else 0)
    return Timetable(arrivals, starts, departures, [*at_home, *rest.breaks], cost)


def joined(past: Timetable, visits: int, rest: Timetable) -> list[list[float]]:
    """The arrivals, starts and departures of some visits, and then of an `onward_timetable`."""
    pairs = (
        (past.arrivals, rest.arrivals),
        (past.starts, rest.starts),
        (past.departures, rest.departures),
    )
    return [[*own[:visits], *later[1:]] for own, later in pairs]


def _first_visit(calls: Sequence[Call], vehicle: VehicleType) -> Timetable:
    """A timetable up to the best departure by its pace, with the breaks that fit before that."""
    start = best_departure(calls, vehicle, _labelled(calls, vehicle.unhurried(), at_once=True))
    breaks = [
        TakenBreak(-1, max(free, pause.earliest), pause.length)
        for pause, (free, ready) in zip(vehicle.breaks, pairwise(vehicle.ready_times), strict=True)
        if ready <= start * TOLERANCE
    ]
    return Timetable([start], [start], [start + calls[0][3]], breaks, 0)


def _labelled(calls: Sequence[Call], vehicle: VehicleType, *, at_once: bool = False) -> Timetable:
    """`at_once` has the vehicle set out as soon as it can."""
    if not vehicle.breaks and len(calls[0][1]) == 1:  # All visits list equally many windows.
        choices = [(0, windows[0][0]) for _, windows, *_ in calls]
        only = _home(_only_label(calls, vehicle), vehicle)
        return _replay(only, 0, choices, calls, vehicle, at_once)
    labels = list(_setting_out(vehicle))
    for index, (travel, listed, late, service, cutoff) in enumerate(calls):
        windows = dict.fromkeys(map(tuple, listed))  # One may be repeated to fill the list.
        labels = [
            _served(arrived, window, late, service, cutoff, label, vehicle)
            for label in labels
            for arrived in (_driven(label, travel, vehicle) if index else [label])
            for window in windows
        ]
        if len(labels) > 1:
            labels = _undominated(labels)
    best = min((_home(label, vehicle) for label in labels), key=lambda at: _rank(at, vehicle))
    label, choices = best, []
    while label.before is not None:
        choices.append((label.breaks, label.opens))
        label = label.before
    return _replay(best, label.breaks, choices[::-1], calls, vehicle, at_once)


def onward_timetable(
    calls: Sequence[Call], vehicle: VehicleType, setting_out: float, free: float
) -> Timetable:
    """The times of the calls that are left for a vehicle under way. The first are where it is."""
    here = 0, [(free, free)] * (len(calls[0][1]) if calls else 1), math.inf, 0, math.inf
    return _labelled([here, *calls], replace(vehicle.after(free - setting_out), earliest=free))


def opening(windows: Iterable[Sequence[float]], arrival: float) -> float:
    """When service can start for a vehicle that arrives then. After all its windows, at once."""
    ahead = (opens for opens, closes in windows if arrival <= closes * TOLERANCE)
    return max(arrival, min(ahead, default=arrival))


def placed(breaks: Iterable[tuple[float, float]], times: Sequence[float]) -> list[TakenBreak]:
    """Breaks with a start and a length, each after the last visit that came before it."""
    return [
        TakenBreak(sum(time < start + length / 2 for time in times) - 1, start, length)
        for start, length in sorted(breaks)
    ]


def _only_label(calls: Sequence[Call], vehicle: VehicleType) -> _Label:
    """What labelling comes to when there is nothing to choose, in a fraction of the time."""
    time, latest_start, pace = vehicle.earliest, math.inf, vehicle.pace
    overrun = busy = cost = 0.0
    limits: list[SoftLimit] = []
    for travel, ((opens, closes),), late, service, cutoff in calls:
        time, busy = pace.arrival(time, travel), busy + travel * pace.least
        if time < opens:
            time = opens
        if time > closes * TOLERANCE:
            if late < math.inf:
                cost += late * (time - closes)
            else:
                overrun += time - closes
        if cutoff < math.inf:
            overrun += _past(time, cutoff)
            latest_start = min(latest_start, max(cutoff, time) - busy)
        if late and (slack := (closes if closes > time else time) - busy) < latest_start:
            if late < math.inf:
                limits.append((slack, late))
            else:
                latest_start = slack
        time, busy = time + service, busy + service
    return _Label(overrun, time, busy, latest_start, cost, tuple(limits), 0, 0, None)


def _past(time: float, limit: float) -> float:
    return time - limit if time > limit * TOLERANCE else 0.0


def _setting_out(vehicle: VehicleType) -> Iterator[_Label]:
    """With none of the breaks behind it, with the first, and so on."""
    time, overrun = vehicle.earliest, 0.0
    for taken in range(len(vehicle.breaks) + 1):
        yield _Label(overrun, time, 0, math.inf, 0, (), taken, time, None)
        for earliest, latest, length in vehicle.breaks[taken : taken + 1]:
            overrun += _past(time, latest)
            time = max(time, earliest) + length


def _driven(label: _Label, travel: float, vehicle: VehicleType) -> Iterator[_Label]:
    """At the next visit, having taken none of the next breaks on the way, or one, and so on."""
    overrun, free, busy, latest_start, cost, limits, taken, _, _ = label
    arrival, travel = vehicle.pace.arrival(free, travel), travel * vehicle.pace.least
    yield _Label(overrun, arrival, busy + travel, latest_start, cost, limits, taken, 0, None)
    for earliest, latest, length in vehicle.breaks[taken:]:
        overrun += _past(free, latest)
        latest_start = min(latest_start, max(latest, free) - busy)
        begins = max(free, earliest)
        free, arrival = begins + length, vehicle.pace.paused(arrival, begins, length)
        busy, taken = busy + length, taken + 1
        yield _Label(overrun, arrival, busy + travel, latest_start, cost, limits, taken, 0, None)


def _served(
    arrived: _Label,
    window: Sequence[float],
    late: float,
    service: float,
    cutoff: float,
    before: _Label,
    vehicle: VehicleType,
) -> _Label:
    overrun, arrival, busy, latest_start, cost, limits, taken, _, _ = arrived
    opens, closes = window
    start = max(arrival, opens)
    if start > closes * TOLERANCE:
        if late < math.inf:
            cost += late * (start - closes)
        else:
            overrun += start - closes
    if cutoff < math.inf:
        overrun += _past(start, cutoff)
        latest_start = min(latest_start, max(cutoff, start) - busy)
    if 0 < late < math.inf and vehicle.minds_duration:
        limits = (*limits, (max(closes, start) - busy, late))
    elif late:  # Where the duration is free, no lateness is ever worth adding.
        latest_start = min(latest_start, max(closes, start) - busy)
    time, busy = start + service, busy + service
    return _Label(overrun, time, busy, latest_start, cost, limits, taken, opens, before)


def _rounded(excess: float, a: float, b: float, c: float, d: float = 0) -> tuple[float, ...]:
    """A key to sort by, in which rounding errors settle no tie."""
    return (
        excess > 0,
        excess * SCALE + WHOLE,
        a * SCALE + WHOLE,
        b * SCALE + WHOLE,
        c * SCALE + WHOLE,
        d * SCALE + WHOLE,
    )


def _sort_key(label: _Label) -> tuple[float, ...]:
    return _rounded(label.overrun, label.time, label.busy, -label.latest_start, label.lateness_cost)


def _undominated(labels: list[_Label]) -> list[_Label]:
    kept: list[_Label] = []
    for label in sorted(labels, key=_sort_key):
        for other in kept:
            if other.breaks == label.breaks and _dominates(other, label):
                break
        else:
            kept.append(label)
    return kept


def _dominates(a: _Label, b: _Label) -> bool:
    """Both have taken as many breaks. `a` was sorted before `b`, so its overrun is no greater."""
    return a.overrun < b.overrun - 1e-8 * bool(a.overrun) or (
        a.time <= b.time * TOLERANCE
        and a.busy <= b.busy * TOLERANCE
        and a.latest_start * TOLERANCE >= b.latest_start
        and a.lateness_cost <= b.lateness_cost
        and (a.soft_limits == b.soft_limits or _is_never_later(a, b))
    )


def _is_never_later(a: _Label, b: _Label) -> bool:
    """Whether `a` is sure to pay no more for lateness than `b`, whenever the two set out."""
    extra = sum(
        price * (min(other, b.latest_start) - own)
        for (own, price), (other, _) in zip(a.soft_limits, b.soft_limits, strict=True)
        if min(other, b.latest_start) > own * TOLERANCE
    )
    return a.lateness_cost + extra <= b.lateness_cost


def _home(label: _Label, vehicle: VehicleType) -> _Label:
    """The breaks that are left are taken after the route, within the vehicle's hours."""
    deadline = vehicle.deadline(label.breaks)
    return label._replace(
        overrun=label.overrun + _past(label.time, deadline),
        latest_start=min(label.latest_start, max(deadline, label.time) - label.busy),
    )


def _start(label: _Label, vehicle: VehicleType) -> float:
    """The best departure. Each soft limit that it passes makes a further delay dearer."""
    latest = min(label.latest_start, label.time - label.busy)
    needed, saving = label.time - vehicle.shift, vehicle.cost_per_hour / 60
    if overtime := vehicle.overtime:  # Up to here, a delay saves overtime as well.
        regular = min(label.time, overtime.end) - overtime.shift
        needed = min(regular, _dear_from(label, saving + overtime.price / 60))
    return min(max(_dear_from(label, saving), needed), latest)


def _dear_from(label: _Label, saving: float) -> float:
    """The departure from which a delay adds at least as much lateness as it saves."""
    price = 0.0
    for limit, late in sorted(label.soft_limits):
        if (price := price + late) >= saving:
            return limit
    return math.inf


def _lateness_cost(label: _Label, start: float) -> float:
    added = (late * _past(start, limit) for limit, late in label.soft_limits)
    return label.lateness_cost + sum(added)


def _rank(label: _Label, vehicle: VehicleType) -> tuple[float, ...]:
    start = _start(label, vehicle)
    cost = _lateness_cost(label, start) + vehicle.time_cost(start, label.time)
    return _rounded(label.overrun, _past(label.time, start + vehicle.shift), cost, label.time)


def _replay(
    last: _Label,
    breaks_at_home: int,
    choices: Sequence[tuple[int, float]],
    calls: Sequence[Call],
    vehicle: VehicleType,
    at_once: bool,
) -> Timetable:
    """Drive the route with each visit's choices: the breaks behind it, and when its window opens.

    A break on the way begins as soon as it may.
    """
    breaks: list[TakenBreak] = []

    def rest(after: int, free: float, arrival: float, until: int) -> float:
        for earliest, _, length in vehicle.breaks[len(breaks) : until]:
            breaks.append(TakenBreak(after, begins := max(free, earliest), length))
            free, arrival = begins + length, vehicle.pace.paused(arrival, begins, length)
        return arrival

    start = vehicle.earliest if at_once else _start(last, vehicle)
    time = max(rest(-1, vehicle.earliest, vehicle.earliest, breaks_at_home), start)
    arrivals, starts, departures = list[float](), list[float](), list[float]()
    for (travel, _, _, service, _), (taken, opens) in zip(calls, choices, strict=True):
        time = vehicle.pace.arrival(time, travel)
        if taken and taken > len(breaks):
            time = rest(len(arrivals) - 1, departures[-1], time, taken)
        arrivals.append(time)
        starts.append(time := opens if time < opens else time)
        departures.append(time := time + service)
    rest(len(calls) - 1, time, time, len(vehicle.breaks))
    return Timetable(arrivals, starts, departures, breaks, _lateness_cost(last, start))
