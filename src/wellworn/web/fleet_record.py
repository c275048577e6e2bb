"""What a fleet's vehicles have done, and where the goods are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

from wellworn.core.display import counted
from wellworn.core.errors import InputError
from wellworn.routing.day.goods import SERVED, pickups
from wellworn.routing.fleet import Fleet
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.model.visits import Visit
from wellworn.web.record import Entry, Event, Record, Report
from wellworn.web.work import Facts, Routes


class FleetRecord(Record):
    events = {  # noqa: RUF012
        "delivered": Event("stop", "Delivered"),
        "failed": Event("stop", "Failed"),
        "break": Event("lane", "Began its break"),
        "loaded": Event("lane", "Left the depot, loaded"),
        "breakdown": Event("lane", "Broke down"),
    }

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._instance, self._visits = fleet, fleet.stated, fleet.visits
        self._depots = {fleet.sites.texts[row] for row in fleet.stated.depots}
        self._pickups = pickups(fleet.stated)
        names = fleet.stated.vehicle_names
        self._broken_down = {names[own]: time for own, time in fleet.stated.broken_down.items()}
        vehicles = dict.fromkeys(visit.vehicle for visit in self._visits)
        self._open = {vehicle: self._open_calls(vehicle) for vehicle in vehicles}
        self.now, self.facts = fleet.stated.now, self._facts(self._visits, self._broken_down)

    def moment(self, text: str) -> float:
        return DayTimes().moment(text, "the time")

    def as_planned(self, routes: Routes, until: float) -> Facts:
        return self._facts(self._fleet.as_planned(routes, until), self._broken_down)

    def with_report(self, routes: Routes, report: Report) -> Facts:
        visits, report = self._until(routes, report)
        if report.event == "breakdown":
            if (earlier := self._broken_down.get(report.subject)) is not None:
                fact = f"it broke down at {self._instance.time_text(earlier)}"
                raise self.contradiction(fact, report)
            return self._facts(visits, self._broken_down | {report.subject: report.time})
        visit = self._visit(routes, report)
        self._check_news(visit, report)
        calls, breaks = _of_vehicle(visits, visit.vehicle)
        known = _of_vehicle(self._visits, visit.vehicle)[1]
        if visit.stop is None:  # It takes the place of a break that was only planned.
            breaks = [*breaks[: max(len(known), len(breaks) - 1)], visit]
        else:
            calls = self._ending_with(visit, calls, routes)
            free = max(filter(None, map(_time, calls[:-1])), default=0)
            news = takewhile(lambda own: (_time(own) or 0) <= free, breaks[len(known) :])
            breaks = [*breaks[: len(known)], *news]
        others = [own for own in visits if own.vehicle != visit.vehicle]
        return self._facts(others + calls + breaks, self._broken_down)

    def _until(self, routes: Routes, report: Report) -> tuple[list[Visit], Report]:
        """The visits up to a report, and that report with a time of day."""
        goes_on = report.as_planned and report.time >= (self.now or 0)
        return self._fleet.as_planned(routes, report.time) if goes_on else self._visits, report

    def continued(self, routes: Routes) -> Routes:
        if self.now is None:
            return routes
        return {lane: [*map(str, own)] for lane, own in self._fleet.continued(routes).items()}

    def entries(self) -> Iterator[Entry]:
        for visit in self._visits:
            stop = None if visit.stop is None or visit.stop in self._depots else str(visit.stop)
            yield Entry(_time(visit), visit.vehicle, stop, self._text(visit))
        for vehicle, time in self._broken_down.items():
            yield Entry(time, vehicle, None, "broke down")

    def states(self) -> dict[str, tuple[str, str | None]]:
        if self.now is None:
            return {}
        states: dict[str, tuple[str, str | None]] = {
            str(order): own for order, own in self._fleet.states().items()
        }
        for visit in chain.from_iterable(self._open.values()):
            state, vehicle = states.get(order := str(visit.stop), ("", None))
            if state in SERVED and vehicle == visit.vehicle:
                states[order] = f"being {state}", vehicle
        return states

    def stranded(self) -> list[tuple[str, str]]:
        return [(str(own), van) for van, orders in self._fleet.stranded.items() for own in orders]

    def _facts(self, visits: Sequence[Visit], broken_down: Mapping[str, float]) -> Facts:
        fields = (vars(own) | self._load(own) for own in visits)
        stated = [{k: v for k, v in own.items() if v is not None or k == "stop"} for own in fields]
        return {"visits": stated, "broken_down": dict(broken_down)}

    def _load(self, visit: Visit) -> dict[str, Any]:
        """What it loaded, with the amounts by which a cancelled order still takes room."""
        if visit.loaded is None:
            return {}
        amounts = visit.amounts
        if amounts is None:
            demand = self._fleet.demand[self._fleet.sites.rows(visit.loaded)].tolist()
            amounts = dict(zip(map(str, visit.loaded), demand, strict=True))
        return {"loaded": [*visit.loaded], "amounts": amounts}

    def _open_calls(self, vehicle: str) -> list[Visit]:
        """The calls whose outcome is still to come: those of the visit that it is making."""
        calls = _of_vehicle(self._visits, vehicle)[0]
        sites = [self._fleet.site_of(own.stop) for own in calls]
        here = [*takewhile(lambda n: sites[n] == sites[-1], reversed(range(len(calls))))]
        # A visit's last order has all of the site's service time, so the others are over at once.
        return [
            own
            for own in map(calls.__getitem__, here)
            if own.loaded is None and not own.failed
            if own.left is None or (own is not calls[-1] and own.left in (own.arrived, own.started))
        ]

    def _is_open(self, visit: Visit) -> bool:
        return visit in self._open[visit.vehicle]

    def _visit(self, routes: Routes, report: Report) -> Visit:
        subject, time = report.subject, report.time
        if report.event == "break":
            return Visit(subject, None, arrived=time)
        if report.event == "loaded":
            calls = _of_vehicle(self._visits, subject)[0]
            has_left = any(not self._is_open(own) for own in calls)
            if not (depot := self._depot(subject, reloads=has_left)):
                raise InputError(f"{subject} may not reload.")
            return Visit(subject, depot, left=time)
        planned = next((lane for lane, route in routes.items() if subject in route), None)
        state, holder = self._fleet.states()[subject]
        if not (vehicle := planned if state == "stranded" else holder or planned):
            raise InputError(f"{subject} is on no vehicle. Give it to one first.")
        return Visit(vehicle, subject, left=time, failed=report.event == "failed")

    def _check_news(self, visit: Visit, report: Report) -> None:
        """Refuse a report that would change what is on record."""
        for own in self._visits:
            if own.stop is None:
                is_settled = own.vehicle == visit.vehicle and own.left is None
            else:
                is_settled = not (self._is_open(own) or _is_ahead(own) or own.stop in self._depots)
            if is_settled and own.stop == visit.stop:
                when = (
                    "" if (time := _time(own)) is None else f" at {self._instance.time_text(time)}"
                )
                raise self.contradiction(f"{own.vehicle} {self._text(own)}{when}", report)

    def _ending_with(self, visit: Visit, planned: list[Visit], routes: Routes) -> list[Visit]:
        """A vehicle's calls: those on record, those `planned` before this one, and this one."""
        known = _of_vehicle(self._visits, visit.vehicle)[0]
        begun = next((own for own in known if own.stop == visit.stop and self._is_open(own)), None)
        if begun:
            left = visit.left if begun.left is None else begun.left
            visit, calls = replace(begun, left=left, failed=visit.failed), known[:-1]
            if begun is not known[-1]:
                return [visit if own is begun else own for own in known]
        else:
            news = takewhile(
                lambda own: own.stop != visit.stop and not _is_ahead(own), planned[len(known) :]
            )
            calls = [*planned[: len(known)], *news]
        if visit.stop in self._depots:
            if not (visit := self._loaded(visit, calls, routes)).loaded:
                raise InputError(f"{visit.vehicle} has nothing to load. Give it orders first.")
            return [*calls, visit]
        if not calls and (start := self._depot(visit.vehicle, reloads=False)):
            calls = [Visit(visit.vehicle, start)]
        if calls and calls[-1].stop in self._depots and not _is_ahead(calls[-1]):
            calls[-1] = self._loaded(calls[-1], calls[:-1], routes)
        return [*calls, visit]

    def _loaded(self, visit: Visit, before: list[Visit], routes: Routes) -> Visit:
        """A call at a depot, at which the route's next trip joins what is on board."""
        if visit.loaded is not None:
            return visit
        served = {own.stop for own in before if not _is_ahead(own)}
        loads = [own.loaded for own in before if own.loaded is not None]
        states = self._fleet.states()
        held = [own for own in (loads[-1] if loads else ()) if own in states and own not in served]
        route = [
            name
            for name in routes.get(visit.vehicle, ())
            if name not in {*served, *held} - self._depots
        ]
        first = next((n for n, name in enumerate(route) if name not in self._depots), len(route))
        trip = takewhile(lambda name: name not in self._depots, route[first:])
        waiting = [name for name in trip if states[name].state in ("at the depot", "stranded")]
        return replace(visit, loaded=held + waiting)

    def _depot(self, vehicle: str, *, reloads: bool) -> str | None:
        kind = self._instance.vehicles[self._instance.vehicle_number(vehicle)]
        row = kind.reload if reloads else kind.start
        return None if row == NOWHERE else self._fleet.sites.texts[row]

    def _text(self, visit: Visit) -> str:
        stop = visit.stop
        if stop is None:
            return "began its break" if visit.left is None else "ended its break"
        if _is_ahead(visit):
            return f"set off for {stop}"
        if self._is_open(visit):
            return f"reached {stop}"
        if stop in self._depots:
            return f"left {stop} with {counted(len(visit.loaded or ()), 'order')}"
        if self._fleet.sites.row(stop) in self._pickups:
            return f"could not collect {stop}" if visit.failed else f"collected {stop}"
        return f"could not deliver {stop}" if visit.failed else f"delivered {stop}"


def _of_vehicle(visits: Sequence[Visit], vehicle: str) -> tuple[list[Visit], list[Visit]]:
    """Its calls, and its breaks."""
    own = [visit for visit in visits if visit.vehicle == vehicle]
    return [one for one in own if one.stop is not None], [one for one in own if one.stop is None]


def _time(visit: Visit) -> float | None:
    """The latest that is known of it."""
    times = visit.left, visit.started, visit.arrived, visit.set_off
    return next((time for time in times if time is not None), None)


def _is_unfinished(visit: Visit) -> bool:
    return visit.left is None and _time(visit) is not None


def _is_ahead(visit: Visit) -> bool:
    """Whether the vehicle has only set off for it."""
    return _is_unfinished(visit) and visit.arrived is None and visit.started is None
