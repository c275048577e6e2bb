"""The times of one route, for a vehicle whose pace changes with the time of day.

A drive from the earliest departure tells exactly whether the route keeps its windows and breaks.
Its duration is piecewise linear in the departure. On a small day all the pieces are swept. On a
larger one a few departures are tried, so the pay is an estimate, but a shift counts as kept only
if one of those drives has kept it.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs
from numpy.typing import NDArray

from wellworn.core.structs import struct
from wellworn.routing.vrp.kernels.paced_drive import PacedDrive
from wellworn.routing.vrp.kernels.problem_data import ProblemData

TIMING = struct(("u8", "key"), ("f8", "excess cost duration"))
REMEMBERED = 4096
"""The search comes back to the same routes again and again, so their timings are kept by a hash."""
MIXER = 0x9E3779B97F4A7C15
MOST_PIECES, MOST_TRIES = 2000, 3
NEAR = 10.0
"""In minutes: how far a departure can move before its slack is in doubt."""


class Departures:
    best: Any
    """The last route's timing. Its excess is infinite if it breaks a rule."""

    def __init__(self, data: ProblemData, visits: NDArray[np.void]) -> None:
        self.data, self.visits = data, visits
        self.paces = self.data.paces
        self.drive = PacedDrive(data, len(visits))
        self.timings = np.zeros(REMEMBERED, TIMING)

    def time_route(self, start: int, type: int) -> int:
        """Set `best`, and return the work that it took."""
        self.drive.kind = cython.address(self.data.types[type])
        key = self._list_calls(start, type)
        known = cython.address(self.timings[key % len(self.timings)])
        self.drive.work = self.drive.size // 2
        if known.key != key:
            self.best.key, self.best.excess, self.best.cost = key, INFINITY, INFINITY
            self.drive.run(0)
            if self.drive.count and self.data.has_exact_departures:
                self._sweep()
            elif self.drive.count:
                self._try_departures()
            known[0] = self.best
        self.best = known[0]
        return self.drive.work

    def _list_calls(self, node: int, type: int) -> int:
        """Give the drive the route from this visit on, and return the route's hash."""
        key, size, depot, travel = type + 1, 0, 0, 0.0
        self.least_busy = 0
        while node >= 0:
            visit, call = cython.address(self.visits[node]), cython.address(self.drive.calls[size])
            place = cython.address(self.data.locations[visit.location])
            call.travel, call.location, call.release = travel, visit.location, 0
            if node < self.data.stops:
                call.service = place.service * self.drive.kind.service_factor
                self.drive.calls[depot].release = max(
                    self.drive.calls[depot].release, place.release
                )
            else:
                call.service, depot = place.service if visit.next >= 0 else 0.0, size
            self.least_busy += travel + call.service
            key = key * MIXER
            key = (key ^ key >> 32) + visit.location
            node, travel, size = visit.next, visit.travel, size + 1
        self.drive.size = size
        return key

    def _weigh(self, departure: float, end: float, lateness: float, needed: float) -> bool:
        """Keep a timetable if it is the best. It is sure to take no longer than `needed`."""
        kind, duration = self.drive.kind, end - departure
        cost = lateness + self._pay(departure, end)
        excess = kind.overtime_weight * max(needed - kind.shift, 0.0)
        if excess > self.best.excess or (excess == self.best.excess and cost >= self.best.cost):
            return False
        self.best.excess, self.best.cost, self.best.duration = excess, cost, duration
        return True

    def _pay(self, departure: float, end: float) -> float:
        kind = self.drive.kind
        overtime = max(end - kind.regular_end, end - departure - kind.regular_shift, 0.0)
        return kind.time_cost * (end - departure) + kind.overtime_cost * overtime

    def _sweep(self) -> None:
        """Weigh both ends of each linear piece, but skip those that cannot beat the best."""
        departure, last = self.drive.ready(0), self._horizon()
        for _ in range(MOST_PIECES):
            rested = self._next_ready(departure)
            self.drive.run_with_slopes(departure, min(rested, last) - departure)
            departure = min(self._past_piece(departure), rested)
            if departure > last:
                return

    def _past_piece(self, departure: float) -> float:
        """Weigh the piece that was driven, and return the next departure that may be better."""
        kind, end, lateness = self.drive.kind, INFINITY, INFINITY
        # A piece ends within the shift's margin for rounding, so that its end keeps the shift.
        shift = min(kind.shift, kind.regular_shift) * (1 - 2e-13)
        self.drive.bend(kind.regular_end - shift - departure, 1)
        for i in range(self.drive.count):
            label = cython.address(self.drive.labels[i])
            self.drive.bend(kind.regular_end - label.time, label.slope)
            self.drive.bend(departure + shift - label.time, label.slope - 1)
            self.drive.bend(label.time - departure - shift, 1 - label.slope)
            end, lateness = min(end, label.time), min(lateness, label.cost)
        reach = self.drive.reach
        for i in range(self.drive.count):
            label = cython.address(self.drive.labels[i])
            self._weigh(departure, label.time, label.cost, label.time - departure)
            time, cost = label.time + label.slope * reach, label.cost + label.cost_slope * reach
            self._weigh(departure + reach, time, cost, time - departure - reach)
        if not self.drive.count:
            return INFINITY
        longest = self.best.duration
        if not self.best.excess:  # A later departure is no more punctual, and ends no sooner.
            spare = (
                self.best.cost - lateness - kind.overtime_cost * max(end - kind.regular_end, 0.0)
            )
            if spare <= kind.time_cost * self.least_busy + 1e-12 * self.best.cost:
                return INFINITY
            longest = min(kind.shift, spare / kind.time_cost) if kind.time_cost else kind.shift
        return max((departure + reach) * (1 + 1e-11) + 1e-9, end - longest)

    def _next_ready(self, time: float) -> float:
        """When it can first set out with another break behind it."""
        for taken in range(1, self.drive.kind.breaks + 1):
            if self.drive.ready(taken) > time:
                return self.drive.ready(taken)
        return INFINITY

    def _horizon(self) -> float:
        """The last departure worth trying: once all windows have opened, each day is the same."""
        last = self.drive.ready(self.drive.kind.breaks)
        for index in range(self.drive.size):
            call = cython.address(self.drive.calls[index])
            for window in range(self.data.locations[call.location].windows):
                last = max(last, call.release, self.data.windows[call.location, window, 0])
        return last + self.paces.day

    def _try_departures(self) -> None:
        """Go on from the earliest drive to the departure that its slack suggests, a few times."""
        self.is_guess = False
        label, tried = self._weigh_labels(), 0.0
        for _ in range(MOST_TRIES):
            if not self.drive.count:  # That was too late.
                tried = max(tried - 2 * NEAR, (label.departure + tried) / 2)
            elif self._may_gain(cython.address(label)):
                tried = self._suggested(cython.address(label))
            else:
                return
            is_long = label.time - label.departure > self.drive.kind.shift
            if tried <= label.departure + (1e-6 if is_long else NEAR / 2):
                return
            self.drive.run(tried)
            if self.drive.count:
                label = self._weigh_labels()

    def _weigh_labels(self) -> Any:
        """Weigh the drive's labels as if each left as late as is free. Return the likeliest."""
        earlier, chosen, least_excess, least_cost = self.best, 0, INFINITY, INFINITY
        if self.is_guess:  # A drive from nearer the departure knows better.
            self.best.cost = INFINITY
        for i in range(self.drive.count):
            label = cython.address(self.drive.labels[i])
            last = max(min(label.latest, label.time - label.busy), label.departure)
            free = max(min(last, label.punctual), label.departure)
            if self._weigh(free, label.time, label.cost, label.time - label.departure):
                self.is_guess = free > label.departure + NEAR
            excess = max(label.time - last - self.drive.kind.shift - NEAR, 0.0)
            cost = label.cost + self._pay(last, label.time)
            if excess < least_excess or (excess == least_excess and cost < least_cost):
                chosen, least_excess, least_cost = i, excess, cost
        if self.best.cost == INFINITY:
            self.best = earlier
        return self.drive.labels[chosen]

    def _may_gain(self, label: Any) -> bool:
        """Whether a later departure could be of any use to a label."""
        kind, duration = self.drive.kind, label.time - label.departure
        return kind.time_cost > 0 or duration > min(kind.shift, kind.regular_shift)

    def _suggested(self, label: Any) -> float:
        """A departure with little waiting and in quick hours, a safe way short of the latest."""
        kind, shift = self.drive.kind, min(self.drive.kind.shift, self.drive.kind.regular_shift)
        last = min(label.time - label.busy, label.latest)
        departure = min(last, max(label.punctual, label.time - kind.shift + 1))
        spare = shift - (label.time - departure)
        if spare > 0 and not kind.time_cost:
            return departure - min(spare, departure - label.departure) / 2
        pay = kind.time_cost + kind.overtime_cost * (spare < 0)
        if departure < min(last, label.departure + NEAR) and label.cost_slope < pay:
            return min((departure + last) / 2, departure + 4 * NEAR)  # Some lateness may pay.
        last = min(label.latest, label.punctual, kind.regular_end - label.busy)
        departure = self.paces.quickest(kind.pace, departure, last, label.busy)
        return min(departure, label.latest - min(fabs(spare), NEAR) / 2)
