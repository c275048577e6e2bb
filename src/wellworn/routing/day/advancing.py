"""A plan and the passing of time: what the plan has done by then, and what is left of it."""

import math
from collections.abc import Collection, Mapping
from itertools import takewhile

import numpy as np

from wellworn.core.errors import InputError, option
from wellworn.routing.check import check
from wellworn.routing.day.journeys import Journey, journeys_of
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE, Evaluation, Plan, Route, Timetable, padded
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import NOWHERE

IMPOSSIBLE = ("on board", "not loaded", "shipment", "reload", "forbidden", "repeated")
"""A visit that breaks one of these rules cannot happen."""


def continued(instance: Instance, plan: Plan) -> Plan:
    """The plan made to fit the facts: each route is what is done, and then what it had left."""
    if not (instance.done or instance.progress or instance.finished):
        return plan
    routes = padded(plan, [*instance.done, *instance.progress])
    is_gone = np.zeros(len(instance), bool)
    is_gone[[*instance.done_rows, *instance.lost]] = True
    is_gone &= instance.is_stop
    return [_continued(instance, *route, is_gone) for route in enumerate(routes)]


def _continued(instance: Instance, vehicle: int, rows: Rows, is_gone: Rows) -> Rows:
    done = instance.done.get(vehicle, IDLE)
    if vehicle in instance.finished:
        return done
    if np.array_equal(rows[: len(done)], done):
        rest = rows[len(done) :]
    else:  # Only the reloads that come after an open stop, or after the last done one, are ahead.
        is_open = instance.is_stop[rows] & ~is_gone[rows]
        first = int(is_open.argmax()) if is_open.any() else len(rows)
        has_reload = 0 < first < len(rows) and not instance.is_stop[rows[first - 1]]
        rest = rows[first - (has_reload and len(done) and instance.is_stop[done[-1]]) :]
    rest = rest[~is_gone[rest]]
    trips = instance.without_idle_reloads(rest)
    if not len(trips):
        return done
    progress = instance.progress.get(vehicle)
    is_homing = progress and progress.bound_for == instance.vehicles[vehicle].end
    if progress and not (is_homing or instance.is_stop[rest[0]]):
        trips = np.append(rest[0], trips)
    return instance.route_on(vehicle, trips)


def timed(instance: Instance, plan: Plan, later: Instance, until: float) -> Evaluation:
    """The plan as it would be driven from now on, if that time of `later`'s day lies ahead."""
    if not instance.has_timetable:
        raise InputError("this day has no times", remedy=f"give it a {option('speed')}")
    days = [own.week.today if own.week else 0 for own in (instance, later)]
    if instance.week and days[1] < days[0]:
        today, then = (instance.week.days[day] for day in days)
        raise InputError(f"it is already {today}, which is after {then}")
    if days[0] == days[1] and until < (instance.now or 0):
        text = instance.time_text
        raise InputError(f"it is already {text(instance.now or 0)}, which is after {text(until)}")
    return check(instance, continued(instance, plan))


def on_other_days(later: Instance) -> dict[int, float]:
    """As `halted`: the vehicles of earlier days go to their end, and later ones stay at home."""
    if not (week := later.week):
        return {}
    days = enumerate(week.day_of)
    return {v: math.inf if day < week.today else 0 for v, day in days if day != week.today}


def facts_until(
    stated: Instance,
    instance: Instance,
    schedule: Evaluation,
    until: float,
    halted: Mapping[int, float] = {},
) -> list[Fact]:
    """The facts, with what each route does up to that time, or to its vehicle's in `halted`.

    A visit that is recorded keeps its place and its times. What is due at that very time has not
    begun, so a vehicle can still be loaded or sent elsewhere.
    """
    facts, journeys = list(stated.facts), journeys_of(stated, instance.turned_round)
    barred = {(own.vehicle, own.stop) for own in schedule.violations if own.rule in IMPOSSIBLE}
    origins = {shipment.origin for shipment in instance.shipments}
    starts: list[tuple[int, Fact]] = []
    for route in schedule.routes:
        vehicle, who = route.vehicle, instance.vehicle_names[route.vehicle]
        journey = journeys.get(vehicle, Journey(vehicle))
        names, rows = instance.sites.names, route.visits.tolist()
        halts = {row for row in rows if (who, names[row]) in barred} - origins
        calls, breaks = _advanced(instance, route, journey, halts, halted.get(vehicle, until))
        for index, call in enumerate(calls):
            if index < len(journey.calls) and (number := journey.numbers[index]) is not None:
                facts[number] = call
            elif later := journey.stated(*range(index, len(journey.calls))):
                starts.append((later[0], call))
            else:
                facts.append(call)
        own = [
            n for n, fact in enumerate(stated.facts) if fact.is_break and fact.vehicle == vehicle
        ]
        for number, pause in zip(own, breaks, strict=False):
            facts[number] = pause
        facts += breaks[len(own) :]
    for number, call in sorted(starts, reverse=True):
        facts.insert(number, call)
    return facts


def _advanced(
    instance: Instance, route: Route, journey: Journey, halts: Collection[int], until: float
) -> tuple[list[Fact], list[Fact]]:
    """One vehicle's calls and breaks."""
    vehicle, rows, times = route.vehicle, route.visits.tolist(), route.timetable
    assert times
    calls, progress = list(journey.calls), instance.progress.get(vehicle)
    made = len(progress.visits) if progress else 0
    timed = max((index for index, call in enumerate(calls[:made]) if call.times), default=0)
    ends_at_depot = instance.vehicles[vehicle].end != NOWHERE
    reach = until
    if (
        progress
        and calls[progress.trip].loaded is None
        and not instance.is_stop[rows[progress.trip]]
    ):
        loaded = _load(instance, route, progress.trip, halts)
        calls[progress.trip] = calls[progress.trip]._replace(loaded=loaded)
    for index in range(timed, len(rows) if vehicle not in instance.broken_down else 0):
        row, start = rows[index], times.starts[index]
        if index == len(calls):
            set_off = start if not index else times.departures[index - 1]
            if progress and index == made and set_off <= progress.free <= times.arrivals[index]:
                set_off = progress.free  # A written plan may have had other times than today's.
            goes_on = set_off == until and index and _same_visit(instance, route, index - 1, halts)
            if row in halts or (set_off >= until and not goes_on):
                reach = min(set_off, until) if row in halts else until
                break
            calls.append(Fact(vehicle, row).estimating(set_off=set_off if index else None))
        is_end = ends_at_depot and index == len(rows) - 1
        calls[index] = call = _filled(instance, calls[index], times, index, until, is_end)
        if not (is_end or instance.is_stop[row]) and start < until and call.loaded is None:
            calls[index] = call._replace(loaded=_load(instance, route, index, halts))
        if call.left is None and index + 1 >= made:
            if call.arrived is not None and index + 1 == len(calls):
                calls += [Fact(vehicle, own) for own in _same_visit(instance, route, index, halts)]
            break
    return calls, _breaks(journey, times, reach)


def _same_visit(instance: Instance, route: Route, index: int, halts: Collection[int]) -> list[int]:
    """The orders that follow one in its visit. A visit that has begun is made whole."""
    rows = route.visits[index:]
    if not (instance.orders and instance.is_stop[rows[0]]):
        return []
    pairs = zip(rows[1:].tolist(), instance.orders.continues(rows)[1:], strict=True)
    return [row for row, _ in takewhile(lambda pair: pair[1] and pair[0] not in halts, pairs)]


def _filled(
    instance: Instance, call: Fact, times: Timetable, index: int, until: float, is_end: bool
) -> Fact:
    """The call, with those of its planned times that have come and follow its recorded ones."""
    arrival, start, departure = times.arrivals[index], times.starts[index], times.departures[index]
    arrival = arrival if index else start
    is_waiting = is_end or (start >= until and not instance.is_stop[call.row])
    has_choice = instance.stops.windows.shape[1] > 1 and instance.is_stop[call.row]
    planned = {
        "arrived": arrival,
        "started": None if is_waiting or (start == arrival and not has_choice) else start,
        "left": None if is_waiting else departure,
    }
    filled: dict[str, float] = {}
    for key, time in planned.items():
        if getattr(call, key) is not None:
            filled = {}
        elif time is not None and time <= until:
            filled[key] = time
    return call.estimating(**filled)


def _load(instance: Instance, route: Route, first: int, halts: Collection[int]) -> tuple[int, ...]:
    """The deliveries of the trip that begins with this visit, and all that stays on board."""
    rows = route.visits.tolist()
    is_stop = [*instance.is_stop[route.visits].tolist(), False]
    trip = rows[first + 1 : is_stop.index(False, first + 1)]
    goods = instance.deliveries(trip)
    kept = [
        row
        for row, own in instance.on_board.items()
        if own == route.vehicle
        if row not in rows[:first]
    ]
    return tuple(row for row in dict.fromkeys(goods + kept) if row not in halts)


def _breaks(journey: Journey, times: Timetable, until: float) -> list[Fact]:
    """The recorded breaks, of which the last may have ended, and then those that have begun."""
    breaks = list(journey.breaks)
    for _, start, length in times.breaks:
        left = start + length if start + length <= until else None
        if breaks and breaks[-1].arrived == start:
            breaks[-1] = breaks[-1].estimating(left=None if breaks[-1].left else left)
        elif start < until and not (breaks and start < breaks[-1].times[-1]):
            breaks.append(Fact(journey.vehicle, NOWHERE).estimating(arrived=start, left=left))
    return breaks
