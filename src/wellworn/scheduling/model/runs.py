"""What has happened on the lines: `Run`s as users report them, checked against each other."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from wellworn.core.amounts import is_blank
from wellworn.core.errors import InputError, Subject, concerning
from wellworn.plans.timed import estimated_keys
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.precedence import listed_names
from wellworn.scheduling.model.shop import ROUNDING, Run, RunState, Shop, operation_name
from wellworn.scheduling.model.times import Calendar

MOMENTS = {"changeover": "changeover", "started": "start", "ended": "end", "at": "report"}
"""The fields of a run that are moments, and what messages call them."""
STAMPED = ("changeover", "started", "ended")
"""Those that teach times."""


class Contradiction(InputError):
    """Two facts that cannot both be true. `about` is the one job, and `other` the other."""

    def __init__(self, cause: str, job: int, other: int) -> None:
        super().__init__(cause, remedy="correct one of the two", about=Subject("job", job))
        self.other = other


def listed_runs(done: Any, runs: Any) -> list[Run]:
    """Those of `done`, the short form, and then `runs`."""
    if done is not None and not isinstance(done, Mapping):
        raise InputError(f"done must map each line to the jobs that it has begun, not {done!r}")
    given = list(runs) if isinstance(runs, Iterable) else [runs] * (runs is not None)
    if not all(isinstance(run, Run) for run in given):
        raise InputError(f"runs must be a list of Run, not {runs!r}")
    return [
        Run(job, line, started=own[job] if isinstance(own, Mapping) else None)
        for line, own in (done or {}).items()
        for job in listed_names(own)
    ] + given


def moments_in(runs: Iterable[Run]) -> list[Any]:
    return [own for run in runs for key in MOMENTS if not is_blank(own := getattr(run, key))]


def recorded(run: Run | None) -> dict[str, float]:
    """Those of a run's `STAMPED` times that are no estimates."""
    guessed = estimated_keys(run and run.estimated, STAMPED)
    times = {key: getattr(run, key, None) for key in STAMPED if key not in guessed}
    return {key: time for key, time in times.items() if time is not None}


def estimating(run: Run, *sources: Run | None) -> Run:
    """The run with each time marked as an estimate that none of these has on record."""
    known = {key for own in sources for key in recorded(own)}
    keys = [key for key in STAMPED if getattr(run, key) is not None and key not in known]
    return replace(run, estimated=keys or None)


def run_end(shop: Shop, run: Run, hours: Hours, start: float) -> float:
    """When a begun job ends. What was reported wins over its duration."""
    if run.ended is not None:
        return run.ended
    work = float(shop.lengths[shop.lines.row(run.line), shop.jobs.row(run.job)])
    if run.remaining is not None:
        start, work = max(start, run.at or 0), run.remaining
    elif not hours.works_at(start):  # It began in closed hours, so the line was working after all.
        work -= (begins := min(hours.after_work(start, 0)[0], start + work)) - start
        start = begins
    end = hours.after_work(start, work)[1] if work > ROUNDING * start else start
    if run.at is None or not run.state:
        return end
    return min(end, run.at) if run.state == "done" else max(end, run.at)


def with_runs(shop: Shop, given: Sequence[Run], now: float | None, calendar: Calendar) -> Shop:
    """The shop with these facts and no others. With no `now`, it is the latest end or report."""
    runs = read_runs(shop, given, calendar)
    shop = replace(shop, clock=calendar.clock)
    if now is None:
        reports = (run.at if run.state == "interrupted" else run.at or run.ended for run in runs)
        now = max(filter(None, reports), default=None)
    runs = _in_order(shop, [_as_of(shop, run, now) for run in runs])
    shop = replace(shop, runs=runs, now=now or 0.0)
    _check_each_job(shop)
    _check_each_line(shop)
    _check_precedences(shop)
    last = {run.line: run for run in runs if run.state != "changeover"}
    runs = [_within_hours(shop, run) if last.get(run.line) is run else run for run in runs]
    shop = replace(shop, runs=runs)
    shop = replace(shop, runs=[run for run in runs if not _is_abandoned(shop, run)])
    left = {(shop.jobs.row(run.job), shop.lines.row(run.line)) for run in shop.parts}
    is_free = ~shop.is_done
    is_free[list(shop.preparing.values())] = False
    pins = {j: line for j, line in shop.pinned.items() if is_free[j] and (j, line) not in left}
    return replace(shop, pinned=pins)


def read_runs(shop: Shop, given: Iterable[Run], calendar: Calendar) -> list[Run]:
    """The runs with the shop's own names, and with numbers for times."""
    return [_read(shop, run, calendar) for run in given]


def _read(shop: Shop, run: Run, calendar: Calendar) -> Run:
    job, line = (
        shop.row_on(operation_name(run.job, run.operation), run.line),
        shop.lines.row(run.line),
    )
    if run.state not in get_args(RunState):
        states = ", ".join(filter(None, get_args(RunState)))
        raise InputError(f"the state of {run.job!r} is {run.state!r}, and not one of {states}")
    times: dict[str, Any] = {}
    for key, noun in MOMENTS.items():
        with concerning("job", job, key):
            times[key] = calendar.moment(getattr(run, key), f"the {noun} of {run.job!r}")
    if is_blank(remaining := run.remaining):
        remaining = None
    else:
        with concerning("job", job, "remaining"):
            remaining = calendar.length(remaining, f"the remaining time of {run.job!r}")
    name, line_name = shop.jobs.names[job], shop.lines.names[line]
    estimated = [key for key in estimated_keys(run.estimated, STAMPED) if times[key] is not None]
    return Run(
        name, line_name, remaining=remaining, state=run.state, estimated=estimated or None, **times
    )


def _as_of(shop: Shop, run: Run, now: float | None) -> Run:
    """The run with its state and the time of its report, if it agrees with itself and with now."""
    state = run.state or ("done" if run.ended is not None else "running" * bool(run.remaining))
    state = state or ("done" if run.remaining == 0 else "")
    at, text, present = now if run.at is None else run.at, shop.clock.text, now or math.inf
    started, ended, fault = run.started, run.ended, ""
    if started is not None and ended is not None and ended < started:
        fault = f"ended at {text(ended)}, before it started at {text(started)}"
    elif state == "interrupted":
        if None in (ended, run.remaining):
            fault = "is interrupted, so say when it stopped and what remains"
    elif ended is not None and state != "done":
        fault = f"ended at {text(ended)}, but is said to be under way"
    elif state == "done" and run.remaining:
        fault = "is done, but has time remaining"
    elif state == "changeover" and (run.changeover is None or started is not None):
        fault = "is being changed over to, so say when that began, and give it no start"
    elif state and (latest := max(moments_in([run]), default=0)) > present:
        fault = f"has a report for {text(latest)}, but it is only {text(present)}"
    if fault:
        raise InputError(f"{run.job!r} {fault}", about=Subject("job", shop.jobs.row(run.job)))
    is_timeless = not state or state == "changeover" or (state == "done" and ended is not None)
    return replace(run, state=state, at=None if is_timeless else at)  # type: ignore[arg-type]


def _in_order(shop: Shop, runs: Sequence[Run]) -> list[Run]:
    """Line by line as they were given, but that those with times go by those, and ended first."""
    ordered = []
    for line in shop.lines.names if runs else ():
        own = [run for run in runs if run.line == line]
        places = [place for place, run in enumerate(own) if _first_time(run) < math.inf]
        timed = sorted((own[place] for place in places), key=_first_time)
        for place, run in zip(places, timed, strict=True):
            own[place] = run
        last = {"changeover": 2, "running": 1}
        ordered += sorted(own, key=lambda r: 0 if r.started is not None else last.get(r.state, 0))
    return ordered


def _first_time(run: Run) -> float:
    return float(next((own for own in (run.started, run.ended) if own is not None), math.inf))


def _told(shop: Shop, run: Run) -> str:
    """A fact in words, such as "'J1' ran on L1 from 06:00 until 08:00"."""
    verbs = {"": "began", "running": "is running", "changeover": "is being changed over to"}
    times = (("from" if run.state else "at", run.started), ("until", run.ended))
    when = "".join(f" {word} {shop.clock.text(time)}" for word, time in times if time is not None)
    return f"{run.job!r} {verbs.get(run.state, 'ran')} on {run.line}{when}"


def _contradiction(shop: Shop, first: Run, second: Run, why: str) -> Contradiction:
    cause = f"{_told(shop, first)}, and {_told(shop, second)}, but {why}"
    return Contradiction(cause, shop.jobs.row(second.job), shop.jobs.row(first.job))


def _check_each_job(shop: Shop) -> None:
    seen: dict[Any, Run] = {}
    for run in sorted(shop.runs, key=_first_time):
        if earlier := seen.get(run.job):
            if earlier.state != "interrupted":
                why = "a job cannot be listed twice among those that have begun"
                raise _contradiction(shop, earlier, run, why)
            if run.started is not None and run.started < earlier.ended:
                raise _contradiction(shop, earlier, run, "a job is on one line at a time")
        seen[run.job] = run


def _check_each_line(shop: Shop) -> None:
    for first, second in pairwise(shop.runs):
        is_unfinished = first.state in ("running", "changeover")
        reported = second.at if second.state == "running" else None
        busy_from = min(_first_time(second), math.inf if reported is None else reported)
        overlaps = busy_from < max(first.started or 0, first.ended or 0)
        if first.line == second.line and (is_unfinished or overlaps):
            raise _contradiction(shop, first, second, "a line runs one job at a time")


def _check_precedences(shop: Shop) -> None:
    for before, after in shop.precedences[shop.is_done[shop.precedences[:, 1]]].tolist():
        if not shop.is_done[before] and before not in shop.rests:
            waits = f"{shop.jobs.names[after]!r} comes after {shop.jobs.names[before]!r}"
            raise Contradiction(f"{waits}, but only the later one has begun", after, before)


def _within_hours(shop: Shop, run: Run) -> Run:
    """A job that its line's hours no longer let it finish is interrupted when they end."""
    line, since = shop.lines.row(run.line), run.at if run.started is None else run.started
    hours = Hours(shop.lines.spells[line])
    if run.state not in ("", "running") or since is None:
        return run
    if run.remaining is not None:
        rest = run.remaining - hours.worked(run.at or 0, math.inf)
    elif run.started is not None and run.started < hours.close:
        rest = run_end(shop, replace(run, state=""), hours, since) - hours.close
    else:
        return run
    if rest <= ROUNDING * max(hours.close, 1):
        return run
    ended = max(hours.close, run.started or 0)
    return replace(run, state="interrupted", ended=ended, remaining=rest, at=shop.now)


def _is_abandoned(shop: Shop, run: Run) -> bool:
    """Whether it is the changeover to a job that the line has no hours left for."""
    if run.state != "changeover":
        return False
    job, line = shop.jobs.row(run.job), shop.lines.row(run.line)
    hours, length = Hours(shop.lines.spells[line]), shop.lengths[line, job]
    change = shop.changeovers_along(line, np.array([*shop.begun[line], job]))[-1]
    if change == math.inf:
        return True
    ready = hours.after_work(run.changeover, change)[1]
    _, end = hours.span(max(ready, shop.now, shop.earliest[job]), length, shop.may_pause[job])
    return bool(end > hours.close * (1 + ROUNDING))
