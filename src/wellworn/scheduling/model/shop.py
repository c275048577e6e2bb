"""A scheduling problem as plain data. `Schedule` builds it; the checker and the engine read it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError
from wellworn.core.named import Name, Named, Rows
from wellworn.scheduling.model.clock import Clock

Objective: TypeAlias = Literal["tardiness", "changeovers", "makespan"]
RunState: TypeAlias = Literal["", "changeover", "running", "done", "interrupted"]
Plan: TypeAlias = list[Rows]
"""For each line, the rows of its jobs in order."""


MAX_JOBS = 10_000
MAX_LINES = 200
MAX_PRECEDENCES = 1_000_000
ROUNDING = 1e-12
"""A time that passes a limit by this share of it still keeps it."""
MAX_RESOURCES = 100
SLACK = 1e-9
"""The same for waits, which are differences of times, and for the amounts of resources."""


@dataclass(frozen=True, kw_only=True)
class Line:
    """A production line, or any machine that runs one job at a time."""

    name: str = ""
    first: Any = None
    """The family that it is set up for, or the changeover to each job."""
    hours: Any = None
    """Its working spells, such as ["6:00-12:00", "12:30-18:00"]. By default it never stops."""
    speed: float = 1
    """At 2, jobs take half their duration. Changeovers take as long as on any line."""
    jobs: Any = None
    """The jobs or families that it can make, or a truth value for each job. By default all."""
    down: Any = None
    """When it stands still within its hours, as `[(start, end)]`. An end of None is for good."""
    clean_after: Any = None
    """The running time after which it is due for cleaning."""
    cleaning: Any = None
    """The working time that a cleaning takes."""
    since_cleaning: Any = None
    """The running time since its last cleaning, before its first job."""


@dataclass(frozen=True)
class Operation:
    """One step of a job, which starts once the step before it has ended."""

    name: Name
    _: KW_ONLY
    duration: Any = None
    """Its time on each line that can make it, or one time for all. None takes it from rates."""
    family: Any = None
    """By default that of its job."""
    wait: Any = None
    """The least and the most time since the job's last operation ended. None is no limit."""
    needs: Any = None
    """The amount of each resource that it holds while it runs."""


def operation_name(job: Name, operation: Name | None) -> Name:
    """What plans call an operation."""
    return job if operation is None or operation == "" else f"{job}/{operation}"


@dataclass(frozen=True)
class Run:
    """What is known of a job that has begun on a line. It wins over the job's duration."""

    job: Name
    line: str
    _: KW_ONLY
    operation: Name | None = None
    """Which of the job's operations it is, unless `job` says so, as "A/mix" does."""
    started: Any = None
    ended: Any = None
    """For a job that is interrupted, when it stopped."""
    remaining: Any = None
    """The working time that it still needed on that line, `at` the time of the report."""
    state: RunState = ""
    """With none, and no end or remaining time, it has begun and takes its duration."""
    at: Any = None
    """When its state and remaining time were reported. By default that is now."""
    changeover: Any = None
    """When the changeover to it began."""
    estimated: bool | Sequence[str] | None = field(default=None, compare=False)
    """Which of its times nobody recorded, such as `["started"]`, or True. They teach nothing."""


def unnamed_line(number: int) -> str:
    return f"line {number + 1}"


@dataclass(frozen=True, eq=False)
class Jobs(Named):
    """The jobs in the user's order."""

    noun, plural = "job", "jobs"

    names: Sequence[Name]
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The user's other columns, one value a job, carried through to the outputs."""
    sources: Sequence[Path] = ()
    """The files that they were read from, which no output may replace."""


@dataclass(frozen=True, eq=False)
class Families(Named):
    noun, plural = "family", "families"

    names: Sequence[Name]


@dataclass(frozen=True, eq=False)
class Lines(Named):
    """Each array has a row for each line."""

    noun, plural = "line", "lines"

    names: Sequence[str]
    speed: Floats
    spells: Sequence[Floats]
    """A line's working spells, each a start and an end, in order and apart."""
    first: Floats
    """By line and job, the changeover if that job comes first."""
    can_make: NDArray[np.bool_]
    """By line and job."""
    down: Sequence[Floats]
    """When each line stands still. Its spells already lack those times."""
    standing: Sequence[int] = ()
    """How many of each line's first stops are from a table that is read again with each plan."""
    times: Floats | None = None
    """By line and job, its duration there, if some job's differs by line."""
    cleaning: Floats | None = None
    """If any line is cleaned: its `clean_after`, `cleaning` and `since_cleaning`."""
    last_made: Mapping[str, str] = field(default_factory=dict)
    """By line, the family of the last finished job that was dropped. Written plans keep it."""

    @cached_property
    def first_opening(self) -> float:
        return min((float(own[0, 0]) for own in self.spells if len(own)), default=0)

    def stopped_for_good(self, line: int) -> float | None:
        """When the line stops and does not start again, if it does."""
        since, until = self.down[line].T
        return min(since[np.isinf(until)].tolist(), default=None)


@dataclass(frozen=True, eq=False)
class Routings:
    """Which job and operation each row of a shop is."""

    job: Sequence[Name]
    operation: Sequence[Name]
    """Empty for a job that has no operations."""
    previous: Rows
    """The row of the job's operation before it, or -1."""
    wait: Floats
    """The least and the most time since that one ended."""

    def of_rows(self, kept: Rows) -> "Routings":
        """An operation follows the last one before it that is kept, with no most wait if other."""
        row_of = np.full(len(self.job) + 1, -1, np.int32)
        row_of[kept] = np.arange(len(kept))
        previous, wait = self.previous[kept], self.wait[kept]
        while (is_gone := (previous >= 0) & (row_of[previous] < 0)).any():
            previous[is_gone], wait[is_gone] = self.previous[previous[is_gone]], (0, math.inf)
        jobs, names = ([own[row] for row in kept] for own in (self.job, self.operation))
        return Routings(jobs, names, row_of[previous], wait)


@dataclass(frozen=True, eq=False)
class Resources(Named):
    """Crews and tools that several lines share."""

    noun, plural = "resource", "resources"

    names: Sequence[str]
    capacity: Floats
    needs: Floats
    """By job and resource."""

    def of_rows(self, kept: Rows) -> "Resources | None":
        """Those that these jobs need."""
        used = np.flatnonzero(self.needs[kept].any(axis=0))
        needs = np.ascontiguousarray(self.needs[np.ix_(kept, used)])
        return Resources([self.names[n] for n in used.tolist()], self.capacity[used], needs) or None


class Learned(NamedTuple):
    """What a shop has that is planned with learned times."""

    given: "Shop"
    """It with the user's times."""
    runs: Rows
    changes: Mapping[tuple[int, int], int]
    """How often each job's family was timed, and the change between two setups."""
    notes: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Shop:
    """Arrays have a row for each job, unless they say otherwise."""

    jobs: Jobs
    lines: Lines
    families: Families | None
    """Today's, in the order of their names."""
    family: Rows
    """Among `families`. Without those, each job is a family of its own."""
    changeovers: Floats
    """From one setup to another. `inf` forbids that change."""
    setup: Rows
    """The job's row and column in `changeovers`."""
    duration: Floats
    due: Floats
    """`inf` for a job that has no due date."""
    weight: Floats
    release: Floats
    precedences: Rows
    """Distinct pairs of a job and a job that starts once that has ended."""
    objective: Objective
    pinned: Mapping[int, int] = field(default_factory=dict)
    """The line of each pinned job."""
    runs: Sequence[Run] = ()
    """What has happened, with numbers for times, line by line and in order."""
    held: frozenset[int] = frozenset()
    """The jobs that a search is to leave out."""
    start: Plan | None = None
    """An earlier plan, which a search must at least equal."""
    promised: Mapping[int, float] = field(default_factory=dict)
    """When that plan was to start each job."""
    now: float = 0.0
    clock: Clock = field(default_factory=Clock)
    learned: "Learned | None" = None
    routings: Routings | None = None
    """If jobs have operations. Each operation is then a row, and a job to all the rest."""
    resources: Resources | None = None
    pausable: NDArray[np.bool_] | None = None
    """Which jobs may pause between spells, if any may."""
    frozen_until: float = 0.0
    frozen: Mapping[int, tuple[int, float]] = field(default_factory=dict)
    """In a search, the line and the start that each job before then keeps, in their order."""
    frozen_in: Plan | None = None
    """The plan that those are taken from, which shows a way to go on from them."""

    def __len__(self) -> int:
        return len(self.jobs)

    @property
    def job_count(self) -> int:
        """The number of jobs, each with all its operations."""
        return int(np.count_nonzero(self.previous < 0))

    @property
    def family_names(self) -> Named:
        return self.families or self.jobs

    @property
    def has_due_dates(self) -> bool:
        return bool(np.isfinite(self.due).any())

    @property
    def keeps_promises(self) -> bool:
        """Whether a line may stand idle so that a job starts when an earlier plan said."""
        return bool(self.frozen_until or self.routings)

    @property
    def tie_breaker(self) -> Objective:
        if self.objective != "changeovers":
            return "changeovers"
        return "tardiness" if self.has_due_dates else "makespan"

    @cached_property
    def run_of(self) -> dict[int, Run]:
        """By job, its run that was not interrupted."""
        return {self.jobs.row(run.job): run for run in self.runs if run.state != "interrupted"}

    @cached_property
    def parts(self) -> list[Run]:
        """The interrupted runs, in the order of their ends. The rest of such a job is open."""
        parts = (run for run in self.runs if run.state == "interrupted")
        return sorted(parts, key=lambda run: run.ended)

    @cached_property
    def rests(self) -> dict[int, Run]:
        """By job, the latest of its `parts`."""
        return {self.jobs.row(run.job): run for run in self.parts}

    @cached_property
    def parts_before(self) -> dict[int, dict[int, Run]]:
        """By line and by place among its jobs, the part that the line made just before."""
        found: dict[int, dict[int, Run]] = {}
        places = dict.fromkeys(self.lines.names, 0)
        for run in self.runs:
            if run.state == "interrupted":
                found.setdefault(self.lines.row(run.line), {})[places[run.line]] = run
            else:
                places[run.line] += 1
        return found

    @property
    def times(self) -> Floats:
        """By line and job, its duration at a speed of 1."""
        own = self.lines.times
        return np.broadcast_to(self.duration, self.lines.can_make.shape) if own is None else own

    @cached_property
    def work(self) -> Floats:
        """Each job's duration, less what was made before it was interrupted."""
        work = self.duration.copy()
        for job, run in self.rests.items():
            work[job] = run.remaining * self.lines.speed[self.lines.row(run.line)]
        return work

    @cached_property
    def running(self) -> Floats:
        """By line and job, the running time that it still needs."""
        work = self.work
        if self.lines.times is not None:
            work = self.lines.times.copy()
            for job, run in self.rests.items():
                whole = work[self.lines.row(run.line), job]
                work[:, job] = self.work[job] * (work[:, job] / whole if whole else 1)
        return work / self.lines.speed[:, None]

    @cached_property
    def cleanings_within(self) -> Floats:
        """By line and job, how often it is stopped for cleaning, as it is too long for none."""
        assert self.lines.cleaning is not None
        return np.maximum(np.ceil(self.running / self.lines.cleaning[:, :1] - SLACK) - 1, 0)

    @cached_property
    def lengths(self) -> Floats:
        """By line and job, the working time from its start to its end."""
        if self.lines.cleaning is None:
            return self.running
        return self.running + self.cleanings_within * self.lines.cleaning[:, 1:2]

    @cached_property
    def shortest(self) -> Floats:
        """Each job's least length on a line that can make it."""
        is_able = self.lines.can_make | ~self.lines.can_make.any(axis=0)
        return self.lengths.min(axis=0, where=is_able, initial=math.inf)

    @cached_property
    def may_pause(self) -> NDArray[np.bool_]:
        return np.zeros(len(self), bool) if self.pausable is None else self.pausable

    @cached_property
    def previous(self) -> Rows:
        """The row of the operation before each, or -1."""
        return self.routings.previous if self.routings else np.full(len(self), -1, np.int32)

    @cached_property
    def least_wait(self) -> Floats:
        return self.routings.wait[:, 0] if self.routings else np.zeros(len(self))

    @cached_property
    def most_wait(self) -> Floats:
        """It no longer binds an operation that was begun and interrupted."""
        most = self.routings.wait[:, 1].copy() if self.routings else np.full(len(self), math.inf)
        most[list(self.rests)] = math.inf
        return most

    @cached_property
    def is_contended(self) -> bool:
        """Whether a job's times may depend on jobs that come after it, or on other lines' jobs."""
        return bool(self.resources or np.isfinite(self.most_wait).any())

    @cached_property
    def has_factory_rules(self) -> bool:
        """Whether it has waits, resources or cleaning."""
        return bool(self.is_contended or self.least_wait.any() or self.lines.cleaning is not None)

    @cached_property
    def in_order(self) -> list[int]:
        """The jobs, each after those that it waits for."""
        return list(TopologicalSorter(dict(enumerate(self.predecessors))).static_order())

    @cached_property
    def remainders(self) -> tuple[Floats, Floats]:
        """For each job, the least time until all that waits for it ends, and its latest start."""
        tails, latest = [0.0] * len(self), self.due.tolist()
        lengths, previous, least = (
            own.tolist() for own in (self.shortest, self.previous, self.least_wait)
        )
        for job in reversed(self.in_order):
            tails[job] += lengths[job]
            latest[job] -= lengths[job]
            for earlier in self.predecessors[job]:
                wait = least[job] * (earlier == previous[job])
                tails[earlier] = max(tails[earlier], tails[job] + wait)
                latest[earlier] = min(latest[earlier], latest[job] - wait)
        return np.array(tails), np.array(latest)

    @cached_property
    def urgency(self) -> Rows:
        """Each job's rank for a resource: by a most wait, its latest start, and the work behind."""
        tails, latest = self.remainders
        keys = self.jobs.key_of_row, -tails, latest, np.isinf(self.most_wait)
        return np.argsort(np.lexsort(keys)).astype(np.int32)

    @cached_property
    def _operations(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, job in enumerate(self.routings.job if self.routings else ()):
            rows.setdefault(str(job), []).append(row)
        return rows

    def rows_of(self, names: Iterable[Name]) -> Rows:
        """The rows with these names. That of a job stands for its operations."""
        rows = (self._operations.get(str(name)) or [self.jobs.row(name)] for name in names)
        return np.array([row for own in rows for row in own], np.int32)

    def rows_on(self, name: Name, line: int) -> list[int]:
        """Those of a name's rows that a line can make, or else all of them."""
        rows = self.rows_of([name]).tolist()
        return [row for row in rows if self.lines.can_make[line, row]] or rows

    def row_on(self, name: Name, line: str) -> int:
        """The one row that a name means on a line."""
        first, *others = self.rows_on(name, self.lines.row(line))
        if others:
            remedy = f"say which, as in {self.jobs.names[first]!r}"
            raise InputError(f"{name!r} has several operations", remedy=remedy)
        return first

    @cached_property
    def earliest(self) -> Floats:
        """Each job's release, or the time at which it was interrupted."""
        earliest = self.release.copy()
        earliest[list(self.rests)] = [run.ended for run in self.rests.values()]
        return earliest

    @cached_property
    def preparing(self) -> dict[int, int]:
        """By line, the job whose changeover is under way. It comes next there."""
        runs = self.run_of.items()
        return {self.lines.row(run.line): job for job, run in runs if run.state == "changeover"}

    @cached_property
    def fixed(self) -> Plan:
        """By line, the jobs that must come first: those begun, and one that it is `preparing`."""
        rows: list[list[int]] = [[] for _ in self.lines.names]
        for job, run in self.run_of.items():
            rows[self.lines.row(run.line)].append(job)
        return [np.array(own, np.int32) for own in rows]

    @cached_property
    def begun(self) -> Plan:
        return [own[:-1] if line in self.preparing else own for line, own in enumerate(self.fixed)]

    def changeovers_along(self, line: int, rows: Rows) -> Floats:
        """The changeover to each job of a sequence that starts a line's day."""
        setups = self.setup[rows]
        first = self.lines.first[line, rows[:1]]
        times = np.append(first, self.changeovers[setups[:-1], setups[1:]])
        for place, part in self.parts_before.get(line, {}).items():
            if place < len(rows):
                times[place] = self.changeovers[self.setup[self.jobs.row(part.job)], setups[place]]
        return times

    def next_changeovers(self, line: int) -> Floats:
        """The changeover to each job, if it comes next after those that a line has begun."""
        last = self.begun[line][-1:].tolist()
        if part := self.parts_before.get(line, {}).get(len(self.begun[line])):
            last = [self.jobs.row(part.job)]
        return self.changeovers[self.setup[last[0]], self.setup] if last else self.lines.first[line]

    @cached_property
    def is_done(self) -> NDArray[np.bool_]:
        is_done = np.zeros(len(self), bool)
        is_done[np.concatenate(self.begun)] = True
        return is_done

    @cached_property
    def fits(self) -> NDArray[np.bool_]:
        """By line and job, whether the line has a spell that is long enough, or enough of them."""
        spells = list(map(np.diff, self.lines.spells))
        longest = np.array([[own.max(initial=-1)] for own in spells])
        total = np.array([[own.sum()] for own in spells])
        return self.lengths <= np.where(self.may_pause, total, longest) * (1 + ROUNDING)

    @cached_property
    def predecessors(self) -> list[list[int]]:
        earlier: list[list[int]] = [[] for _ in range(len(self))]
        for before, after in self.precedences.tolist():
            earlier[after].append(before)
        return earlier
