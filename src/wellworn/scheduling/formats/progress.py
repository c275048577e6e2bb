"""What has happened, as a list of jobs or an earlier plan tells it."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, NamedTuple

from wellworn.core.errors import InputError, option
from wellworn.core.named import Name
from wellworn.core.names import nearest
from wellworn.core.times.arguments import Times
from wellworn.core.times.clock import UNITS
from wellworn.plans.line_order import with_starts
from wellworn.scheduling.fields import JOB_FIELDS
from wellworn.scheduling.formats.job_columns import JobTable, run_state
from wellworn.scheduling.formats.line_columns import line_in_row
from wellworn.scheduling.formats.plan_order import (
    OWN_TITLES,
    Listing,
    PlanRows,
    minutes_from,
    written_lengths,
    written_names,
)
from wellworn.scheduling.formats.plan_table import (
    AS_OF,
    CHANGING,
    INTERRUPTED,
    STANDS,
    STOPS,
    TIME_LEFT,
)
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.runs import estimating, read_runs, with_runs
from wellworn.scheduling.model.shop import Run, RunState, Shop
from wellworn.scheduling.model.times import Calendar
from wellworn.scheduling.progress import as_planned, with_report
from wellworn.tables.names import Spellings
from wellworn.tables.states import State, state_of
from wellworn.tables.table import Table
from wellworn.tables.times import Lengths

_PART = re.compile(r"(?:^|; )made on (.+?)(?: from ([^;]+?))? until ([^;]+?), with (\S+) left")
_PAUSE = re.compile(r"(?:^|; )(\d[^;a-z]*) to (\d[^;a-z]*)(?=;|$)")
_STOP = re.compile(r"(?:^|;) *(\S.*?) from (\d[^;]*?) (?:until (\d[^;]*?)|for good) *(?=;|$)")
_LAST_STOP = re.compile(r" left; (.+?) stopped for good at ([^;]+)")


class EarlierPlan(NamedTuple):
    """A written plan. Its times are as they were read."""

    order: dict[str, list[Name]]
    starts: dict[Name, Any]
    runs: list[Run]
    """What had happened when it was written."""
    since: Any
    """When it took effect."""
    stops: Sequence[tuple[str, Any, Any]] = ()
    """The line, start and end of each stop that interrupted a job."""
    repeated: Collection[Name] = ()
    """The jobs whose remaining time is still the one that the plan was made with."""
    line_stops: Sequence[tuple[str, Any, Any]] = ()
    """The line, start and end of each stop that the plan was made with."""

    @property
    def lines(self) -> dict[Name, str]:
        return {job: line for line, jobs in self.order.items() for job in jobs}


def runs_in_list(
    jobs: JobTable,
    reports: Mapping[str, Sequence[Any]],
    lines: Sequence[str],
    planned: Mapping[Name, str],
    states: Sequence[RunState | None],
) -> list[Run]:
    """A run for each job that has begun. One whose row names no line is on its `planned` one."""
    runs, choices = [], jobs.choices_of_line(lines)
    for row, (name, state) in enumerate(zip(jobs.names, states, strict=True)):
        report = {key: cells[row] for key, cells in reports.items()}
        if state is None and report.get("started") is None and report.get("ended") is None:
            continue
        line = choices[row][0] if len(choices[row]) == 1 else planned.get(name, "")
        line = line_in_row(jobs.table, row, line, lines)
        runs.append(Run(name, line, state=state or "", **report))
    return runs


def runs_in_plan(plan: Listing, jobs: JobTable, lines: Sequence[str]) -> list[Run]:
    """The reports in columns that were added to a written plan, such as an actual end."""
    table, known, cells = plan.table, Spellings(jobs.names), {}
    for key in ("started", "ended"):
        added = (own for own in JOB_FIELDS[key].candidates(table) if own not in OWN_TITLES)
        if title := next((own for own in added if own not in jobs.columns), None):
            cells[key] = plan.rows.moments(title)
    return [
        Run(known.spelt(plan.names[row]), line, **times)
        for line, rows in plan.rows.by_line(lines).items()
        for row in rows
        if known.find(plan.names[row])
        and (times := {key: own[row] for key, own in cells.items() if own[row] is not None})
    ]


def runs_in_table(done: Listing, jobs: JobTable, lines: Sequence[str], now: Any) -> list[Run]:
    """A run for each row of a table of what has begun. An end counts once it has passed.

    A row whose status says that it is open or cancelled has not begun.
    """
    _, table, plan, names = done
    title = JOB_FIELDS["status"].take(table) or ""
    cells = table.columns.get(title, [""] * len(table))
    states = [state_of(cell) if cell else None for cell in cells]
    begun = {row for row, state in enumerate(states) if state not in (State.OPEN, State.WITHDRAWN)}
    names, remaining = _listed(table, names, jobs, sorted(begun)), plan.remaining
    ends = [end if _is_past(end, now) else None for end in plan.ends]
    return [
        Run(
            names[row],
            line,
            started=plan.starts[row],
            ended=ends[row],
            remaining=remaining[row],
            state=run_state(states[row], cells[row], title) or "",
        )
        for line, rows in plan.by_line(lines).items()
        for row in rows
        if row in begun
    ]


def earlier_plan(done: Listing, jobs: JobTable, lines: Sequence[str], now: Any) -> EarlierPlan:
    """Its jobs that have not begun may since have been cancelled."""
    (whole, table, plan, names), waits = done, done.waits(now)
    names = _listed(table, names, jobs, [row for row, wait in waits.items() if wait < 0])
    known, by_line = {*jobs.names}, plan.by_line(lines)
    rows = [(row, line) for line, own in by_line.items() for row in own if names[row] in known]
    as_of, changeovers = done.as_of, done.changeovers
    lead = min([0, *(wait - changeovers[row] for row, wait in waits.items())])
    order = {line: [names[r] for r in own if names[r] in known] for line, own in by_line.items()}
    earlier = EarlierPlan(
        with_starts(order, plan.kept_back(names)),
        {names[row]: plan.starts[row] for row, _ in rows if row in waits},
        [*map(estimating, _recorded(table, plan, names, rows, as_of))] if as_of is not None else [],
        _shifted(now, lead) if as_of is None else as_of,
        repeated=_repeated_reports(whole, jobs),
        line_stops=_written_stops(whole, plan, lines),
    )
    return _with_interruptions(earlier, whole, plan, jobs)


def _written_stops(
    whole: Table, plan: PlanRows, lines: Sequence[str]
) -> list[tuple[str, Any, Any]]:
    """The stops in a plan's column of them, for the lines that there still are."""
    stops, cells = [], whole.columns.get(STOPS, ())
    for cell in filter(None, dict.fromkeys(cells)):
        if _STOP.sub("", cell).strip("; "):
            remedy = "write it as 'L1 from 7:00 until 12:00', or 'L1 from 7:00 for good'"
            raise whole.bad_cell(cells.index(cell), STOPS, remedy=remedy)
        for line, since, until in _STOP.findall(cell):
            if line in lines:
                stops.append((line, plan.moment(since), plan.moment(until or None)))
    return stops


def stops_to_repeat(shop: Shop, earlier: EarlierPlan) -> dict[str, list[Any]]:
    """The stops that the plan was made with, by line, but for those that today's take over."""
    calendar = Calendar(shop.clock, Times(), is_own=True)
    down: dict[str, list[Any]] = {}
    for line, *times in dict.fromkeys(earlier.line_stops):
        since, until = (calendar.moment(time, "a stop in the plan") for time in times)
        starts = shop.lines.down[shop.lines.row(line)][:, 0]
        if not (abs(starts - (since or 0)) <= shop.clock.rounding).any():
            down.setdefault(line, []).append((since, until))
    return down


def stops_so_far(shop: Shop, earlier: EarlierPlan) -> dict[str, list[Any]]:
    """The plan's stops by line. Where the shop has one at that time itself, its own end wins."""
    calendar = Calendar(shop.clock, Times(), is_own=True)
    down: dict[str, list[Any]] = {}
    for line, *times in earlier.stops:
        since, until = (calendar.moment(time, "a stop in the plan") for time in times)
        opens, closes = shop.lines.spells[shop.lines.row(line)].T
        if ((opens <= since) & (since < closes)).any():
            down.setdefault(line, []).append((since, until))
    return down


def written_starts(shop: Shop, earlier: EarlierPlan) -> dict[int, float]:
    calendar = Calendar(shop.clock, Times(), is_own=True)
    times = calendar.moments(earlier.starts.values(), "the plan").tolist()
    return dict(zip(shop.jobs.rows(earlier.starts).tolist(), times, strict=True))


def runs_so_far(
    shop: Shop, earlier: EarlierPlan, reports: Sequence[Run], unstarted: Collection[str]
) -> list[Run]:
    """The facts at the shop's now: the reports, and whatever else the plan says has happened.

    `unstarted` are the jobs that are reported not to have begun.
    """
    calendar, until = Calendar(shop.clock, Times(), is_own=True), shop.now
    times = calendar.moments([earlier.since, *earlier.starts.values()], "the plan").tolist()
    since, starts = max(times[0], 0), dict(zip(earlier.starts, times[1:], strict=True))
    if since > until + shop.clock.rounding:
        raise InputError(f"the plan was made at {shop.clock.text(since)}, after {option('now')}")
    starts |= {job: max(until, starts.get(job, 0)) for job in unstarted}
    facts = recorded = read_runs(shop, earlier.runs, calendar)
    for report in read_runs(shop, reports, calendar):
        if news := _news(shop, replace(report, at=until), facts, report.job in earlier.repeated):
            facts = with_report(facts, news)
    facts = _with_presumed(shop, facts, recorded, earlier.order, starts, until)
    known = replace(with_runs(shop, facts, until, calendar), now=min(since, until))
    plan = [shop.jobs.rows(earlier.order.get(line, ())) for line in shop.lines.names]
    written = {shop.jobs.row(job): start for job, start in starts.items()}
    return as_planned(known, plan, until, written)


def _news(shop: Shop, report: Run, facts: Sequence[Run], is_repeated: bool) -> Run | None:
    """A row of the list of jobs, less what the plan's facts have already taken from it."""
    known = [run for run in facts if run.job == report.job and run.state not in ("", "changeover")]
    if not known or report.ended is not None or report.state == "done":
        return report
    if is_repeated:
        last, remaining = known[-1], None
        if report.state == last.state == "running":
            hours = Hours(shop.lines.spells[shop.lines.row(last.line)])
            remaining = max(last.remaining - hours.worked(last.at, shop.now), 0)
        report = replace(report, remaining=remaining)
    is_of_part = any(run.state == "interrupted" and run.started == report.started for run in known)
    return None if is_of_part and (is_repeated or report.remaining is None) else report


def _with_presumed(
    shop: Shop,
    facts: list[Run],
    recorded: list[Run],
    order: Mapping[str, list[Name]],
    starts: Mapping[Name, float],
    until: float,
) -> list[Run]:
    """The facts, and a run for each job that the plan has before one that is known to have begun.

    Such a job came earlier on the same line, or the other one waited for it. The `recorded` facts
    are the plan's own, so its starts allow for them.
    """
    runs = {run.job: run for run in facts if run.state not in ("interrupted", "changeover")}
    limits = {job: until if run.started is None else run.started for job, run in runs.items()}
    lines = {job: line for line, jobs in order.items() for job in jobs}
    unseen = list(runs)
    while unseen:
        queue = order.get(runs[job := unseen.pop()].line, [])
        before = queue[: queue.index(job)] if job in queue else queue
        before = before + [shop.jobs.names[n] for n in shop.predecessors[shop.jobs.row(job)]]
        for other in before:
            if other not in runs and starts.get(other, math.inf) < limits[job]:
                runs[other], limits[other] = Run(other, lines[other]), limits[job]
                unseen.append(other)
    ordered, own_runs = [], {run.job: run for run in recorded}
    for line in shop.lines.names:
        on_line = [run for run in runs.values() if run.line == line]
        on_line.sort(key=lambda run: starts.get(run.job, until))
        is_on_time = True
        for run in on_line:
            own, start = own_runs.get(run.job, Run(run.job, line)), starts.get(run.job, until)
            is_planned = is_on_time and lines.get(run.job) == line and run.started is None
            if is_planned and start < (until if run.ended is None else run.ended):
                ordered.append(estimating(replace(run, started=start), run))
            elif run == own and run.state == "running" and run is not on_line[-1]:
                ordered.append(replace(run, state="", remaining=None, at=None))
            else:
                ordered.append(run)
            # After a job that ended at another time, the written starts no longer hold.
            is_on_time &= run.started in (None, own.started) and run.ended in (None, own.ended)
    others = [run for run in facts if run.state == "interrupted" or run.job not in runs]
    busy = {run.line for run in ordered if run.state == "running"}
    return ordered + [run for run in others if run.state == "interrupted" or run.line not in busy]


def _recorded(
    table: Table, plan: PlanRows, names: list[str], rows: list[tuple[int, str]], as_of: Any
) -> Iterator[Run]:
    """The facts in a plan that was written during the day."""
    blank = [""] * len(table)
    stands, changing = (table.columns.get(title, blank) for title in (STANDS, CHANGING))
    left = written_lengths(table, TIME_LEFT) if TIME_LEFT in table.columns else [0] * len(table)
    changes = {line: plan.moment(changing[row]) for row, line in rows if changing[row]}
    ends = plan.ends
    for row, line in rows:
        job, start = names[row], plan.starts[row]
        if stands[row] == "done":
            # Its end may have been rounded up, past the start of the changeover after it.
            is_rounded = _is_past(changes.get(line), ends[row]) and _is_past(start, changes[line])
            yield Run(job, line, started=start, ended=changes[line] if is_rounded else ends[row])
        elif stands[row] == "running":
            remaining = float(left[row])
            yield Run(job, line, started=start, remaining=remaining, state="running", at=as_of)
        elif stands[row] == "begun":
            yield Run(job, line, started=start)
        elif changing[row]:
            yield Run(job, line, state="changeover", changeover=changes[line])


def _with_interruptions(
    earlier: EarlierPlan, whole: Table, plan: PlanRows, jobs: JobTable
) -> EarlierPlan:
    """The plan with its lines' stops, and what jobs made before them, even those left out."""
    known, lines, parts = Spellings(jobs.names), earlier.lines, []
    stops: list[tuple[str, Any, Any]] = []
    cells = whole.columns.get(INTERRUPTED, ()) if AS_OF in whole.columns else ()
    for name, cell in zip(written_names(whole), cells, strict=False):
        for line, since, until, rest in _PART.findall(cell) if known.find(name) else ():
            times = {"started": plan.moment(since or None), "ended": plan.moment(until)}
            parts.append(Run(known.spelt(name), line, remaining=rest, state="interrupted", **times))
        stops += [(line, plan.moment(since), None) for line, since in _LAST_STOP.findall(cell)]
        if line := known.find(name) and lines.get(known.spelt(name)):
            stops += [(line, plan.moment(a), plan.moment(b)) for a, b in _PAUSE.findall(cell)]
    return earlier._replace(runs=[*parts, *earlier.runs], stops=stops)


def _repeated_reports(whole: Table, jobs: JobTable) -> set[Name]:
    """The jobs whose remaining time reads as in the plan's copy of that column."""
    if (title := jobs.titles.get("remaining")) not in whole.columns:
        return set()
    before, now = (Lengths.of(own, title, UNITS).values(1) for own in (whole, jobs.table))
    today = dict(zip(jobs.names, now, strict=True))
    rows = zip(map(Spellings(jobs.names).spelt, written_names(whole)), before, strict=True)
    return {job for job, time in rows if time is not None and today.get(job) == time}


def _listed(table: Table, names: list[str], jobs: JobTable, begun: Sequence[int]) -> list[str]:
    """The names as the list of jobs spells them. It must have those that have begun."""
    known = Spellings(jobs.names)
    planned = {*map(known.spelt, names)}
    for row in begun:
        if not known.find(names[row]):
            remedy = "what a line has made decides its next changeover and cleaning"
            if like := nearest(names[row], [own for own in jobs.names if own not in planned]):
                remedy += f". If it was renamed to {like!r}, rename it here too"
            cause = f"{names[row]!r} has begun, so keep it in the list of jobs"
            raise table.error(row, cause, remedy)
    return list(map(known.spelt, names))


def _is_past(moment: Any, now: Any) -> bool:
    if moment is None or now is None or isinstance(moment, date) != isinstance(now, date):
        return False
    return minutes_from(now, moment) <= 0


def _shifted(moment: Any, by: float) -> Any:
    return moment + (timedelta(minutes=by) if isinstance(moment, date | timedelta) else by)
