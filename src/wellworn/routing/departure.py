"""The checker's choice of a departure, for a vehicle whose pace changes with the time of day.

A later departure may then shorten the drive, so no one number tells a route's slack. A label is
instead a piecewise linear function of the departure, as in Dabia, Ropke, van Woensel and De Kok
(2013). The best departure is at one of its corners.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.times.clock import DAY
from wellworn.routing.calls import TOLERANCE, Call
from wellworn.routing.model.plans import Timetable
from wellworn.routing.model.vehicles import VehicleType

Corners: TypeAlias = Floats
"""A column for each corner of a function, with the rows below. Each row rises along the corners."""
DEPARTURE, TIME, COST, GOAL = range(4)
"""The cost is of lateness, and the goal is what the odometer will read at the end of the leg."""
MOST_DAYS = 400
"""A route that spans more than this sets out at once."""


class _Visit(NamedTuple):
    """A call whose limits are widened to what the earliest timetable keeps."""

    travel: float
    windows: list[tuple[float, float, float]]
    """Each with its opening, the time at which it is due, and the latest start."""
    late: float
    service: float


def best_departure(calls: Sequence[Call], vehicle: VehicleType, earliest: Timetable) -> float:
    """The cheapest departure that keeps the shift. Of equals, the last that ends the route first.

    `earliest` sets out at once. Any rule that it breaks, the departure breaks by no more.
    """
    visits, end = list(map(_visit, calls, earliest.starts)), earliest.departures[-1]
    first = earliest.starts[0]
    if not vehicle.cost_per_hour:  # Then the earliest end is the best, if it keeps the shift.
        if vehicle.breaks or len(calls[0][1]) > 1:
            search = _Search(visits, vehicle.unhurried(), earliest)
            departure, last = search.best(_latest(visits, vehicle, end), end)
        else:
            departure, last = max(_latest(visits, vehicle, end, earliest.starts), first), end
        shift = vehicle.overtime.shift if vehicle.overtime else vehicle.shift
        if last <= (departure + shift) * TOLERANCE:
            return departure
    # Once all windows have opened, each day is like the one before.
    openings = [window[0] for visit in visits for window in visit.windows]
    horizon = max(first, *openings, *(pause.earliest for pause in vehicle.breaks)) + DAY
    latest = min(_latest(visits, vehicle, max(vehicle.latest_end, end)), horizon)
    return _Search(visits, vehicle, earliest).best(latest)[0]


def _visit(call: Call, start: float) -> _Visit:
    travel, windows, late, service, cutoff = call
    used = max(closes for opens, closes in windows if opens <= start * TOLERANCE)
    spans = []
    for opens, closes in dict.fromkeys(map(tuple, windows)):
        last = min(closes if late == math.inf else math.inf, cutoff)
        spans.append((opens, closes, max(last, start) if closes == used else last))
    return _Visit(travel, spans, late if late < math.inf else 0, service)


def _latest(
    visits: Sequence[_Visit], vehicle: VehicleType, end: float, starts: Sequence[float] = ()
) -> float:
    """The latest departure that ends by then with no break, and is no more late than `starts`."""
    start = end
    for index, (travel, windows, late, service) in reversed(list(enumerate(visits))):
        start = min(end - service, max(last for _, _, last in windows))
        if late and starts:
            start = min(start, max(windows[0][1], starts[index]))
        end = vehicle.pace.departure(start, travel)
    return start


class _Search:
    """Labelling over the choices of windows and of legs for the breaks."""

    def __init__(self, visits: list[_Visit], vehicle: VehicleType, earliest: Timetable) -> None:
        self.visits, self.vehicle, self.earliest = visits, vehicle, earliest
        self.breaks = [
            pause._replace(latest=max(pause.latest, taken.start))
            for pause, taken in zip(vehicle.breaks, earliest.breaks, strict=True)
        ]
        rested = [start + length for _, start, length in earliest.breaks]
        last = max(vehicle.latest_end, earliest.departures[-1], *rested)
        relaxed = replace(vehicle, breaks=tuple(self.breaks), latest_end=last)
        self.deadlines = list(map(relaxed.deadline, range(len(self.breaks) + 1)))

    def best(self, latest: float, deadline: float = math.inf) -> tuple[float, float]:
        """The best departure up to `latest` that ends by the deadline, and that end."""
        vehicle, at_once = self.vehicle, (self.earliest.starts[0], self.earliest.departures[-1])
        if not self._lay_odometer(latest := max(latest, at_once[0])):
            return at_once
        found = []
        for last, own in zip(self.deadlines, self._labels(latest), strict=True):
            ended = (_up_to(corners, min(last, deadline)) for corners in own)
            found += [_with_prices(corners, vehicle) for corners in ended if corners.size]
        return _cheapest(np.hstack(found), vehicle) if found else at_once

    def _lay_odometer(self, latest: float) -> bool:
        """List the pace's edges, with the plain time up to each, for all days that it may reach."""
        pace, last = self.vehicle.pace, latest
        for travel, windows, _, service in self.visits:
            last = max(last + travel * max(pace.factors), max(windows)[0]) + service
        last += sum(max(pause.earliest - latest, 0) + pause.length for pause in self.breaks)
        first = self.vehicle.earliest // DAY
        if not last / DAY - first < MOST_DAYS:
            return False
        midnights = np.arange(first, last // DAY + 2) * DAY
        self.edges = np.add.outer(midnights, [0, *pace.edges]).ravel()
        self.readings = pace.covered(self.edges[0], self.edges)
        self._knots = {TIME: self.edges.tolist(), GOAL: self.readings.tolist()}
        return True

    def _labels(self, latest: float) -> list[list[Corners]]:
        """At the end of the route, by the number of breaks that are behind it."""
        labels: list[list[Corners]] = [[] for _ in range(len(self.breaks) + 1)]
        for own, ready in zip(labels, self.vehicle.ready_times, strict=True):
            for window in self.visits[0].windows:
                if (first := max(ready, window[0])) <= latest * TOLERANCE:
                    span = [first, latest][: 1 + (first < latest)]
                    corners = np.array([span, span, *np.zeros((2, len(span)))], float)
                    _keep(own, _served(corners, window, self.visits[0]))
        for visit in self.visits[1:]:
            before, labels = labels, [[] for _ in labels]
            for behind, own in enumerate(before):
                for corners in own:
                    for taken, arrived in self._driven(corners, behind, visit):
                        for window in visit.windows:
                            _keep(labels[taken], _served(arrived, window, visit))
        return labels

    def _driven(self, corners: Corners, taken: int, visit: _Visit) -> Iterator[tuple[int, Corners]]:
        """At the next visit, with none of the next breaks on the way, or one, and so on."""
        if not (corners := _up_to(corners, self.deadlines[taken]).copy()).size:
            return
        corners[GOAL] = visit.travel
        corners = self._under_way(corners)
        yield taken, (arrived := self._arrived(corners) if visit.travel else corners)
        for earliest, latest, length in self.breaks[taken:]:
            if max(arrived[TIME, -1], max(visit.windows)[0]) + visit.service <= earliest:
                return  # It would only wait for a break that can come after the visit.
            if not (corners := _up_to(corners, latest)).size:
                return
            corners = _bent(corners, TIME, [earliest])
            corners = _bent(corners, GOAL, [float(self._reading(earliest))]).copy()
            begins = np.maximum(corners[TIME], earliest)
            corners[GOAL] = np.maximum(corners[GOAL] - self._reading(begins), 0)
            corners[TIME] = begins + length
            corners, taken = self._under_way(corners), taken + 1
            yield taken, (arrived := self._arrived(corners))

    def _reading(self, times: Floats | float) -> Floats:
        return np.asarray(np.interp(times, self.edges, self.readings))

    def _under_way(self, corners: Corners) -> Corners:
        """Turn the plain time that is left to drive into a goal."""
        corners = _bent(corners, TIME, self._knots[TIME])
        corners[GOAL] += self._reading(corners[TIME])
        return corners

    def _arrived(self, corners: Corners) -> Corners:
        corners = _bent(corners, GOAL, self._knots[GOAL]).copy()
        corners[TIME] = np.interp(corners[GOAL], self.readings, self.edges)
        return corners


def _served(arrived: Corners, window: tuple[float, float, float], visit: _Visit) -> Corners:
    opens, due, last = window
    if max(arrived[TIME, 0], opens) > last * TOLERANCE:
        return arrived[:, :0]
    bends = sorted({opens, due}) if visit.late else [opens]
    corners = _bent(_up_to(arrived, last), TIME, bends).copy()
    if corners[TIME, 0] < opens:
        np.maximum(corners[TIME], opens, out=corners[TIME])
        # Of the departures that wait here at no more cost, only the last can be the best.
        is_alike = (corners[TIME] <= opens * TOLERANCE) & (corners[COST] == corners[COST, 0])
        corners = corners[:, is_alike.sum() - 1 :]
    if visit.late and corners[TIME, -1] > due:
        corners[COST] += visit.late * np.maximum(corners[TIME] - due, 0)
    corners[TIME] += visit.service
    return corners


def _bent(corners: Corners, row: int, values: Sequence[float]) -> Corners:
    """The same function, with a corner wherever that row passes one of these sorted values."""
    own = corners[row]
    if not (passed := values[bisect_right(values, own[0]) : bisect_left(values, own[-1])]):
        return corners
    return _with_corners(corners, np.interp(passed, own, np.arange(len(own))))


def _with_corners(corners: Corners, places: Floats) -> Corners:
    """A place of 2.5 is half way between the corners 2 and 3."""
    indices = np.arange(corners.shape[1])
    places = np.sort(np.concatenate((indices, places[places % 1 > 0])))
    return np.array([np.interp(places, indices, row) for row in corners])


def _up_to(corners: Corners, time: float) -> Corners:
    """The departures that get this far by then."""
    if corners[TIME, -1] <= time * TOLERANCE:
        return corners
    corners = _bent(corners, TIME, [time])
    return corners[:, : (corners[TIME] <= time * TOLERANCE).sum()]


def _keep(labels: list[Corners], new: Corners) -> None:
    for other in labels:
        new = _unbeaten(new, other)
    if new.size:
        labels[:] = [*(rest for own in labels if (rest := _unbeaten(own, new)).size), new]


def _unbeaten(corners: Corners, other: Corners) -> Corners:
    """Less those first and last departures at which the other is no later and no dearer.

    Before its own first departure, the other can always set out then.
    """
    own, theirs = corners[DEPARTURE], other[DEPARTURE]
    if not own.size or own[0] > theirs[-1] * TOLERANCE:
        return corners
    times = np.sort(np.concatenate((own, theirs[(own[0] < theirs) & (theirs < own[-1])])))
    is_better = times > theirs[-1] * TOLERANCE
    for row in (TIME, COST) if other[COST, -1] else (TIME,):
        ours = np.interp(times, own, corners[row])
        is_better |= ours * TOLERANCE < np.interp(times, theirs, other[row])
    if not len(better := times[is_better]):
        return corners[:, :0]
    return corners[:, max(own.searchsorted(better[0]) - 1, 0) : bisect_right(own, better[-1]) + 1]


def _with_prices(corners: Corners, vehicle: VehicleType) -> Corners:
    """With a corner wherever the shift is reached, or overtime begins or changes its cause."""
    shift = vehicle.shift
    if overtime := vehicle.overtime:
        corners, shift = _bent(corners, TIME, [overtime.end]), overtime.shift
        if max(overtime.end, shift) < math.inf:
            corners = _bent(corners, DEPARTURE, [overtime.end - shift])
    over = corners[TIME] - corners[DEPARTURE] - shift
    at = np.flatnonzero((over[:-1] > 0) != (over[1:] > 0))
    return _with_corners(corners, at + over[at] / (over[at] - over[at + 1]))


def _cheapest(corners: Corners, vehicle: VehicleType) -> tuple[float, float]:
    departures, ends, lateness, _ = corners
    pay = list(map(vehicle.time_cost, departures.tolist(), ends.tolist()))
    excess = np.maximum(ends - (departures + vehicle.shift) * TOLERANCE, 0)
    best = np.flatnonzero(excess <= excess.min() * (1 + 1e-9))
    for key in (lateness + pay, ends, -departures):  # Rounding errors settle no tie.
        best = best[key[best] <= key[best].min() + 1e-11 * (1 + abs(key[best].min()))]
    return float(departures[best[0]]), float(ends[best[0]])
