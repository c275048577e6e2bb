"""What has happened in a week. The planner's times name their day, as "Tue 11:00" does."""

from typing import Any

from wellworn.core.times.clock import DAY
from wellworn.routing.model.times import DayTimes
from wellworn.routing.model.visits import Visit, at_time
from wellworn.web.fleet_record import FleetRecord
from wellworn.web.record import Entry, Report
from wellworn.web.work import Facts, Routes

GAP = 1000 * DAY
"""The desk compares moments as numbers, in which days lie this far apart."""


class WeekRecord(FleetRecord):
    def moment(self, text: str) -> float:
        later = at_time(self._instance, text, DayTimes())
        assert later.week
        return later.week.today * GAP + (later.now or 0)

    def as_planned(self, routes: Routes, until: float) -> Facts:
        return self._facts(self._planned(routes, until), self._broken_down)

    def _until(self, routes: Routes, report: Report) -> tuple[list[Visit], Report]:
        assert self._instance.week
        now = self._instance.week.today * GAP + (self.now or 0)
        goes_on = report.as_planned and report.time >= now
        visits = self._planned(routes, report.time) if goes_on else self._visits
        return visits, report._replace(time=report.time % GAP)

    def _planned(self, routes: Routes, until: float) -> list[Visit]:
        assert self._instance.week
        day, time = divmod(until, GAP)
        return self._fleet.as_planned(routes, (self._instance.week.days[int(day)], time))

    def _turn(self, entry: Entry) -> Any:
        assert self._instance.week
        return self._instance.week.day_of[
            self._instance.vehicle_number(entry.lane)
        ], entry.time or 0
