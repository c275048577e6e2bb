"""A schedule as a table, with a row for each job, line after line."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from wellworn.core.display import figure
from wellworn.core.named import Name
from wellworn.core.times import writing
from wellworn.core.times.differences import in_cells
from wellworn.plans.reports.report import is_blank
from wellworn.plans.table import LATE_BY, LEARNED, ROLE, PlanTable
from wellworn.plans.violation import broken_rules
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.model.clock import Clock
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.shop import Run, Shop
from wellworn.scheduling.model.timed_plans import not_before
from wellworn.scheduling.timing import NO_LINE

PLAN_TITLES = ("line", "position", "job", "changeover", "start", "end")
"""The columns that a written plan begins with."""
STANDS, TIME_LEFT, AS_OF = "progress", "still to run", "as of"
CHANGING, INTERRUPTED = "changing over since", "interrupted"
STOPS, OPERATION, CLEANING = "line stops", "operation", "of that cleaning"
LINE_STATE, KEPT_BACK = "line state", "kept back until"
PROGRESS_TITLES = (STANDS, TIME_LEFT, INTERRUPTED, CHANGING, AS_OF)
"""The columns by which a plan that is written during the day keeps what has happened."""


def plan_table(shop: Shop, timetable: Timetable, left_out: Mapping[Name, str]) -> PlanTable:
    """The plan's table. `changeover` is the time that the change to a job takes."""
    rows = np.concatenate(timetable.plan)
    ours = (
        shop.lines.named(timetable.line[rows]),
        [position for own in timetable.plan for position in range(1, len(own) + 1)],
        shop.jobs.named(rows),
        timetable.changeover[rows].tolist(),
        moments(shop.clock, timetable.start[rows].tolist()),
        moments(shop.clock, timetable.end[rows].tolist()),
    )
    table: dict[str, list[Any]] = dict(zip(PLAN_TITLES, ours, strict=True))
    labels: dict[str, Any] = {}
    if shop.routings:
        labels = {"job": shop.routings.job, OPERATION: shop.routings.operation}
        table = dict.fromkeys((*PLAN_TITLES[:3], OPERATION), ours[0]) | table
        table |= {title: [own[row] for row in rows] for title, own in labels.items()}
    if shop.lines.cleaning is not None:
        table[CLEANING] = timetable.cleaning[rows].tolist()
    if shop.has_due_dates:
        table[LATE_BY] = [float(f"{late:.12g}") for late in timetable.tardiness[rows].tolist()]
    if times := not_before(timetable.plan):
        held = {job: _no_later(shop.clock, time) for job, time in times.items()}
        table[KEPT_BACK] = list(map(held.get, rows.tolist()))
    if any(learned := _learned(shop, timetable)):
        table[LEARNED] = [learned[job] for job in rows.tolist()]
    if shop.runs:
        table[ROLE] = ["locked" * (job in shop.run_of) for job in rows.tolist()]
    progress = {}
    if (shop.runs or shop.lines.last_made) and shop.now:
        cells = [_progress(shop, timetable, job) for job in range(len(shop))]
        columns = {title: [own.get(title) for own in cells] for title in PROGRESS_TITLES}
        progress = {title: own for title, own in columns.items() if not is_blank(own)}
        table |= {title: [own[job] for job in rows.tolist()] for title, own in progress.items()}
    for title, remarks in (STOPS, _stops(shop)), (LINE_STATE, _states(shop)):
        if any(by_line := _line_cells(remarks, timetable)):
            table[title] = [by_line[line] for line in timetable.line[rows].tolist()]
            progress[title] = [None if len(rows) else by_line[0]] * len(shop)
    own = _own_columns(shop)
    broken = broken_rules(timetable.violations)
    return PlanTable(
        table,
        "job",
        rows.tolist(),
        shop.jobs,
        own,
        left_out,
        labels | progress,
        broken,
        table["line"],
    )


def _learned(shop: Shop, timetable: Timetable) -> list[str]:
    if not shop.learned:
        return []
    from wellworn.scheduling.learning import differences

    return in_cells(differences(shop, timetable.plan), len(shop))


def _line_cells(remarks: Iterable[tuple[int, str]], timetable: Timetable) -> list[str]:
    """Each line's remarks as one cell. The first line with jobs also speaks for those with none."""
    first = next((line for line, rows in enumerate(timetable.plan) if len(rows)), 0)
    cells: list[list[str]] = [[] for _ in timetable.plan]
    for line, remark in remarks:
        cells[line if len(timetable.plan[line]) else first].append(remark)
    return ["; ".join(dict.fromkeys(own)) for own in cells]


def _stops(shop: Shop) -> Iterator[tuple[int, str]]:
    """Those that no standing table has, each with its line."""
    lines, text = shop.lines, shop.clock.text
    for line, name in enumerate(lines.names):
        standing = lines.standing[line] if lines.standing else 0
        for since, until in lines.down[line][standing:].tolist():
            end = f"until {text(until)}" if until < math.inf else "for good"
            yield line, f"{name} from {text(since)} {end}"


def _states(shop: Shop) -> Iterator[tuple[int, str]]:
    """What the finished jobs that the plan no longer has left on each line."""
    lines, is_minutes = shop.lines, shop.clock.is_minutes
    for name, setup in lines.last_made.items():
        line, state = lines.row(name), f"{name} after {setup}"
        if lines.cleaning is not None and lines.cleaning[line, 0] < math.inf:
            since = float(lines.cleaning[line, 2])
            state += f", {minutes_cell(since) if is_minutes else f'{since:.12g}'} since cleaning"
        yield line, state


def _progress(shop: Shop, timetable: Timetable, job: int) -> dict[str, Any]:
    """A job's cells under `PROGRESS_TITLES`."""
    clock, run, end = shop.clock, shop.run_of.get(job), float(timetable.end[job])
    stops = [_part_text(shop, part) for part in shop.parts if part.job == shop.jobs.names[job]]
    pauses = () if shop.may_pause[job] else timetable.pauses.get(job, ())
    stops += [" to ".join(map(clock.text, pause)) for pause in pauses]
    cells: dict[str, Any] = {INTERRUPTED: "; ".join(stops)}
    if run or stops or not shop.runs:
        cells[AS_OF] = moment(clock, shop.now)
    if not run or timetable.line[job] == NO_LINE:
        return cells
    if run.state == "changeover":
        return cells | {STANDS: "changing over", CHANGING: _to_the_second(clock, run.changeover)}
    if run.state == "running":
        left = Hours(shop.lines.spells[timetable.line[job]]).worked(shop.now, end)
        return cells | {STANDS: "running", TIME_LEFT: float(f"{left:.12g}")}
    return cells | {STANDS: "done" if end <= shop.now else "begun"}


def _part_text(shop: Shop, part: Run) -> str:
    text, stop = shop.clock.text, shop.lines.stopped_for_good(shop.lines.row(part.line))
    return (
        f"made on {part.line}"
        + ("" if part.started is None else f" from {text(part.started)}")
        + f" until {text(part.ended)}, with {part.remaining:.12g} left"
        + ("" if stop is None else f"; {part.line} stopped for good at {text(stop)}")
    )


def _to_the_second(clock: Clock, time: float) -> str | float:
    """As `moment`, for a time whose rounding to the minute would move the jobs after it."""
    whole, seconds = divmod(round(60 * time), 60)
    if not clock.is_minutes or not seconds:
        return moment(clock, time)
    return re.sub(r"\d+:\d\d", rf"\g<0>:{seconds:02}", clock.text(whole), count=1)


def _no_later(clock: Clock, time: float) -> str | float:
    """A start that is rounded up could break a most wait."""
    return _to_the_second(clock, math.floor(60 * time + 1e-6) / 60 if clock.is_minutes else time)


def _own_columns(shop: Shop) -> dict[str, Any]:
    """The user's columns or, for jobs that came from no table, what a reader wants to know."""
    if shop.jobs.columns:
        return dict(shop.jobs.columns)
    columns: dict[str, Any] = {}
    if shop.families:
        columns["family"] = shop.families.named(shop.family)
    if shop.duration.any() and shop.lines.times is None:
        columns["duration"] = shop.duration.tolist()
    if shop.has_due_dates:
        due = shop.due.tolist()
        columns["due"] = [moment(shop.clock, time) if time < math.inf else None for time in due]
    return columns


def row_noun(shop: Shop) -> str:
    return "operation" if shop.routings else "job"


def moment(clock: Clock, time: float) -> str | float:
    """A time in the form that the user's have: with a date, as on a clock, or as a number."""
    return clock.text(time) if clock.is_minutes else time


def moments(clock: Clock, times: list[float]) -> list[Any]:
    return clock.texts(times) if clock.origin else [moment(clock, time) for time in times]


def moment_text(clock: Clock, time: float) -> str:
    return own if isinstance(own := moment(clock, time), str) else figure(own)


def minutes_cell(length: float) -> str:
    """For a table that is read again. Three decimals could pass for thousands."""
    return f"{length:.4f}".removesuffix("00").removesuffix(".00") + " min"


def length_text(clock: Clock, length: float) -> str:
    return writing.length_text(length) if clock.is_minutes else figure(length)
