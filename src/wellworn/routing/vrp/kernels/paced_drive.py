"""One drive along a route from a given departure, at a pace that changes with the time of day.

A label is one way to have come so far, given the choice of a window at each stop and of a leg for
each break. Each also tells what a later departure would do: exactly for a short while, by its
slopes, and roughly for longer, by its slack.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY

from wellworn.core.structs import struct
from wellworn.routing.vrp.kernels.problem_data import ProblemData

MOST_LABELS = 64
# `travel` leads to the visit. At a depot, `release` is when the goods of the next trip are ready.
CALL = struct(("f8", "travel service release"), ("i4", "location unused"))
# `time` is the end of the last visit, `cost` the lateness, and `busy` the time since `departure`,
# less waiting. If each leg took as long again, it could set out up to `latest`, and up to
# `punctual` with no more lateness. The slopes are by the departure.
LABEL = struct(
    ("f8", "departure time cost busy latest punctual slope cost_slope"), ("i4", "breaks unused")
)


class PacedDrive:
    """Set the `calls`, their `size` and the `kind` of vehicle. `run` leaves `count` labels."""

    kind: Any
    labels: Any
    older: Any

    def __init__(self, data: ProblemData, nodes: int) -> None:
        self.data = data
        self.paces = self.data.paces
        self.calls, self.generations = np.zeros(nodes, CALL), np.zeros((2, MOST_LABELS), LABEL)
        self.labels = cython.address(self.generations[0, 0])
        self.older = cython.address(self.generations[1, 0])
        self.size = self.count = self.work = 0

    def run(self, departure: float) -> None:
        """Set out at that time, or as soon after it as the vehicle can."""
        self._run(departure, False)

    def run_with_slopes(self, departure: float, most: float) -> None:
        """Set out at just that time. Up to `reach` later, and `most` at most, the slopes hold."""
        self.reach = most
        self._run(departure, True)

    def ready(self, breaks: int) -> float:
        """The earliest departure with so many breaks behind it."""
        rested = self.data.breaks[self.kind.first_break + breaks].ready
        return max(rested, self.kind.earliest, self.calls[0].release)

    def bend(self, gap: float, slope: float) -> None:
        """Cut `reach` short where a figure with this slope has closed a gap."""
        if 0 <= gap < self.reach * slope:
            self.reach = gap / slope

    def _run(self, departure: float, has_slopes: bool) -> None:
        # As a constant, the flag lets the compiler drop the slopes where they are not wanted.
        label, self.count = self.labels[0], 0
        label.cost = label.busy = label.cost_slope = 0
        label.latest, label.punctual, label.slope = INFINITY, INFINITY, 1
        for taken in range(self.kind.breaks + 1):
            label.departure = label.time = max(departure, self.ready(taken))
            label.breaks = taken
            if not has_slopes or label.time == departure:
                self._serve(label, cython.address(self.calls[0]), has_slopes)
        for index in range(1, self.size):
            count, self.count = self.count, 0
            self.labels, self.older = self.older, self.labels
            self.work += 2 * count
            for i in range(count):
                self._drive(self.older[i], cython.address(self.calls[index]), has_slopes)
        count, self.count = self.count, 0
        for i in range(count):
            label = self.labels[i]
            deadline = self.data.breaks[self.kind.first_break + label.breaks].deadline
            if self._meets(cython.address(label), deadline, has_slopes):
                self.labels[self.count] = label
                self.count += 1

    def _drive(self, label: Any, call: Any, has_slopes: bool) -> None:
        """Go on to a visit, with none of the next breaks on the way, or one, and so on."""
        pace, left, left_slope = self.kind.pace, max(call.travel, 0.0), 0.0
        label.time += call.travel - left  # A refund of service.
        label.busy += call.travel - left
        if label.time > self.data.breaks[self.kind.first_break + label.breaks].deadline:
            return
        rest = self.paces.duration(pace, label.time, left)
        served = self._arrive(label, call, rest, left_slope, has_slopes)
        driven = 0.0
        while label.breaks < self.kind.breaks:
            pause = cython.address(self.data.breaks[self.kind.first_break + label.breaks])
            if has_slopes:  # It bounds no slack, as a later departure may take it a leg sooner.
                self.bend(pause.latest - label.time, label.slope)
            elif served <= pause.earliest:
                return  # It would only wait for a break that can come after the visit.
            if label.time > pause.latest:
                return
            if label.time < pause.earliest:  # It drives on until the break may begin.
                left -= self.paces.covered(pace, label.time, pause.earliest)
                if has_slopes:
                    left_slope += label.slope / self.paces.factor(pace, label.time)
                    self.bend(pause.earliest - label.time, label.slope)
                    self.bend(-left, left_slope)
                if left < 0:
                    left = left_slope = 0.0
                driven += min(rest, pause.earliest - label.time)
                label.time, label.slope = pause.earliest, 0
            label.time += pause.length
            label.busy += pause.length
            label.breaks += 1
            rest = self.paces.duration(pace, label.time, left)
            rested = label
            rested.busy += driven  # Not before, as a later departure leaves it for after the break.
            served = self._arrive(rested, call, rest, left_slope, has_slopes)

    def _arrive(
        self, label: Any, call: Any, rest: float, left_slope: float, has_slopes: bool
    ) -> float:
        """Drive the rest of a leg. A later departure leaves `left_slope` more of it to drive."""
        pace = self.kind.pace
        if has_slopes:
            self.bend(self.paces.time_left(pace, label.time), label.slope)
            label.slope = label.slope / self.paces.factor(pace, label.time) + left_slope
            label.slope *= self.paces.factor(pace, label.time + rest)
            self.bend(self.paces.time_left(pace, label.time + rest), label.slope)
        label.time += rest
        label.busy += rest
        return self._serve(label, call, has_slopes)

    def _serve(self, arrived: Any, call: Any, has_slopes: bool) -> float:
        """Add a label for each window that can be used, and return when the last of them ends."""
        place, end = cython.address(self.data.locations[call.location]), -INFINITY
        for window in range(place.windows):
            label, due = arrived, self.data.windows[call.location, window, 1]
            opens = max(self.data.windows[call.location, window, 0], call.release)
            if label.time < opens:
                if has_slopes:
                    self.bend(opens - label.time, label.slope)
                label.time, label.slope = opens, 0
            closes = place.closes if place.late < INFINITY else min(due, place.closes)
            if not self._meets(cython.address(label), closes, has_slopes):
                continue
            if place.late < INFINITY:
                if label.time >= due:
                    label.cost += place.late * (label.time - due)
                    label.cost_slope += place.late * label.slope
                elif has_slopes:
                    self.bend(due - label.time, label.slope)
                if place.late > 0:
                    label.punctual = min(label.punctual, max(due, label.time) - label.busy)
            label.time += call.service
            label.busy += call.service
            end = max(end, label.time)
            self._keep(cython.address(label), has_slopes)
        return end

    def _meets(self, label: Any, limit: float, has_slopes: bool) -> bool:
        """Whether a label is in time for a limit, which then bounds its slack."""
        label.latest = min(label.latest, limit - label.busy)
        if has_slopes:
            self.bend(limit - label.time, label.slope)
        return label.time <= limit

    def _keep(self, label: Any, has_slopes: bool) -> None:
        kept = 0
        for i in range(self.count):
            if self._dominates(cython.address(self.labels[i]), label, has_slopes):
                return  # Dominance is transitive, so nothing has been dropped yet.
            if not self._dominates(label, cython.address(self.labels[i]), has_slopes):
                self.labels[kept] = self.labels[i]
                kept += 1
        if kept < MOST_LABELS:
            self.labels[kept] = label[0]
            self.count = kept + 1

    def _dominates(self, a: Any, b: Any, has_slopes: bool) -> bool:
        """Of two that are equally early and cheap, the one with more slack is the better."""
        lead, saving = b.time - a.time + self.data.instant, b.cost - a.cost
        if a.breaks != b.breaks or lead < 0 or saving < 0:
            return False
        if has_slopes:
            return (
                lead >= (a.slope - b.slope) * self.reach
                and saving >= (a.cost_slope - b.cost_slope) * self.reach
            )
        if a.departure < b.departure:  # The other has had a break at home, and may be out for less.
            return False
        return lead > 2 * self.data.instant or saving > 0 or a.latest >= b.latest
