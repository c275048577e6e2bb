"""A day as it goes on: a plan that is carried out becomes facts, and a report changes one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wellworn.core.errors import InputError
from wellworn.plans.violation import too_late
from wellworn.scheduling.check import Checker, Timetable, check
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.runs import estimating
from wellworn.scheduling.model.shop import ROUNDING, Plan, Run, Shop
from wellworn.scheduling.model.timed_plans import not_before, timed, without_rows


def as_planned(
    shop: Shop, plan: Plan, until: float, written: Mapping[int, float] | None = None
) -> list[Run]:
    """The shop's facts, and those that follow if a plan is carried out until some time.

    `written` has the starts in a plan that was made before today's stops and reports were known.
    """
    if until < shop.now:
        known, asked = map(shop.clock.text, (shop.now, until))
        raise InputError(f"the day has already reached {known}, so it cannot be {asked}")
    plan = begun_first(shop, plan)
    timetable = (_Replay(shop, plan, written) if written else Checker(shop, plan)).timetable()
    begun, cut_off = _begun_by(shop, timetable, until)
    runs = list[Run]()
    for rows in timetable.plan:
        for job in rows.tolist():
            if job not in begun:
                runs += _changeover(shop, timetable, job, until)
                break
            runs.append(_run(shop, timetable, job, until, job in cut_off))
    before = {run.job: run for run in shop.run_of.values()}
    return [*shop.parts, *(estimating(run, before.get(run.job)) for run in runs)]


def begun_first(shop: Shop, plan: Plan) -> Plan:
    """The plan, with the jobs that have begun where they did, and then the others."""
    fixed = np.concatenate(shop.fixed)
    both = zip(shop.fixed, plan, strict=True)
    lines = [np.concatenate((own, rows[~np.isin(rows, fixed)])) for own, rows in both]
    return timed(lines, not_before(plan))


def still_feasible(shop: Shop, plan: Plan) -> Timetable:
    """As much of an earlier plan as keeps the rules today."""
    plan, is_open = begun_first(shop, plan), ~shop.is_done
    while True:
        timetable = check(shop, plan)
        faults = (own for own in timetable.violations if own.rule not in ("unassigned", "repeated"))
        broken = {shop.jobs.row(own.job) for own in faults}
        # The others on a line may keep the rules once its first fault is gone.
        firsts = [[j for j in rows.tolist() if j in broken and is_open[j]][:1] for rows in plan]
        if not any(firsts):
            return timetable
        plan = without_rows(plan, [job for own in firsts for job in own])


def with_report(runs: Sequence[Run], report: Run) -> list[Run]:
    """The facts with one more. What it says of a job wins over what was known of that job."""
    same = (run for run in runs if run.job == report.job and run.state != "interrupted")
    known = next(same, None)
    if known is None or known.line != report.line:
        return [*(run for run in runs if run is not known), report]
    sources = known, report
    has_news = bool(report.state) or report.ended is not None or report.remaining is not None
    if not has_news and known.state != "changeover":
        report = replace(known, started=report.started)
    elif report.state == "done" and report.ended is None:
        report = replace(report, ended=known.ended)
    started = known.started if report.started is None else report.started
    report = estimating(replace(report, started=started, changeover=known.changeover), *sources)
    return [report if run is known else run for run in runs]


def progress_notes(shop: Shop, timetable: Timetable) -> list[str]:
    """Which jobs began too soon, are interrupted, or run for longer than anyone has said."""
    text, notes = shop.clock.text, too_late(timetable.unavoidable)
    for job, run in shop.run_of.items():
        if run.ended is None and not shop.may_pause[job] and (pauses := timetable.pauses.get(job)):
            stop, resumes = map(text, pauses[0])
            notes.append(f"{run.job!r} is interrupted on {run.line} from {stop} to {resumes}.")
        if run.state == "running" and run.remaining is None and timetable.end[job] <= shop.now:
            notes.append(
                f"{run.job!r} is still running after its duration, and is taken to end now. "
                "Give its remaining time."
            )
    for job, run in shop.rests.items():
        if not shop.is_done[job]:
            notes.append(f"{run.job!r} stops on {run.line} at {text(run.ended)}, unfinished.")
    return notes


def _begun_by(shop: Shop, timetable: Timetable, until: float) -> tuple[set[int], set[int]]:
    """The jobs that start before then, and those that their line's last hours cut off.

    None starts after those hours, or while a job that it waits for cannot have ended.
    """
    close = np.array([Hours(spells).close for spells in shop.lines.spells])[timetable.line]
    is_cut_off = ~shop.is_done & (timetable.end > close * (1 + ROUNDING))
    is_in_time = timetable.start < np.where(is_cut_off, np.minimum(close, until), until)
    begun = shop.is_done | (timetable.line >= 0) & is_in_time
    turns = [np.column_stack((rows[:-1], rows[1:])) for rows in timetable.plan]
    before, after = np.concatenate([shop.precedences, *turns]).T
    while (is_early := begun[after] & (~begun | is_cut_off)[before] & ~shop.is_done[after]).any():
        begun[after[is_early]] = False
    return set(np.flatnonzero(begun).tolist()), set(np.flatnonzero(is_cut_off).tolist())


def _run(shop: Shop, timetable: Timetable, job: int, until: float, is_cut_off: bool) -> Run:
    known = shop.run_of.get(job) or _new_run(shop, timetable, job)
    start, end = float(timetable.start[job]), float(timetable.end[job])
    if known.changeover is None and timetable.changeover[job]:
        known = replace(known, changeover=float(timetable.changeover_start[job]))
    if known.ended is not None or (known.state == "running" and known.at == until):
        return replace(known, started=start)
    if end <= until and not is_cut_off:
        return replace(known, started=start, ended=end, state="done", remaining=None, at=None)
    if known.state == "changeover" or (start < until and not known.state and _is_last(shop, job)):
        return replace(known, started=start, state="running", at=until)
    return replace(known, started=start)


def _is_last(shop: Shop, job: int) -> bool:
    """Whether no later job of its line is said to have begun, as in a frozen sequence."""
    return all(job not in rows[:-1] for rows in shop.begun)


def _new_run(shop: Shop, timetable: Timetable, job: int) -> Run:
    return Run(shop.jobs.names[job], shop.lines.names[timetable.line[job]])


def _changeover(shop: Shop, timetable: Timetable, job: int, until: float) -> list[Run]:
    """The changeover that is under way, unless it could still begin now and delay nothing."""
    if job in shop.run_of:
        return [shop.run_of[job]]
    since, work = float(timetable.changeover_start[job]), float(timetable.changeover[job])
    hours = Hours(shop.lines.spells[timetable.line[job]])
    if not work or since >= until or timetable.start[job] < until:
        return []
    if hours.after_work(until, work)[1] <= timetable.start[job] * (1 + ROUNDING):
        return []
    return [replace(_new_run(shop, timetable, job), changeover=since, state="changeover")]


class _Replay(Checker):
    """Times a written plan. A job starts when it says, or as soon after as facts allow."""

    is_past = True

    def __init__(self, shop: Shop, plan: Plan, written: Mapping[int, float]) -> None:
        self._written = written
        self._rounding = 0.5 if shop.clock.is_minutes else 1e-9 * max(written.values())
        super().__init__(shop, plan)

    def _span(self, job: int, hours: Hours, earliest: float, length: float) -> tuple[float, float]:
        written, soonest = self._written.get(job, 0), super()._span(job, hours, earliest, length)
        if abs(soonest[0] - written) <= self._rounding:
            return soonest
        if earliest <= written + self._rounding and hours.works_at(written):
            return hours.after_work(max(earliest, written), length)  # A stop took it by surprise.
        return super()._span(job, hours, max(earliest, written), length)
