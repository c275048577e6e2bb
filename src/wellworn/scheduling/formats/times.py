"""The times of a list of jobs. They are read together, as one column may explain another."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, TypeVar

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.arguments import typed_time
from wellworn.core.times.clock import UNITS, minutes, with_colons
from wellworn.core.times.moments import is_dated, moment_of
from wellworn.tables.numbers import Notation
from wellworn.tables.table import Table
from wellworn.tables.times import Lengths, Moments, order_of_dates
from wellworn.tables.titles import mentions, unit_of

Column = TypeVar("Column", bound=Lengths)
LONGEST = 1e9
"""In minutes. A time beyond it has no date."""


def could_be_hours(values: Floats) -> bool:
    values = values[np.isfinite(values)]
    return bool(0 < values.max(initial=0) <= (24 if (values % 1).any() else 8))


class TimeReader:
    """Bare numbers stay as they are, or are minutes once some time has a unit or a date."""

    def __init__(
        self,
        table: Table,
        moments: Sequence[str],
        lengths: Sequence[str] = (),
        *,
        others: Sequence[str] = (),
        other_unit: float | None = None,
        unit: str | None = None,
        order: str | None = None,
        length_table: Table | None = None,
        has_rates: bool = False,
    ) -> None:
        """`moments` and `lengths` are titles. The `others` are times in options and other files.

        A `length_table` stands in for `table` with the columns that it has.
        """
        if unit is not None and unit not in UNITS:
            raise InputError(f"{option('unit')} takes s, min, h or days, not {unit!r}")
        self._lengths = {
            title: Lengths.of(
                length_table if length_table and title in length_table.columns else table,
                title,
                UNITS,
            )
            for title in lengths
        }
        self._moments = {title: Moments.of(table, title, UNITS) for title in moments}
        self.order = order or order_of_dates(table, moments, others)
        self.unit = UNITS[unit] if unit else None
        titles = [title for title in (*lengths, *moments) if any(table.columns[title])]
        self.units = {other_unit, *(unit_of(title, UNITS) for title in titles)} - {None}
        self.has_dates = any(map(is_dated, others)) or any(m.dated for m in self._moments.values())
        is_written = any(own.written for own in (self._lengths | self._moments).values()) or any(
            minutes(text) is not None or with_colons([text]) for text in others
        )
        self.on_clock = bool(self.unit or self.units or self.has_dates or is_written or has_rates)

    def lengths(self, title: str) -> list[Any]:
        """None where a cell is empty."""
        return self._lengths_of(self._lengths[title])

    def lengths_in(self, table: Table, title: str) -> list[Any]:
        """As `lengths`, for a column of any table."""
        return self._lengths_of(self._noted(Lengths.of(table, title, UNITS)))

    def moments_in(self, table: Table, title: str) -> list[Any]:
        return self._moments_of(self._noted(Moments.of(table, title, UNITS)), title)

    def _noted(self, column: Column) -> Column:
        """A column with units among times that have none would be misread."""
        if not self.on_clock and (column.written or any(column.units.values())):
            cause = "which has a unit, but the times of the jobs have none"
            raise column.error(column.entries[0], cause, f"say which, as in {option('unit', 'h')}")
        return column

    def _lengths_of(self, column: Lengths) -> list[Any]:
        return self._typed(column, column.values(self._unit(column, could_be_hours(column.bare))))

    def moments(self, title: str) -> list[Any]:
        """None where a cell is empty. A date with no time of day stays a `date`."""
        return self._moments_of(self._moments[title], title)

    def _moments_of(self, column: Moments, title: str) -> list[Any]:
        is_serial = column.could_be_serial and (
            self.has_dates or (mentions(title, "date") and np.ptp(column.bare) < 366)
        )
        is_doubtful = (
            bool(column.written and not column.dated) or 0 < column.bare.max(initial=0) <= 24
        )
        times = column.moments(None if is_serial else self._unit(column, is_doubtful), self.order)
        for entry, time in zip(column.entries, times, strict=True):
            if self.has_dates and isinstance(time, float):
                raise column.error(entry, "but it needs a date, as other times have one")
        return self._typed(column, times)

    def now(self, given: Any) -> Any:
        is_minutes = self.on_clock and not self.unit
        return self.moment(typed_time(given, is_minutes) if isinstance(given, str) else given)

    def moment(self, given: Any) -> Any:
        """One of the `others`, such as an option's value."""
        if not isinstance(given, str):
            return given
        if (time := minutes(given)) is not None:
            if time > LONGEST:
                raise InputError(f"{given!r} is too large for a time")
            return timedelta(minutes=time)
        if moment := moment_of(given, self.order):
            return moment
        if math.isnan(value := float(Notation(thousands=False).parse([given])[0])):
            raise InputError(f"{given!r} is no {Moments.EXPECTED}")
        if self.on_clock and not self.unit and 0 < value <= 24:
            raise InputError(f"{given!r} could be minutes or an hour", remedy="write it as 8:30")
        return value * (self.unit or 1)

    def _unit(self, column: Lengths, is_doubtful: bool) -> float:
        if not self.unit and self.on_clock and (is_doubtful or self.units - {1}):
            for entry in column.unitless[:1]:
                raise column.error(
                    entry,
                    "which has no unit, and other times have",
                    f"put (min) or (h) after the title, or say {option('unit', 'min')} or "
                    f"{option('unit', 'h')} for all bare numbers",
                )
        return self.unit or 1

    def _typed(self, column: Lengths, times: list[Any]) -> list[Any]:
        """On a clock, minutes become `timedelta`s, so that the model knows their unit."""
        if not self.on_clock:
            return times
        for entry, time in zip(column.entries, times, strict=True):
            if not isinstance(time, date | None) and abs(time) > LONGEST:
                raise column.error(entry, "which is too large")
        return [timedelta(minutes=time) if isinstance(time, float) else time for time in times]
