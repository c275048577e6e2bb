"""The arguments of a `Schedule`, from a day's list of jobs, the plant's tables and the options."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

from wellworn.core.errors import InputError, Place, option
from wellworn.core.times.clock import time_of_day, with_colons
from wellworn.core.times.moments import is_dated
from wellworn.scheduling.fields import JOB_FIELDS, REPORTS
from wellworn.scheduling.formats.finished import in_state, line_states, restore
from wellworn.scheduling.formats.job_columns import JobTable
from wellworn.scheduling.formats.job_questions import ask_about_unused
from wellworn.scheduling.formats.line_columns import restricted, with_down
from wellworn.scheduling.formats.order_progress import (
    progress_by_step,
    unplaced_done,
    unstarted_steps,
)
from wellworn.scheduling.formats.plan_order import Listing, minutes_from
from wellworn.scheduling.formats.plant import Plant
from wellworn.scheduling.formats.progress import (
    EarlierPlan,
    earlier_plan,
    runs_in_list,
    runs_in_plan,
    runs_in_table,
)
from wellworn.scheduling.formats.step_columns import StepColumns, resources_in
from wellworn.scheduling.formats.steps import times_by_line
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.operations import Steps
from wellworn.scheduling.model.runs import Contradiction, listed_runs
from wellworn.scheduling.model.shop import Line, Run
from wellworn.scheduling.model.times import listed_stops
from wellworn.tables.names import Spellings
from wellworn.tables.reader import Found

MOMENTS = ("due", "release", "started", "ended")
VALUES = (*JOB_FIELDS, "objective", "learn_times", "pausable")
"""The options that go to the schedule as they are."""


@dataclass(frozen=True)
class ScheduleData(Found):
    """What a `Schedule` is built from."""

    arguments: dict[str, Any]
    earlier: EarlierPlan | None = None
    """A plan that has been carried out until now, as far as the `runs` do not say otherwise."""
    unstarted: Sequence[str] = ()
    """The jobs that have not begun, whatever that plan says."""
    finished: Mapping[Any, str] = field(default_factory=dict)
    """Its jobs that the list no longer has, each with its name among the changeovers."""
    standing_stops: Sequence[int] = ()
    """How many stops the table of lines gives each."""
    last_made: Mapping[str, str] = field(default_factory=dict)
    """By line, what it made last of the jobs that that plan itself no longer had."""
    told_at: Mapping[int, Place] = field(default_factory=dict)
    """By job, its row in the table of what has begun, unless the list tells of it too."""

    @contextmanager
    def locating(self) -> Iterator[None]:
        """A fault in what has happened lies where that was told. A contradiction has two rows."""
        with super().locating():
            try:
                yield
            except InputError as error:
                about = error.about
                if about and about.noun == "job" and about.field in (None, *REPORTS):
                    self._locate_fact(error, about.row)
                raise

    def _locate_fact(self, error: InputError, job: int) -> None:
        if job in self.told_at:
            error.at(self.told_at[job])
        if isinstance(error, Contradiction) and (table := self.tables.get("job")):
            own, other = (self.told_at.get(row) or table.place(row) for row in (job, error.other))
            if own != other:  # With routings, an order's steps have one row.
                other = other._replace(file=None, sheet=None) if own[:2] == other[:2] else other
                error.remedy_template = f"correct this row or {other}"


class DayReader:
    def __init__(
        self,
        jobs: JobTable,
        plant: Plant,
        given: Mapping[str, Any],
        own: Listing | None,
        done: Listing | None,
    ) -> None:
        """`own` is the written plan that the jobs are from, and `done` that option's table."""
        self._jobs, self._plant, self._given, self._own, self._done = jobs, plant, given, own, done
        rates, resources = plant.rates, resources_in(given.get("resources"))
        self._steps = StepColumns(jobs, resources, rates.title if rates else None)
        ask_about_unused(jobs, plant.line_names, is_timed=self._needs_durations())
        if jobs.routings:
            jobs.pass_over(unplaced_done(jobs, done.names if done else ()))
        self._listed = len(jobs.names)
        """The number of rows that the list itself has. Finished jobs follow."""
        self._earlier = done if done and done.is_written else None
        if self._earlier:
            self._restore_finished(self._earlier)
        plan = self._earlier or own
        self._states = line_states(plan.whole) if plan else {}
        self._times = self._time_reader()

    def read(self, plan_lines: Sequence[str]) -> ScheduleData:
        """The lines of a plan hold unless the options say otherwise."""
        jobs, plant, given, times = self._jobs, self._plant, self._given, self._times
        arguments, now = self._of_columns(), self._now()
        lines = self._lines(plan_lines)
        standing_stops = [len(listed_stops(line.down)) for line in lines]
        if down := given.get("down"):
            lines = with_down(lines, down, times)
        names, families = [line.name for line in lines], jobs.families or jobs.names
        choices = jobs.choices_of_line(names)
        lines = [restricted(line, choices, jobs.names, families) for line in lines]
        if not self._steps.is_plain:
            arguments |= self._steps.arguments(times, names, arguments.get("due"), self._turns())
        if plant.rates:
            arguments["rates"] = plant.rates.rates(families, names)
        data = self._with_progress(arguments, names, now)
        arguments = data.arguments | {
            "changeovers": plant.changeovers and plant.changeovers.of_day(jobs, lines, times),
            "families": jobs.families,
            "lines": lines,
            "now": now,
            "frozen_until": times.now(given.get("frozen_until")),
        }
        arguments |= {key: given[key] for key in VALUES if key in given}
        if isinstance(pins := given.get("pinned", {}), Mapping):
            alone = zip(jobs.names, choices, strict=True)
            arguments["pinned"] = {job: own[0] for job, own in alone if len(own) == 1} | {**pins}
        setups = plant.changeovers.setups(jobs) if plant.changeovers else families
        return replace(
            data,
            arguments=arguments,
            finished=dict(zip(jobs.names[self._listed :], setups[self._listed :], strict=True)),
            standing_stops=standing_stops,
            last_made={line: own.setup for line, own in self._states.items() if line in names},
        )

    def _needs_durations(self) -> bool:
        """Whether jobs of no length would make the plan's times, or its lateness, untrue."""
        has_hours = "hours" in self._given or bool(self._plant.spells)
        is_timed = has_hours or not self._jobs.titles.keys().isdisjoint(("due", "release"))
        return is_timed and "duration" not in self._given and not self._plant.rates

    def _restore_finished(self, plan: Listing) -> None:
        now = self._time_reader().now(self._given.get("now"))
        known, waits = Spellings(self._jobs.names), plan.waits(now)
        rows = [row for row, wait in waits.items() if wait < 0 and not known.find(plan.names[row])]
        restore(self._jobs, plan.table, sorted(rows, key=waits.__getitem__))

    def _time_reader(self) -> TimeReader:
        jobs, plant, given = self._jobs, self._plant, self._given
        return TimeReader(
            jobs.table,
            [jobs.titles[key] for key in MOMENTS if key in jobs.titles],
            [jobs.titles[key] for key in ("duration", "remaining") if key in jobs.titles],
            others=[*(end for own in plant.spells for end in own[:2]), str(given.get("now") or "")],
            other_unit=plant.changeovers.unit if plant.changeovers else None,
            unit=given.get("unit"),
            order=given.get("dates"),
            length_table=times_by_line(jobs.stated)[0] if "duration" in jobs.titles else None,
            has_rates=bool(plant.rates),
        )

    def _now(self) -> Any:
        """A written plan with dates says itself when it starts, unless the hours do."""
        if (now := self._given.get("now")) is not None:
            return self._times.now(now)
        if not (own := self._own) or any(is_dated(one.opens) for one in self._plant.spells):
            return None
        starts = zip([*own.rows.starts, own.as_of], [*own.changeovers, 0], strict=True)
        dated = (time - timedelta(minutes=lead) for time, lead in starts if isinstance(time, date))
        return min(dated, default=None)

    def _of_columns(self) -> dict[str, Any]:
        jobs, titles, times = self._jobs, self._jobs.titles, self._times
        arguments: dict[str, Any] = {k: times.moments(titles[k]) for k in MOMENTS if k in titles}
        if "due" in titles:  # The model must see which are times of day, to ask when work starts.
            colons = with_colons(jobs.cells("due"))
            arguments["due"] = [
                due if time_of_day(colons.get(cell, cell)) is None else colons.get(cell, cell)
                for cell, due in zip(jobs.cells("due"), arguments["due"], strict=True)
            ]
        if self._steps.is_plain and any(jobs.cells("duration")):
            arguments["duration"] = lengths = times.lengths(titles["duration"])
            if None in lengths:
                raise jobs.table.bad_cell(lengths.index(None), titles["duration"])
        if title := titles.get("weight"):
            weights = jobs.table.numbers(title, empty=JOB_FIELDS["weight"].default)
            arguments["weight"] = weights.tolist()
        if "after" in titles:
            arguments["after"] = jobs.after()
        if title := titles.get("remaining"):
            arguments["remaining"] = times.lengths(title)
        return arguments

    def _lines(self, mentioned: Sequence[str]) -> list[Line]:
        if self._own:
            mentioned = [*dict.fromkeys(self._own.rows.lines)]
        elif self._earlier and "pinned" in self._jobs.titles:  # Today's jobs may not name them all.
            mentioned = [*mentioned, *dict.fromkeys(self._earlier.rows.lines)]
        lines = self._plant.lines(self._jobs, [*mentioned, *self._states], self._times)
        return in_state(lines, self._states, self._times, bool(self._plant.changeovers))

    def _turns(self) -> list[float]:
        """The order of steps that have no numbers: the finished ones, and then the list's own."""
        turns: list[float] = [*range(self._listed)]
        if own := self._own:
            origin = next((start for start in own.rows.starts if start is not None), 0)
            starts = dict(zip(own.names, own.rows.starts, strict=True))
            listed = map(starts.get, self._jobs.names[: self._listed])
            turns = [math.inf if start is None else minutes_from(origin, start) for start in listed]
        return turns + [-math.inf] * (len(self._jobs.names) - self._listed)

    def _with_progress(self, arguments: dict[str, Any], lines: list[str], now: Any) -> ScheduleData:
        """The arguments with what has happened as `runs`, in place of the columns that tell it."""
        jobs, done = self._jobs, self._of_done(lines, now)
        reports = {key: arguments.pop(key) for key in REPORTS if key in arguments}
        earlier = done if isinstance(done, EarlierPlan) else None
        planned = earlier.lines if earlier else {}
        states, unstarted = jobs.progress(), jobs.unstarted()
        if jobs.routings:
            states, reports = progress_by_step(jobs, arguments["operations"], reports, done)
            unstarted = unstarted_steps(jobs, arguments["operations"])
        runs = runs_in_list(jobs, reports, lines, planned, states)
        if "remaining" in reports:
            arguments |= self._rests(arguments, reports["remaining"], {run.job for run in runs})
        if runs and done and not earlier:
            columns = [jobs.titles[key] for key in ("status", *REPORTS) if key in jobs.titles]
            raise InputError(
                f"both {columns[0]!r} and an option say which jobs have begun",
                remedy=f"leave out the option, or say {option('ignore', *columns)}",
            )
        told_at = self._told_at({run.job for run in runs})
        unstarted = unstarted if runs and earlier else []
        runs += runs_in_plan(self._earlier, jobs, lines) if self._earlier else []
        arguments["runs"] = runs if earlier else done or runs or None
        return ScheduleData(
            arguments, earlier, unstarted, told_at=told_at, source=jobs.table.source
        )

    def _told_at(self, reported: set[Any]) -> dict[int, Place]:
        if not (done := self._done):
            return {}
        rows = {job: row for row, job in enumerate(self._jobs.names) if job not in reported}
        names = enumerate(map(Spellings(self._jobs.names).spelt, done.names))
        return {rows[job]: done.table.place(row) for row, job in names if job in rows}

    def _rests(self, arguments: dict[str, Any], remaining: list[Any], begun: set[Any]) -> Any:
        """Of a job that has not begun today, some may have been made before."""
        pairs = zip(self._jobs.names, remaining, strict=True)
        rests = [None if job in begun else rest for job, rest in pairs]
        if "duration" in arguments:
            wholes = zip(rests, arguments["duration"], strict=True)
            return {"duration": [rest or whole for rest, whole in wholes]}
        if "operations" not in arguments:
            return {}
        steps = (
            step._replace(operation=replace(step.operation, duration=rest)) if rest else step
            for rest, step in zip(rests, arguments["operations"], strict=True)
        )
        return {"operations": Steps(steps)}

    def _of_done(self, lines: list[str], now: Any) -> list[Run] | EarlierPlan:
        if (prefix := self._given.get("prefix")) is not None:
            return listed_runs({lines[0]: prefix}, None)
        if self._done is None:
            return listed_runs(self._given.get("done"), None)
        read = earlier_plan if self._earlier else runs_in_table
        return read(self._done, self._jobs, lines, now)
