"""Reading schedules: a list of jobs with the files that all days share, or a benchmark's file."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from wellworn.core.errors import InputError, Place, naming, option
from wellworn.scheduling.fields import JOBS, NAME, PLAN_FIELDS, REPORTS, SCHEDULE, STEP_FIELDS
from wellworn.scheduling.formats.benchmarks import benchmark_arguments
from wellworn.scheduling.formats.day import DayReader, ScheduleData
from wellworn.scheduling.formats.header import TITLES, header_of
from wellworn.scheduling.formats.job_columns import JobTable, name_title, names_in_plan
from wellworn.scheduling.formats.plan_order import (
    Listing,
    PlanRows,
    is_written_plan,
    jobs_of_written_plan,
    without_left_out,
    written_names,
    written_step,
)
from wellworn.scheduling.formats.plant import Plant, is_table
from wellworn.scheduling.formats.routings import RoutedOrders
from wellworn.scheduling.formats.steps import step_title
from wellworn.scheduling.model.arguments import check_size
from wellworn.scheduling.model.shop import Jobs
from wellworn.tables.grid import Source, is_text_file
from wellworn.tables.names import without_total
from wellworn.tables.reader import Reader
from wellworn.tables.table import Table, read_table
from wellworn.tables.text import read_text

MOST_CHOICES = 20
"""A list of steps may have so many times the rows, as each line of a step may have its own."""


class ScheduleReader(Reader[ScheduleData]):
    form = SCHEDULE

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        fields = self.form.options
        self.given = {k: own for k, own in self.options.items() if not fields[k].is_title(own)}
        """The options that name no column."""
        for key in self.given.keys() & {"name", "family", "status", *REPORTS}:
            raise InputError(f"{option(key)} takes the title of a column, not {self.given[key]!r}")
        self._plant = Plant(self.sheets, self.options)

    def with_defaults(self, **defaults: Any) -> Self:
        """A reader that has these options too, unless they were given. It shares the files."""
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
        plant, own, routed = self._plant, None, None
        if is_written_plan(table.columns):
            rows = [row for row, line in enumerate(table.columns["line"]) if line]
            planned = table.take(rows).apart()
            own = Listing(table, planned, self.plan_rows(planned), written_names(planned))
            table = jobs_of_written_plan(table)
        table, done = without_total(table), self._done()
        with naming(table.source):
            if plant.routings and not step_title(table):
                routed = RoutedOrders(table, plant.routings)
            elif done and is_written_plan(done.columns) and written_step(done):
                STEP_FIELDS["step"].take(table)  # Each order may have only one step left.
            table = routed.table if routed else table
            self.sheets.require_named(JOBS, [table], JOBS.fields.keys() - PLAN_FIELDS)
            check_size(len(table) // (MOST_CHOICES if step_title(table) else 1))
            routings = plant.routings.table if plant.routings and routed else None
            jobs = JobTable(table, plant.matrix, getattr(plant.rates, "families", ()), routings)
            listing = None if done is None else self._listing(done, bool(jobs.step_title))
            data = DayReader(jobs, plant, self.given, own, listing).read(plan_lines)
        columns = {t: cells for t, cells in jobs.columns.items() if t != jobs.name_title}
        names = Jobs(jobs.names, columns, self.files(source))
        return replace(
            data,
            arguments=data.arguments | {"names": names} | self._label(source),
            reports=[*(routed.reports() if routed else [jobs.table.report()]), *plant.reports()],
            tables={"job": jobs.table} | ({"line": t.table} if (t := plant.line_table) else {}),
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

    def _done(self) -> Table | None:
        if not is_table(done := self.given.get("done")) or isinstance(done, Mapping):
            return None
        return read_table(done, TITLES, self.sheets.dialect())

    def _listing(self, whole: Table, has_steps: bool) -> Listing:
        table = replace(without_left_out(whole), answers=self.sheets.stated(JOBS))
        return Listing(whole, table, self.plan_rows(table), self.jobs_in_plan(table, has_steps))

    def _from_benchmark(self, arguments: dict[str, Any], source: Source) -> ScheduleData:
        taken = {"objective", "label", "encoding", "answers", "ask_again"}
        if others := self.options.keys() - taken:
            raise InputError(f"a benchmark file takes no {option(min(others))}", at=source)
        arguments["names"] = Jobs(arguments["names"], sources=self.files(source))
        arguments["objective"] = self.given.get("objective", arguments.get("objective"))
        return ScheduleData(arguments | self._label(source), source=Place.of(source))

    def _label(self, source: Source) -> dict[str, str]:
        return {"label": self.given.get("label", self.label(source))}
