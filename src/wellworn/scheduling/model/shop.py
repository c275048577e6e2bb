"""A scheduling problem as plain data. `Schedule` builds it; the checker and the engine read it."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wellworn.core.arrays import Floats
from wellworn.core.named import Name, Named, Rows
from wellworn.core.times.moments import minutes_between, start_of
from wellworn.core.times.writing import clock_text

Objective: TypeAlias = Literal["tardiness", "changeovers", "makespan"]
RunState: TypeAlias = Literal["", "changeover", "running", "done", "interrupted"]
Plan: TypeAlias = list[Rows]
"""For each line, the rows of its jobs in order."""

MAX_JOBS = 10_000
MAX_LINES = 200
MAX_PRECEDENCES = 1_000_000
ROUNDING = 1e-12
"""A time that passes a limit by this share of it still keeps it."""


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


@dataclass(frozen=True)
class Run:
    """What is known of a job that has begun on a line. It wins over the job's duration."""

    job: Name
    line: str
    _: KW_ONLY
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

    @cached_property
    def first_opening(self) -> float:
        return min((float(own[0, 0]) for own in self.spells if len(own)), default=0)

    def stopped_for_good(self, line: int) -> float | None:
        """When the line stops and does not start again, if it does."""
        since, until = self.down[line].T
        return min(since[np.isinf(until)].tolist(), default=None)


class Clock(NamedTuple):
    """What the numbers of a shop mean as times."""

    is_minutes: bool = False
    """Some time was written as on a clock or with a unit. Otherwise the unit is the user's own."""
    origin: datetime.date | None = None
    """If times have dates, they count from the start of this day."""

    zone: datetime.tzinfo | None = None
    """The zone of the plan, if its times need one to count true minutes."""

    def minutes(self, moment: datetime.date) -> float:
        """The number for a moment. One with no zone is in that of the plan."""
        moment = start_of(moment)
        return minutes_between(self._midnight, moment.replace(tzinfo=moment.tzinfo or self.zone))

    def moment(self, time: float) -> datetime.datetime:
        return self.exactly(round(time))

    def exactly(self, time: float) -> datetime.datetime:
        """The moment to the microsecond, and never later, so that what fitted still does."""
        elapsed = datetime.timedelta(microseconds=int(time * 60e6))
        if self.zone is None:
            return self._midnight + elapsed
        return (self._midnight.astimezone(datetime.UTC) + elapsed).astimezone(self.zone)

    def texts(self, times: Iterable[float]) -> list[str]:
        """Times with dates. All get their offsets, if any could be misread without."""
        moments = list(map(self.moment, times))
        if not (isinstance(self.zone, datetime.timezone) or any(own.fold for own in moments)):
            moments = [own.replace(tzinfo=None) for own in moments]
        return [own.isoformat(" ", "minutes") for own in moments]

    def text(self, time: float) -> str:
        if self.origin is None:
            return clock_text(time) if self.is_minutes else f"{time:.10g}"
        return self.texts([time])[0]

    @property
    def _midnight(self) -> datetime.datetime:
        assert self.origin
        return datetime.datetime.combine(self.origin, datetime.time(), self.zone)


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
    now: float = 0.0
    clock: Clock = field(default_factory=Clock)
    learned: "Learned | None" = None

    def __len__(self) -> int:
        return len(self.jobs)

    @property
    def family_names(self) -> Named:
        return self.families or self.jobs

    @property
    def has_due_dates(self) -> bool:
        return bool(np.isfinite(self.due).any())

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

    @cached_property
    def work(self) -> Floats:
        """Each job's duration, less what was made before it was interrupted."""
        work = self.duration.copy()
        for job, run in self.rests.items():
            work[job] = run.remaining * self.lines.speed[self.lines.row(run.line)]
        return work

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
        """By line and job, whether the line has a spell that is long enough."""
        longest = np.array([np.diff(spells).max(initial=-1) for spells in self.lines.spells])
        return self.work <= (longest * self.lines.speed * (1 + ROUNDING))[:, None]

    @cached_property
    def predecessors(self) -> list[list[int]]:
        earlier: list[list[int]] = [[] for _ in range(len(self))]
        for before, after in self.precedences.tolist():
            earlier[after].append(before)
        return earlier
