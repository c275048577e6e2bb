"""The times of a schedule as numbers. Unlike a fleet's, they may have dates and span weeks."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np

from wellworn.core.amounts import LARGEST_AMOUNT, amount, is_blank, is_sequence
from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.core.times.arguments import Times
from wellworn.core.times.clock import DAY, minutes
from wellworn.core.times.days import WEEKDAYS
from wellworn.core.times.moments import (
    end_of,
    is_dated,
    moment_of,
    start_of,
    with_bare_dates,
    zone_of,
)
from wellworn.core.times.spans import UNTIL, Span, spans_in, spans_with_colons
from wellworn.scheduling.model.clock import Clock
from wellworn.scheduling.model.shop import Line

MOST_DAYS = 3_660
"""Daily hours repeat for at most this long."""
_ON_A_WEEKDAY = r"\b((?:mon|tue|wed|thu|fri|sat|sun)[a-z]*) +(\d\d?:\d\d)"
_ACROSS_DAYS = re.compile(f"{_ON_A_WEEKDAY}{UNTIL}{_ON_A_WEEKDAY}", re.I)


def listed_spells(hours: Any) -> list[Span]:
    """From one spell or several, each a text or a start and an end."""
    if hours is None:
        return []
    if is_sequence(hours) and len(hours) == 2 and not any(map(_spells, hours)):
        hours = [hours]
    listed = list(map(_spells, hours if is_sequence(hours) else [hours]))
    if not all(listed):
        raise InputError(f"hours need a start and an end, as in 6:00-14:00, not {hours!r}")
    return [spell for own in listed for spell in own]


def listed_stops(down: Any) -> list[Span]:
    """As `listed_spells`, but that a stop may have no end."""
    if isinstance(down, str) and (spans := spans_in(down)) and all(own.opens for own in spans):
        return spans
    if is_sequence(down) and not isinstance(down, Span) and all(map(_spells, down)):
        return [stop for own in down for stop in _spells(own)]
    try:
        return listed_spells(down or None)
    except InputError:
        raise InputError(f"down needs a start and an end, as in 7:00-12:00, not {down!r}") from None


def with_listed_hours(lines: Sequence[Line]) -> list[Line]:
    """The lines with their hours as spans, which are read together as a column is."""
    spells = spans_with_colons([listed_spells(line.hours) for line in lines])
    both = zip(lines, spells, strict=True)
    return [line if line.hours is None else replace(line, hours=own) for line, own in both]


def clock_of(now: Any, lines: Sequence[Line], starts: Any, release: Any, due: Any) -> Clock:
    """If times have dates, they count from the first day on which any work could start."""
    opens = [[moment_of(spell.opens) for spell in listed_spells(line.hours)] for line in lines]
    present, released = moment_of(now), list(map(moment_of, release))
    fixed = [present, *map(moment_of, starts), *(start for own in opens for start in own)]
    dated = [start_of(own) for own in (*fixed, *released, *map(moment_of, due)) if own]
    if not dated:
        return Clock()
    if not (present or all(map(any, opens)) or all(released)):
        example = option("now", "2027-03-01 6:00")
        raise InputError(f"times have dates, so say when the plan starts, as in {example}")
    zones = [*filter(None, dict.fromkeys(map(zone_of, sorted(dated, key=datetime.date))))]
    named = (zone for zone in zones if not isinstance(zone, timezone))
    # With one offset throughout, the clock shows true minutes, and the plan needs no zone.
    zone = next(named, zones[0] if len(zones) > 1 else None)
    known = map(start_of, filter(None, fixed if present else fixed + released))
    days = ((own.astimezone(zone) if zone and own.tzinfo else own).date() for own in known)
    if not 1900 <= (origin := min(days)).year < 9000:
        raise InputError(f"a plan cannot start on {origin}")
    return Clock(True, origin, zone)


def earliest(moments: Sequence[Any]) -> Any:
    """The earliest of those that have a date, in the zone of the first. With none, the first."""
    dated = [start_of(own) for own in map(moment_of, moments) if own]
    if not dated:
        return moments[0]
    zone = dated[0].tzinfo
    return min(
        own.astimezone(zone) if zone and own.tzinfo else own.replace(tzinfo=zone) for own in dated
    )


class Calendar:
    """Reads the times of one schedule as numbers on its clock."""

    def __init__(self, clock: Clock, times: Times, *, is_own: bool = False) -> None:
        """If the clock `is_own`, the user has seen its numbers, so they serve among dates too."""
        self._clock, self._origin, self._times, self._is_own = clock, clock.origin, times, is_own

    @property
    def clock(self) -> Clock:
        return self._clock._replace(is_minutes=self._clock.is_minutes or self._times.on_clock)

    def lengths(self, cells: Any, what: str) -> Floats:
        return self._times.lengths(cells, what)

    def length(self, given: Any, what: str) -> float:
        return self._times.length(given, what)

    def moment(self, given: Any, what: str) -> float | None:
        if is_blank(given) or (isinstance(given, str) and not given):
            return None
        moment = self.moments([given], what)
        if moment.shape != (1,) or not 0 <= moment[0] <= LARGEST_AMOUNT:
            raise InputError(f"{what} must be one time, 0 or more, not {given!r}")
        return float(moment[0])

    def moments(self, cells: Iterable[Any], what: str, *, is_deadline: bool = False) -> Floats:
        """NaN for a blank. Deadlines that are dates alone mean the end of the day."""
        if self._origin is None:
            return self._times.times_of_day(list(cells), what)
        times = []
        for cell in with_bare_dates(cells):
            if moment := moment_of(cell):
                times.append(self._clock.minutes(end_of(moment) if is_deadline else moment))
            elif is_blank(cell):
                times.append(math.nan)
            elif self._is_own and isinstance(cell, int | float):
                times.append(cell)
            else:
                raise InputError(f"{what} is {cell!r}, but needs a date, as other times have one")
        return np.array(times)

    def spells(self, hours: Any, days: float) -> Floats:
        """In order, and joined where they touch. Among dates, daily hours repeat for `days`."""
        spells = [] if hours is not None else [(0.0, math.inf)]
        for start, end, weekdays in listed_spells(hours):
            if self._origin is None or moment_of(start) or moment_of(end):
                opens, closes = self._single(start, end, weekdays)
                # In "22:00-2:00, 2:30-6:00", the second spell is of the same night.
                if self._origin is None and _is_clock(end) and _is_next_morning(closes, spells):
                    opens, closes = opens + DAY, closes + DAY
                spells.append((opens, closes))
                continue
            opens, closes = self._daily(start, end)
            worked = _weekdays(weekdays)
            for day in range(-int(closes // DAY) - 1, int(min(days, MOST_DAYS)) + 1):
                if (self._origin.weekday() + day) % 7 in worked:
                    first, last = (self._elapsed(DAY * day + time) for time in (opens, closes))
                    spells.append((max(first, 0), last))
        joined: list[list[float]] = []
        for start, end in sorted(spell for spell in spells if spell[1] > spell[0]):
            if joined and start <= joined[-1][1]:
                joined[-1][1] = max(joined[-1][1], end)
            else:
                joined.append([start, end])
        return np.array(joined, float).reshape(-1, 2)

    def stops(self, down: Any, spells: Floats) -> Floats:
        """When a line with those spells stands still. No stop repeats."""
        stops = []
        for start, end, weekdays in spans_with_colons([listed_stops(down)])[0]:
            if weekdays:
                raise InputError("a stop happens once, so give it a date and no weekday")
            since, until = self.moments((start, None if end == "" else end), "down").tolist()
            until = math.inf if math.isnan(until) else until
            if self._origin is None and _is_clock(start):
                until += DAY * (until < since)
                # On a night shift, 2:00 is the next morning.
                if len(spells) and since < spells[0, 0] and since + DAY < spells[-1, 1] < math.inf:
                    since, until = since + DAY, until + DAY
            if not since <= until:
                raise InputError(f"a line cannot be down from {start!r} to {end!r}")
            stops += [(since, until)] * (since < until)
        return np.array(stops, float).reshape(-1, 2)

    def _single(self, start: Any, end: Any, weekdays: str) -> tuple[float, float]:
        if weekdays:
            example = option("now", "2027-03-01 6:00")
            raise InputError(f"hours with weekdays need a date to begin on, as in {example}")
        if self._origin is None and _is_clock(end):
            return self._daily(start, end)
        opens, closes = self.moments((start, end), "hours").tolist()
        opens = 0.0 if math.isnan(opens) else opens
        closes = math.inf if math.isnan(closes) else closes
        if not 0 <= opens <= closes:
            raise InputError(f"a spell of hours cannot run from {start!r} to {end!r}")
        return opens, closes

    def _daily(self, start: Any, end: Any) -> tuple[float, float]:
        """A spell that ends no later than it starts runs past midnight."""
        opens, closes = (amount(t, "hours") for t in self.lengths((start, end), "hours").tolist())
        return opens, closes if closes > opens else closes + DAY * ((opens - closes) // DAY + 1)

    def _elapsed(self, shown: float) -> float:
        """The true minutes until the clock on the wall has moved on by `shown`."""
        if self._origin is None or self._clock.zone is None:
            return shown
        if isinstance(self._clock.zone, timezone):
            example = option("now", "2027-03-01 6:00 Europe/Berlin")
            cause = "times differ in their offsets, so daily hours need the name of a time zone"
            raise InputError(cause, remedy=f"give one as in {example}")
        return self._clock.minutes(start_of(self._origin) + timedelta(minutes=shown))


def _is_clock(time: Any) -> bool:
    return minutes(time) is not None


def _is_next_morning(closes: float, earlier: list[tuple[float, float]]) -> bool:
    return bool(earlier) and earlier[-1][1] >= DAY and closes <= earlier[0][0]


def _spells(given: Any) -> list[Span]:
    """Those in a text or a pair. There are none in anything else."""
    if isinstance(given, str):
        spans = spans_in(_ACROSS_DAYS.sub(_as_one_day, given)) or []
        return spans if all(map(_is_whole, spans)) else []
    is_pair = is_sequence(given) and len(given) == 2
    return [Span(*given)] if is_pair or isinstance(given, Span) else []


def _as_one_day(span: re.Match[str]) -> str:
    """The span "Mon 6:00-Fri 22:00" as "Mon 6:00-118:00"."""
    first, opens, last, closes = span.groups()
    start, end = minutes(opens) or 0, minutes(closes) or 0
    days = (_weekday(last) - _weekday(first)) % 7 or 7 * (end <= start)
    hours, rest = divmod(round(days * DAY + end), 60)
    return f"{first} {opens}-{hours}:{rest:02}"


def _is_whole(span: Span) -> bool:
    """Whether it has two ends of one kind, which "8-12h" and "2027-03-01T06:00-05:00" have not."""
    if is_dated(span.opens) != is_dated(span.closes):
        return False
    has_bare_hour = any(re.fullmatch(r"0?[1-9]|[12]\d", end) for end in span[:2])
    return all(span[:2]) and not (has_bare_hour and any(map(_is_clock, span[:2])))


def _weekdays(text: str) -> set[int]:
    """The days in "Mon-Fri", from Monday as 0. With no text, all."""
    words = re.findall(r"\w+", text) or ["mon", "sun"]
    first, last = _weekday(words[0]), _weekday(words[-1])
    return {(first + day) % 7 for day in range((last - first) % 7 + 1)}


def _weekday(word: str) -> int:
    days = [day for day, name in enumerate(WEEKDAYS) if name.startswith(word.lower())]
    if len(days) != 1:
        raise InputError(
            f"{word!r} is no weekday", remedy="write hours such as 'Mon-Fri 6:00-14:00'"
        )
    return days[0]
