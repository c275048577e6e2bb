"""Promised arrivals: the time that each visit gets, and the windows that make it fit.

The engines know nothing of promises. Each window closes earlier by the promise's margin instead.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.learning.stamps import Mask
from wellworn.routing.check import windows_and_service
from wellworn.routing.day.learning import with_learned
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Route
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.week import Hours
from wellworn.routing.timetable import opening


def with_margins(day: Instance) -> Instance:
    """The day whose plans promise no arrival after its window.

    Goods on board keep their own window, so that no promise is the reason to carry them home.
    """
    if not (day.learned and (promise := day.learned.promise)):
        return day
    stops, orders, week, since = day.stops, day.orders, day.week, _earliest_start(day)
    is_open = day.is_stop.copy()
    is_open[[*day.done_rows, *day.on_board]] = False
    longest = max(kind.shift for kind in day.types)

    def latest(limits: Floats, is_meant: Mask = is_open) -> Floats:
        is_meant = is_meant & (limits < math.inf)
        earlier = promise.latest(np.where(is_meant, limits, 0), since, longest)
        return np.where(is_meant, np.maximum(earlier, 0), limits)

    # A row has one service time on all days, so it can wait within that only if its hours stay.
    hours = week.hours if week else None
    may_hold = np.isinf(stops.late)
    may_hold &= (hours.windows == stops.windows).all(axis=(0, 2, 3)) if hours else True

    def tightened(windows: Floats) -> tuple[Floats, Floats]:
        is_meant = is_open[:, None] & (windows[..., 0] <= windows[..., 1])
        return _closing_at(windows, latest(windows[..., 1], is_meant), may_hold)

    windows, held = tightened(stops.windows)
    held /= min(kind.service_factor for kind in day.types)
    if week and hours:
        by_day = np.array([tightened(own)[0] for own in hours.windows])
        week = replace(week, hours=Hours(by_day, latest(hours.cutoff)))
    if orders:
        held = np.array([held[rows].max() for rows in orders.rows_at])[orders.place_of]
        site_service = orders.site_service + held
        orders = replace(orders, site_service=site_service, cutoff=latest(orders.cutoff))
    stops = replace(stops, windows=windows, service=stops.service + held)
    learned = replace(day.learned, since=since)
    return replace(day, stops=stops, orders=orders, week=week, learned=learned)


def _closing_at(windows: Floats, closes: Floats, may_hold: Mask) -> tuple[Floats, Floats]:
    """The windows with these ends, and how long each row must then stay for its own to open.

    A window that is narrower than the margin is met by coming early, or gives way to a wider one.
    """
    opens = windows[..., 0]
    early = np.where(closes < windows[..., 1], np.maximum(opens - closes, 0), 0)
    is_held = ((early > 0).all(axis=1) & may_hold)[:, None]
    windows = np.dstack((np.where(is_held, closes, opens), closes + early * ~is_held))
    for row in np.flatnonzero((early > 0).any(axis=1) & (early == 0).any(axis=1)).tolist():
        windows[row, early[row] > 0] = windows[row, early[row].argmin()]
    return windows, (early * is_held).max(axis=1)


def promised(day: Instance, route: Route) -> Floats:
    """The "arrival by" of each visit of a route. It is NaN for its start, and for what is past.

    On a clock it is a whole minute.
    """
    assert day.learned and day.learned.promise and route.timetable
    arrivals, progress = np.array(route.timetable.arrivals), day.progress.get(route.vehicle)
    since = _last_known(day, route.vehicle) if progress else route.timetable.departures[0]
    times = day.learned.promise.by(arrivals, max(since, day.learned.since))
    times = np.maximum(times, true_windows(day, route)[1])  # Nobody is promised a closed door.
    if day.orders:  # The orders of one visit share its promise.
        times = np.maximum.accumulate(np.where(day.orders.continues(route.visits), arrivals, times))
    times[: len(progress.visits) if progress else 0] = math.nan
    times[0] = arrivals[0] if day.vehicles[route.vehicle].start == NOWHERE else math.nan
    return np.ceil(times.round(6)) if day.clock else times


def _last_known(day: Instance, vehicle: int) -> float:
    """When a vehicle was last stamped, or else set out. Its delay has been growing since."""
    progress = day.progress[vehicle]
    stamped = (time for call in progress.calls for time in call.as_recorded().times)
    return max([progress.timetable.departures[0], *stamped])


def _earliest_start(day: Instance) -> float:
    """`Learned.since`. A vehicle that would only wait for its first stop sets out no sooner."""
    rows, starts = np.flatnonzero(day.is_stop), [math.inf]
    for vehicle in day.representatives:
        kind, stops = day.vehicles[vehicle], day.for_vehicle(vehicle).stops
        opens = stops.windows[rows, :, 0].min(axis=1)
        if vehicle in day.progress:
            starts += [_last_known(day, vehicle)] * (vehicle not in day.finished)
        elif kind.start == NOWHERE:
            starts.append(max(kind.earliest, opens.min(initial=math.inf)))
        else:
            ways = day.travel(np.array([kind.start]), rows) * max(kind.pace.factors)
            ready = max(kind.earliest, stops.windows[kind.start, 0, 0])
            useful = (opens - ways)[ways < math.inf].min(initial=math.inf)
            starts.append(max(ready + day.stops.service[kind.start], useful))
    return float(min(starts)) if min(starts) < math.inf else 0.0


def true_windows(day: Instance, route: Route) -> tuple[Floats, Floats]:
    """A route's windows without the margins of promises, and when each service really starts."""
    assert route.timetable
    starts, kind = np.array(route.timetable.starts), day.vehicles[route.vehicle]
    if not (day.given and day.learned and day.learned.promise):
        return windows_and_service(day, kind, route.visits)[0], starts
    plain = with_learned(day.given.for_vehicle(route.vehicle), day.learned)
    windows = windows_and_service(plain, kind, route.visits)[0]
    return windows, np.array(list(map(opening, windows.tolist(), starts.tolist())))
