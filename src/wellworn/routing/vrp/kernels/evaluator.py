"""The exact evaluation of one route, for the rules that no test in constant time covers.

Loads are followed trip by trip. Times are found by labelling: a label is one way to have driven
the route so far, given the choice of a window at each stop and of a leg for each break. It keeps
its forward time slack (Savelsbergh, 1992), from which the shortest duration follows.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from numpy.typing import NDArray

from wellworn.routing.vrp.kernels.problem_data import ProblemData

MOST_LABELS = 64
# `time` is the end of the last visit, and `busy` the time since setting out, less waiting.
LABEL = np.dtype(
    [("time", "f8"), ("busy", "f8"), ("latest_start", "f8"), ("cost", "f8"), ("breaks", "i4")],
    align=True,
)


class RouteEvaluator:
    """Reads only each visit's location, next and travel, so a trial need set no more."""

    def __init__(self, data: ProblemData, visits: NDArray[np.void]) -> None:
        self.data, self.visits = data, visits
        # Two generations of labels. The newer has `count` of them, from `first`.
        self.labels = np.zeros(2 * MOST_LABELS, LABEL)
        self.seen = np.zeros(data.stops, np.int64)
        self.evaluations = self.work = self.first = self.count = 0
        self.excess = self.time_cost = self.duration = 0.0

    def evaluate(self, start: int, type: int) -> bool:
        """Whether the route keeps its rules. Sets `excess`, `time_cost` and `duration`.

        It counts loads only if `has_load_rules`, and times only if `needs_labels`.
        """
        self.evaluations += 1
        self.excess = self.time_cost = self.duration = 0
        if self.data.needs_labels and not self._schedule(start, type):
            return False
        if self.data.has_load_rules:
            for unit in range(self.data.capacities.shape[1]):
                self.excess += self._excess_load(start, type, unit)
        return not self.data.has_shipments or self._shipments_are_paired(start)

    def _shipments_are_paired(self, start: int) -> bool:
        node = self.visits[start].next
        while node >= 0:
            if node < self.data.stops:
                self.seen[node] = self.evaluations
                stop = cython.address(self.data.locations[node])
                if stop.is_destination and self.seen[stop.partner] != self.evaluations:
                    return False
            node = self.visits[node].next
        return True

    def _excess_load(self, start: int, type: int, unit: int) -> float:
        """A trip peaks at its demand plus the highest `rise` of the load since it set out."""
        excess = aboard = change = rise = demand = 0.0
        node = self.visits[start].next
        while node >= 0:
            if node < self.data.stops:
                demand += self.data.loads[node, 0, unit]
                change += self.data.loads[node, 1, unit] - self.data.loads[node, 0, unit]
                aboard += self.data.loads[node, 2, unit]
                rise = max(rise, change + aboard)
            else:
                excess += max(demand + rise - self.data.capacities[type, unit], 0.0)
                demand, change, rise = 0.0, 0.0, aboard  # Only shipments stay on through a reload.
            self.work += 1
            node = self.visits[node].next
        return excess

    def _release(self, depot: int) -> float:
        """When the goods are ready for the trip that sets out from this visit."""
        release, node = 0.0, self.visits[depot].next
        while self.data.has_releases and 0 <= node < self.data.stops:
            release = max(release, self.data.locations[node].release)
            node = self.visits[node].next
        return release

    def _schedule(self, start: int, type: int) -> bool:
        kind = cython.address(self.data.types[type])
        self.minds_duration = kind.shift < INFINITY or kind.time_cost > 0
        self.first = self.count = 0
        label, opens = self.labels[0], self._release(start)
        label.busy, label.cost, label.latest_start = 0, 0, INFINITY
        for taken in range(kind.breaks + 1):
            label.time, label.breaks = self.data.breaks[kind.first_break + taken].ready, taken
            self._serve(label, kind.start, opens, False)
        visit = cython.address(self.visits[start])
        while visit.next >= 0 and self.count:
            node, travel = visit.next, visit.travel
            visit = cython.address(self.visits[node])
            opens = 0.0 if node < self.data.stops else self._release(node)
            old, count = self.first, self.count
            self.first, self.count = MOST_LABELS - old, 0
            self.work += 2 * count
            for i in range(old, old + count):
                self._drive(self.labels[i], travel, visit, opens, kind)
        return self._finish(kind)

    def _drive(self, label: Any, travel: float, visit: Any, opens: float, kind: Any) -> None:
        """Go on to a visit, with none of the next breaks on the way, or one, and so on."""
        free, busy = label.time, label.busy
        label.time += travel
        label.busy += travel
        self._serve(label, visit.location, opens, visit.next < 0)
        for taken in range(label.breaks, kind.breaks):
            pause = cython.address(self.data.breaks[kind.first_break + taken])
            if free > pause.latest:
                return
            label.latest_start = min(label.latest_start, pause.latest - busy)
            free = max(free, pause.earliest) + pause.length
            busy += pause.length
            label.time = max(label.time, pause.earliest) + pause.length
            label.busy, label.breaks = busy + travel, taken + 1
            self._serve(label, visit.location, opens, visit.next < 0)

    def _serve(self, arrived: Any, here: int, opens: float, is_end: bool) -> None:
        """Add a label for each window that can be used."""
        place = cython.address(self.data.locations[here])
        service = 0.0 if is_end else place.service
        for window in range(place.windows):
            label, closes = arrived, self.data.windows[here, window, 1]
            start = max(arrived.time, opens, self.data.windows[here, window, 0])
            if start > closes:
                if place.late == INFINITY:
                    continue
                label.cost += place.late * (start - closes)
            if place.late > 0:
                label.latest_start = min(label.latest_start, max(closes, start) - label.busy)
            label.time = start + service
            label.busy += service
            self._keep(label)

    def _keep(self, label: Any) -> None:
        kept = self.first
        for i in range(self.first, self.first + self.count):
            if self._dominates(self.labels[i], label):
                return  # Dominance is transitive, so nothing has been dropped yet.
            if not self._dominates(label, self.labels[i]):
                self.labels[kept] = self.labels[i]
                kept += 1
        if kept < self.first + MOST_LABELS:
            self.labels[kept] = label
            self.count = kept + 1 - self.first

    def _dominates(self, a: Any, b: Any) -> bool:
        if a.breaks != b.breaks or a.time > b.time + self.data.instant or a.cost > b.cost:
            return False
        return not self.minds_duration or (
            a.busy <= b.busy + self.data.instant
            and a.latest_start + self.data.instant >= b.latest_start
        )

    def _finish(self, kind: Any) -> bool:
        """Choose the label with the least overtime, and among those the cheapest."""
        self.excess = INFINITY
        for i in range(self.first, self.first + self.count):
            label = cython.address(self.labels[i])
            deadline = self.data.breaks[kind.first_break + label.breaks].deadline
            latest_start = min(label.latest_start, deadline - label.busy)
            duration = max(label.busy, label.time - latest_start)
            cost = label.cost + kind.time_cost * duration
            excess = kind.overtime_weight * max(duration - kind.shift, 0.0)
            is_better = excess < self.excess or (excess == self.excess and cost < self.time_cost)
            if is_better and label.time <= deadline:
                self.excess, self.time_cost, self.duration = excess, cost, duration
        return self.excess < INFINITY
