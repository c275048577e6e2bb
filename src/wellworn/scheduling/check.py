"""The checker: a plan's timetable, its cost and every rule that it breaks.

It shares no code with the engine. Everything happens as early as it can. A changeover begins when
the job before it ends, takes working time only, and may be done while the next job waits for its
release or for other jobs. A job is planned unbroken within one working spell, unless it is
pausable. One that has begun keeps the times that were reported, and pauses while its line stands
still. A cleaning is part of the changeover to the job that would pass the line's running time.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.named import Rows
from wellworn.plans.violation import Violation
from wellworn.scheduling.contention import Contention, Times
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.runs import moments_in, run_end
from wellworn.scheduling.model.shop import ROUNDING, SLACK, Plan, Shop, not_before, timed

Rule: TypeAlias = Literal[
    "unassigned",
    "repeated",
    "line",
    "pinned",
    "done",
    "forbidden",
    "after",
    "hours",
    "wait",
    "frozen",
]
NO_LINE = -1
_LOST_WAITS = WeakKeyDictionary[Shop, set[int]]()


class Timetable(NamedTuple):
    """Each array has a row for each job. For one that the plan leaves out, all times are 0."""

    plan: Plan
    """As it was given, but for repeated jobs' later places and for times that keep no job back."""
    line: Rows
    """`NO_LINE` for a job that is left out."""
    changeover: Floats
    """The working time that the change to this job takes. A forbidden one counts as 0."""
    changeover_start: Floats
    changeover_end: Floats
    start: Floats
    end: Floats
    tardiness: Floats
    """How long after its due date it ends, not weighted."""
    violations: Sequence[Violation]
    costs: dict[str, float]
    """By objective."""
    cost: float
    pauses: dict[int, list[tuple[float, float]]]
    """By job, when its line stops and goes on again."""
    cleaning: Floats
    """The part of `changeover` that is a cleaning."""
    since_cleaning: Floats
    """By line, its running time since its last cleaning, at the end of the plan."""
    start_limits: dict[int, float]
    """By job, the latest start that keeps its wait after an operation that has begun."""
    unavoidable: Sequence[Violation] = ()
    """The rules that what has happened breaks. No plan can mend those, so none is blamed."""


def check(shop: Shop, plan: Plan) -> Timetable:
    return Checker(shop, plan).timetable()


class Checker:
    may_postpone = True
    """Whether an operation is put off if the next one would wait too long."""

    def __init__(self, shop: Shop, plan: Plan) -> None:
        self.shop, self.violations = shop, list[Violation]()
        self.line = np.full(len(shop), NO_LINE)
        self.plan = [self._placed(line, rows) for line, rows in enumerate(plan)]
        self._not_before = {job: own[1] for job, own in shop.frozen.items()} | {**not_before(plan)}
        self._binding: dict[int, float] = {}
        self.changeover, self.cleaning = np.zeros((2, len(shop)))
        self.since_cleaning = np.zeros(len(shop.lines))
        self.hours = list(map(Hours, shop.lines.spells))
        self.unavoidable, self.start_limits = list[Violation](), dict[int, float]()
        self.pauses: dict[int, list[tuple[float, float]]] = {}
        self.times = [(0.0, 0.0, 0.0, 0.0)] * len(shop)
        """Of each job: the start and the end of its changeover, then its own."""

    def timetable(self) -> Timetable:
        shop = self.shop
        for job in np.flatnonzero(self.line == NO_LINE).tolist():
            self._note("unassigned", job, "is on no line")
        for line, rows in enumerate(self.plan):
            self._check_sequence(line, rows)
        self._run()
        self._check_times()
        *times, end = np.array(self.times).T
        tardiness = np.where(self.line == NO_LINE, 0, np.maximum(end - shop.due, 0))
        tardiness[tardiness <= ROUNDING * end] = 0
        costs = {
            "tardiness": math.fsum(shop.weight * tardiness),
            "changeovers": math.fsum(self.changeover),
            "makespan": float(end.max()),
        }
        changeover_start, changeover_end, start = times
        return Timetable(
            timed(self.plan, self._binding),
            self.line,
            self.changeover,
            changeover_start,
            changeover_end,
            start,
            end,
            tardiness,
            self.violations,
            costs,
            costs[shop.objective],
            self.pauses,
            self.cleaning,
            self.since_cleaning,
            self.start_limits,
            [*self._begun_too_soon(), *self.unavoidable],
        )

    def _begun_too_soon(self) -> Iterator[Violation]:
        """The jobs that began before their release, or before one that they wait for had ended."""
        shop, text = self.shop, self.shop.clock.text

        def is_before(start: float, time: float) -> bool:
            # Written times are rounded to the minute.
            return time - start >= 1 if shop.clock.is_minutes else time > start * (1 + 1e-9)

        for job, run in shop.run_of.items():
            if not shop.is_done[job] or self.line[job] == NO_LINE:
                continue
            start = self.times[job][2]
            began = f"{run.job!r} began at {text(start)}, before"
            if is_before(start, release := float(shop.release[job])):
                fault = f"{began} its release at {text(release)}"
                yield Violation("release", fault, run.line, run.job, release - start)
            for other in shop.predecessors[job]:
                if not shop.is_done[other] or is_before(start, self.times[other][3]):
                    fault = f"{began} {shop.jobs.names[other]!r} had ended"
                    yield Violation("after", fault, run.line, run.job)

    def _placed(self, line: int, rows: Rows) -> Rows:
        is_first = np.zeros(len(rows), bool)
        is_first[np.unique(rows, return_index=True)[1]] = True
        is_first &= self.line[rows] == NO_LINE
        self.line[rows[is_first]] = line
        for job in rows[~is_first].tolist():
            self._note("repeated", job, "is in the plan more than once")
        return rows[is_first]

    def _check_sequence(self, line: int, rows: Rows) -> None:
        shop, name = self.shop, self.shop.lines.names[line]
        for place, job in enumerate(shop.fixed[line].tolist()):
            is_idle = not shop.is_done[job] and self.line[job] == NO_LINE and place >= len(rows)
            if rows[place : place + 1].tolist() != [job] and not is_idle:
                self._note("done", job, f"has begun as number {place + 1} on {name}, and must stay")
        times = shop.changeovers_along(line, rows)
        is_open = ~shop.is_done[rows]
        self.changeover[rows] = np.where(times < math.inf, times, 0)
        if shop.lines.cleaning is not None:
            self._clean(line, rows.tolist(), *shop.lines.cleaning[line].tolist())
        for place in np.flatnonzero(is_open & (times == math.inf)).tolist():
            before = f"follow {shop.jobs.names[rows[place - 1]]!r}" if place else "come first"
            self._note("forbidden", rows[place], f"may not {before} on {name}")
        for job in rows[is_open & ~shop.lines.can_make[line, rows]].tolist():
            self._note("line", job, f"is on {name}, which cannot make it")
        for job in shop.pinned.keys() & rows.tolist():
            if shop.pinned[job] != line:
                self._note("pinned", job, f"is pinned to {shop.lines.names[shop.pinned[job]]}")

    def _clean(self, line: int, jobs: list[int], after: float, takes: float, since: float) -> None:
        shop, parts = self.shop, self.shop.parts_before.get(line, {})
        for place in range(len(jobs) + 1 if after < math.inf else 0):
            if part := parts.get(place):
                whole = shop.times[line, shop.jobs.row(part.job)] / shop.lines.speed[line]
                since += max(whole - part.remaining, 0)
            for job in jobs[place : place + 1]:
                if since and since + shop.running[line, job] > after * (1 + SLACK):
                    self.cleaning[job], since = takes, 0
                    self.changeover[job] += takes
                since += shop.running[line, job] - after * shop.cleanings_within[line, job]
        self.since_cleaning[line] = since

    def _run(self) -> None:
        """Each line runs on until its next job waits for one that has no time yet."""
        shop, queues = self.shop, [deque(rows.tolist()) for rows in self.plan]
        self._lengths = shop.lengths[self.line, np.arange(len(shop))].tolist()
        self._changeovers, self._releases = self.changeover.tolist(), shop.earliest.tolist()
        self._may_pause, self._least = shop.may_pause.tolist(), shop.least_wait.tolist()
        self._previous, self._is_done = shop.previous.tolist(), shop.is_done.tolist()
        self._places = {
            job: (line, place, queue[place - 1])
            for line, queue in enumerate(rows.tolist() for rows in self.plan)
            for place, job in enumerate(queue)
        }
        self._waited: dict[int, list[int]] = {job: [] for job in self._places}
        """By job, those that it waits for, less any that would never end."""
        is_timed = (self.line == NO_LINE).tolist()
        self._wait_for_left_out(self._releases)
        waits = [list(earlier) for earlier in shop.predecessors]
        waiting: dict[int, list[int]] = {}
        """By job, the lines that wait for it."""
        running = list(range(len(queues)))
        while running or any(queues):
            line = running.pop() if running else self._break_deadlock(queues, waits)
            while queue := queues[line]:
                job = queue[0]
                while waits[job] and is_timed[waits[job][-1]]:
                    self._waited[job].append(waits[job].pop())
                if waits[job] and not (self._is_done[job] and shop.run_of[job].started is not None):
                    waiting.setdefault(waits[job][-1], []).append(line)
                    break
                self.times[job], is_timed[job] = self._timed(job, 0), True
                if job in self._not_before and not (shop.is_contended or self._is_done[job]):
                    self.times[job] = self._timed(job, self._kept_back(job, self.times[job][2]))
                running += waiting.pop(queue.popleft(), ())
        if shop.is_contended:
            left = {job: own for job, own in self._waited.items() if not self._is_done[job]}
            Contention(
                shop, self.plan, self.times, left, self._timed, self._kept_back, self.may_postpone
            ).run()

    def _kept_back(self, job: int, start: float) -> float:
        """The start that the plan allows to a job that could start at some time."""
        if not _is_late(planned := self._not_before.get(job, 0), start):
            return start
        self._binding[job] = planned
        return planned

    def _timed(self, job: int, earliest: float) -> Times:
        """A job's times, once those before it on its line and those that it waits for have any."""
        shop, (line, place, before) = self.shop, self._places[job]
        free, hours = self.times[before][3] if place else 0.0, self.hours[line]
        if shop.runs and (part := shop.parts_before.get(line, {}).get(place)):
            free = max(free, part.ended)
        for other in self._waited[job]:
            wait = self._least[job] if other == self._previous[job] else 0
            earliest = max(earliest, self.times[other][3] + wait)
        begins = ready = free if self._is_done[job] else max(free, shop.now)
        if (run := shop.run_of.get(job)) and run.changeover is not None:
            begins = ready = max(free, run.changeover)
        if self._changeovers[job]:
            begins, ready = hours.after_work(ready, self._changeovers[job])
        earliest, length = max(earliest, ready, self._releases[job]), self._lengths[job]
        if not self._is_done[job]:
            return begins, ready, *self._span(job, hours, max(earliest, shop.now), length)
        start, _ = hours.span(earliest, length, self._may_pause[job])
        start, end = self._reported_span(job, hours, start, self.plan[line][place + 1 : place + 2])
        return min(begins, start), min(ready, start), start, end

    def _check_times(self) -> None:
        shop = self.shop
        for job, (line, _, _) in self._places.items():
            hours, (*_, start, end) = self.hours[line], self.times[job]
            if self._is_done[job]:
                continue
            if end > hours.close * (1 + ROUNDING):
                self._note("hours", job, self._overrun(line, end), end - hours.close)
            if self._may_pause[job] and (pauses := hours.pauses(start, end)):
                self.pauses[job] = pauses
        for job in np.flatnonzero(np.isfinite(shop.most_wait)).tolist():
            self._check_wait(job, self._previous[job], float(shop.most_wait[job]))
        places = list(map(len, shop.begun))
        for job, (line, start) in shop.frozen.items():
            is_late = self.times[job][2] > start + SLACK * (1 + start)
            if job in self._places and (self._places[job][:2] != (line, places[line]) or is_late):
                where = f"{shop.lines.names[line]} at {shop.clock.text(start)}"
                self._note("frozen", job, f"is frozen on {where}")
            places[line] += 1

    def _check_wait(self, job: int, before: int, most: float) -> None:
        shop, limit = self.shop, self.times[before][3] + most
        if self.line[before] == NO_LINE:
            return

        start, name = self.times[job][2], shop.jobs.names[job]
        fault = f"must start by {shop.clock.text(limit)}, after {shop.jobs.names[before]!r}"
        if self._is_done[job] or (self._is_done[before] and job in _lost_waits(shop)):
            rounding = shop.clock.is_minutes and self._is_done[job]  # Of written times.
            if self.line[job] == NO_LINE or _is_late(start - rounding, limit):
                self.unavoidable.append(Violation("wait", f"{name!r} {fault}", None, name))
            return
        if self._is_done[before]:
            self.start_limits[job] = limit
        if self.line[job] != NO_LINE and _is_late(start, limit):
            self._note("wait", job, fault, start - limit)

    def _overrun(self, line: int, end: float) -> str:
        name, stop = self.shop.lines.names[line], self.shop.lines.stopped_for_good(line)
        if stop is None or end <= stop:
            return f"ends after the last hours of {name}"
        return f"cannot be finished on {name}, which is stopped from {self.shop.clock.text(stop)}"

    def _span(self, job: int, hours: Hours, earliest: float, length: float) -> tuple[float, float]:
        """The start and the end of a job that has not begun."""
        return hours.span(earliest, length, self._may_pause[job])

    def _reported_span(
        self, job: int, hours: Hours, planned: float, behind: Rows
    ) -> tuple[float, float]:
        """The start and the end of a job that has begun. It ends before the next one begins."""
        run = self.shop.run_of[job]
        following = self.shop.run_of.get(behind[0]) if len(behind) else None
        latest = min(moments_in([following] if following else ()), default=math.inf)
        if (start := run.started) is None:
            start = min(time for time in (planned, latest, run.at, run.ended) if time is not None)
        end = run_end(self.shop, run, hours, start)
        end = end if run.ended is not None else max(start, min(end, latest))
        if pauses := hours.pauses(start, end):
            self.pauses[job] = pauses
        return start, end

    def _wait_for_left_out(self, releases: list[float]) -> None:
        """A job that waits for one on no line starts no sooner than that one could end."""
        shop, is_out = self.shop, self.line == NO_LINE
        before, after = shop.precedences.T
        is_stuck = is_out[before] & ~is_out[after] & ~shop.is_done[after]
        for earlier, job in shop.precedences[is_stuck].tolist():
            self._note(
                "after", job, f"must wait for {shop.jobs.names[earlier]!r}, which is left out"
            )
            start = max(shop.now, shop.earliest[earlier], shop.lines.first_opening)
            releases[job] = max(releases[job], start + shop.lengths[:, earlier].min())

    def _break_deadlock(self, queues: list[deque[int]], waits: list[list[int]]) -> int:
        """Find lines that wait for each other, and let one of them go on."""
        line, seen = next(line for line, queue in enumerate(queues) if queue), set()
        while line not in seen:
            seen.add(line)
            line = int(self.line[waits[queues[line][0]][-1]])
        job = queues[line][0]
        earlier = self.shop.jobs.names[waits[job].pop()]
        self._note("after", job, f"must wait for {earlier!r}, which in this order comes later")
        return line

    def _note(self, rule: Rule, job: int, fault: str, amount: float | None = None) -> None:
        name, line = self.shop.jobs.names[job], int(self.line[job])
        line_name = None if line == NO_LINE else self.shop.lines.names[line]
        self.violations.append(Violation(rule, f"{name!r} {fault}", line_name, name, amount))


def _is_late(start: float, limit: float) -> bool:
    return start > limit + SLACK * (1 + start)


def _lost_waits(shop: Shop) -> set[int]:
    """The operations that follow a begun one, and can no longer start within their most wait.

    They compete for lines and crews, so each is tried beside those that have found a place.
    Those with fewest lines go first, and then the most pressing.
    """
    if shop in _LOST_WAITS:
        return _LOST_WAITS[shop]
    best = _Trial(shop, shop.fixed)
    is_waiting = np.isfinite(shop.most_wait) & ~shop.is_done & shop.is_done[shop.previous]
    lines = {job: best.lines_to_try(job) for job in np.flatnonzero(is_waiting).tolist()}
    for job in sorted(lines, key=lambda job: (len(lines[job]), best.limit(job), shop.urgency[job])):
        trials, most = list[_Trial](), len(best.in_time(lines)) + 1
        for trial in (own for line in lines[job] for own in best.with_job(job, line)):
            trials.append(trial)
            if len(trial.in_time(lines)) == most:
                break
        # One that is late is placed too, as it may still take a crew from the others.
        best = max(trials, key=lambda own: len(own.in_time(lines)), default=best)
    return _LOST_WAITS.setdefault(shop, lines.keys() - best.in_time(lines))


class _Trial(Checker):
    """The times of what has begun, and of some operations that are to follow at once."""

    def __init__(self, shop: Shop, plan: Plan) -> None:
        super().__init__(shop, plan)
        for line, rows in enumerate(self.plan):
            self._check_sequence(line, rows)
        self._run()

    def limit(self, job: int) -> float:
        return self.times[self._previous[job]][3] + float(self.shop.most_wait[job])

    def in_time(self, jobs: Iterable[int]) -> set[int]:
        placed = (job for job in jobs if self.line[job] != NO_LINE)
        return {job for job in placed if not _is_late(self.times[job][2], self.limit(job))}

    def lines_to_try(self, job: int) -> list[int]:
        """Those that may make an operation and are free in time, or else the first to be free."""
        shop = self.shop
        if self.line[job] != NO_LINE:  # Its changeover is under way.
            return []
        able = np.flatnonzero(shop.lines.can_make[:, job]).tolist()
        free = {
            line: max((self.times[own][3] for own in shop.begun[line][-1:]), default=0)
            for line in ([shop.pinned[job]] if job in shop.pinned else able)
        }
        lines = sorted(free, key=free.__getitem__)
        return [line for line in lines if not _is_late(free[line], self.limit(job))] or lines[:1]

    def with_job(self, job: int, line: int) -> Iterator["_Trial"]:
        """This plan with the operation at each place that a line allows, the last first."""
        plan, rows = list(self.plan), self.plan[line]
        for place in range(len(rows), len(self.shop.fixed[line]) - 1, -1):
            plan[line] = np.insert(rows, place, job)
            trial = _Trial(self.shop, plan)
            fits = trial.times[plan[line][-1]][3] <= self.hours[line].close * (1 + ROUNDING)
            if fits and all(own.rule != "forbidden" for own in trial.violations):
                yield trial
