"""Promised arrivals: the time that each visit gets, and the windows that make it fit.

The engines know nothing of promises. Each window closes earlier by the promise's margin instead.
"""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Route
from wellworn.routing.model.vehicles import NOWHERE


def with_margins(day: Instance) -> Instance:
    """The day whose plans promise no arrival after its window.

    Goods on board keep their own window, so that no promise is the reason to carry them home.
    """
    if not (day.learned and (promise := day.learned.promise)):
        return day
    stops, orders, since = day.stops, day.orders, _earliest_start(day)
    is_open = day.is_stop.copy()
    is_open[[*day.done_rows, *day.on_board]] = False
    longest = max(kind.shift for kind in day.types)

    def latest(limits: Floats, rows: np.ndarray) -> Floats:
        rows = rows & (limits < math.inf)
        return np.where(rows, promise.latest(np.where(rows, limits, 0), since, longest), limits)

    opens, closes = stops.windows[..., 0], stops.windows[..., 1]
    closes = np.maximum(latest(closes, is_open[:, None] & (opens <= closes)), 0)
    # A window that is narrower than the margin is met by coming early, and staying until it opens.
    early = np.where(closes < stops.windows[..., 1], np.maximum(opens - closes, 0), 0)
    is_narrow = (early > 0) & (early > 0).all(axis=1, keepdims=True)
    is_narrow &= np.isinf(stops.late)[:, None]
    windows = np.dstack((np.where(is_narrow, closes, opens), closes + early * ~is_narrow))
    for row in np.flatnonzero((early > 0).any(axis=1) & (early == 0).any(axis=1)).tolist():
        windows[row, early[row] > 0] = windows[row, early[row].argmin()]
    held = (early * is_narrow).max(axis=1) / min(kind.service_factor for kind in day.types)
    if orders:
        held = np.array([held[rows].max() for rows in orders.rows_at])[orders.place_of]
        cutoff = latest(orders.cutoff, is_open)
        orders = replace(orders, site_service=orders.site_service + held, cutoff=cutoff)
    stops = replace(stops, windows=windows, service=stops.service + held)
    return replace(day, stops=stops, orders=orders)


def promised(day: Instance, route: Route) -> Floats:
    """The "arrival by" of each visit of a route. It is NaN for its start, and for what is past.

    On a clock it is a whole minute.
    """
    assert day.learned and day.learned.promise and route.timetable
    arrivals, progress = np.array(route.timetable.arrivals), day.progress.get(route.vehicle)
    since = _last_known(day, route.vehicle) if progress else route.timetable.departures[0]
    times = day.learned.promise.by(arrivals, max(since, _earliest_start(day)))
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
    """No vehicle has been on the road for longer than since then, unless to wait for a window."""
    assert day.given
    rows, starts = np.flatnonzero(day.is_stop), [math.inf]
    opens = day.given.stops.windows[rows, :, 0].min(axis=1)
    for vehicle in day.representatives:
        kind = day.vehicles[vehicle]
        if vehicle in day.progress:
            starts += [_last_known(day, vehicle)] * (vehicle not in day.finished)
        elif kind.start == NOWHERE:
            starts.append(max(kind.earliest, opens.min(initial=math.inf)))
        else:
            ways = day.travel(np.array([kind.start]), rows) * max(kind.pace.factors)
            ready = max(kind.earliest, day.stops.windows[kind.start, 0, 0])
            useful = (opens - ways)[ways < math.inf].min(initial=math.inf)
            starts.append(max(ready + day.stops.service[kind.start], useful))
    return float(min(starts)) if min(starts) < math.inf else 0.0
