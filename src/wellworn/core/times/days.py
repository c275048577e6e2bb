"""Days as people write them: "Mon-Fri", "Tue, Thu", dates, and "Mon-Sat except 2027-03-03"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date as Date
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, Self

from wellworn.core.amounts import is_blank
from wellworn.core.errors import InputError, option
from wellworn.core.times.dates import ANY_DATE
from wellworn.core.times.moments import Dated, moment_of, plain, start_of

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SHORT_NAMES = tuple(name[:3].title() for name in WEEKDAYS)
LONGEST_RANGE = 366

_GERMAN = ("montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag")
_NUMBERS = {
    spelling: number
    for number, (own, german) in enumerate(zip(WEEKDAYS, _GERMAN, strict=True))
    for spelling in (own, f"{own}s", own[:2], own[:3], german, german[:2])
} | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
_GROUPS = {"weekdays": range(5), "weekends": range(5, 7), "weekend": range(5, 7)}
_GROUPS |= dict.fromkeys(("daily", "every day", "any day", "any", "all", "täglich"), range(7))
_WEEKDAY = rf"\b(?:{'|'.join(_NUMBERS)})\b\.?"
_DATE = rf"(?:{_WEEKDAY},? )?(?<![\d:])({ANY_DATE})(?:[T ]0?0:00(?::00)?)?(?![\d:])"
_DAY = rf"(?:{_DATE}|({_WEEKDAY}))"
_RANGE = rf"{_DAY}(?:\s*(?:[-–—]|\.\.|\b(?:to|till|until|bis)\b)\s*{_DAY})?"
_PART = rf"(?:{_RANGE}|\b({'|'.join(_GROUPS)})\b)"
_BETWEEN = r"(?:[\s,;/&+|]|\b(?:and|or|und|oder)\b)"
SOME_DAYS = re.sub(r"\((?!\?)", "(?:", f"{_PART}(?:{_BETWEEN}+{_PART})*")
"""The pattern of one day or several, with no groups."""
_EXCEPT = r"(?i)\b(?:but not|except|not|außer)\b"
_REMEDY = "write days as Mon, as Mon-Fri or as 2027-03-01"


@dataclass(frozen=True)
class Day:
    """A date, or only a day of the week, from Monday as 0."""

    weekday: int
    date: Date | None = None
    given: Any = field(default=None, compare=False)
    """The user's own text or object for it, if it stood alone."""

    @classmethod
    def on(cls, date: Date) -> Self:
        return cls(date.weekday(), date)

    @property
    def key(self) -> Any:
        """What results call it."""
        return str(self) if self.given is None else self.given

    def __str__(self) -> str:
        return str(self.date) if self.date else SHORT_NAMES[self.weekday]

    @property
    def in_full(self) -> str:
        return f"{WEEKDAYS[self.weekday].title()} {self.date or ''}".strip()

    def covers(self, day: "Day") -> bool:
        """Whether a planned day is this date, or falls on this weekday."""
        if self.date and not day.date:
            cause = f"{self} is a date, and the days to plan are only weekdays"
            raise InputError(cause, remedy=f"give dates as {option('days')}")
        return self.date == day.date if self.date else self.weekday == day.weekday


class DayRule(NamedTuple):
    """The days on which something may happen. With none listed, that is all but the exceptions."""

    only: tuple[Day, ...] = ()
    but: tuple[Day, ...] = ()

    @classmethod
    def of(cls, given: Any, order: str | None = None) -> Self:
        """From a day, a text, or a list of those. `order` is that of day and month."""
        only, but = list[Day](), list[Day]()
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        for own in given if is_list else [given]:
            if isinstance(own, Day):
                only.append(own)
            elif isinstance(own, str):
                wanted, *excepted = re.split(_EXCEPT, own)
                only += _days_in(wanted, order)
                but += (day for text in excepted for day in _days_in(text, order))
            elif isinstance(moment := plain(own), Date):
                day = start_of(moment).date()
                only.append(Day(day.weekday(), day, own))
            elif not is_blank(own):
                raise InputError(f"{own!r} is no day", remedy=_REMEDY)
        return cls(tuple(dict.fromkeys(only)), tuple(but))

    def allows(self, day: Day) -> bool:
        is_listed = not self.only or any(own.covers(day) for own in self.only)
        return is_listed and not any(own.covers(day) for own in self.but)

    def __str__(self) -> str:
        only, but = (", ".join(map(str, days)) for days in self)
        return f"{only} except {but}".strip() if but else only


@lru_cache(4096)
def is_days(text: str) -> bool:
    """Whether a text lists days, and nothing else."""
    parts = [part.strip() for part in re.split(_EXCEPT, text) if part.strip()]
    return bool(parts) and all(_lists_days(part) for part in parts)


def day_and_time(value: Any) -> tuple[Day | None, Any]:
    """The parts of a moment such as "Tue 11:00", a date or a `datetime`. Either may be None."""
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], Day):
        return value
    if isinstance(moment := moment_of(value), datetime):
        since_midnight = moment.replace(tzinfo=None) - start_of(moment.date())
        return Day.on(moment.date()), since_midnight
    if moment:
        return Day.on(moment), None
    if isinstance(value, str) and (found := re.fullmatch(rf"(?i)\s*({_WEEKDAY}),?(.*)", value)):
        return _weekday(found[1]), found[2].strip() or None
    return None, value


def in_turn(days: Iterable[Day]) -> Sequence[Day]:
    """Each of these days once, by date, or else from Monday on."""
    return sorted(dict.fromkeys(days), key=lambda day: (day.date or Date.min, day.weekday))


def _lists_days(text: str) -> bool:
    return bool(re.fullmatch(f"(?i){_BETWEEN}*", re.sub(f"(?i){_PART}", "", text)))


def _days_in(text: str, order: str | None) -> Iterator[Day]:
    if not _lists_days(text):
        raise InputError(f"{text.strip()!r} is no day", remedy=_REMEDY)
    for found in re.finditer(f"(?i){_PART}", text):
        first, last = (_day(found[at], found[at + 1], order) for at in (1, 3))
        if first is None:
            yield from map(Day, _GROUPS[found[5].lower()])
        elif last is None:
            named = re.match(f"(?i){_WEEKDAY}", found[0])
            if named and _weekday(named[0]).weekday != first.weekday:  # It is a day of its own.
                yield _weekday(named[0])
            yield Day(first.weekday, first.date, text if found[0] == text else None)
        else:
            yield from _from_to(first, last, found[0])


def _day(dated: str | None, weekday: str | None, order: str | None) -> Day | None:
    if dated:
        return Day.on(Dated(dated, dated, "", "", "").moment(order))
    return _weekday(weekday) if weekday else None


def _weekday(word: str) -> Day:
    return Day(_NUMBERS[word.casefold().rstrip(".")])


def _from_to(first: Day, last: Day, text: str) -> list[Day]:
    if not (first.date or last.date):
        count = (last.weekday - first.weekday) % 7 + 1
        return [Day((first.weekday + step) % 7) for step in range(count)]
    if not (first.date and last.date and 0 <= (last.date - first.date).days <= LONGEST_RANGE):
        raise InputError(f"{text!r} must lead from one date to a later one, within a year")
    steps = range((last.date - first.date).days + 1)
    return [Day.on(first.date + timedelta(step)) for step in steps]
