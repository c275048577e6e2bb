"""From `Line`s as users state them to `Lines`, checked."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.core.amounts import amount, by_row, is_blank, is_sequence, label, per_row
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, Place, concerning, naming, option
from wellworn.core.named import Named, Rows
from wellworn.core.names import nearest
from wellworn.scheduling.model.changeovers import Changeovers
from wellworn.scheduling.model.horizon import SAMPLE_DAYS
from wellworn.scheduling.model.hours import without
from wellworn.scheduling.model.precedence import listed_names
from wellworn.scheduling.model.shop import MAX_LINES, Jobs, Line, Lines, unnamed_line
from wellworn.scheduling.model.times import Calendar

SLOWEST = 1e-6


def listed_lines(given: Any) -> list[Line]:
    if isinstance(given, Integral):
        if (count := int(given)) < 1:
            raise InputError(f"lines must be a number from 1 up, not {count}")
        lines = [Line()] * min(count, MAX_LINES + 1)
    else:
        lines = list(given) if isinstance(given, Iterable) else [given]
    if not lines or not all(isinstance(line, Line) for line in lines):
        raise InputError(f"lines must be a number from 1 up, a Line or a list of them: {given!r}")
    if len(lines) > MAX_LINES:
        raise InputError(f"there are more lines than the limit of {MAX_LINES}")
    return lines


class LineReader:
    def __init__(
        self,
        jobs: Jobs,
        families: Named | None,
        family: Rows,
        changeovers: Changeovers,
        calendar: Calendar,
    ) -> None:
        self.jobs, self.families, self.family = jobs, families, family
        self.changeovers, self.calendar = changeovers, calendar

    def read(self, given: list[Line]) -> Lines:
        names = [label(line.name) or unnamed_line(number) for number, line in enumerate(given)]
        speeds, spells, down, firsts, allowed, cleaning = [], [], [], [], [], []
        for index, (name, line) in enumerate(zip(names, given, strict=True)):
            with naming(Place(part=name)), concerning("line", index):
                if (speed := amount(line.speed, "its speed")) < SLOWEST:
                    raise InputError(f"its speed must be more than 0, not {line.speed!r}")
                speeds.append(speed)
                spells.append(self.calendar.spells(line.hours, SAMPLE_DAYS))
                with concerning("line", index, "down"):
                    down.append(self.calendar.stops(line.down, spells[-1]))
                with concerning("line", index, "first"):
                    firsts.append(self._first(line.first))
                with concerning("line", index, "jobs"):
                    allowed.append(self._can_make(line.jobs))
                cleaning.append(self._cleaning(line))
        spells = list(map(without, spells, down))
        lines = Lines(names, np.array(speeds), spells, np.array(firsts), np.array(allowed), down)
        lines.check_distinct()
        is_cleaned = any(after < math.inf for after, _, _ in cleaning)
        return replace(lines, cleaning=np.array(cleaning)) if is_cleaned else lines

    def _cleaning(self, line: Line) -> tuple[float, float, float]:
        if is_blank(line.clean_after):
            return math.inf, 0, 0
        if not (after := self.calendar.length(line.clean_after, "clean_after")):
            raise InputError("it cannot be due for cleaning after no running time")
        if is_blank(line.cleaning):
            example = option("cleaning", "2 h")
            raise InputError(f"it is due for cleaning, so say how long that takes, as in {example}")
        since = 0 if is_blank(line.since_cleaning) else line.since_cleaning
        length = self.calendar.length
        return after, length(line.cleaning, "cleaning"), length(since, "since_cleaning")

    def _first(self, first: Any) -> Floats:
        changeovers = self.changeovers
        if first is None:
            return np.zeros(len(self.jobs))
        if isinstance(first, Mapping) or is_sequence(first) or hasattr(first, "to_dict"):
            return self._first_changeovers(first)
        if (row := changeovers.labels.find(label(first))) is not None:
            return changeovers.times[row, changeovers.rows]
        if (job := self.jobs.find(first)) is not None:
            return changeovers.times[changeovers.rows[job], changeovers.rows]
        like = nearest(label(first), changeovers.labels.texts)
        cause = f"it is set up for {first!r}, which is not among the changeovers"
        raise InputError(cause, remedy=f"did you mean {like!r}?" if like else "")

    def _first_changeovers(self, given: Any) -> Floats:
        """One for each job, or for each row of the changeovers."""
        jobs, labels, rows = self.jobs, self.changeovers.labels, self.changeovers.rows
        if isinstance(given, Mapping):
            is_by_job = None not in map(jobs.find, given)
            is_by_job &= not self.changeovers.are_families or None in map(labels.find, given)
        else:
            is_by_job = len(given) != len(labels) or len(given) == len(jobs)
        named = jobs if is_by_job else labels
        times = self.calendar.lengths(by_row(given, named), "first")
        if not is_by_job:
            times = times[rows]
        is_barred = times == math.inf
        return np.where(is_barred, math.inf, per_row(np.where(is_barred, 0, times), "first", jobs))

    def _can_make(self, given: Any) -> NDArray[np.bool_]:
        if is_sequence(given) and len(given) == len(self.jobs) and np.asarray(given).dtype == bool:
            return np.array(given)
        allowed = np.full(len(self.jobs), given is None)
        for name in listed_names(given):
            job, family = self.jobs.find(name), self.families and self.families.find(label(name))
            if isinstance(family, int) and job is not None and self._is_ambiguous(job, family):
                raise InputError(
                    f"its jobs have {name!r}, which names both a job and a family",
                    remedy="give the jobs names that no family has",
                )
            if isinstance(family, int):
                allowed[self.family == family] = True
            elif job is not None:
                allowed[job] = True
            elif self._knows_all_names and self.changeovers.labels.find(label(name)) is None:
                raise InputError(f"its jobs have {name!r}, which is no job and no family")
        return allowed

    def _is_ambiguous(self, job: int, family: int) -> bool:
        return np.flatnonzero(self.family == family).tolist() != [job]

    @property
    def _knows_all_names(self) -> bool:
        """A line may list families that have no job today."""
        return self.families is None or self.changeovers.are_families
