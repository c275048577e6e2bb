"""A fleet with several days, as the page draws it: each lane is one driver on one day."""

from collections.abc import Collection
from functools import cached_property

from wellworn.core.corrections import Correction, Layout
from wellworn.core.display import counted, some_of
from wellworn.core.errors import InputError
from wellworn.core.times.days import SHORT_NAMES
from wellworn.routing.model.plans import Route
from wellworn.routing.model.week import Week, drivers_and_weekdays
from wellworn.web.fleet_day import FleetDay
from wellworn.web.kind import Json
from wellworn.web.week_record import WeekRecord
from wellworn.web.work import Routes


class WeekDay(FleetDay):
    _record_type = WeekRecord

    @property
    def _week(self) -> Week:
        assert self._instance.week
        return self._instance.week

    @cached_property
    def _parts(self) -> dict[str, tuple[str, str]]:
        return drivers_and_weekdays(self.lanes)

    def outline(self) -> Json:
        week, outline = self._week, super().outline()
        for row, place in enumerate(outline["places"]):
            if not place["is_depot"]:
                place["days"] = week.allowed[row].nonzero()[0].tolist()
            if week.hours and place["name"] not in self.done:
                place["hours"] = [self._windows(row, day) for day in range(len(week.days))]
        days = [
            {
                "name": str(day),
                "title": f"{SHORT_NAMES[day.weekday]} {day.date or ''}".strip(),
                "is_over": number < week.today,
            }
            for number, day in enumerate(week.days)
        ]
        depots = some_of([self._texts[row] for row in self._instance.depots], 3)
        summary = f"{counted(len(self.stops), 'order')} from {depots}, on {len(days)} days"
        return outline | {"days": days, "today": week.today, "summary": summary}

    def board(self, routes: Routes) -> Json:
        board = super().board(routes)
        board["figures"][0][0] = "route" if board["figures"][0][1] == 1 else "routes"
        return board

    def layout(self, routes: Routes) -> Layout:
        return super().layout(routes)._replace(days=self._parts)

    def lane_for(self, correction: Correction, lane: str = "") -> str | None:
        part, was = correction.about == "day", self._parts.get(lane, ("", ""))
        lanes = [name for name, own in self._parts.items() if own[part] == correction.choice]
        return min(
            lanes, key=lambda name: self._parts[name][not part] != was[not part], default=None
        )

    def lane_on(self, day: int, stop: str, routes: Routes, locked: Collection[str]) -> str | None:
        """Where it fits and adds least. If it fits nowhere, the day's shortest route has it."""
        if day not in range(len(self._week.days)):
            return None
        shown = (lane for lane in self.lanes_of(routes) if lane not in locked)
        if not (lanes := [lane for lane in shown if self._day_of(lane) == day]):
            raise InputError(f"No vehicle is free on {self._week.days[day]}.")
        rest = {lane: [name for name in route if name != stop] for lane, route in routes.items()}
        fit = self.best_fit(stop, rest, lanes)
        return next(iter(fit), min(lanes, key=lambda lane: len(rest.get(lane, ()))))

    def check_open(self, lane: str) -> None:
        if (day := self._day_of(lane)) < self._week.today:
            raise InputError(f"{self._week.days[day]} is over, and stays as it was.")

    def _day_of(self, lane: str) -> int:
        return self._week.day_of[self._instance.vehicle_number(lane)]

    def _lane(self, number: int, route: Route | None) -> Json:
        """A driver has one colour on all days."""
        driver, day = self._week.drivers[number], self._week.day_of[number]
        own = {"day": day, "driver": driver, "number": self._week.driver_numbers[driver]}
        return super()._lane(number, route) | own
