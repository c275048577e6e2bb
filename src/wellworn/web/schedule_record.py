"""What the lines have done, and when they stood still."""

from collections.abc import Iterator, Sequence
from typing import Any

from wellworn.core.errors import InputError
from wellworn.core.times.arguments import Times, typed_time
from wellworn.scheduling.check import check
from wellworn.scheduling.model.shop import Run
from wellworn.scheduling.model.solutions import plan_of, solution_of
from wellworn.scheduling.model.times import Calendar
from wellworn.scheduling.progress import begun_first
from wellworn.scheduling.schedule import Schedule
from wellworn.web.record import Entry, Event, Record, Report
from wellworn.web.work import Facts, Routes

STATES = {"": "running", "changeover": "being changed over to"}


class ScheduleRecord(Record):
    events = {  # noqa: RUF012
        "started": Event("stop", "Started"),
        "ended": Event("stop", "Ended"),
        "remaining": Event("stop", "Still running", "Time that it still needs, such as 40 min"),
        "stopped": Event("lane", "Stopped", "Until when, if it starts again"),
    }

    def __init__(self, schedule: Schedule, facts: Facts, now: str) -> None:
        """`schedule` is as the sheets have it. The facts' times are numbers on its clock."""
        self._calendar = Calendar(schedule.shop.clock, Times(), is_own=True)
        self._first_day = str(schedule.shop.clock.origin or "")
        self._stops: list[list[Any]] = facts.get("stops", [])
        if facts.get("first_day", self._first_day) != self._first_day:
            raise InputError("the plan is under way, so it cannot start on another day")
        self.schedule = schedule
        if now:
            runs = [Run(**run) for run in facts.get("runs", ())]
            known = {run.job for run in runs}
            runs += [run for run in schedule.shop.runs if run.job not in known]
            down: dict[str, list[Any]] = {}
            for line, *stop in self._stops:
                down.setdefault(line, []).append(stop)
            down = {line: own for line, own in down.items() if line in schedule.shop.lines.texts}
            self.schedule = schedule.revised(runs=runs, down=down, now=self.moment(now))
        self.now = self.schedule.shop.now if now else None
        self.facts = self._facts(self.schedule.shop.runs)

    def moment(self, text: str) -> float:
        typed = typed_time(text, self._calendar.clock.is_minutes)
        return self._calendar.moment(typed, "the time") or 0.0

    def as_planned(self, routes: Routes, until: float) -> Facts:
        return self._facts(self.schedule.as_planned(routes, until).shop.runs)

    def with_report(self, routes: Routes, report: Report) -> Facts:
        schedule, job, time = self.schedule, report.subject, report.time
        runs, now = schedule.shop.runs, max(time, schedule.shop.now)
        if report.as_planned:
            runs = schedule.as_planned(routes, now).shop.runs
        if report.event == "stopped":
            until = self.moment(report.detail) if report.detail else None
            self._check_stop(report, until)
            return self._facts(runs, [report.subject, time, until])
        self._check_news(report)
        planned = next((line for line, route in routes.items() if job in route), None)
        if not (line := self.states().get(job, ("", None))[1] or planned):
            raise InputError(f"{job} is on no line. Give it to one first.")
        news = {report.event: time}
        if report.event == "remaining":
            news = {"remaining": self._calendar.length(report.detail, "that time"), "at": time}
        later = schedule.revised(runs=self._held_up_by(report, runs), now=now)
        return self._facts(later.reported(job, line, **news).shop.runs)

    def continued(self, routes: Routes) -> Routes:
        if not (shop := self.schedule.shop).runs:
            return routes
        plan = solution_of(shop, begun_first(shop, plan_of(shop, routes)))
        return {line: [*map(str, jobs)] for line, jobs in zip(shop.lines.texts, plan, strict=True)}

    def entries(self) -> Iterator[Entry]:
        shop, text = self.schedule.shop, self.schedule.shop.clock.text
        for fault in check(shop, shop.begun).unavoidable if shop.runs else ():
            if run := shop.run_of.get(shop.jobs.row(str(fault.job))):
                when = "late" if fault.rule == "wait" else "soon"
                yield Entry(run.started, run.line, str(run.job), f"started too {when}: {fault}")
            elif before := shop.run_of.get(shop.previous[shop.jobs.row(str(fault.job))]):
                yield Entry(
                    shop.now, before.line, str(fault.job), f"can no longer keep a wait: {fault}"
                )
        for run in shop.runs:
            job, line = str(run.job), run.line
            if run.state == "changeover":
                yield Entry(run.changeover, line, job, f"began the change to {job}")
            elif run.started is not None or run.ended is None:
                yield Entry(run.started, line, job, f"started {job}")
            if run.ended is not None:
                verb = "interrupted" if run.state == "interrupted" else "ended"
                yield Entry(run.ended, line, job, f"{verb} {job}")
        for line, since, until in self._stops:
            yield Entry(since, line, None, f"stopped until {text(until)}" if until else "stopped")

    def states(self) -> dict[str, tuple[str, str | None]]:
        shop = self.schedule.shop
        return {str(run.job): ("interrupted", None) for run in shop.parts} | {
            str(run.job): (STATES.get(run.state, run.state), run.line)
            for run in shop.run_of.values()
        }

    def standing_still(self) -> set[str]:
        """The lines that were reported to have stopped, and have not started again."""
        return {line for line, _, until in self._stops if until is None or until > (self.now or 0)}

    def _held_up_by(self, report: Report, runs: Sequence[Run]) -> list[Run]:
        """The runs, less the newly planned ones that counted on this job's planned times."""
        shop = self.schedule.shop
        known, held = {run.job for run in shop.run_of.values()}, {report.subject}
        while True:
            kept, lines = list[Run](), set[str]()
            for run in runs:
                waits = map(shop.jobs.names.__getitem__, shop.predecessors[shop.jobs.row(run.job)])
                is_new = run.job not in known and run.state != "interrupted"
                if run.job == report.subject and run.state != "interrupted":
                    lines.add(run.line)
                    if not (is_new and report.event == "started"):
                        kept.append(run)
                elif is_new and (run.line in lines or held.intersection(waits)):
                    lines.add(run.line)
                else:
                    kept.append(run)
            if (dropped := {str(run.job) for run in runs if run not in kept}) <= held:
                return kept
            held |= dropped

    def _check_news(self, report: Report) -> None:
        """Refuse a report that would change what is on record."""
        shop = self.schedule.shop
        if run := shop.run_of.get(shop.jobs.row(report.subject)):
            verb = "started" if report.event == "started" else "ended"
            if (time := getattr(run, verb)) is not None:
                raise self.contradiction(f"{run.job} {verb} at {shop.clock.text(time)}", report)

    def _check_stop(self, report: Report, until: float | None) -> None:
        shop = self.schedule.shop
        if until is not None and until <= report.time:
            raise InputError(f"{report.subject} cannot start again before it has stopped.")
        for run in shop.runs:
            for verb, time in ("started", run.started), ("ended", run.ended):
                is_later = time is not None and time > report.time
                if run.line == report.subject and is_later and (until is None or time < until):
                    fact = f"{run.job} {verb} on {run.line} at {shop.clock.text(time)}"
                    raise self.contradiction(fact, report)

    def _facts(self, runs: Sequence[Run], *stops: list[Any]) -> Facts:
        return {
            "runs": [{k: own for k, own in vars(run).items() if own is not None} for run in runs],
            "stops": [*self._stops, *stops],
            "first_day": self._first_day,
        }
