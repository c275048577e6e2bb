"""The times that a fleet is given. They lie within one day, and count from its midnight."""

import math
from collections.abc import Iterator, Sized
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from wellworn.core.amounts import amount, by_row, is_blank, is_sequence, per_row
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, Subject
from wellworn.core.named import Named
from wellworn.core.times.arguments import Times, as_cells
from wellworn.core.times.moments import is_dated, moment_of, start_of
from wellworn.core.times.spans import clock_span, span_in

MOST_WINDOWS = 50
NIGHT = "past midnight, go on counting, as in 26:00"
BACKWARDS = "closes before it opens"
ONE_ZONE = "write all times of a fleet in one time zone"


class DayTimes(Times):
    """Reads one fleet's times. Those with a date must all have the same."""

    def __init__(self) -> None:
        super().__init__()
        self._first: datetime | None = None

    @property
    def date(self) -> date | None:
        return self._first and self._first.date()

    def moments(self, values: Any, what: str) -> Floats:
        cells = as_cells(values, what)
        if cells.dtype.kind in "OM":
            cells = np.array(list(map(self._undated, cells.flat)), object).reshape(cells.shape)
        return self.times_of_day(cells, what)

    def moment(self, value: Any, what: str) -> float:
        if type(value) is float and 0 <= value < math.inf:  # A day may have thousands of them.
            return value
        return amount(self.moments(value, what), what)

    def span(self, pair: Any, what: str) -> tuple[float, float]:
        """A missing end is open."""
        times = self.moments((None, None) if pair is None else _split(pair), what)
        if times.shape != (2,):
            raise InputError(f"{what} must be an earliest and a latest time, not {pair!r}")
        earliest, latest = np.where(np.isnan(times), (0, math.inf), times).tolist()
        if latest < amount(earliest, what):
            raise InputError(f"{what} {BACKWARDS}", remedy=NIGHT)
        return earliest, latest

    def windows(self, given: Any, sites: Named) -> Floats:
        """As `Stops.windows`. A stop has None, an earliest and a latest time, or a list of such."""
        given = by_row(given, sites)
        if isinstance(given, list | tuple | Iterator) or getattr(given, "ndim", 0) == 1:
            listed = list(map(_listed_windows, given))
            if (most := max(map(len, listed), default=1)) > MOST_WINDOWS:
                raise InputError(f"a stop has {most} windows, and the limit is {MOST_WINDOWS}")
            given = [[*own, *own[-1:] * (most - len(own))] for own in listed]
        windows = self.moments(given, "windows")
        windows = windows[:, None] if windows.ndim == 2 else windows
        if windows.ndim != 3 or windows.shape[::2] != (len(sites), 2) or not windows.size:
            raise InputError(
                f"windows needs an earliest and a latest time for each of the {len(sites)} rows, "
                f"the depot's included, but its shape is {windows.squeeze().shape}"
            )
        windows = np.where(np.isnan(windows), (0, math.inf), windows)
        per_row(windows[..., 0], "earliest time", sites, units=True)
        if (backwards := (windows[..., 1] < windows[..., 0]).any(axis=1)).any():
            row = int(backwards.argmax())
            cause = f"the window of {sites.names[row]!r} {BACKWARDS}"
            raise InputError(cause, remedy=NIGHT, about=Subject(sites.noun, row, "windows"))
        return windows

    def _undated(self, cell: Any) -> Any:
        if isinstance(cell, int | float) or not isinstance(moment := moment_of(cell), datetime):
            return cell
        self._first = first = self._first or moment
        if moment.date() != first.date():
            days = " and ".join(sorted(str(own.date()) for own in (first, moment)))
            raise InputError(f"times must be on one date, not on {days}", remedy=NIGHT)
        if moment.utcoffset() != first.utcoffset():
            raise InputError(f"{first} and {moment} differ in their zones", remedy=ONE_ZONE)
        return moment.replace(tzinfo=None) - start_of(moment.date())


def _split(given: Any) -> Any:
    """Two times may stand in one text, as in "8:00-17:00". Bare numbers would lose their unit."""
    if not isinstance(given, str) or not (span := span_in(given)):
        return given
    if is_dated(span.opens) and is_dated(span.closes):
        return span[:2]
    return [timedelta(minutes=end) for end in clock_span(given) or ()] or given


def _listed_windows(given: Any) -> list[Any]:
    if is_blank(given) or (is_sequence(given) and not len(given)):
        return [(None, None)]
    is_several = is_sequence(given) and is_sequence(_split(given[0]))
    listed = list(map(_split, given if is_several else [given]))
    if any(isinstance(own, str) or not isinstance(own, Sized) or len(own) != 2 for own in listed):
        raise InputError(
            "windows needs an earliest and a latest time for each row, "
            f"such as ('8:00', '9:30'), or a list of those, or None, not {given!r}"
        )
    return listed
