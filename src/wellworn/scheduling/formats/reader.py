"""The arguments of a `Schedule`, from a list of jobs and the files that all days share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wellworn.core.errors import InputError, Place, naming, option
from wellworn.core.times.clock import UNITS, time_of_day, with_colons
from wellworn.scheduling.fields import (
    CHANGEOVERS,
    CLEANING_FIELDS,
    CLEANINGS,
    DOWNTIME,
    JOB_FIELDS,
    JOB_HINTS,
    JOBS,
    LINE_FIELDS,
    LINES,
    NAME,
    PLAN_FIELDS,
    PLANT,
    RATES,
    REPORTS,
    ROUTINGS,
    SCHEDULE,
    STEP_FIELDS,
)
from wellworn.scheduling.formats.benchmarks import benchmark_arguments
from wellworn.scheduling.formats.header import TITLES, header_of
from wellworn.scheduling.formats.job_columns import JobTable, name_title, names_in_plan
from wellworn.scheduling.formats.line_columns import (
    ANY,
    LineTable,
    hours_of,
    named_lines,
    restricted,
    with_down,
)
from wellworn.scheduling.formats.order_progress import progress_by_step, unstarted_steps
from wellworn.scheduling.formats.plan_order import (
    PlanRows,
    is_written_plan,
    jobs_of_written_plan,
    minutes_from,
    without_left_out,
    written_names,
    written_step,
)
from wellworn.scheduling.formats.plant_tables import (
    RateTable,
    cleaning_table,
    with_cleaning,
    with_downtime,
)
from wellworn.scheduling.formats.progress import (
    EarlierPlan,
    earlier_plan,
    naming_both_rows,
    repeated_reports,
    runs_in_list,
    runs_in_table,
    with_interruptions,
    written_stops,
)
from wellworn.scheduling.formats.step_columns import StepColumns, resources_in
from wellworn.scheduling.formats.steps import step_title, times_by_line, with_routings
from wellworn.scheduling.formats.times import TimeReader, could_be_hours
from wellworn.scheduling.model import changeovers
from wellworn.scheduling.model.arguments import check_size
from wellworn.scheduling.model.operations import Steps
from wellworn.scheduling.model.runs import listed_runs
from wellworn.scheduling.model.shop import Jobs, Line, Run
from wellworn.scheduling.model.times import listed_spells, listed_stops
from wellworn.tables.field import titles_of
from wellworn.tables.form import Role
from wellworn.tables.grid import Source, is_path, is_text_file
from wellworn.tables.matrices import ENDS, Matrix, read_matrix
from wellworn.tables.names import Spellings, unknown_names, without_total
from wellworn.tables.questions import Judge
from wellworn.tables.reader import Found, Reader
from wellworn.tables.table import Table, read_table
from wellworn.tables.text import read_text
from wellworn.tables.titles import unit_of

MOMENTS = ("due", "release", "started", "ended")
MOST_CHOICES = 20
"""A list of steps may have so many times the rows, as each line of a step may have its own."""
MATRIX_FORM = (
    "changeovers need the same families or jobs along the top and down the first column, or else "
    "three columns called from, to and minutes"
)


@dataclass(frozen=True)
class ScheduleData(Found):
    """What a `Schedule` is built from."""

    arguments: dict[str, Any]
    earlier: EarlierPlan | None = None
    """A plan that has been carried out until now, as far as the `runs` do not say otherwise."""
    unstarted: Sequence[str] = ()
    """The jobs that have not begun, whatever that plan says."""
    standing_stops: Sequence[int] = ()
    """How many stops the table of lines gives each."""

    @contextmanager
    def locating(self) -> Iterator[None]:
        with super().locating(), naming_both_rows(self.tables.get("job")):
            yield


class ScheduleReader(Reader[ScheduleData]):
    form = SCHEDULE

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        fields = self.form.options
        self.given = {k: own for k, own in self.options.items() if not fields[k].is_title(own)}
        """The options that name no column."""
        for key in self.given.keys() & {"name", "family", "status", *REPORTS}:
            raise InputError(f"{option(key)} takes the title of a column, not {self.given[key]!r}")

    def with_defaults(self, **defaults: Any) -> Self:
        """A reader that has these options too, unless they were given. It shares the files."""
        _ = self._matrix, self._line_table, self._rates  # Read now, or each copy would read them.
        other = copy(self)
        other.given = {k: v for k, v in defaults.items() if v is not None} | self.given
        return other

    def read(self, source: Source) -> ScheduleData:
        if isinstance(opened := self.open(source), ScheduleData):
            return opened
        reader = self.for_day(opened.grid, source)
        return reader.from_table(reader.day_table(opened), source)

    def open(self, source: Source) -> Table | ScheduleData:
        """The table in a file, or the whole problem in a benchmark's."""
        text = read_text(source, self.options.get("encoding")) if is_text_file(source) else None
        if text is not None and (arguments := benchmark_arguments(str(source), text)):
            return self._from_benchmark(arguments, source)
        grid = self.sheets.grid(JOBS, source, TITLES, text)
        if (header := header_of(grid)) is None:
            raise InputError(
                "a list of jobs needs a header with titles such as job, family, duration and due",
                remedy=f"give its row as {option('header_row')}. A table of changeovers goes in "
                f"{option('matrix')}",
                at=grid.source,
            )
        table = self.sheets.table(grid, header)
        self.sheets.require_named(JOBS, [table], PLAN_FIELDS)
        return table

    def from_table(
        self, table: Table, source: Source, plan_lines: Sequence[str] = ()
    ) -> ScheduleData:
        """The lines of a plan hold unless the options say otherwise."""
        plant, turns = self._plant, None
        if is_written_plan(table.columns):
            plan_lines = [*filter(None, dict.fromkeys(table.columns["line"]))]
            turns = self._turns(table) if written_step(table) else None
            table = jobs_of_written_plan(table)
        if is_routed := ROUTINGS in plant and not (turns or step_title(table)):
            with naming(table.source):
                table = with_routings(without_total(table), plant[ROUTINGS].apart())
        self.sheets.require_named(JOBS, [table], JOBS.fields.keys() - PLAN_FIELDS)
        matrix, lines = self._matrix, self._line_table
        with naming(table.source):
            check_size(len(table) // (MOST_CHOICES if step_title(table) else 1))
            jobs = JobTable(without_total(table), matrix, getattr(self._rates, "families", ()))
            table = jobs.table
            resources = resources_in(self.given.get("resources"))
            steps = StepColumns(jobs, resources, self._rates.title if self._rates else None)
            jobs.ask_about_unused(self._line_names(), is_timed=self._needs_durations(jobs))
            arguments, earlier = self._arguments(jobs, steps, plan_lines, turns, is_routed)
        unstarted = (
            unstarted_steps(jobs, arguments["operations"]) if is_routed else jobs.unstarted()
        )
        standing_stops = arguments.pop("standing_stops")
        columns = {t: cells for t, cells in jobs.columns.items() if t != jobs.name_title}
        arguments["names"] = Jobs(jobs.names, columns, self.files(source))
        reports = [table.report()]
        reports += [matrix.report] if matrix else []
        reports += [lines.table.report()] if lines else []
        reports += [own.report() for role, own in plant.items() if role is not ROUTINGS]
        return ScheduleData(
            arguments | self._label(source),
            earlier,
            unstarted if arguments["runs"] else (),
            standing_stops,
            source=table.source,
            reports=reports,
            tables={"job": table} | ({"line": lines.table} if lines else {}),
        )

    def plan_rows(self, table: Table) -> PlanRows:
        with naming(table.source):
            return PlanRows(table, self.given.get("unit"), self.given.get("dates"))

    def jobs_in_plan(self, table: Table, has_steps: bool = False) -> list[str]:
        """If the day `has_steps`, a column of them counts even with one row for each job."""
        is_written = is_written_plan(table.columns)
        if has_steps and not is_written:
            STEP_FIELDS["step"].take(table)
        step = written_step(table) if is_written else step_title(table)
        title = NAME.use(table, "job") if is_written else name_title(table)
        if not title:
            raise table.missing("for the names of the jobs")
        return names_in_plan(table, title, step)

    def _turns(self, table: Table) -> dict[str, float]:
        """When each row of a written plan starts, which is the order of each job's steps."""
        starts = self.plan_rows(table.apart()).starts
        origin = next((own for own in starts if own is not None), 0)
        turns = (math.inf if own is None else minutes_from(origin, own) for own in starts)
        return dict(zip(written_names(table), turns, strict=True))

    def _from_benchmark(self, arguments: dict[str, Any], source: Source) -> ScheduleData:
        taken = {"objective", "label", "encoding", "answers", "ask_again"}
        if others := self.options.keys() - taken:
            raise InputError(f"a benchmark file takes no {option(min(others))}", at=source)
        arguments["names"] = Jobs(arguments["names"], sources=self.files(source))
        arguments["objective"] = self.given.get("objective", arguments.get("objective"))
        return ScheduleData(arguments | self._label(source), source=Place.of(source))

    def _label(self, source: Source) -> dict[str, str]:
        return {"label": self.given.get("label", self.label(source))}

    def _line_names(self) -> list[str]:
        if self._line_table:
            return self._line_table.names
        return [line.name for line in named_lines(self.given.get("lines"), ())]

    def _needs_durations(self, jobs: JobTable) -> bool:
        """Whether jobs of no length would make the plan's times, or its lateness, untrue."""
        has_hours = "hours" in self.given or any(getattr(self._line_table, "spells", ()))
        is_timed = has_hours or not jobs.titles.keys().isdisjoint(("due", "release"))
        return is_timed and "duration" not in self.given and not self._rates

    def _arguments(
        self,
        jobs: JobTable,
        steps: StepColumns,
        plan_lines: Sequence[str],
        turns: Any,
        is_routed: bool,
    ) -> tuple[dict[str, Any], EarlierPlan | None]:
        table, titles, given, now = jobs.table, jobs.titles, self.given, self.given.get("now")
        times = self._time_reader(jobs, now)
        arguments: dict[str, Any] = {
            key: times.moments(titles[key]) for key in MOMENTS if key in titles
        }
        if "due" in titles:  # The model must see which are times of day, to ask when work starts.
            colons = with_colons(jobs.cells("due"))
            arguments["due"] = [
                due if time_of_day(colons.get(cell, cell)) is None else colons.get(cell, cell)
                for cell, due in zip(jobs.cells("due"), arguments["due"], strict=True)
            ]
        if steps.is_plain and "duration" in titles and any(jobs.cells("duration")):
            arguments["duration"] = lengths = times.lengths(titles["duration"])
            if None in lengths:
                raise table.bad_cell(lengths.index(None), titles["duration"])
        if "weight" in titles:
            arguments["weight"] = table.numbers(
                titles["weight"], empty=JOB_FIELDS["weight"].default
            ).tolist()
        if "after" in titles:
            arguments["after"] = jobs.after()
        now = times.now(now)
        lines = self._lines(jobs, plan_lines, times)
        arguments["standing_stops"] = [len(listed_stops(line.down)) for line in lines]
        if down := given.get("down"):
            lines = with_down(lines, down, times)
        line_names = [line.name for line in lines]
        choices = jobs.choices_of_line(line_names)
        if not steps.is_plain:
            turns = turns and list(map(turns.get, jobs.names))
            arguments |= steps.arguments(times, line_names, arguments.get("due"), turns)
        if self._rates:
            arguments["rates"] = self._rates.rates(jobs.families or jobs.names, line_names)
        arguments["frozen_until"] = times.now(given.get("frozen_until"))
        if "remaining" in titles:
            arguments["remaining"] = times.lengths(titles["remaining"])
        reports = {key: arguments.pop(key) for key in REPORTS if key in arguments}
        lines = [restricted(one, choices, jobs.names, jobs.families or jobs.names) for one in lines]
        pinned = {
            job: own[0] for job, own in zip(jobs.names, choices, strict=True) if len(own) == 1
        }
        values = {
            key: given[key]
            for key in (*JOB_FIELDS, "objective", "learn_times", "pausable")
            if key in given
        }
        if isinstance(values.get("pinned"), Mapping):
            values["pinned"] = pinned | values["pinned"]
        done = self._done(jobs, line_names, now)
        earlier = done if isinstance(done, EarlierPlan) else None
        states = jobs.progress()
        if is_routed:
            states, reports = progress_by_step(jobs, arguments["operations"], reports, done)
        runs = runs_in_list(jobs, reports, line_names, earlier.lines if earlier else {}, states)
        if "remaining" in reports and "duration" in arguments:
            # Of a job that has not begun today, some may have been made before.
            begun = {run.job for run in runs}
            rests = zip(jobs.names, reports["remaining"], arguments["duration"], strict=True)
            arguments["duration"] = [
                whole if job in begun else rest or whole for job, rest, whole in rests
            ]
        elif "remaining" in reports and not steps.is_plain:
            rests = zip(jobs.names, reports["remaining"], arguments["operations"], strict=True)
            arguments["operations"] = Steps(
                step._replace(operation=replace(step.operation, duration=rest))
                if rest and all(run.job != job for run in runs)
                else step
                for job, rest, step in rests
            )
        if runs and done and not earlier:
            columns = [titles[key] for key in ("status", *REPORTS) if key in titles]
            raise InputError(
                f"both {columns[0]!r} and an option say which jobs have begun",
                remedy=f"leave out the option, or say {option('ignore', *columns)}",
            )
        arguments |= {
            "changeovers": self._changeovers(jobs, lines, times),
            "families": jobs.families,
            "lines": lines,
            "pinned": pinned,
            "runs": runs if earlier else done or runs or None,
            "now": now,
        }
        return arguments | values, earlier

    def _time_reader(self, jobs: JobTable, now: Any) -> TimeReader:
        spells = [spell for own in getattr(self._line_table, "spells", ()) for spell in own]
        if isinstance(hours := self.given.get("hours"), str):
            spells += listed_spells(hours or None)
        return TimeReader(
            jobs.table,
            [jobs.titles[key] for key in MOMENTS if key in jobs.titles],
            [jobs.titles[key] for key in ("duration", "remaining") if key in jobs.titles],
            others=[*(end for spell in spells for end in spell[:2]), str(now or "")],
            other_unit=self._unit_of_changeovers,
            unit=self.given.get("unit"),
            order=self.given.get("dates"),
            length_table=times_by_line(jobs.table)[0] if "duration" in jobs.titles else None,
            has_rates=bool(self._rates),
        )

    def _lines(self, jobs: JobTable, plan_lines: Sequence[str], times: TimeReader) -> list[Line]:
        matrix_names = self._matrix.names if self._matrix else ()
        known = Spellings([*jobs.names, *dict.fromkeys(jobs.families or ()), *matrix_names])
        if self._line_table:
            lines = self._line_table.lines(known, times)
        else:
            cells = [
                cell for cell in dict.fromkeys(jobs.cells("pinned")) if cell.lower() not in ANY
            ]
            names = [name for cell in cells for name in Spellings(()).listed(cell)]
            names += getattr(self._rates, "lines", ())
            lines = named_lines(self.given.get("lines"), [*filter(None, plan_lines), *names])
        if (hours := self.given.get("hours")) is not None:
            hours = (
                hours_of(listed_spells(hours or None), times) if isinstance(hours, str) else hours
            )
            lines = [replace(line, hours=line.hours or hours) for line in lines]
        for key in self.given.keys() & {"start", "prefix"} if len(lines) > 1 else ():
            raise InputError(
                f"{option(key)} is for one line. With several, give each one's state in the table "
                f"of {option('lines')}, and the jobs that have begun as {option('done')}"
            )
        if (start := self.given.get("start")) is not None:
            lines = [replace(lines[0], first=known.spelt(str(start)))]
        return self._with_upkeep(lines, times)

    def _with_upkeep(self, lines: list[Line], times: TimeReader) -> list[Line]:
        """The lines with their cleaning, and with the stops in the table of downtime."""
        for key in CLEANING_FIELDS.keys() & self.given:
            lines = [replace(line, **{key: times.moment(self.given[key])}) for line in lines]
        if own := self._line_table:
            lines = with_cleaning(lines, own.table, own.name_title, times)
        if (table := self._plant.get(CLEANINGS)) is not None:
            table.used.clear()
            lines = with_cleaning(lines, table, cleaning_table(table), times)
        if (table := self._plant.get(DOWNTIME)) is not None:
            table.used.clear()
            lines = with_downtime(lines, table, times)
        return lines

    def _changeovers(self, jobs: JobTable, lines: list[Line], times: TimeReader) -> Any:
        if (matrix := self._matrix) is None:
            return None
        by_job = set(jobs.names) <= matrix.rows.keys()
        wanted = jobs.names if by_job or not jobs.families else jobs.families
        if rows := [row for row, name in enumerate(wanted) if name not in matrix.rows]:
            cause = unknown_names([wanted[row] for row in rows], matrix.grid.source, matrix.rows)
            remedy = "" if jobs.families else f"name any column of families with {option('family')}"
            title = jobs.table.title_of("name" if wanted is jobs.names else "family")
            raise jobs.table.error(rows[0], cause, remedy, title)
        states = [one.first for one in lines if isinstance(one.first, str)]
        needed = matrix.among([n for n in dict.fromkeys(wanted + states) if n in matrix.rows])
        if len(negative := matrix.costs[matrix.costs < 0]):
            mark = float(negative[0])
            raise InputError(
                f"it has a changeover of {mark:g}",
                remedy="if that means 'never', say "
                f"{option('forbidden', int(mark) if mark.is_integer() else mark)}",
                at=matrix.grid.source,
            )
        scale = unit_of(self._matrix_unit, UNITS) or times.unit
        bare = needed if matrix.in_minutes is None else matrix.costs[~matrix.in_minutes]
        has_other_unit = times.units - {1} or matrix.in_minutes is not None
        is_doubtful = could_be_hours(bare) or (1 / 60 in times.units and np.nansum(bare))
        if not scale and has_other_unit and is_doubtful:
            raise InputError(
                "the changeovers have no unit",
                remedy=f"put (min) or (h) in its first cell, or say {option('unit', 'min')} or "
                f"{option('unit', 'h')}",
                at=matrix.grid.source,
            )
        # A change that the file lacks is one that this day does not need.
        costs = np.where(np.isnan(matrix.costs), np.inf, matrix.scaled(scale or 1))
        return changeovers.Matrix(costs, matrix.names)

    def _done(self, jobs: JobTable, lines: list[str], now: Any) -> list[Run] | EarlierPlan:
        if (prefix := self.given.get("prefix")) is not None:
            return listed_runs({lines[0]: prefix}, None)
        if not _is_table(done := self.given.get("done")) or isinstance(done, Mapping):
            return listed_runs(done, None)
        table = without_left_out(whole := read_table(done, TITLES, self.sheets.dialect()))
        table = replace(table, answers=self.sheets.stated(JOBS))
        plan, names = self.plan_rows(table), self.jobs_in_plan(table, bool(jobs.step_title))
        if not is_written_plan(table.columns):
            return runs_in_table(table, plan, names, jobs, lines, now)
        earlier = earlier_plan(table, plan, names, jobs, lines, now)
        earlier = earlier._replace(repeated=repeated_reports(whole, jobs))
        earlier = earlier._replace(line_stops=written_stops(whole, plan, lines))
        return with_interruptions(earlier, whole, plan, jobs)

    @cached_property
    def _matrix(self) -> Matrix | None:
        if (source := self.options.get("matrix")) is None:
            return None
        grid = self.sheets.grid(CHANGEOVERS, source, titles_of(ENDS))
        return read_matrix(
            grid, self.options, Judge([*JOB_HINTS, *JOB_FIELDS.values()]), MATRIX_FORM
        )

    @property
    def _unit_of_changeovers(self) -> float | None:
        if self._matrix is None:
            return None
        return unit_of(self._matrix_unit, UNITS) or (None if self._matrix.in_minutes is None else 1)

    @cached_property
    def _matrix_unit(self) -> str:
        """A cell at the top that names one: the corner, a heading, or the title of the times."""
        assert self._matrix
        top = self._matrix.lines[0]
        cells = [cell for line, row in self._matrix.grid.head if line < top for cell in row]
        return next((c for c in cells if c not in self._matrix.rows and unit_of(c, UNITS)), "")

    @cached_property
    def _plant(self) -> dict[Role, Table]:
        """The standing tables that are given."""
        tables = {}
        for role in (role for role in PLANT if role.key in self.given):
            titles = titles_of(role.fields.values())
            tables[role] = self.sheets.read(role, self.given[role.key], titles)
            self.sheets.require_named(role, [tables[role]], role.fields)
        return tables

    @cached_property
    def _rates(self) -> RateTable | None:
        return RateTable(self._plant[RATES]) if RATES in self._plant else None

    @cached_property
    def _line_table(self) -> LineTable | None:
        if not _is_table(source := self.given.get("lines")):
            return None
        table = self.sheets.read(LINES, source, titles_of(LINE_FIELDS.values()))
        self.sheets.require_named(LINES, [table], LINE_FIELDS)
        with naming(table.source):
            return LineTable(table, self._matrix.names if self._matrix else ())


def _is_table(given: object) -> bool:
    return is_path(given) or isinstance(given, Mapping) or hasattr(given, "columns")
