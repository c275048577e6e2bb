"""The checker's timing of a plan, in which everything happens as early as the plan allows.

A changeover begins when the job before it ends, takes working time only, and may be done while the
next job waits for its release or for other jobs. A job is planned unbroken within one working
spell, unless it is pausable. One that has begun keeps the times that were reported, and pauses
while its line stands still. A cleaning is part of the changeover to the job that would pass the
line's running time.
"""

import math
from collections import deque
from typing import Literal, TypeAlias

import numpy as np

from wellworn.core.named import Rows
from wellworn.plans.violation import Violation
from wellworn.scheduling.contention import Contention, Times
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.runs import moments_in, run_end
from wellworn.scheduling.model.shop import SLACK, Plan, Shop
from wellworn.scheduling.model.timed_plans import not_before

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


class Timing:
    """It notes the rules that the order itself breaks."""

    is_past = False
    """Whether the plan has been carried out, with no knowledge of what was to come."""

    def __init__(self, shop: Shop, plan: Plan) -> None:
        self.shop, self.violations = shop, list[Violation]()
        self.line = np.full(len(shop), NO_LINE)
        self.plan = [self._placed(line, rows) for line, rows in enumerate(plan)]
        self._not_before = {job: own[1] for job, own in shop.frozen.items()} | {**not_before(plan)}
        self._binding: dict[int, float] = {}
        self.changeover, self.cleaning = np.zeros((2, len(shop)))
        self.since_cleaning = np.zeros(len(shop.lines))
        self.hours = list(map(Hours, shop.lines.spells))
        self.pauses: dict[int, list[tuple[float, float]]] = {}
        self.times = [(0.0, 0.0, 0.0, 0.0)] * len(shop)
        """Of each job: the start and the end of its changeover, then its own."""
        self._note_left_out()
        for line, rows in enumerate(self.plan):
            self._check_sequence(line, rows)
        self._run()

    def _note_left_out(self) -> None:
        for job in np.flatnonzero(self.line == NO_LINE).tolist():
            self._note("unassigned", job, "is on no line")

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
        waits = {job: list(shop.predecessors[job]) for job in self._places}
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
                if job in self._not_before and not shop.is_contended:
                    self._keep_back(job)
                running += waiting.pop(queue.popleft(), ())
        if shop.is_contended:
            left = {job: own for job, own in self._waited.items() if not self._is_done[job]}
            Contention(
                shop, self.plan, self.times, left, self._timed, self._not_before, self.is_past
            ).run()
            # One that waits for a crew stays kept back too, lest a rounded time tip the order.
            for job in left.keys() & self._not_before.keys():
                if is_late(self._not_before[job], self._timed(job, 0)[2]):
                    self._binding[job] = self._not_before[job]

    def _keep_back(self, job: int) -> None:
        if not self._is_done[job] and is_late(planned := self._not_before[job], self.times[job][2]):
            self._binding[job], self.times[job] = planned, self._timed(job, planned)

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
        if shop.runs and (run := shop.run_of.get(job)) and run.changeover is not None:
            begins = ready = max(free, run.changeover)
        if self._changeovers[job]:
            begins, ready = hours.after_work(ready, self._changeovers[job])
        now = 0 if self._is_done[job] else shop.now
        earliest = max(earliest, ready, self._releases[job], now)
        start, end = self._span(job, hours, earliest, self._lengths[job])
        if not self._is_done[job]:
            return begins, ready, start, end
        start, end = self._reported_span(job, hours, start, self.plan[line][place + 1 : place + 2])
        return min(begins, start), min(ready, start), start, end

    def _span(self, job: int, hours: Hours, earliest: float, length: float) -> tuple[float, float]:
        """The start and the end of a job, unless they were reported."""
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

    def _break_deadlock(self, queues: list[deque[int]], waits: dict[int, list[int]]) -> int:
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


def is_late(start: float, limit: float) -> bool:
    return start > limit + SLACK * (1 + start)
