"""Reading schedules back: those that wellworn wrote, edited or not, and tables of past days."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from wellworn.core.errors import InputError, option
from wellworn.core.times.moments import is_dated
from wellworn.learning.stamps import Report
from wellworn.plans.line_order import LineOrder, with_starts
from wellworn.scheduling.fields import JOB_FIELDS, PLAN_FIELDS, REPORTS
from wellworn.scheduling.formats.day import ScheduleData
from wellworn.scheduling.formats.plan_order import PlanRows, is_written_plan, without_left_out
from wellworn.scheduling.formats.reader import ScheduleReader
from wellworn.scheduling.model.shop import Run, Shop
from wellworn.scheduling.stamping import reports_of
from wellworn.tables.cells import sample
from wellworn.tables.grid import Source
from wellworn.tables.table import Table
from wellworn.tables.text import read_text, suffix_of
from wellworn.tables.times import order_of_dates, rows_by_day
from wellworn.tables.titles import mentions

PLANNED = "plan* schedul* expected target soll*"


def read_plans(
    source: Source, reader: ScheduleReader, *, dated: bool = True
) -> Iterator[tuple[ScheduleData, dict[str, list[str]]]]:
    """Each plan in a table with its problem, the oldest first. Dates part it if `dated`."""
    for data, lanes, _ in _plans(source, reader, dated):
        yield data, lanes


def read_times(
    source: Source, reader: ScheduleReader, build: Callable[[ScheduleData], Shop]
) -> list[Report]:
    """The stamps in a table of past runs. Those of a plan, ours or another, teach nothing."""
    table, reports = open_plan(source, reader), list[Report]()
    titles = [title for key in ("start", "end") for title in PLAN_FIELDS[key].candidates(table)]
    if is_written_plan(table.columns) or all(mentions(title, PLANNED) for title in titles):
        return []
    for data, lanes, plan in _plans(source, reader, dated=True):
        shop, times = build(data), [*zip(plan.starts, plan.ends, strict=True)]
        rows = {job: row for row, job in enumerate(data.arguments["names"].names)}
        runs = (
            Run(job, line, started=times[rows[job]][0], ended=times[rows[job]][1])
            for line, jobs in lanes.items()
            for job in jobs
        )
        reports += reports_of(shop, runs, data.arguments["label"])
    return reports


def _plans(
    source: Source, reader: ScheduleReader, dated: bool
) -> Iterator[tuple[ScheduleData, dict[str, list[str]], PlanRows]]:
    table = open_plan(source, reader)
    reader, days = _by_day(table, reader, dated)
    plans = {label: reader.plan_rows(day) for label, day in days.items()}
    lines = [*{line: None for plan in plans.values() for line in plan.lines}]
    for label, day in days.items():
        if not is_written_plan(day.columns):  # That its jobs are done by now is no rule.
            day.ignored.update(*(JOB_FIELDS[key].candidates(day) for key in ("status", *REPORTS)))
        data = _problem(day, label, source, reader, lines, _first_start(day, plans[label]))
        line_names = [line.name for line in data.arguments["lines"]]
        yield data, _solution(plans[label], data.arguments["names"].names, line_names), plans[label]


def read_days(source: Source, reader: ScheduleReader) -> Iterator[ScheduleData]:
    """The problem of each day. Lines are those that ran only in a table with starts or an order."""
    if isinstance(table := reader.open(source), ScheduleData):
        yield table
    elif any(PLAN_FIELDS[key].candidates(table) for key in ("position", "start")):
        yield from (data for data, _ in read_plans(source, reader))
    else:
        reader, days = _by_day(table, reader, dated=True)
        yield from (_problem(day, label, source, reader) for label, day in days.items())


def read_plan(source: Source, shop: Shop, reader: ScheduleReader) -> Any:
    """A known problem's solution, in a table or in our JSON."""
    if suffix_of(source) == ".json":
        try:
            fields = json.loads(read_text(source))
            solution, times = list(fields["solution"]), fields.get("not_before")
            return [LineOrder(own, times) for own in solution] if times else solution
        except (ValueError, LookupError, TypeError):
            raise InputError("this is not the JSON output for one plan", at=source) from None
    table = open_plan(source, reader)
    plan = reader.plan_rows(table)
    return _solution(plan, reader.jobs_in_plan(table), shop.lines.names)


def open_plan(source: Source, reader: ScheduleReader) -> Table:
    if isinstance(table := reader.open(source), ScheduleData):
        raise InputError(
            "this is a problem with no plan", remedy=f"give it as {option('problem')}", at=source
        )
    return without_left_out(table)


def _solution(plan: PlanRows, jobs: Sequence[str], lines: Sequence[str]) -> dict[str, list[str]]:
    routes = {line: [jobs[row] for row in rows] for line, rows in plan.by_line(lines).items()}
    return with_starts(routes, plan.kept_back(jobs))


def _by_day(
    table: Table, reader: ScheduleReader, dated: bool
) -> tuple[ScheduleReader, dict[str, Table]]:
    """The days with their labels, and a reader that knows from them all how dates are written."""
    if is_written_plan(table.columns) or not (dated or table.named("date")):
        return reader, {"": table}
    title = PLAN_FIELDS["date"].take(table)
    if not title:
        return reader, {"": table}
    timed = [*_titles_of_deadlines(table), *PLAN_FIELDS["start"].candidates(table)]
    order = order_of_dates(table, [title, *timed])
    reader, days = reader.with_defaults(dates=order), rows_by_day(table, title, order)
    return reader, {label: table.take(rows).apart() for label, rows in days.items()}


def _first_start(day: Table, plan: PlanRows) -> str | float:
    title = next((title for title, role in day.used.items() if role == "start"), None)
    if not title or is_written_plan(day.columns) or len({*map(type, plan.starts)}) > 1:
        return ""
    if None in plan.starts:
        return ""
    first = min(plan.starts)
    return first if isinstance(first, float) else day.columns[title][plan.starts.index(first)]


def _problem(
    day: Table,
    label: str,
    source: Source,
    reader: ScheduleReader,
    lines: Sequence[str] = (),
    start: str | float = "",
) -> ScheduleData:
    """A past day, which starts with its first job, and on its date if due dates have one."""
    now = reader.given.get("now", start)
    timed = _titles_of_deadlines(day)
    if is_dated(label) and not is_dated(now) and any(_has_dates(day, title) for title in timed):
        now = f"{label} {now}".strip()
    reader = reader.with_defaults(label=label or None)
    reader.given["now"] = now or None
    data = reader.from_table(day, source, lines)
    return replace(data, source=data.source._replace(part=label)) if label else data


def _titles_of_deadlines(table: Table) -> list[str]:
    """The titles of due dates and of releases."""
    keys = "due", "release"
    return [t for key in keys for t in table.named(key) or JOB_FIELDS[key].candidates(table)]


def _has_dates(table: Table, title: str) -> bool:
    return any(map(is_dated, sample(table.columns[title])))
