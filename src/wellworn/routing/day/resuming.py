"""From the facts of a day to the state that each vehicle goes on from."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.routing.calls import TOLERANCE
from wellworn.routing.day.days_begun import resumed_week
from wellworn.routing.day.journeys import Journey, has_loaded, journeys_of, trips_of
from wellworn.routing.day.past import Rests, past_timetable
from wellworn.routing.loads import loads_along, trips_along
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import IDLE
from wellworn.routing.model.progress import Fact, Progress
from wellworn.routing.model.vehicles import NOWHERE, VehicleType
from wellworn.routing.timetable import placed


def resumed(stated: Instance) -> Instance:
    """The instance with each vehicle's progress, the breaks that it has left, and its goods."""
    is_morning = stated.now is None and not (stated.facts or stated.broken_down)
    if is_morning and not (stated.done or stated.locked):
        return stated
    return resumed_week(stated, _resumed) if stated.week else _resumed(stated)


def _resumed(stated: Instance) -> Instance:
    instance = _Day(stated).instance()
    if too_much := frozenset(_without_room(instance)):
        return _Day(replace(stated, turned_round=too_much)).instance()
    return instance


def _without_room(instance: Instance) -> Iterator[int]:
    """The stops that vehicles are bound for, where goods that stay leave no room to collect."""
    for vehicle, progress in instance.progress.items():
        ahead = progress.bound_for
        has_returns = progress.failed or progress.calls[progress.trip].cancelled
        if has_returns and ahead is not None and instance.is_stop[ahead]:
            visits = np.append(progress.visits, ahead)
            trips = trips_along(instance, visits, False)
            before, after = loads_along(instance, vehicle, visits, progress, trips)[-2:]
            held = np.maximum(instance.vehicles[vehicle].capacity, before)
            if (after > held * TOLERANCE).any():
                yield ahead


class _Day:
    def __init__(self, stated: Instance) -> None:
        self.stated, self.journeys = stated, journeys_of(stated, stated.turned_round)
        times = [*stated.broken_down.values(), *(t for fact in stated.facts for t in fact.times)]
        self.time = max(times, default=None) if stated.now is None else stated.now
        self.now = self.time or 0.0
        self.served = {
            call.row: vehicle
            for vehicle, journey in self.journeys.items()
            for call in journey.calls
            if stated.is_stop[call.row]
        }
        self.knows_loads = any(fact.loaded is not None for fact in stated.facts)
        stops = stated.stops
        skills = {row: own for row, own in stops.skills.items() if row not in self.served}
        self.stops = replace(stops, skills=skills, late=stops.late.copy(), prize=stops.prize.copy())
        at_home = {kind: self._at_home(kind, Rests(kind, (), self.now)) for kind in stated.types}
        self.vehicles = [at_home[kind] for kind in stated.vehicles]
        self.progress: dict[int, Progress] = {}
        self.rested: dict[int, list[tuple[float, float]]] = {}
        self.done: dict[int, np.ndarray] = {}
        self.finished = dict.fromkeys(stated.broken_down, "has broken down")
        self.on_board: dict[int, int] = {}

    def instance(self) -> Instance:
        stated = self.stated
        for vehicle, journey in self.journeys.items():
            at_work = max((time for call in journey.calls for time in call.times), default=0)
            rests = Rests(stated.vehicles[vehicle], journey.breaks, self.now, at_work)
            if journey.calls:
                self._follow(journey, rests)
            else:
                self.rested[vehicle] = list(rests.taken)
                self.vehicles[vehicle] = self._at_home(stated.vehicles[vehicle], rests)
        for vehicle, rows in stated.locked.items():
            if vehicle not in self.finished:
                rows = rows if vehicle in self.progress else stated.without_idle_reloads(rows)
                self.done[vehicle], self.finished[vehicle] = rows, "is locked"
        return replace(
            stated,
            stops=self.stops,
            vehicles=self.vehicles,
            pinned=self._pins(),
            done=self.done,
            now=self.time,
            progress=self.progress,
            rested=self.rested,
            finished=self.finished,
            on_board=self.on_board,
            unloaded=self._unloaded(),
        )

    def _at_home(self, kind: VehicleType, rests: Rests) -> VehicleType:
        rests.take_overdue(kind.earliest)
        earliest = max(kind.earliest, self.now, rests.end)
        return replace(kind, earliest=earliest, breaks=rests.left(earliest))

    def _follow(self, journey: Journey, rests: Rests) -> None:
        stated, vehicle, now = self.stated, journey.vehicle, self.now
        kind, is_broken = stated.vehicles[vehicle], vehicle in stated.broken_down
        made, pending = self._split(journey)
        trips = [(a, b) for a, b in trips_of(stated, journey) if a < len(made)]
        pins = self._pinned_to(vehicle)
        timetable = past_timetable(stated, made, rests, made[trips[-1][0]].loaded or pins)
        trip, left = trips[-1][0], timetable.departures[-1]
        undelivered = self._undelivered(made, trips, pins, timetable.starts[trip])
        is_home = pending is not None and pending.row == kind.end
        if journey.is_over or (is_home and kind.end != kind.reload):
            self.finished.setdefault(vehicle, "has ended its day")
        elif self._is_presumed_home(made[-1], timetable.starts[0], left) and not (
            pending or undelivered.get(trip)
        ):
            self.finished.setdefault(vehicle, "has ended its day")
            journey.is_over = True
        arrived, free, owed = None, left, None
        if is_broken or journey.is_over:
            owed = ()
        elif pending is None:
            if made[-1].left is not None or not made[-1].times:
                rests.take_overdue(left)
            free = max(left, now, rests.end)
            if made[-1].left is None and rests.end <= left:
                timetable = timetable._replace(departures=[*timetable.departures[:-1], free])
        elif pending.is_ahead:
            free = self._driving(made[-1].row, pending, left, rests)
        if pending is not None and not pending.is_ahead:
            way = self._travel(made[-1].row, pending.row)
            due = kind.pace.arrival(left, way)
            arrived = next((time for time in pending[3:6] if time is not None), due)
            rests.fill_leg(left, arrived, way)
            if not is_broken:
                rests.take_overdue(arrived)
            free = max(arrived, now, rests.end)
        self.vehicles[vehicle] = replace(
            kind,
            breaks=rests.left(free) if owed is None else owed,
            end=NOWHERE if is_broken and not is_home else kind.end,
        )
        rows = np.array([call.row for call in made], np.int32)
        self.progress[vehicle] = progress = Progress(
            journey.calls,
            rows,
            timetable._replace(breaks=placed(rests.taken, timetable.starts)),
            free,
            trip,
            pending and pending.row,
            arrived,
            frozenset(call.row for call in made if call.failed),
            frozenset(journey.calls[index].row for index in journey.waiting(stated, now)),
            undelivered,
        )
        ahead = IDLE if pending is None or is_home else [pending.row]
        if len(done := np.concatenate((rows[kind.start != NOWHERE :], ahead), dtype=np.int32)):
            self.done[vehicle] = done
        if not (is_broken or (arrived is not None and vehicle in self.finished)):
            self.on_board |= {row: vehicle for row in progress.cargo if self._is_open(row, vehicle)}

    def _is_open(self, row: int, vehicle: int) -> bool:
        return self.served.get(row, vehicle) == vehicle

    def _split(self, journey: Journey) -> tuple[list[Fact], Fact | None]:
        """The visits made, and any that is ahead or is a call at a depot that began no trip."""
        *before, last = journey.calls
        kind = self.stated.vehicles[journey.vehicle]
        has_trip = has_loaded(last) and last.row == kind.reload
        if before and (last.is_ahead or not (self.stated.is_stop[last.row] or has_trip)):
            return before, last
        return journey.calls, None

    def _pinned_to(self, vehicle: int) -> list[int]:
        """The open stops that are pinned to a vehicle, and whose goods are ready."""
        release = self.stops.release
        return [
            row
            for row, own in self.stated.pinned.items()
            if own == vehicle and row not in self.served
            if release[row] < self.now or not release[row]
        ]

    def _undelivered(
        self, made: list[Fact], trips: list[tuple[int, int]], pins: list[int], loading: float
    ) -> dict[int, list[int]]:
        """Where no load is stated, the last trip took what is pinned to it, if it had to."""
        stated, vehicle, demand = self.stated, made[0].vehicle, self.stops.demand
        undelivered = {}
        for first, last in trips:
            tried = [call.row for call in made[first:last]]
            if (loaded := made[first].loaded) is not None:
                undelivered[first] = [row for row in loaded if row not in tried]
        if (trip := trips[-1][0]) in undelivered:
            return undelivered
        kind, ends = stated.vehicles[vehicle], {end for own in stated.shipments for end in own[:2]}
        ahead = [call.row for call in self.journeys[vehicle].calls[len(made) :]]
        pins = [row for row in pins if self.stops.release[row] <= loading]
        goods = [row for row in ahead + pins if stated.is_stop[row] and row not in ends]
        fits = (demand[goods + tried].sum(axis=0) <= np.multiply(kind.capacity, TOLERANCE)).all()
        had_to = self.knows_loads or (kind.reload == NOWHERE and vehicle not in stated.done)
        if vehicle in stated.broken_down or (had_to and fits):
            undelivered[trip] = goods
        return undelivered

    def _is_presumed_home(self, last: Fact, setting_out: float, left: float) -> bool:
        """Whether a vehicle whose last visit has no time must have gone home by now."""
        kind = self.stated.vehicles[last.vehicle]
        deadline = min(kind.latest_end, setting_out + kind.shift)
        if kind.end != NOWHERE:
            deadline = min(deadline, self.stops.windows[kind.end, 0, 1])
            way_home = self._travel(last.row, kind.end)
            deadline = kind.pace.departure(deadline, way_home if way_home < math.inf else 0)
        return not last.times and self.now > max(deadline, left)

    def _driving(self, origin: int, ahead: Fact, left: float, rests: Rests) -> float:
        """When a drive that is under way would have begun, were it one with no break."""
        travel, free = self._travel(origin, ahead.row), max(left, ahead.times[0])
        rests.fill(left, free, free - left)
        set_off, pace = free, rests.pace
        for start, length in rests.taken:
            if start >= set_off:
                driven = min(float(pace.covered(free, start)), travel)
                free = pace.departure(start + length, driven)
        free = max(free, pace.departure(self.now, travel))
        arrival = pace.arrival(free, travel)
        for earliest, latest, length in rests.left(free):
            arrival = pace.paused(arrival, earliest, length) if latest < arrival else arrival
        if arrival > self.stops.windows[ahead.row, :, 1].max() * TOLERANCE:
            is_rule = self.stated.is_stop[ahead.row] and self.stops.late[ahead.row] == math.inf
            self.stops.late[ahead.row] = 0 if is_rule else self.stops.late[ahead.row]
        return free

    def _travel(self, origin: int, target: int) -> float:
        return float(self.stated.travel(np.array([origin]), np.array([target]))[0])

    def _pins(self) -> dict[int, int]:
        """Stops stay with the vehicle that has served them or has their goods."""
        stated = self.stated
        for row, vehicle in self.on_board.items():
            other = stated.pinned.get(row, vehicle)
            if other != vehicle and other not in stated.broken_down and row not in self.served:
                who = stated.vehicle_names
                raise InputError(
                    f"{stated.sites.names[row]!r} is on board of {who[vehicle]}, "
                    f"but is pinned to {who[other]}"
                )
        pinned = {row: own for row, own in stated.pinned.items() if own not in stated.broken_down}
        pinned |= self.on_board | self.served
        for origin, destination, _ in stated.shipments:
            if (holder := self.served.get(origin)) is not None:
                has_failed = origin in self.progress[holder].failed
                pinned[destination] = holder
                self.stops.prize[destination] = 0 if has_failed else math.inf
        return pinned

    def _unloaded(self) -> frozenset[int]:
        """The deliveries that are known to be at the depot."""
        if self.knows_loads:
            rows = set(self.stated.deliveries(np.flatnonzero(self.stated.is_stop).tolist()))
        else:
            rows = {row for own in self.progress.values() for row in own.cargo}
        return frozenset(rows - self.served.keys() - self.on_board.keys())
