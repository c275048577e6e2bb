"""A plan's table: which line has each row, and in which order the rows run."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.clock import minutes
from wellworn.core.times.moments import minutes_between
from wellworn.plans.order import Lanes, WrittenPlan, by_positions, by_rows
from wellworn.plans.positions import Spans, rounding_in
from wellworn.plans.table import (
    BROKEN,
    LATE_BY,
    LEARNED,
    REASON,
    ROLE,
    left_out_rows,
    without_set_aside,
)
from wellworn.scheduling.fields import JOB_FIELDS, NAME, PLAN_FIELDS
from wellworn.scheduling.formats.line_columns import line_in_row
from wellworn.scheduling.formats.plan_table import (
    AS_OF,
    CLEANING,
    KEPT_BACK,
    LINE_STATE,
    OPERATION,
    PLAN_TITLES,
    PROGRESS_TITLES,
    STOPS,
)
from wellworn.scheduling.formats.times import TimeReader
from wellworn.scheduling.model.shop import operation_name
from wellworn.tables.table import Table
from wellworn.tables.titles import plain

OWN_TITLES = (*PLAN_TITLES, LATE_BY, ROLE, REASON, BROKEN, LEARNED, CLEANING)


def is_written_plan(titles: Container[str]) -> bool:
    return all(title in titles for title in PLAN_TITLES)


def written_step(table: Table) -> str | None:
    """The title of a written plan's own column of operations, which follows that of its jobs."""
    titles = list(table.columns)
    return OPERATION if titles[titles.index("job") + 1 :][:1] == [OPERATION] else None


def written_names(table: Table) -> list[str]:
    """What plans call each row of a written plan."""
    steps = table.columns.get(written_step(table) or "", [""] * len(table))
    return list(map(str, map(operation_name, table.columns["job"], steps)))


def written_lengths(table: Table, title: str) -> Floats:
    """One of a written plan's own columns, in which no mark is for thousands."""
    return table.matrix([title], empty=0, thousands=False)[:, 0]


def without_left_out(table: Table) -> Table:
    """The rows of a plan's table that are on a line."""
    is_written = is_written_plan(table.columns)
    return table.without(left_out_rows(table, ["line"])) if is_written else table


def jobs_of_written_plan(table: Table) -> Table:
    """A written plan as a list of jobs, with the user's columns under their first titles."""
    table = without_set_aside(table, ["line"], planned=False)
    columns = {"job": table.columns["job"]}
    ours = (*OWN_TITLES, STOPS, LINE_STATE, KEPT_BACK, *PROGRESS_TITLES * (AS_OF in table.columns))
    for title, cells in table.columns.items():
        bare = title.removeprefix("your ")
        if title not in ours:
            columns[bare if bare.casefold() in ours and bare != "job" else title] = cells
    ignored = {t for t in columns if {t, f"your {t}"} & table.ignored}
    answers = dict(table.answers)
    if step := written_step(table):  # The user's own column of steps is a copy of it.
        columns = {t: own for t, own in columns.items() if t == step or own != columns[step]}
        answers |= {"step": [step], "name": ["job"]}
    return replace(table, columns=columns, used={}, taken={}, ignored=ignored, answers=answers)


class PlanRows:
    """The columns of a table that tell of a plan."""

    def __init__(self, table: Table, unit: Any, dates: Any) -> None:
        self._table, self._position = table, table.answer("position")
        position, self._unit = self._position, unit
        self._is_written = is_written = is_written_plan(table.columns)
        line = "line" if is_written else JOB_FIELDS["pinned"].take(table)
        self.lines = table.texts(table.use(line, "line")) if line else [""] * len(table)
        """The line of each row, as it is typed. It is empty if the table has no such column."""
        start, end = (
            table.use(k, k) if is_written else PLAN_FIELDS[k].take(table) for k in ("start", "end")
        )
        titles = [title for title in (start, end) if title]
        self._times = times = TimeReader(table, titles, unit=unit or "min", order=dates)
        times.on_clock = times.on_clock and not all(map(table.holds_amounts, titles))
        self.starts: list[Any] = times.moments(start) if start else [None] * len(table)
        """The start of each row, or None."""
        self._end, self._title = end, None
        if position or not (is_written or position == ""):
            title = PLAN_FIELDS["position"].take(table) or _counting(table, self.lines)
            self._title = title and table.use(title, "position")

    @property
    def ends(self) -> list[Any]:
        return self._times.moments(self._end) if self._end else [None] * len(self._table)

    @property
    def remaining(self) -> list[Any]:
        """The time that each row's job still needs, or None."""
        if not (title := JOB_FIELDS["remaining"].take(self._table)):
            return [None] * len(self._table)
        return TimeReader(self._table, [], [title], unit=self._unit).lengths(title)

    def moments(self, title: str) -> list[Any]:
        return self._times.moments_in(self._table, title)

    def moment(self, cell: str | None) -> Any:
        return self._times.moment(cell)

    def kept_back(self, names: Sequence[str]) -> dict[str, Any]:
        """The starts that a written plan holds jobs back for. `names` has one for each row."""
        if not (self._is_written and KEPT_BACK in self._table.columns):
            return {}
        times = zip(names, self.moments(KEPT_BACK), strict=True)
        return {
            name: minutes(time) if isinstance(time, timedelta) else time
            for name, time in times
            if time is not None
        }

    def by_line(self, known: Sequence[str]) -> Lanes:
        """The rows of each of the `known` lines that has any, as they run."""
        table, starts = self._table, self.starts
        spelt = {
            own: line_in_row(table, rows[0], own, known)
            for own, rows in by_rows(self.lines).items()
        }
        lines = [spelt[own] for own in self.lines]
        if self._title:
            remedy = f"name any column of days with {option('date')}"
            return by_positions(table, self._title, lines, remedy)
        if self._position is None and self._is_written:
            named = replace(table, columns={**table.columns, "job": written_names(table)})
            return WrittenPlan(named, "job", lines, self._spans).in_order()
        if self._position is None and None not in starts and len({*map(type, starts)}) == 1:
            return {
                line: sorted(own, key=starts.__getitem__) for line, own in by_rows(lines).items()
            }
        return by_rows(lines)

    def _spans(self) -> Spans:
        table, origin = self._table, next((own for own in self.starts if own is not None), 0)
        starts, ends = (
            np.array([np.nan if own is None else minutes_from(origin, own) for own in moments])
            for moments in (self.starts, self.ends)
        )
        changeovers = written_lengths(table, "changeover")
        # A job that has begun may have begun before its changeover could end.
        changeovers *= [role != "locked" for role in table.columns.get(ROLE, [""] * len(table))]
        slack = 1.0 if self._times.on_clock else rounding_in(starts, ends, changeovers)
        return Spans(
            (starts - changeovers).tolist(), ends.tolist(), slack, first=1, is_gapless=False
        )


class Listing(NamedTuple):
    """A plan's table, or one of what has begun."""

    whole: Table
    table: Table
    """Its rows that are on a line, which the other fields are of."""
    rows: PlanRows
    names: list[str]

    @property
    def is_written(self) -> bool:
        return is_written_plan(self.table.columns)

    @property
    def changeovers(self) -> list[float]:
        return list(written_lengths(self.table, "changeover").tolist())

    @property
    def as_of(self) -> Any:
        """When a plan that was written during the day took effect, or None."""
        return self.rows.moment(next(filter(None, self.table.columns.get(AS_OF, ())), None))

    def waits(self, now: Any) -> dict[int, float]:
        """By row, the time from now to its start."""
        if now is None:
            source = self.table.source
            raise InputError(f"say which jobs of {source} have begun, with {option('now')}")
        starts = {row: own for row, own in enumerate(self.rows.starts) if own is not None}
        if any(isinstance(own, date) != isinstance(now, date) for own in starts.values()):
            raise InputError(f"{option('now')} needs a date if the plan has dates, and only then")
        return {row: minutes_from(now, own) for row, own in starts.items()}


def minutes_from(origin: Any, moment: Any) -> float:
    """The time between two dates, two times of day or two bare numbers."""
    if isinstance(origin, date):
        return minutes_between(origin, moment)
    first, last = (minutes(own) if isinstance(own, timedelta) else own for own in (origin, moment))
    return float(last or 0) - float(first or 0)


def _counting(table: Table, lines: Sequence[str]) -> str | None:
    """The title of a column such as "Order", if it counts the rows, or each line's."""
    for title in table.unused:
        cells = table.columns[title]
        is_likely = plain(title) in ("order", "rank") and NAME.candidates(table) != [title]
        if is_likely and all(map(str.isdecimal, cells)):
            numbers = list(map(int, cells))
            if _are_counted(numbers, lines) or _are_counted(numbers, [""] * len(lines)):
                return title
    return None


def _are_counted(numbers: Sequence[float], lines: Sequence[str]) -> bool:
    for _, own in groupby(sorted(zip(lines, numbers, strict=True)), key=lambda pair: pair[0]):
        found = [number for _, number in own]
        if found not in ([*range(len(found))], [*range(1, len(found) + 1)]):
            return False
    return True
