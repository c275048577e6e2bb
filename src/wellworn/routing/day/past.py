"""The times of a vehicle's day so far: as recorded where they are, and else estimated."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wellworn.routing.calls import TOLERANCE, Call
from wellworn.routing.check import calls_along, windows_and_service
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Timetable
from wellworn.routing.model.progress import Fact
from wellworn.routing.model.vehicles import Break, VehicleType
from wellworn.routing.timetable import (
    best_timetable,
    joined,
    onward_timetable,
    opening,
)


class Rests:
    """A driver's breaks: those that are taken, each as a start and a length, and those owed."""

    def __init__(
        self, kind: VehicleType, recorded: Sequence[Fact], now: float, at_work: float = 0
    ) -> None:
        """`at_work` is the last time on record at a call, which tells that a break is over."""
        self.owed, self.taken, self.now = list(kind.breaks), list[tuple[float, float]](), now
        self.pace = kind.pace
        for fact in recorded:
            length = self._settle(fact.times[0]).length
            start = max(fact.times[-1] - length, 0) if fact.arrived is None else fact.arrived
            is_running = fact.left is None and fact is recorded[-1] and at_work <= start + length
            length = length if fact.left is None else fact.left - start
            self.taken.append((start, max(length, now - start) if is_running else length))

    @property
    def end(self) -> float:
        return max((start + length for start, length in self.taken), default=0)

    def arrival(self, set_off: float, travel: float) -> float:
        """The end of a drive, which stands still during the breaks that are taken."""
        arrival = self.pace.arrival(set_off, travel)
        for start, length in sorted(self.taken):
            if start < arrival and set_off < start + length:
                begins = max(start, set_off)
                arrival = self.pace.paused(arrival, begins, start + length - begins)
        return arrival

    def free_from(self, time: float) -> float:
        """That time, or the end of the breaks that are running or begin then."""
        for start, length in sorted(self.taken):
            time = max(time, start + length) if start <= time * TOLERANCE else time
        return time

    def take(self, start: float) -> None:
        self.taken.append((start, self._settle(start).length))

    def fill(self, first: float, last: float, spare: float) -> None:
        """Count as taken the overdue breaks for which a spell had that much time to spare."""
        spare -= sum(length for start, length in self.taken if first <= start < last)
        for pause in list(self.owed):
            start = max(first, pause.earliest)
            fits = start <= pause.latest < self.now and pause.length <= min(spare, last - start)
            if fits:
                self.owed.remove(pause)
                spare -= pause.length

    def fill_leg(self, left: float, arrived: float, travel: float) -> None:
        """`fill` for a leg with this plain time."""
        self.fill(left, arrived, arrived - self.pace.arrival(left, travel))

    def take_overdue(self, idle_since: float) -> None:
        """A driver with nothing to do has begun those that can no longer begin."""
        for pause in list(self.owed):
            start = max(idle_since, pause.earliest)
            for other, length in sorted(self.taken):
                start = max(start, other + length) if other < start + pause.length else start
            if start <= pause.latest < self.now:
                self.owed.remove(pause)
                self.taken.append((start, pause.length))

    def left(self, free: float) -> tuple[Break, ...]:
        """The owed breaks of a driver who is free from then on. An overdue one begins at once."""
        breaks, free = [], max(free, self.now, self.end)
        for earliest, latest, length in self.owed:
            breaks.append(Break(start := max(earliest, free), max(latest, start), length))
            free = start + length
        return tuple(breaks)

    def _settle(self, time: float) -> Break:
        """Strike off the owed break whose window is nearest."""
        if not self.owed:
            return Break(time, time, 0)
        pause = min(self.owed, key=lambda own: max(own.earliest - time, time - own.latest, 0))
        self.owed.remove(pause)
        return pause


def past_timetable(
    instance: Instance, facts: Sequence[Fact], rests: Rests, cargo: Sequence[int]
) -> Timetable:
    """The times of these visits, without breaks. `cargo` is what else the last trip took along."""
    kind = instance.vehicles[facts[0].vehicle]
    calls = _calls(instance, kind, facts, cargo)
    timed = max((i for i, fact in enumerate(facts, 1) if fact.times), default=0)
    past = _recorded(facts[:timed], calls, rests) if timed else None
    if past and timed == len(facts):
        return past
    kind = replace(kind, breaks=tuple(rests.owed))
    if past:
        free = rests.free_from(past.departures[-1])
        estimate = onward_timetable(calls[timed:], kind, past.starts[0], free)
    else:
        estimate = best_timetable(calls, kind)
    for after, start, _ in estimate.breaks:
        if after < len(estimate.starts) - 1:
            rests.take(start)
    arrivals, starts, departures = joined(past, timed, estimate) if past else estimate[:3]
    return Timetable(arrivals, starts, departures, [], 0)


def _calls(
    instance: Instance, kind: VehicleType, facts: Sequence[Fact], cargo: Sequence[int]
) -> list[Call]:
    stops, rows = instance.stops, np.array([fact.row for fact in facts])
    travel = np.append(0, instance.travel(rows[:-1], rows[1:]))
    windows, service = windows_and_service(instance, kind, rows)
    if instance.orders:  # An arrival that is told from the leaving must not hang on later orders.
        for end, fact in enumerate(facts, 1):
            if fact.left is not None and fact.arrived is None:
                service[end - 1] = windows_and_service(instance, kind, rows[:end])[1][-1]
    if stops.release.any():
        depots = sorted({0, *np.flatnonzero(~instance.is_stop[rows]).tolist()})
        for first, last in zip(depots, [*depots[1:], None], strict=True):
            goods = [*rows[first:last], *(cargo if last is None else ())]
            opens = windows[first, :, 0]
            np.maximum(opens, stops.release[goods].max(), out=opens)
    return calls_along(instance, kind, rows, travel, windows, service)


def _recorded(facts: Sequence[Fact], calls: Sequence[Call], rests: Rests) -> Timetable:
    """Arrivals, starts and departures. A missing one follows from the one before it."""
    given = [time for fact in facts for time in (fact.set_off, *fact[3:6])]
    bounds = np.fmin.accumulate(np.array([*given, math.inf], float)[::-1])[::-1].tolist()
    steps = [step for travel, _, _, service, _ in calls for step in (0, travel, 0, service)]
    first = next(index for index, time in enumerate(given) if time is not None)
    time = bounds[0]
    for at in range(first, 0, -1):  # Back from the first time on record.
        time = rests.pace.departure(time, steps[at]) if at % 4 == 1 else time - steps[at]
    time = max(time, 0)
    rests.fill(0, time, time)
    arrivals, starts, departures = list[float](), list[float](), list[float]()
    for index, (fact, (travel, windows, _, service, _)) in enumerate(
        zip(facts, calls, strict=False)
    ):
        before, at = time, 4 * index
        due = rests.arrival(_or(fact.set_off, time), travel)
        time = _or(fact.arrived, min(due, bounds[at + 1]))
        arrivals.append(time)
        rests.fill_leg(before, time, travel)
        starts.append(time := _or(fact.started, min(opening(windows, time), bounds[at + 2])))
        departures.append(time := _or(fact.left, min(time + service, bounds[at + 3])))
        rests.fill(arrivals[-1], time, time - arrivals[-1] - service)
    return Timetable(arrivals, starts, departures, [], 0)


def _or(recorded: float | None, estimate: float) -> float:
    return estimate if recorded is None else recorded
