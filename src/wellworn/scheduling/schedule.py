"""A production schedule as users state it: parallel lines with sequence-dependent setups."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wellworn.core.comparing import Kept, Terms
from wellworn.core.corrections import Place
from wellworn.core.errors import InputError
from wellworn.core.named import Name
from wellworn.core.options import Options
from wellworn.core.problem import Array, Description, Experience, Outcome, Usual
from wellworn.core.result import Result
from wellworn.core.times.arguments import Times
from wellworn.core.times.differences import Difference, largest_first
from wellworn.learning.stamps import Report
from wellworn.plans.corrections import with_moves
from wellworn.plans.problem import PlanProblem
from wellworn.plans.timed import LearnsTimes, switch
from wellworn.scheduling import agreement
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.model.arguments import shop_of
from wellworn.scheduling.model.description import shop_arguments, stored_clock
from wellworn.scheduling.model.operations import Steps
from wellworn.scheduling.model.runs import MOMENTS, listed_runs, moments_in, with_runs
from wellworn.scheduling.model.shop import (
    Jobs,
    Line,
    Objective,
    Operation,
    Run,
    Shop,
    operation_name,
)
from wellworn.scheduling.model.solutions import plan_of, solution_of
from wellworn.scheduling.model.times import Calendar, earliest
from wellworn.scheduling.reuse import cases

if TYPE_CHECKING:
    from wellworn.learning.lessons import Lessons
    from wellworn.plans.writer import PlanWriter
    from wellworn.scheduling.formats.day import ScheduleData
    from wellworn.scheduling.formats.progress import EarlierPlan


class Schedule(PlanProblem, LearnsTimes):
    """Run every job, or each of its operations, once on one of the lines.

    `changeovers` is a matrix of times between jobs, or between `families`. The arguments from
    `families` to `pausable` have a value for each job, or map names to values. A plan is a list of
    names for each line. docs/reference/schedules.md explains each argument.
    """

    kind, fatal_rules = "schedule", ("unassigned", "repeated")
    _lessons: "Lessons | None" = None
    _followed: "tuple[Schedule, Callable[[Shop], list[Run]]] | None" = None
    """If it goes on from a written plan: the day with no runs, and what makes those."""
    moved: Mapping[Name, str] = {}
    """The planner's moves that are not yet handed in. A search takes them for corrections."""

    def __init__(
        self,
        changeovers: Any = None,
        *,
        names: Iterable[Name] | Jobs | None = None,
        families: Any = None,
        duration: Any = None,
        due: Any = None,
        weight: Any = None,
        release: Any = None,
        after: Any = None,
        quantity: Any = None,
        pausable: Any = False,
        operations: Mapping[Any, Iterable[Operation]] | Steps | None = None,
        rates: Any = None,
        resources: Mapping[str, float] | None = None,
        lines: int | Line | Iterable[Line] | None = None,
        objective: Objective | None = None,
        pinned: Mapping[Name, str] | None = None,
        done: Mapping[str, Iterable[Name] | Mapping[Name, Any]] | None = None,
        runs: Iterable[Run] | None = None,
        now: Any = None,
        frozen_until: Any = None,
        learn_times: bool = True,
        label: str = "",
    ) -> None:
        self.shop = shop_of(
            changeovers,
            names=names,
            families=families,
            duration=duration,
            due=due,
            weight=weight,
            release=release,
            after=after,
            quantity=quantity,
            pausable=pausable,
            operations=operations,
            rates=rates,
            resources=resources,
            frozen_until=frozen_until,
            lines=lines,
            objective=objective,
            pinned=pinned,
            done=done,
            runs=runs,
            now=now,
        )
        self.label, self.learn_times = label, switch(learn_times, "learn_times")

    @classmethod
    def read(cls, path: Any, **options: Any) -> Self:
        """Read jobs from a file or a data frame. docs/reference/schedules.md lists the options."""
        from wellworn.scheduling.formats.reader import ScheduleReader

        return ScheduleReader(**options).problem(path, cls.from_data)

    @classmethod
    def from_data(cls, data: "ScheduleData") -> Self:
        """The schedule that a reader found in a file."""
        from wellworn.scheduling.rolling import without_finished

        with data.locating():
            if data.earlier is None:
                schedule = cls(**data.arguments)
            else:
                schedule = cls._during(data, data.earlier)
        lines = replace(schedule.shop.lines, standing=data.standing_stops, last_made=data.last_made)
        schedule.shop = without_finished(replace(schedule.shop, lines=lines), data.finished)
        schedule.column_reports = data.reports
        if not data.finished.keys().isdisjoint(schedule.names):
            schedule._followed = None  # At other times, a finished job might not have begun.
        return schedule

    @classmethod
    def _during(cls, data: "ScheduleData", plan: "EarlierPlan") -> Self:
        """The schedule that a reader found, after a written plan was carried out until now."""
        from wellworn.scheduling.formats.progress import (
            runs_so_far,
            stops_so_far,
            stops_to_repeat,
            written_starts,
        )

        reports, now = data.arguments["runs"], data.arguments["now"]
        # A dated schedule counts from its earliest time, which may be in the plan or a report.
        stops = (since for _, since, _ in plan.line_stops)
        first = earliest([now, plan.since, *stops, *moments_in([*plan.runs, *reports])])
        arguments: dict[str, Any] = {**data.arguments, "runs": [], "now": first}
        day = cls(**arguments).revised(now=now)
        day = day.revised(down=stops_to_repeat(day.shop, plan))
        day = day.revised(down=stops_so_far(day.shop, plan))
        so_far = partial(runs_so_far, earlier=plan, reports=reports, unstarted=data.unstarted)
        later = day.revised(runs=so_far(day.shop), start=plan.order)
        later.shop = replace(later.shop, promised=written_starts(later.shop, plan))
        later._followed = day, so_far
        return later

    def __len__(self) -> int:
        return len(self.shop)

    def __repr__(self) -> str:
        noun = "operations" if self.shop.routings else "jobs"
        return f"<Schedule of {len(self)} {noun} on {', '.join(self.shop.lines.names)}>"

    @property
    def names(self) -> Sequence[Name]:
        return self.shop.jobs.names

    def timetable(self, solution: Any) -> Timetable:
        """When each job of a plan runs, what the plan costs, and which rules it breaks."""
        kept = check(self.shop, plan_of(self.shop, solution))
        # The checker keeps its own, and the caller may change this one.
        return Timetable(**{key: copy(own) for key, own in kept._asdict().items()})

    _judged = timetable

    @property
    def runs(self) -> list[Run]:
        """What has happened so far, as `Schedule` takes it."""
        clock = self.shop.clock

        def dated(run: Run) -> Run:
            times = {key: own for key in MOMENTS if (own := getattr(run, key)) is not None}
            return replace(run, **{key: clock.exactly(own) for key, own in times.items()})  # type: ignore[arg-type]

        return list(map(dated, self.shop.runs) if clock.origin else self.shop.runs)

    def as_planned(self, plan: Any, until: Any) -> Self:
        """This day at a later time, with what the plan did until then as facts."""
        from wellworn.scheduling.progress import as_planned

        now = self._calendar.moment(until, "the time") or 0.0
        runs = as_planned(self.shop, plan_of(self.shop, plan), now)
        return self.revised(runs=runs, now=until, start=plan)

    def reported(self, job: Name, line: str | None = None, **report: Any) -> Self:
        """This day with a report on one job, in the fields of a `Run`. It wins over older ones."""
        from wellworn.scheduling.progress import with_report

        job = operation_name(job, report.pop("operation", None))
        shop = self.shop
        row = shop.jobs.row(job) if line is None else shop.row_on(job, line)
        if line is None and row not in shop.run_of:
            raise InputError(f"{job!r} has not begun, so say which line has it")
        line = shop.run_of[row].line if line is None else shop.lines.names[shop.lines.row(line)]
        return self.revised(runs=with_report(shop.runs, Run(shop.jobs.names[row], line, **report)))

    def resumed(self, plan: Any) -> list[list[Name]]:
        """An earlier plan with the begun jobs first, and without those that now break a rule."""
        from wellworn.scheduling.progress import still_feasible

        return solution_of(self.shop, still_feasible(self.shop, plan_of(self.shop, plan)).plan)

    def revised(
        self,
        *,
        pinned: Mapping[Any, str] | None = None,
        locked: Mapping[str, Iterable[Name]] | None = None,
        after: Mapping[Name, Iterable[Name]] | None = None,
        without: Iterable[Name] = (),
        held: Iterable[Name] = (),
        start: Any = None,
        moved: Mapping[Name, str] | None = None,
        runs: Iterable[Run] | None = None,
        down: Mapping[str, Any] | None = None,
        now: Any = None,
        frozen_until: Any = None,
    ) -> Self:
        """This day with a planner's decisions, or with what has happened since.

        Jobs `without` which it goes are cancelled. Those that are `held` are left out, and so are
        all that wait for them. A search does at least as well as the plan `start`, changes few of
        its lines, and takes the jobs that were `moved` to a line for corrections. `after`
        gives jobs more to wait for.
        """
        from wellworn.scheduling.freezing import promises
        from wellworn.scheduling.revising import restated, with_stops, without_jobs

        shop, calendar = self._stated, self._calendar
        if runs is not None or down or now is not None:
            moment = (shop.now or None) if now is None else calendar.moment(now, "now")
            facts = shop.runs if runs is None else listed_runs(None, runs)
            shop = with_runs(with_stops(shop, down or {}, calendar), facts, moment, calendar)
        if frozen_until is not None:
            shop = replace(shop, frozen_until=calendar.moment(frozen_until, "frozen_until") or 0.0)
        shop = restated(shop, pinned or {}, locked or {}, after or {})
        waiting = shop.held.union(shop.rows_of(held).tolist())
        shop = replace(
            shop,
            held=frozenset(job for job in waiting if not shop.is_done[job]),
        )
        if start is not None:
            earlier = plan_of(shop, start)
            known = self if runs is None else self.revised(runs=shop.runs, now=now)
            shop = replace(shop, start=earlier, promised=promises(known.shop, earlier))
        schedule, dropped = copy(self), shop.rows_of(without)
        schedule._followed = None
        schedule.shop = without_jobs(shop, dropped) if len(dropped) else shop
        if moved is not None:
            _ = shop.jobs.rows(moved), shop.lines.rows(moved.values())
            schedule.moved = dict(moved)
        return schedule.with_times(self._lessons)

    @property
    def _stated(self) -> Shop:
        return self.shop.learned.given if self.shop.learned else self.shop

    def with_times(self, lessons: "Lessons | None", confidence: float | None = None) -> Self:
        if not (lessons or self._lessons):
            return self
        from wellworn.scheduling.learning import with_learned

        schedule, stated = copy(self), self._stated
        if self._followed and lessons:  # The plan was carried out at the learned times.
            day, so_far = self._followed
            runs, listed = so_far(day.with_times(lessons).shop), {*self.names}
            stated = self.with_times(None).revised(runs=[r for r in runs if r.job in listed]).shop
        schedule.shop = with_learned(stated, lessons) if lessons else stated
        schedule._lessons, schedule.learned_times = lessons, schedule.shop.learned
        return schedule

    def differences(self, plan: Any) -> list[Difference]:
        from wellworn.scheduling.learning import differences

        return largest_first([own for _, own in differences(self.shop, plan_of(self.shop, plan))])

    def reports(self) -> list[Report]:
        if not self.shop.runs:
            return []
        from wellworn.scheduling.stamping import reports_of

        return reports_of(self._stated, self._stated.runs, str(self.label))

    def unbegun(self) -> Self:
        if not (starts := [run.started for run in self.shop.runs if run.started is not None]):
            return self
        schedule = copy(self)
        schedule.shop = replace(self._stated, runs=(), now=min(starts))
        return schedule.with_times(self._lessons)

    @classmethod
    def read_times(cls, path: Any, **options: Any) -> list[Report]:
        """The starts and ends in a table of past runs, for `remember_times`."""
        from wellworn.scheduling.formats.history import read_times
        from wellworn.scheduling.formats.reader import ScheduleReader

        reports = read_times(path, ScheduleReader(**options), lambda data: cls.from_data(data).shop)
        if not reports:
            raise InputError("there is no column of actual starts or ends", at=path)
        return reports

    @property
    def _calendar(self) -> Calendar:
        return Calendar(self.shop.clock, Times(), is_own=True)

    def reasons(self, plan: Any, locked: Iterable[str] = ()) -> dict[Name, str]:
        """Why each job that a plan lacks has no place in it, or else which line it fits on."""
        from wellworn.scheduling.left_out import reasons_left_out

        lines = self.shop.lines.rows(locked).tolist()
        return reasons_left_out(self.shop, self.timetable(plan), lines)

    def best_place(self, job: Name, line: str, plan: Any) -> int:
        """The index, among that line's other jobs, at which a job is best put."""
        from wellworn.scheduling.revising import best_place

        (number,), (row,) = self.shop.lines.rows([line]), self.shop.jobs.rows([job])
        return best_place(self.shop, plan_of(self.shop, plan), number, row)

    def result_of(self, plan: Any, reasons: Mapping[Any, str] | None = None) -> Result[Any]:
        """A plan of your own as a result, to write or plot. `reasons` say why jobs are left out."""
        timetable = self.timetable(plan)
        solution = solution_of(self.shop, timetable.plan)
        routes = dict(zip(self.shop.lines.names, solution, strict=True))
        left_out = [fault.job for fault in timetable.violations if fault.rule == "unassigned"]
        if not {*left_out} <= (reasons := reasons or {}).keys():
            reasons = {**self.reasons(solution), **reasons}
        return self._result(solution, timetable, routes, left_out, reasons)

    @property
    def cost_unit(self) -> str:
        """The words after a cost, such as " min late". Times with no unit have none."""
        is_weighted = (self.shop.weight != 1).any()
        late = " weighted min late" if is_weighted else " min late"
        units = {"tardiness": late, "changeovers": " min of changeovers"}
        return units.get(self.shop.objective, " min of makespan") * self.shop.clock.is_minutes

    @property
    def terms(self) -> Terms:
        return agreement.terms(self.shop)

    def kept(self, theirs: Any, ours: Any) -> Kept:
        """The shares of the first plan's jobs on their line, and changeovers, in the second."""
        return agreement.kept(self.shop, plan_of(self.shop, theirs), plan_of(self.shop, ours))

    def outline(self, solution: Any) -> list[list[Name]]:
        """The families that each line makes in turn."""
        return agreement.outline(self.shop, plan_of(self.shop, solution))

    def describe(self) -> Description:
        return cases.described(self._stated, self.label, self.day)

    @classmethod
    def restore(cls, description: Description) -> Self:
        """The schedule that was described."""
        arguments = shop_arguments(*cases.split_keys(description), description.arrays)
        schedule = cls(**arguments, label=description.label)
        held = frozenset(description.arrays.get("held", np.empty(0)).tolist())
        schedule.shop = replace(schedule.shop, clock=stored_clock(description.arrays), held=held)
        return schedule

    @staticmethod
    def name_in_key(key: str) -> str:
        return key.removeprefix(cases.FAMILY_KEY)

    def encode(self, solution: Any) -> Array:
        return cases.encoded(self.shop, plan_of(self.shop, solution))

    def visit_times(self, solution: Any) -> Array:
        return self.timetable(solution).start[self.shop.jobs.by_name]

    def decode(self, experience: Experience, solution: Array) -> Any:
        assert experience.same
        past = cases.past_plan(self.shop, experience, experience.same, solution)
        return solution_of(self.shop, cases.recalled_plan(self.shop, past))

    def habits(self, experience: Experience) -> list[str]:
        from wellworn.scheduling.planning import habits_in

        assert experience.same
        plan = plan_of(self.shop, self.decode(experience, experience.same.habit))
        return habits_in(self.shop, experience, plan)

    def usual(self, experience: Experience) -> Usual | None:
        from wellworn.scheduling.reuse.changes import UsualSchedule
        from wellworn.scheduling.reuse.habit import Habit

        habit = Habit.of(self.shop, experience, trials=False)
        return UsualSchedule(habit) if habit else None

    layout = staticmethod(cases.layout)

    @staticmethod
    def places(description: Description) -> dict[str, Place]:
        return {}

    def search(self, experience: Experience, options: Options) -> Outcome:
        from wellworn.scheduling.planning import plan_schedule

        if options.method != "auto":
            raise InputError(f"a schedule has only the method 'auto', not {options.method!r}")
        outcome = plan_schedule(self.shop, with_moves(experience, self.moved, "schedule"), options)
        learned = self.shop.learned
        return replace(outcome, notes=[*outcome.notes, *learned.notes]) if learned else outcome

    def tabulate(self, solution: Any) -> dict[str, list[Any]]:
        from wellworn.scheduling.formats.plan_table import plan_table

        return plan_table(self.shop, self.timetable(solution), {}).columns

    def writer(self) -> "PlanWriter":
        from wellworn.scheduling.formats.plan_writing import ScheduleWriter

        return ScheduleWriter(self.shop, self.label)
